CREATE TABLE t(id INT PRIMARY KEY, g INT, d INT, e ENUM('z','a','m'), dt DATE, s VARCHAR(10));
INSERT INTO t VALUES (1,1,10,'z','2020-01-31','abc'),(2,1,20,'a','2021-03-01','B'),(3,2,40,'m','2021-03-02','b'),(4,2,NULL,NULL,NULL,NULL);

-- ENUM and SET are text, except in numeric contexts.
CREATE TABLE cp(id INT PRIMARY KEY, v VARCHAR(10), n INT, e ENUM('z','a','m'), f SET('p','q'));
INSERT INTO cp(id,v,n,e,f) SELECT id,e,e,e,'q' FROM t WHERE id<3;
SELECT v,n,e FROM cp ORDER BY id;
--> z | 1 | z
--> a | 2 | a
UPDATE cp SET v=f, n=f;
SELECT v,n FROM cp WHERE id=1;
--> q | 2
CREATE TABLE log(v VARCHAR(10), n INT);
CREATE TRIGGER logged AFTER INSERT ON cp FOR EACH ROW INSERT INTO log VALUES(NEW.e, NEW.e);
CREATE TRIGGER named BEFORE INSERT ON cp FOR EACH ROW SET NEW.v = NEW.e;
INSERT INTO cp(id,e) VALUES (3,'m'),(4,'a'),(5,'z');
SELECT * FROM log ORDER BY n;
--> z | 1
--> a | 2
--> m | 3
SELECT v FROM cp WHERE id=3;
--> m
CREATE TABLE e1(e ENUM('5','1'));
CREATE TABLE e2(e ENUM('1','5'), KEY(e));
INSERT INTO e1 VALUES ('1');
INSERT INTO e2 SELECT e FROM e1;
SELECT e2.e FROM e1 JOIN e2 ON e1.e=e2.e;
--> 1
SELECT COALESCE(e,'x'), IFNULL(e,'x'), IF(e,e,'x'), CONCAT_WS('-',e,e), REPLACE(e,'a','b'), UPPER(e), LEFT(e,1), LEFT('xyz',e), e+0, JSON_OBJECT('k',e) FROM t WHERE id=2;
--> a | a | a | a-a | b | A | a | xy | 2 | {"k": "a"}
SELECT JSON_OBJECTAGG(e,e), JSON_ARRAYAGG(e) FROM t WHERE id=2;
--> {"a": "a"} | ["a"]
SELECT MIN(e), MAX(e) FROM t;
--> a | z
SELECT id FROM t WHERE e>'b' ORDER BY id;
--> 1
--> 3
SELECT e INTO @v FROM t WHERE id=2;
SET @w = (SELECT e FROM t WHERE id=3);
SELECT @v, @w;
--> a | m
CREATE TABLE many(id INT PRIMARY KEY, e ENUM('z','a'), f SET('p','q'), v VARCHAR(5), w VARCHAR(5));
INSERT INTO many(id,e,f) WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i+1 FROM n WHERE i<149) SELECT a.i*150+b.i,'a','q' FROM n a, n b;
INSERT INTO many(id,v,w) SELECT id+100000,e,f FROM many;
UPDATE many SET v=e, w=f WHERE id<100000;
SELECT v,w,COUNT(*),MIN(e) FROM many GROUP BY v,w;
--> a | q | 45000 | a

-- RANGE frames follow the direction, every key and NULLs.
SELECT COUNT(*) OVER (ORDER BY id DESC) a, MIN(id) OVER (ORDER BY id DESC) b, MAX(d) OVER (ORDER BY id DESC) c, COUNT(d) OVER (ORDER BY g, id) x FROM t ORDER BY id;
--> 4 | 1 | 40 | 1
--> 3 | 2 | 40 | 2
--> 2 | 3 | 40 | 3
--> 1 | 4 | NULL | 3
SELECT SUM(id) OVER (ORDER BY id DESC RANGE BETWEEN 1 PRECEDING AND CURRENT ROW) a, SUM(id) OVER (ORDER BY d RANGE BETWEEN 10 PRECEDING AND CURRENT ROW) b, SUM(id) OVER (ORDER BY dt DESC RANGE BETWEEN INTERVAL 1 DAY PRECEDING AND CURRENT ROW) c, LAST_VALUE(g) OVER (ORDER BY g DESC) x FROM t ORDER BY id;
--> 3 | 1 | 1 | 1
--> 5 | 3 | 5 | 1
--> 7 | 3 | 3 | 2
--> 4 | 4 | 4 | 2

