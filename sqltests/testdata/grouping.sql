-- Exact sums, window functions beside GROUP BY, and aggregates in subqueries.
CREATE TABLE t (id INT PRIMARY KEY, region VARCHAR(9), n BIGINT, price DECIMAL(6,2));
INSERT INTO t VALUES (1, 'north', 9007199254740993, 1.10), (2, 'North', 1, 2.25), (3, 'south', 2, 4.00),
  (4, 'west', NULL, 0.05), (5, 'west', 2, 0.05);
SELECT SUM(n), AVG(price), SUM(DISTINCT n), AVG(id), COUNT(DISTINCT region) FROM t;
--> 9007199254740998 | 1.490000 | 9007199254740996 | 3.0000 | 3
SELECT SUM(n), AVG(n), SUM(CASE WHEN id > 9 THEN price ELSE 0 END) FROM t WHERE id = 4;
--> NULL | NULL | 0.00
SELECT id, SUM(price) OVER (ORDER BY region, id), AVG(n) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING) FROM t ORDER BY id;
--> 1 | 1.10 | 4503599627370497.0000
--> 2 | 3.35 | 1.5000
--> 3 | 7.35 | 2.0000
--> 4 | 7.40 | 2.0000
--> 5 | 7.45 | 2.0000

SELECT region, SUM(price) AS total, RANK() OVER (ORDER BY SUM(price) DESC) AS place, SUM(price) / SUM(SUM(price)) OVER () AS share
FROM t GROUP BY region ORDER BY place;
--: region | total | place | share
--> south | 4.00 | 1 | 0.536913
--> north | 3.35 | 2 | 0.449664
--> west | 0.10 | 3 | 0.013423
SELECT id % 2 AS odd, COUNT(*), SUM(COUNT(*)) OVER w AS running FROM t GROUP BY 1 HAVING COUNT(*) > 1 WINDOW w AS (ORDER BY id % 2) ORDER BY MIN(id) DESC;
--: odd | COUNT(*) | running
--> 0 | 2 | 2
--> 1 | 3 | 5

SELECT region FROM t GROUP BY region HAVING SUM(price) > (SELECT SUM(price) / 2 FROM t);
--> south
SELECT MAX(id), (SELECT MAX(id) FROM t WHERE id < 3) FROM t;
--> 5 | 2

SELECT SUM(price), SUM(CEIL(price)) FROM t WHERE FLOOR(price) > 0;
--> 7.35 | 9
SET ebb_columnar = OFF;
SELECT SUM(price), SUM(CEIL(price)) FROM t WHERE FLOOR(price) > 0;
--> 7.35 | 9
