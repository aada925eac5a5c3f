-- Spellings of MySQL's that the parser adds to vitess.
CREATE TABLE t (id INT, n INT, PRIMARY KEY USING BTREE (id));
CREATE TABLE u (LIKE t);
CREATE INDEX by_n ON t (n) ALGORITHM = INPLACE LOCK = NONE;
INSERT LOW_PRIORITY INTO t VALUES (1, 10), (2, 20), (3, NULL);
SET @sum := 0;
SELECT id, @sum := @sum + COALESCE(n, 100) FROM t ORDER BY id;
--> 1 | 10
--> 2 | 30
--> 3 | 130
SELECT @sum, @fresh := 5, @fresh;
--> 130 | 5 | 5
SELECT id FROM t WHERE n = ANY (SELECT 20) OR n > 0 IS UNKNOWN ORDER BY id;
--> 2
--> 3
SELECT id FROM t WHERE n <> ALL (SELECT 20);
--> 1
DELETE FROM t AS a WHERE a.id = 3;
SELECT 2--1 , COUNT(*) /*!99999 + 1 */ /*M!100000 + 1 */ FROM t;
--: 2--1 | COUNT(*)
--> 3 | 2
DO 1, @done := 7;
SELECT @done;
--> 7
LOCK TABLE t WRITE;
UNLOCK TABLE;
CREATE DATABASE status;
ALTER SCHEMA status CHARACTER SET latin1;
DROP DATABASE status;

CREATE TABLE plan (id INT, variance INT, shared BOOL);
INSERT INTO plan (id, variance, shared) VALUES (1, 5, TRUE);
SELECT variance, plan.shared FROM plan WHERE variance > 1;
--: variance | shared
--> 5 | 1

-- A database may be named like the project.
CREATE DATABASE main;
CREATE TABLE main.main.größe (a INT);
INSERT INTO main.größe VALUES (1);
SELECT main.größe.a, main.main.größe.a FROM main.main.größe;
--> 1 | 1

-- Stored text and column names are the user's own, and time clauses and new statements work inside programs.
CREATE VIEW first AS SELECT n FROM t@v2 WHERE id = 1;
SHOW CREATE VIEW first;
--: Create View
--> CREATE DEFINER=`root`@`%` SQL SECURITY DEFINER VIEW `first` AS SELECT n FROM t@v2 WHERE id = 1
SELECT (SELECT COUNT(*) FROM t VERSION AS OF 2);
--: (SELECT COUNT(*) FROM t VERSION AS OF 2)
--> 3
CREATE PROCEDURE go_back() l:BEGIN RESTORE t VERSION AS OF 2; SELECT COUNT(*) FROM t FOR SHARE; END;
CALL go_back();
--> 3
CREATE TRIGGER cap BEFORE INSERT ON u FOR EACH ROW IF new.n > 9 THEN SET new.n = 9; END IF;
INSERT INTO u VALUES (1, 50);
SELECT n FROM u;
--> 9