-- Collations in rows and in LIKE.
SELECT GROUP_CONCAT(id ORDER BY id) FROM t WHERE (s,id)>('a',0);
--> 1,2,3
SELECT id FROM t WHERE (g,s)=(1,'ABC');
--> 1
SELECT GROUP_CONCAT(id ORDER BY id) FROM t WHERE (g,s) IN ((1,'ABC'),(2,'B'));
--> 1,3
SELECT id FROM t WHERE s LIKE BINARY 'b';
--> 3

-- Functions.
SELECT GREATEST(dt,'2020-06-01'), LEAST(dt,'2020-06-01') FROM t WHERE id=1;
--> 2020-06-01 | 2020-01-31
SELECT ROUND(STDDEV(d),3), ROUND(VARIANCE(d),2) FROM t;
--> 12.472 | 155.56
SELECT CAST(123456.7 AS DECIMAL(5,2)), CAST(-999.999 AS DECIMAL(5,2)), CAST(1.5 AS DECIMAL(5,2)), CAST(-12345 AS DECIMAL(3)), CAST(12.5 AS DECIMAL(30));
--> 999.99 | -999.99 | 1.50 | -999 | 13
SELECT COUNT(*) FROM t a WHERE EXISTS(SELECT COUNT(*) FROM t b WHERE b.id=a.id+10);
--> 4
SELECT HOUR('30:00:00'), HOUR('2020-01-01 10:11:12'), STR_TO_DATE(NULL,'%Y'), UTC_DATE(), HOUR(UTC_TIME());
--> 30 | 10 | NULL | 2030-01-01 | 0
SELECT JSON_EXTRACT('{"a":{"b":1}}','$**.b');
--! 1235
SELECT CAST('{"n":9007199254740993}' AS JSON), JSON_EXTRACT('{"n":9007199254740993}','$.n'), JSON_SET('{"n":9007199254740993}','$.a',1);
--> {"n": 9007199254740993} | 9007199254740993 | {"a": 1, "n": 9007199254740993}

-- Empty text is no number.
CREATE TABLE nums(i INT, d DECIMAL(10,2), f DOUBLE);
INSERT INTO nums(i) VALUES ('');
--! 1366
INSERT INTO nums(d) VALUES (1),('');
--! 1366
INSERT INTO nums(f) SELECT '';
--! 1366
INSERT IGNORE INTO nums VALUES ('',99999999.99,1);
UPDATE nums SET i='';
--! 1366

-- Computed columns of a copy.
CREATE TABLE copied AS SELECT CONCAT(s,'x') c, nums.d*2 twice FROM t, nums WHERE id=1;
SELECT twice FROM copied WHERE c='ABCX';
--> 199999999.98

-- Labels in routines, conflicts and nested queries.
CREATE PROCEDURE label_of(n INT) BEGIN DECLARE x VARCHAR(5); SELECT e INTO x FROM t WHERE id=n; SET @x = x; END;
CALL label_of(3);
SELECT @x;
--> m
INSERT INTO cp(id,e) VALUES (1,'m') ON DUPLICATE KEY UPDATE v=VALUES(e);
SELECT v FROM cp WHERE id=1;
--> m
SELECT m FROM (SELECT g, MIN(e) m FROM t GROUP BY g) x ORDER BY m DESC;
--> m
--> a
SELECT MIN(DISTINCT e), MAX(COALESCE(e,e)), COUNT(DISTINCT e) FROM t;
--> a | z | 3
SELECT CASE WHEN id=1 THEN f ELSE 'x' END FROM cp WHERE id=1;
--> q
SELECT id FROM t WHERE (e,id)=('a',2);
--> 2
SELECT STR_TO_DATE('03/02/2021','%d/%m/%Y'), STR_TO_DATE('x','%Y');
--> 2021-02-03 | NULL
CREATE TABLE shown(v VARCHAR(10));
INSERT INTO shown SELECT e FROM many WHERE e IS NOT NULL;
INSERT INTO shown SELECT f FROM many GROUP BY f HAVING f IS NOT NULL;
SELECT v, COUNT(*) FROM shown GROUP BY v ORDER BY v;
--> a | 22500
--> q | 1
