-- What VersionsIT plays in each mode. The first half is written before capture starts, so a snapshot must read it.
CREATE KEYSPACE trial WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
USE trial;

CREATE TYPE place (street text, zip int);
CREATE TABLE rows (p int, c int, d text, s text STATIC, v text, tags set<text>, steps list<int>, scores map<text, int>,
  home place, past list<frozen<place>>, pair tuple<int, text>, gone int, PRIMARY KEY (p, c, d))
  WITH CLUSTERING ORDER BY (c DESC, d ASC);
CREATE TABLE scalars (id int PRIMARY KEY, a ascii, t text, ti tinyint, si smallint, bi bigint, vi varint, de decimal,
  f float, d double, b boolean, bl blob, u uuid, tu timeuuid, ip inet, ts timestamp, da date, tm time, du duration);
CREATE TABLE totals (id int PRIMARY KEY, n counter);
CREATE TABLE staging (id int PRIMARY KEY, note text) WITH cdc = true;

INSERT INTO rows (p, c, d, s, v, tags, steps, scores, home, past, pair, gone)
  VALUES (1, 1, 'a', 'shared', 'full', {'b', 'a'}, [3, 1, 3], {'x': 1, 'y': 2}, {street: 'Mill Lane', zip: 1}, [{zip: 2}], (1, 'one'), 1);
INSERT INTO rows (p, c, d, v) VALUES (1, 2, 'a', 'expires in a day') USING TTL 86400;
UPDATE rows SET v = 'only updated' WHERE p = 1 AND c = 3 AND d = 'a';
INSERT INTO rows (p, s) VALUES (2, 'alone');
DELETE FROM rows USING TIMESTAMP 3000 WHERE p = 3 AND c > 1 AND c <= 4;
DELETE FROM rows USING TIMESTAMP 3000 WHERE p = 4;
INSERT INTO scalars (id, a, t, ti, si, bi, vi, de, f, d, b, bl, u, tu, ip, ts, da, tm, du)
  VALUES (1, 'plain', 'Grüße 日本', 1, 2, 3, 4, 19.99, 1.5, 0.1, true, 0xcafe, 123e4567-e89b-42d3-a456-426614174000,
    50554d6e-29bb-11e5-b345-feff819cdc9f, '192.0.2.1', '2024-02-29 12:34:56.789+0000', '2024-02-29', '12:34:56.789', 1mo2d3h);
UPDATE totals SET n = n + 40 WHERE id = 1;
UPDATE totals SET n = n + 7 WHERE id = 2;
INSERT INTO staging (id, note) VALUES (1, 'before');

ALTER TABLE rows WITH cdc = true;
ALTER TABLE scalars WITH cdc = true;
ALTER TABLE totals WITH cdc = true;
-- check
INSERT INTO rows (p, c, d, s, v, tags, steps, scores, home, past, pair)
  VALUES (5, 1, '', 'shared', 'full', {'b', 'a'}, [3, 1, 3], {'x': 1, 'y': 2}, {street: 'Mill Lane', zip: 1}, [{zip: 2}], (1, 'one'));
UPDATE rows SET tags = tags - {'a'}, steps = [8] + steps, scores['z'] = 3, home.zip = 9 WHERE p = 1 AND c = 1 AND d = 'a';
UPDATE rows USING TTL 1 SET v = 'expires' WHERE p = 5 AND c = 2 AND d = 'a';
DELETE v FROM rows WHERE p = 1 AND c = 3 AND d = 'a';
DELETE FROM rows WHERE p = 1 AND c = 2;
DELETE FROM rows WHERE p = 2;
BEGIN BATCH USING TIMESTAMP 2000  -- all but the first lie under tombstones that only the snapshot told of
  INSERT INTO rows (p, c, d) VALUES (3, 1, 'a');
  INSERT INTO rows (p, c, d) VALUES (3, 4, 'a');
  INSERT INTO rows (p, c, d) VALUES (4, 1, 'a');
APPLY BATCH;
INSERT INTO scalars (id, a, t, ti, si, bi, vi, de, f, d, b, bl, u, tu, ip, ts, da, tm, du)
  VALUES (2, '', 'it''s', -128, -32768, -9223372036854775808, 123456789012345678901234567890, -0.001, NaN, -Infinity, false, 0x,
    123e4567-e89b-42d3-a456-426614174000, 50554d6e-29bb-11e5-b345-feff819cdc9f, '2001:db8::1', 0, '1600-01-01', '23:59:59.999999', -2d)
  IF NOT EXISTS;
UPDATE totals SET n = n + 2 WHERE id = 1;
ALTER TABLE rows DROP gone;
ALTER TABLE rows ADD added int;
UPDATE rows SET added = 1 WHERE p = 5 AND c = 1 AND d = '';
TRUNCATE staging;
INSERT INTO staging (id, note) VALUES (2, 'restored') USING TIMESTAMP 1000;
