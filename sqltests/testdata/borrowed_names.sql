-- A name that the user may use never leads to a table that the user may not.
CREATE TABLE hidden (id INT PRIMARY KEY, secret INT);
INSERT INTO hidden VALUES (1, 42);
CREATE TABLE mine (id INT PRIMARY KEY, n INT);
INSERT INTO mine VALUES (1, 1);
CREATE USER ada IDENTIFIED BY 'secret';
GRANT CREATE TEMPORARY TABLES ON test.* TO ada;
GRANT ALL ON mine TO ada;
--@ as ada
USE test;
SET @then = NOW(6);
WITH hidden AS (SELECT 1) SELECT * FROM mine AS OF (SELECT secret FROM hidden);
--! 1142
SELECT * FROM (WITH hidden AS (SELECT 1) SELECT * FROM hidden) a, hidden;
--! 1142
INSERT INTO mine SELECT * FROM hidden;
--! 1142
INSERT INTO mine VALUES (1, 1) ON DUPLICATE KEY UPDATE n = (SELECT secret FROM hidden);
--! 1142
SELECT * FROM JSON_TABLE((SELECT JSON_ARRAY(secret) FROM hidden), '$[*]' COLUMNS (a INT PATH '$')) j;
--! 1142
SELECT SUM(n) OVER w FROM mine WINDOW w AS (ORDER BY (SELECT secret FROM hidden));
--! 1142
ALTER TABLE mine ADD FOREIGN KEY (n) REFERENCES hidden (id);
--! 1142
ALTER TABLE mine SET OPTIONS (expiration_timestamp = (SELECT secret FROM hidden));
--! 1142
ERASE FROM mine WHERE n = (SELECT secret FROM hidden);
--! 1142
CREATE TEMPORARY TABLE copy LIKE hidden;
--! 1142

-- A temporary table hides the real one, and gives no way to it.
CREATE TEMPORARY TABLE hidden (id INT PRIMARY KEY, secret INT);
INSERT INTO hidden VALUES (1, 7);
SELECT secret FROM hidden WHERE id = 1;
--> 7
SELECT * FROM hidden FOR SYSTEM_TIME AS OF @then;
--! 1142
DESCRIBE HISTORY hidden;
--! 1142
CREATE OR REPLACE TABLE mine CLONE hidden;
--! 1142
SET system_time_as_of = @then;
SELECT secret FROM hidden WHERE secret = 42;
--0
SET system_time_as_of = NULL;
PREPARE later FROM 'SELECT secret FROM hidden WHERE id = 1';
TRUNCATE hidden;
DROP TABLE hidden;
SELECT secret FROM hidden WHERE id = 1;
--! 1142
EXECUTE later;
--! 1142
CREATE OR REPLACE TEMPORARY TABLE hidden (other INT);
--@ as root
SELECT * FROM hidden;
--> 1 | 42
