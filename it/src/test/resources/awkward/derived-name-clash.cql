-- Names that differ in Cassandra and clash once an index, a type or a topic is named after them.
CREATE KEYSPACE depot WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
USE depot;

CREATE TABLE parcels (id int PRIMARY KEY, note text) WITH cdc = true;
CREATE TABLE parcels_pkey (id int PRIMARY KEY, note text) WITH cdc = true;
CREATE TABLE "_parcels" (id int PRIMARY KEY, note text) WITH cdc = true;
CREATE TABLE north_stock (id int PRIMARY KEY, note text) WITH cdc = true;

INSERT INTO parcels (id, note) VALUES (1, 'the table');
-- check
INSERT INTO parcels_pkey (id, note) VALUES (1, 'named like its index');
INSERT INTO "_parcels" (id, note) VALUES (1, 'named like its array type');
INSERT INTO north_stock (id, note) VALUES (1, 'depot.north_stock');
-- check
CREATE KEYSPACE IF NOT EXISTS depot_north WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
CREATE TABLE IF NOT EXISTS depot_north.stock (id int PRIMARY KEY, note text) WITH cdc = true;
INSERT INTO depot_north.stock (id, note) VALUES (1, 'Kafka takes . and _ for the same character');
INSERT INTO north_stock (id, note) VALUES (2, 'the first table must flow on');
