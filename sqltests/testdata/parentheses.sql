-- A whole query in parentheses.
CREATE TABLE t (id INT PRIMARY KEY, k INT);
INSERT INTO t VALUES (1, 30), (2, 20), (3, 10), (4, 40);

(SELECT 1 + 1);
--: 1 + 1
--> 2
((SELECT id FROM t WHERE k = 20));
--> 2
((SELECT id FROM t WHERE k = 30));
--> 1
(SELECT id FROM t) ORDER BY k LIMIT 2;
--> 3
--> 2
(SELECT id FROM t ORDER BY k DESC) LIMIT 1;
--> 4
(SELECT id FROM t ORDER BY k) ORDER BY id DESC LIMIT 1;
--> 4

-- Outer clauses apply to what the inner ones leave.
(SELECT id FROM t ORDER BY k LIMIT 2) ORDER BY id;
--> 2
--> 3
(SELECT id FROM t ORDER BY k LIMIT 2) LIMIT 3;
--> 3
--> 2
(((SELECT id FROM t ORDER BY k LIMIT 3)) ORDER BY id LIMIT 2) ORDER BY 1 DESC;
--> 2
--> 1
(SELECT id FROM t WHERE id < 3 FOR UPDATE) ORDER BY id DESC;
--> 2
--> 1

(SELECT 1 AS n UNION SELECT 2) ORDER BY n DESC;
--> 2
--> 1
(((SELECT id FROM t ORDER BY k LIMIT 1)) UNION ALL ((SELECT 7))) ORDER BY 1;
--> 3
--> 7
WITH a (n) AS (SELECT 1), b AS (SELECT 2 AS m) (SELECT n + m FROM a, b);
--> 3
WITH a AS (SELECT 1 AS n) (WITH b AS (SELECT n + 1 AS m FROM a) SELECT m FROM b);
--> 2
(SELECT k FROM t WHERE id = 4) INTO @k;
SELECT @k;
--> 40
PREPARE p FROM '(SELECT id FROM t WHERE k < ? ORDER BY k LIMIT 2) ORDER BY id';
EXECUTE p USING @k;
--> 2
--> 3
EXPLAIN (SELECT id FROM t);

(SELECT id FROM t) WHERE id = 1;
--! 1064
((SELECT 1);
--! 1064
(SELECT 1));
--! 1064
(DELETE FROM t);
--! 1064
