-- Text with very many digits, or a huge exponent, is read as a DECIMAL in time that grows with its length.
CREATE TABLE t (d DECIMAL(10,2), n INT, s LONGTEXT, KEY (d), KEY (n));
SET @huge = REPEAT('7', 10000000), @fine = CONCAT('1.', REPEAT('5', 10000000)), @padded = CONCAT(REPEAT('0', 10000000), '1.5');

SELECT CAST(@huge AS DECIMAL(10,2)), CAST(@fine AS DECIMAL(10,2)), CAST(@padded AS DECIMAL(10,2)), CAST(@fine AS DECIMAL);
--> 99999999.99 | 1.56 | 1.50 | 2
SELECT CAST('-1e999999999' AS DECIMAL(4,1)), CAST('1e-999999999' AS DECIMAL(4,1)), CAST('1p999999999' AS DECIMAL(4,1)), CAST('25e-001' AS DECIMAL(4,1));
--> -999.9 | 0.0 | 1.0 | 2.5
SELECT CAST(CAST(JSON_QUOTE(@fine) AS JSON) AS DECIMAL(10,2));
--> 1.56
SELECT @huge > 1.5, @padded = 1.5, @padded IN (2.5, 1.5), 1.5 IN (@huge, @padded), @fine BETWEEN 1.5 AND 1.6, -@fine < 0, ROUND(@fine, 1) > 1.5;
--> 1 | 1 | 1 | 1 | 1 | 1 | 1

INSERT INTO t VALUES (@fine, 1, '3e9281799ab');
INSERT INTO t (d) VALUES (@huge);
--! 1264
INSERT INTO t (d) VALUES ('1e999999999');
--! 1264
INSERT INTO t (d) SELECT @huge;
--! 1264
UPDATE t SET d = @huge;
--! 1264
SELECT d FROM t;
--> 1.56
UPDATE t SET d = @padded;
SELECT d FROM t WHERE d = @padded AND s > 1.5;
--> 1.50
SELECT d FROM t WHERE d = '1e999999999' OR n = '1e-999999999';
--0
SELECT ROUND(@fine, 1), ROUND(@padded), ROUND('1e70') = 1e70;
--> 1.6 | 2 | 1
SELECT CASE @huge WHEN 1.5 THEN 1 END;
--! 1367
SELECT NULLIF('1e999999999', 1.5);
--! 1367
SELECT @huge IN (1.5, 'a');
--! 1367
SELECT @huge IN (SELECT d FROM t);
--! 1367
SET @statement = CONCAT('SELECT ', @huge);
PREPARE p FROM @statement;
--! 1367
