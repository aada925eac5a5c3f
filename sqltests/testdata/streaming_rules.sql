-- What a streaming table's query may be, and what stops it.
CREATE TABLE src (id INT PRIMARY KEY AUTO_INCREMENT, kind INT, note VARCHAR(20));
CREATE TABLE kinds (kind INT PRIMARY KEY, name VARCHAR(10));
INSERT INTO kinds VALUES (1, 'one'), (2, 'two');
INSERT INTO src VALUES (1, 1, 'first');
CREATE STREAMING TABLE bad AS SELECT COUNT(*) FROM STREAM(src);
--! 50004
CREATE STREAMING TABLE bad AS SELECT DISTINCT kind FROM STREAM(src);
--! 50004
CREATE STREAMING TABLE bad AS SELECT id, ROW_NUMBER() OVER (ORDER BY id) n FROM STREAM(src);
--! 50004
CREATE STREAMING TABLE bad AS SELECT * FROM (SELECT id FROM STREAM(src) LIMIT 1) d;
--! 50004
CREATE STREAMING TABLE bad AS SELECT name FROM kinds LEFT JOIN STREAM(src) s USING (kind);
--! 50004
CREATE STREAMING TABLE bad AS SELECT name FROM kinds WHERE kind IN (SELECT kind FROM STREAM(src));
--! 50004
CREATE STREAMING TABLE bad AS SELECT a.id FROM STREAM(src) a JOIN STREAM(src) b ON a.id = b.id;
--! 50004
CREATE STREAMING TABLE bad AS SELECT * FROM src;
--! 50004
SELECT * FROM STREAM(src);
--! 50004
SHOW TABLES LIKE 'bad';
--0

SET sql_select_limit = 1;
INSERT INTO src VALUES (2, 3, 'second');
CREATE STREAMING TABLE named AS SELECT s.id, UPPER(s.note) AS note, k.name FROM STREAM(test.src) s LEFT JOIN kinds k ON k.kind = s.kind;
SET sql_select_limit = DEFAULT;
CREATE STREAMING TABLE chained AS SELECT id * 10 AS n FROM STREAM(named) WHERE name IS NOT NULL;
INSERT INTO src VALUES (3, 2, 'third');
ALTER TABLE src MODIFY kind BIGINT, ADD extra INT;
INSERT INTO src VALUES (4, 1, 'fourth', 0);
CALL advance_clock('1 second');
SELECT * FROM named ORDER BY id;
--> 1 | FIRST | one
--> 2 | SECOND | NULL
--> 3 | THIRD | two
--> 4 | FOURTH | one
SELECT GROUP_CONCAT(n ORDER BY n) FROM chained;
--> 10,30,40
INSERT INTO named VALUES (9, 'x', 'y');
--! 50005
TRUNCATE named;
--! 50005
RESTORE named VERSION AS OF 0;
--! 50005
CREATE OR REPLACE TABLE named (id INT);
--! 50005
CREATE STREAMING TABLE named AS SELECT id FROM STREAM(src);
--! 1050
CREATE OR REFRESH STREAMING TABLE kinds AS SELECT id FROM STREAM(src);
--! 1050
CREATE OR REFRESH STREAMING TABLE named AS SELECT kind FROM STREAM(kinds);
--! 50004
ERASE FROM src WHERE id = 0;
--> src | 0 | 0
--> named | 0 | 0
--> chained | 0 | NULL
ALTER TABLE named DROP COLUMN note;
--! 50004

-- Rows before a change arrive; those after it wait, and the stream says why.
INSERT INTO src VALUES (5, 1, 'fifth', 0);
DELETE FROM src WHERE id = 1;
INSERT INTO src VALUES (6, 1, 'sixth', 0);
CALL advance_clock('5 minutes');
--@ restart
CALL advance_clock('5 minutes');
SELECT MAX(id) FROM named;
--> 5
SELECT table_name, operation_status LIKE 'FAILED: error 50006%skipChangeCommits%'
FROM system.storage.predictive_optimization_operations_history WHERE operation_type = 'STREAMING_UPDATE';
--> named | 1
CREATE OR REFRESH STREAMING TABLE named AS SELECT s.id, UPPER(s.note) AS note, k.name, s.extra
FROM STREAM(src) OPTIONS (skipChangeCommits) s LEFT JOIN kinds k ON k.kind = s.kind;
SELECT id, extra FROM named WHERE id > 4 ORDER BY id;
--> 5 | NULL
--> 6 | 0
RESTORE src VERSION AS OF 1;
REFRESH STREAMING TABLE named;
SELECT COUNT(*), COUNT(DISTINCT id) FROM named;
--> 6 | 6

-- It runs with its creator's privileges, and loses no row while it lacks them.
CREATE USER ada IDENTIFIED BY 'secret';
GRANT SELECT ON test.kinds TO ada;
GRANT ALL ON test.mine TO ada;
--@ as ada
CREATE STREAMING TABLE test.mine AS SELECT * FROM STREAM(test.src);
--! 1142
CREATE STREAMING TABLE test.mine AS SELECT * FROM STREAM(test.kinds);
--@ as root
REVOKE SELECT ON test.kinds FROM ada;
INSERT INTO kinds VALUES (3, 'three');
REFRESH STREAMING TABLE mine;
--! 1142
GRANT SELECT ON test.kinds TO ada;
CALL advance_clock('2 minutes');
SELECT COUNT(*) FROM mine;
--> 3
REVOKE SELECT ON test.kinds FROM ada;
INSERT INTO kinds VALUES (4, 'four');
CALL advance_clock('8 days');
GRANT SELECT ON test.kinds TO ada;
REFRESH STREAMING TABLE mine;
--! fell out of its source's window
REFRESH STREAMING TABLE mine FULL;
SELECT COUNT(*) FROM mine;
--> 4

-- Another table of the source's name is another source.
DROP TABLE kinds;
CREATE TABLE kinds (kind INT PRIMARY KEY, name VARCHAR(10));
INSERT INTO kinds VALUES (7, 'seven');
REFRESH STREAMING TABLE mine;
--! 50004
REFRESH STREAMING TABLE mine FULL;
INSERT INTO kinds VALUES (8, 'eight');
CALL advance_clock('1 second');
SELECT name FROM mine ORDER BY kind;
--> seven
--> eight
DROP STREAMING TABLE mine;
INSERT INTO kinds VALUES (9, 'nine');
UNDROP TABLE mine;
CALL advance_clock('1 second');
SELECT COUNT(*) FROM mine;
--> 3
