-- ALTER TABLE, keys and full-text search. The answers are MySQL's.
CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(10), n INT);
INSERT INTO t VALUES (1, '12', 300), (2, 'x', NULL), (3, 'X', 5);
ALTER TABLE t ADD COLUMN c INT NOT NULL DEFAULT 7 AFTER id, ADD COLUMN twice INT AS (n * 2) STORED, RENAME COLUMN a TO b;
SELECT * FROM t ORDER BY id;
--> 1 | 7 | 12 | 300 | 600
--> 2 | 7 | x | NULL | NULL
--> 3 | 7 | X | 5 | 10

-- A clause that fails undoes the whole statement.
ALTER TABLE t ADD COLUMN d INT, ADD UNIQUE (b);
--! 1062
ALTER TABLE t MODIFY n TINYINT;
--! 1264
ALTER TABLE t ADD CHECK (n < 100);
--! 3819
ALTER TABLE t DROP COLUMN nothing;
--! 1091
ALTER TABLE t MODIFY b VARCHAR(10) COLLATE utf8mb4_0900_bin, ADD UNIQUE (b), DROP COLUMN twice;
ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (b), MODIFY n DECIMAL(6,2), DROP COLUMN c;
--@ crash
SELECT * FROM t ORDER BY b;
--> 1 | 12 | 300.00
--> 3 | X | 5.00
--> 2 | x | NULL
INSERT INTO t VALUES (1, 'x', 0);
--! 1062
DROP TABLE nothing;
--! 1051
DROP DATABASE nothing;
--! 1008

CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (id INT PRIMARY KEY, p INT);
INSERT INTO parent VALUES (1), (2);
INSERT INTO child VALUES (1, 1), (2, 2), (3, 3);
ALTER TABLE child ADD FOREIGN KEY (p) REFERENCES parent (id);
--! 1452
DELETE FROM child WHERE id = 3;
ALTER TABLE child ADD FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE SET NULL;
RENAME TABLE parent TO elder;
DELETE FROM elder WHERE id = 1;
UPDATE elder SET id = 5;
SELECT * FROM child;
--> 2 | NULL
DROP TABLE elder;
--! 3730
TRUNCATE elder;
--! 1701

CREATE TABLE notes (id INT PRIMARY KEY, body TEXT, FULLTEXT (body));
INSERT INTO notes VALUES (1, 'The tide comes in'), (2, 'Tide after tide goes out'), (3, 'A quiet harbour'), (4, NULL);
SELECT id, ROUND(MATCH (body) AGAINST ('tide'), 4) FROM notes WHERE MATCH (body) AGAINST ('tide') ORDER BY id;
--> 1 | 0.0906
--> 2 | 0.1812
SELECT id FROM notes WHERE MATCH (body) AGAINST ('+tide -goes' IN BOOLEAN MODE);
--> 1
SELECT id FROM notes WHERE MATCH (body) AGAINST ('harb* "tide goes"' IN BOOLEAN MODE) ORDER BY id;
--> 2
--> 3
SELECT id FROM notes WHERE MATCH (body) AGAINST ('the');
--0
SELECT id FROM t WHERE MATCH (b) AGAINST ('x');
--! 1191
