-- Grants, roles, and what a user with some of them can see.
CREATE TABLE t (id INT PRIMARY KEY, n INT);
CREATE TABLE hidden (id INT PRIMARY KEY, secret INT);
CREATE TRIGGER count_up BEFORE INSERT ON hidden FOR EACH ROW SET new.secret = 42;
CREATE VIEW hidden_view AS SELECT * FROM hidden;
CREATE PROCEDURE hidden_procedure() SELECT 1;
CREATE DATABASE elsewhere;
INSERT INTO t VALUES (1, 1);
INSERT INTO hidden VALUES (1, 0);
CREATE USER ada IDENTIFIED BY 'secret', bob IDENTIFIED BY 'secret';
CREATE USER cyd, ada;
--! 1396
SHOW GRANTS FOR cyd;
--! 1141
GRANT SELECT ON t TO cyd;
--! 1410
GRANT SUPER ON test.* TO ada;
--! 1221
GRANT SELECT (id) ON t TO ada;
--! 1235
GRANT UPDATE, DELETE ON main.test.t TO ada;
--@ crash
--@ as ada
USE test;
SELECT CURRENT_USER(), USER(), CURRENT_ROLE();
--> ada@% | ada@localhost | NONE
UPDATE t SET n = 2;
UPDATE t SET n = 2 WHERE id = 1;
--! 1142
UPDATE t SET n = n + 1;
--! 1142
DELETE FROM t ORDER BY n LIMIT 1;
--! 1142
UPDATE t SET n = (SELECT secret FROM hidden);
--! 1142
SHOW DATABASES;
--> information_schema
--> test
SHOW TABLES;
--> t
SELECT table_name FROM information_schema.tables WHERE table_schema <> 'information_schema';
--> t
SELECT DISTINCT table_name FROM information_schema.columns WHERE table_schema <> 'information_schema';
--> t
SELECT table_name FROM information_schema.statistics WHERE table_schema = 'test';
--> t
SELECT * FROM information_schema.triggers;
--0
SELECT * FROM information_schema.views;
--0
SELECT * FROM information_schema.routines WHERE routine_schema = 'test';
--0
SHOW TRIGGERS;
--0
SELECT DISTINCT user FROM information_schema.processlist;
--> ada

-- A role counts once it is active, and a revoke applies at once.
--@ as root
CREATE ROLE reader, senior;
GRANT SELECT ON test.* TO reader;
GRANT reader TO senior;
GRANT senior TO reader;
--! 4027
GRANT senior TO ada, bob;
SET DEFAULT ROLE ALL TO bob;
SHOW GRANTS FOR ada;
--> GRANT USAGE ON *.* TO `ada`@`%`
--> GRANT UPDATE, DELETE ON `test`.`t` TO `ada`@`%`
--> GRANT `senior`@`%` TO `ada`@`%`
--@ as ada
SELECT n FROM t;
--! 1142
SET ROLE reader;
--! 3530
SET ROLE senior;
SELECT n, CURRENT_ROLE() FROM t;
--> 2 | `senior`@`%`
PREPARE later FROM 'SELECT secret FROM hidden WHERE id = 1';
EXECUTE later;
--> 42
SELECT secret FROM hidden WHERE id = 1;
--> 42

-- Reading a table gives no way to change it.
SELECT * FROM hidden FOR UPDATE;
--! 1142
UPDATE t JOIN hidden USING (id) SET secret = 0;
--! 1142
UPDATE t JOIN hidden h USING (id) SET t.n = h.secret;
DELETE hidden FROM t JOIN hidden USING (id);
--! 1142
DELETE test.hidden FROM t AS hidden;
--! 1142
UPDATE (SELECT * FROM hidden) d SET secret = 0;
--! 1288
UPDATE t JOIN (SELECT * FROM hidden) d USING (id) SET d.secret = 0;
--! 1288
WITH c AS (SELECT * FROM hidden) DELETE c FROM t JOIN c USING (id);
--! 1288
UPDATE hidden AS t JOIN test.t AS x USING (id) SET t.secret = 0;
--! 1142
GRANT SELECT ON test.* TO bob;
--! 1044
--@ as bob
SELECT secret FROM test.hidden;
--> 42
--@ as root
REVOKE SELECT ON test.* FROM reader;
--@ as ada
EXECUTE later;
--! 1142
SELECT secret FROM hidden WHERE id = 1;
--! 1142

-- The past of a table needs today's privilege on its present name.
--@ as root
GRANT SELECT ON t TO ada;
--@ as ada
SET @then = NOW(6);
--@ as root
RENAME TABLE t TO moved;
CREATE TABLE t (id INT);
--@ as ada
SELECT * FROM t FOR SYSTEM_TIME AS OF @then;
--! 1142

-- Ebb's own privileges, and passing privileges on.
--@ as root
GRANT MODIFY, ERASE, OVERRIDE TIME TRAVEL ON elsewhere.t TO bob WITH GRANT OPTION;
GRANT CREATE USER ON *.* TO bob;
--@ as bob
GRANT INSERT ON elsewhere.t TO ada;
GRANT SELECT ON elsewhere.t TO ada;
--! 1142
ALTER USER root IDENTIFIED BY 'mine';
--! 1227
DROP ROLE senior;
SHOW GRANTS;
--> GRANT CREATE USER ON *.* TO `bob`@`%`
--> GRANT INSERT, UPDATE, DELETE, ALTER, ERASE, OVERRIDE TIME TRAVEL ON `elsewhere`.`t` TO `bob`@`%` WITH GRANT OPTION
