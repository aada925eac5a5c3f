-- Every version of a row, across a change of type that rewrites the table.
CREATE TABLE t (id INT PRIMARY KEY, n INT);
CALL advance_clock('1 hour');
INSERT INTO t VALUES (1, 10), (2, 20);
CALL advance_clock('1 hour');
UPDATE t SET n = 11 WHERE id = 1;
CALL advance_clock('1 hour');
ALTER TABLE t MODIFY n DECIMAL(6,1);
CALL advance_clock('1 hour');
DELETE FROM t WHERE id = 2;
CALL advance_clock('1 hour');

SELECT id, n, HOUR(row_start), HOUR(row_end) FROM t FOR SYSTEM_TIME ALL ORDER BY id, row_start;
--> 1 | 10.0 | 1 | 2
--> 1 | 11.0 | 2 | 3
--> 1 | 11.0 | 3 | NULL
--> 2 | 20.0 | 1 | 3
--> 2 | 20.0 | 3 | 4
SELECT * FROM t FOR SYSTEM_TIME BETWEEN '2030-01-01 02:30:00' AND '2030-01-01 02:45:00' ORDER BY id;
--> 1 | 11.0
--> 2 | 20.0
SELECT * FROM t FOR SYSTEM_TIME FROM '2030-01-01 04:30:00' TO NOW();
--> 1 | 11.0

-- BETWEEN includes a version that starts at its end, and FROM … TO does not.
SELECT MIN(row_start), MIN(row_end) INTO @first, @second FROM t FOR SYSTEM_TIME ALL;
SELECT n FROM t FOR SYSTEM_TIME BETWEEN @first AND @second WHERE id = 1 ORDER BY n;
--> 10.0
--> 11.0
SELECT n FROM t FOR SYSTEM_TIME FROM @first TO @second WHERE id = 1;
--> 10.0
SELECT n FROM t FOR SYSTEM_TIME AS OF @second WHERE id = 1;
--> 11

-- A program's variables can name the time.
CREATE PROCEDURE was(v INT) SELECT n INTO @was FROM t VERSION AS OF v WHERE id = 1;
CALL was(1);
SELECT @was;
--> 10
CREATE PROCEDURE go_back(v INT) RESTORE t VERSION AS OF v;
CALL go_back(1);
SELECT * FROM t ORDER BY id;
--> 1 | 10
--> 2 | 20
