-- The definition of what was dropped leaves the disk within a day of its rows.
CREATE TABLE doomed (salary_of_ada INT);
CREATE VIEW doomed_view AS SELECT 'view-marker';
CREATE DATABASE old;
CREATE TABLE old.t (in_old_database INT);
CREATE TABLE old.moved (id INT);
CREATE TABLE source (id INT PRIMARY KEY, source_column INT);
INSERT INTO source VALUES (1, 1);
CREATE SNAPSHOT TABLE kept CLONE source;
CREATE DATABASE whole_database_marker;
CREATE PROCEDURE whole_database_marker.p() SELECT 'procedure-marker';
RENAME TABLE old.moved TO moved;
DROP TABLE doomed, source;
DROP VIEW doomed_view;
DROP DATABASE old;
DROP DATABASE whole_database_marker;
CREATE TABLE doomed (id INT);
CALL advance_clock('13 days');
--@ disk has salary_of_ada
CALL advance_clock('50 hours');
--@ disk lacks salary_of_ada
--@ disk lacks view-marker
--@ disk lacks in_old_database
CALL advance_clock('1 day');
--@ disk lacks whole_database_marker
--@ disk lacks procedure-marker
--@ restart
SELECT (SELECT COUNT(*) FROM doomed), (SELECT COUNT(*) FROM moved);
--> 0 | 0
-- Asking for it still gives the reason.
UNDROP SCHEMA whole_database_marker;
--! 50001
SELECT * FROM old.t@v0;
--! 50001
CREATE DATABASE old;
UNDROP TABLE old.t;
--! 50001
UNDROP TABLE old.never;
--! 1146

-- ERASE still follows an erased table's name to its copies.
CREATE TABLE source (id INT);
ERASE FROM source WHERE id = 1;
SELECT * FROM kept;
--0
DROP SNAPSHOT TABLE kept;
CALL advance_clock('16 days');
--@ disk lacks source_column

-- While a database can be restored to a time, it knows of a table that it cannot bring back.
CREATE DATABASE shop;
CREATE TABLE shop.lasting (id INT) TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 30 days');
CREATE TABLE shop.brief (brief_column INT);
SET @then = NOW(6) + INTERVAL 1 HOUR;
CALL advance_clock('2 hours');
DROP TABLE shop.brief;
CALL advance_clock('20 days');
RESTORE DATABASE shop TO TIMESTAMP AS OF @then;
--! 50001
CALL advance_clock('12 days');
--@ disk lacks brief_column

-- A version is too early also if the history has forgotten only its successor.
CREATE TABLE gaps (id INT);
INSERT INTO gaps VALUES (1);
CALL advance_clock('25 hours');
INSERT INTO gaps VALUES (2);
INSERT INTO gaps VALUES (3);
CALL advance_clock('40 days');
SELECT * FROM gaps@v1;
--! 50001
