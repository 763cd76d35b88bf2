-- Names of columns and fields come back with other types, through renames.
CREATE KEYSPACE renamed WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
USE renamed;

CREATE TYPE size (width int, label text);
CREATE TABLE freed (code int PRIMARY KEY, box frozen<size>, loose size) WITH cdc = true;
CREATE TABLE taken (id int PRIMARY KEY, name text, v int) WITH cdc = true;
CREATE TABLE swapped (a int, b text, v int, PRIMARY KEY (a, b)) WITH cdc = true;
INSERT INTO freed (code, box, loose) VALUES (1, {width: 1, label: 'one'}, {width: 10});
INSERT INTO freed (code) VALUES (2);
INSERT INTO taken (id, name, v) VALUES (1, 'one', 1);
INSERT INTO taken (id, name, v) VALUES (2, 'two', 2);
INSERT INTO swapped (a, b, v) VALUES (1, 'x', 1);
INSERT INTO swapped (a, b, v) VALUES (2, 'y', 2);
-- check
ALTER TABLE freed RENAME code TO id;
ALTER TABLE freed ADD code text;
ALTER TYPE size RENAME width TO old_width;
ALTER TYPE size ADD width text;
INSERT INTO freed (id, code, box, loose) VALUES (3, 'three', {old_width: 3, width: 'wide'}, {width: 'narrow'});
ALTER TABLE taken DROP name;
ALTER TABLE taken RENAME id TO name;
INSERT INTO taken (name, v) VALUES (3, 3);
ALTER TABLE swapped RENAME a TO spare;
ALTER TABLE swapped RENAME b TO a;
ALTER TABLE swapped RENAME spare TO b;
INSERT INTO swapped (b, a, v) VALUES (3, 'z', 3);
-- check
DELETE FROM freed WHERE id = 2;
UPDATE freed SET code = 'one' WHERE id = 1;
DELETE FROM taken WHERE name = 1;
DELETE FROM swapped WHERE b = 1 AND a = 'x';
UPDATE swapped SET v = 20 WHERE b = 2 AND a = 'y';
