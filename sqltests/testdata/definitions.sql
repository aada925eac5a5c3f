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
SET auto_increment_increment = 1;
SET auto_increment_increment = 10;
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
