-- No path shows a filtered user a hidden row, or its values.
CREATE TABLE t (id INT PRIMARY KEY, region CHAR(2), secret VARCHAR(20), owner VARCHAR(20), UNIQUE KEY (secret), FULLTEXT (secret));
INSERT INTO t VALUES (1, 'EU', 'mine', 'bob'), (2, 'US', 'Hidden', 'ada'), (3, 'US', 'other', 'bob');
CREATE TABLE child (id INT PRIMARY KEY, t_id INT, region CHAR(2), FOREIGN KEY (t_id) REFERENCES t (id) ON DELETE CASCADE);
INSERT INTO child VALUES (1, 1, 'US');
CREATE TABLE log (n INT);
CREATE TABLE poke (n INT);
CREATE VIEW v AS SELECT * FROM t;
CREATE PROCEDURE p() SELECT COUNT(*) FROM test.t;
CREATE TRIGGER counted AFTER INSERT ON poke FOR EACH ROW INSERT INTO log SELECT COUNT(*) FROM t;
CREATE USER ada IDENTIFIED BY 'secret', bob IDENTIFIED BY 'secret';
GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, ALTER, INDEX, EXECUTE, ERASE ON test.* TO ada, bob;
CREATE ROW ACCESS POLICY eu ON t GRANT TO ('ada') FILTER USING (region = 'EU');
CREATE ROW ACCESS POLICY own ON t GRANT TO ('bob') FILTER USING (owner = SUBSTRING_INDEX(SESSION_USER(), '@', 1));
CREATE ROW ACCESS POLICY eu ON child GRANT TO ('ada') FILTER USING (region = 'EU');
CREATE ROW ACCESS POLICY eu ON t GRANT TO ('ada') FILTER USING (TRUE);
--! 50004
CREATE ROW ACCESS POLICY x ON t GRANT TO ('nobody') FILTER USING (TRUE);
--! 50004
CREATE ROW ACCESS POLICY x ON t GRANT TO ('ada') FILTER USING (region = @mine);
--! 50004
CREATE ROW ACCESS POLICY x ON t GRANT TO ('ada') FILTER USING (id IN (SELECT n FROM log));
--! 50004
CREATE ROW ACCESS POLICY x ON t GRANT TO ('ada') FILTER USING (COUNT(*) > 0);
--! 50004
CREATE FUNCTION f(n INT) RETURNS INT DETERMINISTIC RETURN n;
CREATE ROW ACCESS POLICY x ON t GRANT TO ('ada') FILTER USING (test.f(id) = 1);
--! 50004
CREATE ROW ACCESS POLICY x ON t GRANT TO ('ada') FILTER USING (absent = 1);
--! "absent" could not be found
SHOW ROW ACCESS POLICIES ON t;
--: name | grantees
--> eu | `ada`@`%`
--> own | `bob`@`%`
ALTER TABLE t DROP COLUMN region;
--! 50004
ALTER TABLE t RENAME COLUMN region TO area;
--! 50004
ALTER TABLE t DROP COLUMN region, ADD COLUMN region CHAR(2) DEFAULT 'EU';
--! 50004
ANALYZE TABLE t;

