-- Stored definitions run with their definer's privileges, and nobody can borrow another's.
CREATE TABLE salaries (id INT PRIMARY KEY, amount INT);
CREATE TABLE audit (who TEXT);
CREATE TABLE inbox (id INT);
INSERT INTO salaries VALUES (1, 100);
CREATE VIEW total AS SELECT SUM(amount) AS amount FROM salaries;
CREATE SQL SECURITY INVOKER VIEW own_total AS SELECT SUM(amount) AS amount FROM salaries;
CREATE PROCEDURE pay() BEGIN UPDATE salaries SET amount = amount + 1; SELECT CURRENT_USER(); END;
CREATE PROCEDURE own_pay() SQL SECURITY INVOKER UPDATE salaries SET amount = 0;
CREATE TRIGGER note AFTER INSERT ON inbox FOR EACH ROW INSERT INTO audit VALUES ('mail');
CREATE DATABASE home;
CREATE USER ada IDENTIFIED BY 'secret';
GRANT SELECT ON total TO ada;
GRANT SELECT ON own_total TO ada;
GRANT INSERT ON inbox TO ada;
GRANT EXECUTE ON test.* TO ada;
GRANT ALL ON home.* TO ada;
--@ restart
--@ as ada
USE home;
SELECT * FROM test.total;
--> 100
SELECT * FROM test.own_total;
--! 1356
SHOW CREATE VIEW test.total;
--! 1142
EXPLAIN SELECT * FROM test.total;
--! 1142
CALL test.pay();
--> root@%
CALL test.own_pay();
--! 1142
SELECT * FROM test.salaries;
--! 1142
INSERT INTO test.inbox VALUES (1);

USE test;
SELECT view_definition FROM information_schema.views WHERE view_definition LIKE '%salaries%';
--0
USE home;
CREATE TABLE t (a INT);
CREATE TABLE u (a INT);
CREATE DEFINER = root VIEW forged AS SELECT 1;
--! 1227
CREATE DEFINER = root PROCEDURE forged() SELECT 1;
--! 1227
CREATE DEFINER = root TRIGGER forged AFTER INSERT ON t FOR EACH ROW SET @a = 1;
--! 1227
CREATE DEFINER = root EVENT forged ON SCHEDULE EVERY 1 DAY DO SELECT 1;
--! 1227
CREATE VIEW peek AS SELECT * FROM test.salaries;
--! 1142
CREATE TABLE copied AS SELECT * FROM test.salaries;
--! 1142
CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES test.salaries (id));
--! 1142
RENAME TABLE test.salaries TO home.salaries;
--! 1142
CREATE DEFINER = CURRENT_USER VIEW relay AS SELECT * FROM test.total;
SET @then = NOW(6);
CREATE TRIGGER direct AFTER INSERT ON t FOR EACH ROW UPDATE test.salaries SET amount = 0;
CREATE TRIGGER indirect AFTER INSERT ON u FOR EACH ROW CALL test.own_pay();
CREATE PROCEDURE trap() UPDATE test.salaries SET amount = 0;
SHOW CREATE PROCEDURE trap;
--: Create Procedure
--> CREATE DEFINER=`ada`@`%` PROCEDURE trap() UPDATE test.salaries SET amount = 0
SHOW CREATE VIEW relay;
--: Create View
--> CREATE DEFINER=`ada`@`%` SQL SECURITY DEFINER VIEW `relay` AS SELECT `amount` FROM test.total

-- An administrator who sets them off lends them nothing.
--@ as root
INSERT INTO home.t VALUES (1);
--! 1142
INSERT INTO home.u VALUES (1);
--! 1142
CALL home.trap();
--! 1142
SELECT amount, (SELECT COUNT(*) FROM audit) FROM salaries;
--> 101 | 1
REVOKE SELECT ON total FROM ada;
SELECT * FROM home.relay;
--! 1356

-- A definition cannot be moved to where its names would mean other tables.
GRANT ALTER, DROP ON total TO ada;
GRANT ALTER, DROP ON inbox TO ada;
--@ as ada
RENAME TABLE test.total TO home.total;
--! 1450
RENAME TABLE test.inbox TO home.inbox;
--! 1435

-- Nor does an earlier definition keep a privilege that has gone.
--@ as ada
CREATE OR REPLACE VIEW relay AS SELECT 1;
SELECT * FROM relay FOR SYSTEM_TIME AS OF @then;
--! 1356
--@ as root
CREATE DEFINER = ada PROCEDURE for_ada() SELECT CURRENT_USER();
CALL for_ada();
--> ada@%
DROP USER ada;
CALL for_ada();
--! 1449
SELECT * FROM home.relay;
--! 1449
