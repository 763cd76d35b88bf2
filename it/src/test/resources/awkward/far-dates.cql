-- Dates at calendar seams, before year 1 and after 9999, and the extremes that applications use for never.
CREATE KEYSPACE fardates WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
USE fardates;

CREATE TYPE span (since timestamp, day date);
CREATE TABLE moments (id int PRIMARY KEY, at timestamp, day date, many list<timestamp>, span frozen<span>) WITH cdc = true;
CREATE TABLE by_time (k int, at timestamp, note text, PRIMARY KEY (k, at)) WITH CLUSTERING ORDER BY (at DESC) AND cdc = true;

INSERT INTO moments (id, at, day, many) VALUES (1, -62135596800000, '0001-01-01', [-1, 0, 253402300799000]);
INSERT INTO moments (id, at, day, span) VALUES (2, -12219724800000, '1582-10-10', {since: -12219724800000, day: '9999-12-31'});
-- check
INSERT INTO moments (id, at, day) VALUES (3, -62162121600000, 2146764179);   -- the leap day of year 0
INSERT INTO moments (id, at, day) VALUES (4, -65291443200000, 2146700000);   -- before Christ
INSERT INTO moments (id, at, day, many) VALUES (5, 253402300800000, 2150416545, [253402300800001]);  -- year 10000
INSERT INTO moments (id, at) VALUES (6, 1700000000000000);                   -- microseconds written as milliseconds
INSERT INTO moments (id, span) VALUES (7, {since: 9223372036854775807, day: 0});
INSERT INTO by_time (k, at, note) VALUES (1, -65291443200000, 'BC');
INSERT INTO by_time (k, at, note) VALUES (1, 253402300800000, 'far');
DELETE FROM by_time WHERE k = 1 AND at > 0 AND at <= 9223372036854775807;
-- check
INSERT INTO moments (id, at, day) VALUES (8, 9223372036854775807, 4294967295);  -- outside the years that Postgres holds
INSERT INTO moments (id, at, day) VALUES (9, -9223372036854775808, 0);