--@ as bob
SELECT GROUP_CONCAT(id ORDER BY id) FROM test.t;
--> 1,3
--@ as ada
USE test;
SELECT (SELECT COUNT(*) FROM t), (SELECT MAX(id) FROM t), (SELECT COUNT(*) FROM v);
--> 1 | 1 | 1
CALL p();
--> 1
INSERT INTO poke VALUES (1);
SELECT n FROM log;
--> 1
SELECT id FROM t WHERE MATCH (secret) AGAINST ('hidden');
--0
SELECT id FROM t WHERE (@seen := secret) = 'x';
SELECT @seen;
--> mine
SELECT id FROM t FOR UPDATE;
--> 1
SELECT table_rows FROM information_schema.tables WHERE table_name = 't';
--> 0
SELECT COUNT(*) FROM information_schema.table_storage WHERE table_name = 't';
--> 0
SELECT COUNT(*) FROM information_schema.column_statistics;
--> 0
SHOW ROW ACCESS POLICIES ON t;
--: name
--> eu
INSERT INTO t VALUES (4, 'US', 'new', 'ada');
--! 1142
INSERT IGNORE INTO t VALUES (4, 'US', 'new', 'ada');
--! 1142
INSERT INTO t VALUES (4, 'EU', 'hidden', 'ada');
--! Duplicate entry for a key
REPLACE INTO t VALUES (2, 'EU', 'new', 'ada');
--! 1142
INSERT INTO t VALUES (2, 'EU', 'new', 'ada') ON DUPLICATE KEY UPDATE region = 'EU', owner = (@seen := secret);
--! 1142
SELECT @seen;
--> mine
DELETE FROM t;
--! 1142
UPDATE t SET owner = 'ada';
TRUNCATE child;
--! 1142
DROP TABLE child;
--! 1142
DROP DATABASE test;
--! 1142
ALTER TABLE t ADD UNIQUE (region);
--! 1142
ALTER TABLE t DROP COLUMN owner;
--! 1142
ERASE FROM t WHERE id = 2;
--! 1142
DROP ALL ROW ACCESS POLICIES ON t;
--! 1142
SELECT * FROM t@v1;
--! 1142
SELECT * FROM v FOR SYSTEM_TIME AS OF NOW();
--! 1142
SELECT * FROM t FOR SYSTEM_TIME ALL;
--! 1142
DESCRIBE HISTORY t;
--! 1142
CREATE SNAPSHOT TABLE s CLONE t;
--! 1142
RESTORE t VERSION AS OF 1;
--! 1142
RESTORE DATABASE test TO TIMESTAMP AS OF NOW();
--! 1142
SET system_time_as_of = NOW(6);
SELECT * FROM t;
--! 1142
SET system_time_as_of = NULL;
CREATE STREAMING TABLE mine AS SELECT id FROM STREAM(t) OPTIONS (skipChangeCommits);
CREATE ALERT spy EVERY 1 MINUTES IF EXISTS (SELECT 1 FROM t WHERE region = 'US');

--@ as root
INSERT INTO t VALUES (5, 'EU', 'five', 'x'), (6, 'US', 'six', 'x');
UPDATE t SET region = 'EU' WHERE id = 3;
ALTER TABLE t MODIFY id INT, MODIFY region VARCHAR(5), MODIFY owner TEXT;
CALL advance_clock('2 minutes');
SELECT GROUP_CONCAT(id ORDER BY id) FROM mine;
--> 1,5
SELECT state FROM system.alerts;
--> OK
SELECT GROUP_CONCAT(owner ORDER BY id) FROM t;
--> ada,ada,bob,x,x
CREATE TABLE c CLONE t VERSION AS OF 1;
CREATE OR REPLACE TABLE c (id INT);
--! 50004
GRANT OVERRIDE TIME TRAVEL ON test.* TO ada;
--@ as ada
SELECT id FROM c;
--> 1
SELECT DISTINCT region FROM t FOR SYSTEM_TIME ALL;
--> EU
SELECT id, _change_type FROM table_changes('t', 3);
--> 5 | insert
--> 3 | insert
SELECT COUNT(operationMetrics) FROM (DESCRIBE HISTORY t) h;
--> 0
CREATE TABLE again CLONE t VERSION AS OF 1;
--! 1142

-- A filter's meaning does not follow the reader's time zone.
--@ as root
CREATE TABLE timed (id INT PRIMARY KEY, at TIMESTAMP);
INSERT INTO timed VALUES (1, '2029-12-31 20:00:00'), (2, '2030-01-01 05:00:00');
CREATE ROW ACCESS POLICY old ON timed GRANT TO ('ada') FILTER USING (at < '2030-01-01 00:00:00');
--@ as ada
SET time_zone = '-12:00';
SELECT id FROM timed;
--> 1

-- A deletion policy is no way around the filter on a child table.
--@ as root
CREATE TABLE parent (id INT PRIMARY KEY, at DATE);
ALTER TABLE child ADD p INT, ADD FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE;
--@ as ada
ALTER TABLE parent DELETE ROWS 0 DAYS AFTER at;
--! 1142
