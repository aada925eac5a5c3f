-- A view keeps the columns that it was made with.
CREATE TABLE a (id INT PRIMARY KEY, n INT);
CREATE TABLE b (id INT PRIMARY KEY, m INT);
INSERT INTO a VALUES (1, 2);
INSERT INTO b VALUES (1, 3);
CREATE VIEW plain AS SELECT * FROM a WHERE id < 5 WITH CHECK OPTION;
CREATE VIEW joined (x, y, z) AS SELECT a.*, b.m FROM a JOIN b USING (id);
ALTER TABLE a ADD secret INT DEFAULT 9;
SELECT * FROM plain, joined;
--> 1 | 2 | 1 | 2 | 3
SELECT view_definition FROM information_schema.views WHERE table_name = 'plain';
--> SELECT `id`, `n` FROM a WHERE id < 5

-- The tables inside a stored function are not under the view, so its past cannot be told.
CREATE FUNCTION total() RETURNS INT READS SQL DATA RETURN (SELECT SUM(n) FROM a);
CREATE VIEW totals AS SELECT total() AS x;
SELECT * FROM totals FOR SYSTEM_TIME AS OF NOW();
--! 1235

-- What SHOW CREATE TABLE gives is whole, and loads.
CREATE TABLE g (id INT PRIMARY KEY, email VARCHAR(50), x INT AS (id + 1) VIRTUAL, UNIQUE KEY fx ((lower(email))), CONSTRAINT small CHECK (id < 10)) COMMENT 'hi';
INSERT INTO g (id, email) VALUES (1, 'A');
INSERT INTO g (id, email) VALUES (2, 'a');
--! 1062

SET sql_safe_updates = 1;
DELETE FROM a;
--! 1175
UPDATE a SET n = 0 WHERE n = 2;
--! 1175
UPDATE a SET n = 4 WHERE id = 1;
DELETE FROM a WHERE n = 0 LIMIT 1;
SET sql_safe_updates = 0;
SET auto_increment_increment = 10, auto_increment_offset = 5;
CREATE TABLE stepped (id INT PRIMARY KEY AUTO_INCREMENT);
INSERT INTO stepped VALUES (NULL), (NULL), (17), (NULL);
SELECT GROUP_CONCAT(id ORDER BY id) FROM stepped;
--> 5,15,17,25
SET timestamp = 1893456000;
--! 1235
SELECT /*+ MAX_EXECUTION_TIME(20) */ COUNT(*) FROM a WHERE SLEEP(5) = 0;
--! 3024
SET GLOBAL super_read_only = 1;
DELETE FROM a;
--! 1290
SET GLOBAL super_read_only = 0;
FLUSH TABLES WITH READ LOCK;
--@ as root/2
SET innodb_lock_wait_timeout = 1;
DELETE FROM a;
--! 1205
--@ as root
UNLOCK TABLES;
DELETE FROM a;

-- An UPDATE of many rows compares text by its collation, and writes a change of case.
CREATE TABLE many (id INT PRIMARY KEY, s VARCHAR(20));
INSERT INTO many WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000) SELECT i, 'Keep' FROM n;
INSERT INTO many SELECT id + 1000, s FROM many;
UPDATE many SET s = 'lost' WHERE s <> 'keep';
UPDATE many m SET s = IF(s IN ('kéep'), 'KEEP', 'lost') WHERE s LIKE 'k%';
SELECT @@ebb_last_path;
--> bulk
SELECT HEX(s), COUNT(*) FROM many GROUP BY 1;
--> 4B454550 | 2000

SET sql_select_limit = 1;
SELECT id FROM many WHERE id < 4;
--> 1
SELECT id FROM many WHERE id < 5;
--> 1
SET sql_select_limit = DEFAULT;
SELECT CEIL(0.05), FLOOR(-0.05), FLOOR(0.05), CEIL(0.00);
--> 1 | -1 | 0 | 0

-- An editor of a file cannot borrow a definer's privileges through it.
CREATE USER cy IDENTIFIED BY 'secret';
CREATE PROCEDURE job() RUN FILE '/Users/cy/job';
GRANT EXECUTE ON test.* TO cy;
--@ as cy
CREATE QUERY '/Users/cy/job' AS 'SELECT * FROM test.many';
CALL test.job();
--! 1227

-- Dumps and imports leave out the columns that this marks.
--@ as root
CREATE DATABASE dumped;
USE dumped;
CREATE TABLE computed (a INT, b INT AS (a + 1), c INT AS (a + 2) STORED);
SELECT extra FROM information_schema.columns WHERE table_name = 'computed' AND column_name <> 'a' ORDER BY column_name;
--> VIRTUAL GENERATED
--> STORED GENERATED
INSERT INTO computed VALUES (1, 9, 9);
--! 3105

-- What dumps of other servers hold.
SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO';
INSERT INTO computed VALUES (1, 9, 9), (2, 9, 9);
CREATE TABLE years (y year(4) DEFAULT NULL, KEY year (y));
CREATE DEFINER = `root`@`localhost` VIEW sums AS SELECT SUM(b), SUM(c) FROM computed;
SELECT * FROM sums;
--> 5 | 7
