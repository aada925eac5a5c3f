-- table_changes pairs images through key changes, without a key, and across restores and rebuilds.
CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(10));
INSERT INTO t VALUES (1, 'a'), (2, 'b');
UPDATE t SET id = 10 WHERE id = 1;
DELETE FROM t WHERE id = 2;
SELECT id, v, _change_type, _commit_version FROM table_changes('t', 0);
--> 1 | a | insert | 1
--> 2 | b | insert | 1
--> 1 | a | update_preimage | 2
--> 10 | a | update_postimage | 2
--> 2 | b | delete | 3
SELECT c.id FROM table_changes('main.test.t', 3, 3) AS c JOIN t ON t.id > c.id;
--> 2
RESTORE t VERSION AS OF 1;
SELECT id, _change_type FROM table_changes('test.t', 4, 4);
--> 10 | update_preimage
--> 1 | update_postimage
--> 2 | insert
ALTER TABLE t MODIFY id BIGINT, MODIFY v TEXT, ADD n INT DEFAULT 7;
SELECT * FROM table_changes('t', 5);
--0
UPDATE t SET v = 'c' WHERE id = 2;
SELECT id, v, _change_type, _commit_version FROM table_changes('t', 3) WHERE id = 2;
--> 2 | b | delete | 3
--> 2 | b | insert | 4
--> 2 | b | update_preimage | 6
--> 2 | c | update_postimage | 6
RESTORE t VERSION AS OF 1;
SELECT id, v, _change_type FROM table_changes('t', 7);
--> 2 | c | update_preimage
--> 2 | b | update_postimage
TRUNCATE t;
SELECT COUNT(*), MIN(_change_type) FROM table_changes('t', 8);
--> 2 | delete

CREATE TABLE keyless (v INT);
INSERT INTO keyless VALUES (1), (1), (2);
CALL advance_clock('1 hour');
UPDATE keyless SET v = 5 WHERE v = 1 LIMIT 1;
SELECT v, _change_type, _commit_timestamp > '2030-01-01 01:00:00' FROM table_changes('keyless', '2030-01-01 00:30:00');
--> 1 | update_preimage | 1
--> 5 | update_postimage | 1
SELECT COUNT(*) FROM table_changes('keyless', 0, '2030-01-01 00:30:00');
--> 3
PREPARE p FROM 'SELECT v FROM table_changes(''keyless'', ?, ?)';
SET @v = 2;
EXECUTE p USING @v, @v;
--> 1
--> 5
SELECT * FROM table_changes('keyless', 3);
--! 50002
SELECT * FROM table_changes('keyless', 2, 1);
--! 50002
SELECT * FROM table_changes('keyless', NULL);
--! 50002
SELECT * FROM table_changes('keyless', '2029-01-01');
--! 50001
SELECT * FROM table_changes('absent', 0);
--! 1146
SELECT * FROM table_changes(keyless, 0);
--! 1064
CREATE VIEW w AS SELECT * FROM keyless;
SELECT * FROM table_changes('w', 0);
--! 50002
CALL advance_clock('8 days');
SELECT * FROM table_changes('keyless', 2);
--! 50003
SELECT * FROM table_changes('keyless', NOW() - INTERVAL 1 DAY);
--0
