-- Tables are dropped and at once made again under their names, with other keys and other types.
CREATE KEYSPACE reborn WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
USE reborn;

CREATE TYPE place (x int, y int);
CREATE TABLE rekeyed (id int PRIMARY KEY, v text) WITH cdc = true;
CREATE TABLE retyped (id int PRIMARY KEY, v text, at frozen<place>) WITH cdc = true;
CREATE TABLE regrouped (a int, b int, v int, PRIMARY KEY (a, b)) WITH cdc = true;
INSERT INTO rekeyed (id, v) VALUES (1, 'first');
INSERT INTO rekeyed (id, v) VALUES (2, 'first');
INSERT INTO rekeyed (id, v) VALUES (3, 'first');
INSERT INTO retyped (id, v, at) VALUES (1, 'words', {x: 1, y: 2});
INSERT INTO retyped (id, v) VALUES (2, 'goes');
INSERT INTO regrouped (a, b, v) VALUES (1, 2, 3);
INSERT INTO regrouped (a, b, v) VALUES (2, 1, 3);
-- check
DROP TABLE rekeyed;
CREATE TABLE rekeyed (id text PRIMARY KEY, v text) WITH cdc = true;
INSERT INTO rekeyed (id, v) VALUES ('1', 'second');          -- prints like a key whose delete may come later
INSERT INTO rekeyed (id, v) VALUES ('2', 'second');
INSERT INTO rekeyed (id, v) VALUES ('one', 'second');
DROP TABLE retyped;
DROP TYPE place;
CREATE TYPE place (x text);
CREATE TABLE retyped (number int PRIMARY KEY, id text, v list<int>, at frozen<place>) WITH cdc = true;
INSERT INTO retyped (number, id, v, at) VALUES (1, 'no key', [1, 2], {x: 'here'});
INSERT INTO retyped (number) VALUES (3);
DROP TABLE regrouped;
CREATE TABLE regrouped (a int, b int, v int, PRIMARY KEY ((b, a))) WITH cdc = true;
INSERT INTO regrouped (a, b, v) VALUES (1, 2, 4);
INSERT INTO regrouped (a, b, v) VALUES (5, 6, 7);
-- check
DELETE FROM retyped WHERE number = 3;
DELETE FROM regrouped WHERE a = 5 AND b = 6;
DROP TABLE rekeyed;
CREATE TABLE rekeyed (id int, at timestamp, v blob, PRIMARY KEY (id, at)) WITH cdc = true;
INSERT INTO rekeyed (id, at, v) VALUES (1, 1000, 0x03);
DROP TABLE rekeyed;                                          -- too brief, perhaps, for anything to see it
CREATE TABLE rekeyed (id int PRIMARY KEY, v int) WITH cdc = true;
INSERT INTO rekeyed (id, v) VALUES (1, 4);
INSERT INTO rekeyed (id, v) VALUES (4, 4);
DELETE FROM rekeyed WHERE id = 4;
