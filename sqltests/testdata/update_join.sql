-- UPDATE changes the table that it names, whatever else in the join has that name under an alias.
CREATE DATABASE other;
CREATE TABLE t (id INT PRIMARY KEY, n INT);
CREATE TABLE other.t (id INT PRIMARY KEY, n INT);
INSERT INTO t VALUES (1, 10), (2, 20);
INSERT INTO other.t VALUES (1, 1), (2, 2);
UPDATE t JOIN other.t AS o USING (id) SET t.n = o.n + 100;
SELECT (SELECT SUM(n) FROM t), (SELECT SUM(n) FROM other.t);
--> 203 | 3
UPDATE t JOIN t VERSION AS OF 1 AS was USING (id) SET t.n = was.n;
SELECT SUM(n) FROM t;
--> 30
UPDATE t JOIN t VERSION AS OF 1 AS was USING (id) SET was.n = 0;
--! 50005
DELETE t FROM t JOIN other.t AS o USING (id) WHERE o.n = 1;
SELECT (SELECT COUNT(*) FROM t), (SELECT COUNT(*) FROM other.t);
--> 1 | 2
DELETE t FROM t JOIN t VERSION AS OF 1 AS was USING (id);
SELECT COUNT(*) FROM t;
--> 0
