-- COALESCE is wide enough for each of its arguments.
CREATE TABLE c (i INT, narrow DECIMAL(3, 1), fine DECIMAL(6, 4));
INSERT INTO c VALUES (123456, 1.5, NULL), (NULL, 2.5, 1.2345);
SET ebb_columnar = OFF;
SELECT COALESCE(i, narrow), COALESCE(fine, narrow), COALESCE(i, 0.5), IFNULL(i, narrow) FROM c;
--> 123456.0 | 1.5000 | 123456.0 | 123456.0
--> 2.5 | 1.2345 | 0.5 | 2.5
SET ebb_columnar = ON;

-- IN with a subquery compares an ENUM or a SET by its label.
CREATE TABLE e (id INT PRIMARY KEY, a ENUM('x', 'y', 'z'), s SET('x', 'y'));
CREATE TABLE f (b ENUM('z', 'y', 'w'), t VARCHAR(5));
INSERT INTO e VALUES (1, 'x', 'x'), (2, 'y', 'y'), (3, 'z', 'x,y');
INSERT INTO f VALUES ('z', 'Y'), ('w', 'q');
SELECT id FROM e WHERE a IN (SELECT b FROM f);
--> 3
SELECT id FROM e WHERE a NOT IN (SELECT DISTINCT b FROM f) ORDER BY id;
--> 1
--> 2
SELECT a IN (SELECT b FROM f), a IN (SELECT t FROM f), s IN (SELECT t FROM f) FROM e ORDER BY id;
--> 0 | 0 | 0
--> 0 | 1 | 1
--> 1 | 0 | 0
SELECT t FROM f WHERE t IN (SELECT a FROM e);
--> Y
SELECT id FROM e WHERE id IN (SELECT b FROM f) ORDER BY id;
--> 1
--> 3

-- A column holds only the characters of its character set.
CREATE TABLE l (id INT PRIMARY KEY, a VARCHAR(9) CHARACTER SET latin1, b TEXT CHARACTER SET utf8mb3, c CHAR(3) CHARACTER SET ascii, u TEXT);
INSERT INTO l VALUES (1, 'café €', '日本', 'abc', '日本');
INSERT INTO l (id, a) VALUES (2, 'é');
INSERT INTO l (id, a) VALUES (3, '日本');
--! 1366
INSERT INTO l (id, b) VALUES (3, '😀');
--! 1366
UPDATE l SET c = 'é' WHERE id = 1;
--! 1366
UPDATE l SET a = u;
--! 1366
ALTER TABLE l MODIFY u TEXT CHARACTER SET latin1;
--! 1366
SELECT a FROM l ORDER BY id;
--> café €
--> é

-- STR_TO_DATE reads weeks.
SELECT STR_TO_DATE('200442 Monday', '%X%V %W'), STR_TO_DATE('2020-53-5', '%x-%v-%w'), STR_TO_DATE('2021 00 Sat', '%Y %U %a'), STR_TO_DATE('2019 1 1', '%Y %u %w');
--> 2004-10-18 | 2021-01-01 | 2021-01-02 | 2018-12-31
SELECT STR_TO_DATE('2004 42 1 10:20', '%X %V %w %H:%i'), STR_TO_DATE('Friday, 3 May 2024', '%W, %e %M %Y');
--> 2004-10-18 10:20:00 | 2024-05-03
SELECT STR_TO_DATE('200442 Monday', '%Y%V %W'), STR_TO_DATE('200442', '%X%V'), STR_TO_DATE('200454 1', '%X%V %w'), STR_TO_DATE('200442 Noday', '%X%V %W');
--> NULL | NULL | NULL | NULL

-- sql_select_limit is for a client's own queries.
CREATE PROCEDURE all_ids() SELECT id FROM e ORDER BY id;
SET sql_select_limit = 1;
SELECT id FROM e ORDER BY id;
--> 1
CALL all_ids();
--> 1
--> 2
--> 3
