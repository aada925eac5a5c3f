-- Makes the folder that every later build must open. answers.sql reads it.
CREATE DATABASE shop OPTIONS (max_time_travel_hours = 120);
USE shop;

-- Each type, in a file and in the log.
CREATE TABLE types (
  id INT PRIMARY KEY, i8 TINYINT, i16 SMALLINT, i24 MEDIUMINT, i64 BIGINT, u64 BIGINT UNSIGNED, f FLOAT, d DOUBLE,
  d9 DECIMAL(9, 2), d18 DECIMAL(18, 4), d65 DECIMAL(65, 30), y YEAR, t TIME(6), day DATE, dt DATETIME(6), ts TIMESTAMP(3) NULL,
  c CHAR(3), v VARCHAR(20), latin VARCHAR(9) CHARACTER SET latin1, exact VARCHAR(9) COLLATE utf8mb4_bin, long_text TEXT,
  b BINARY(2), vb VARBINARY(4), long_bytes BLOB, bits BIT(9), e ENUM('a', 'b'), s SET('x', 'y'), j JSON, g POINT, twice INT AS (2 * i8) STORED,
  KEY (i64), KEY (u64), KEY (d), KEY (d65), KEY (dt), KEY (v), KEY (exact), KEY (long_text(3)), KEY (vb));
INSERT INTO types VALUES (1, -128, -32768, 8388607, -9223372036854775808, 18446744073709551615, 1.5, -0.1,
  -1234567.89, 12345678901234.5678, -12345678901234567890.000000000000000000000000000001, 2155, '-838:59:58.5', '1000-01-01', '9999-12-31 23:59:59.999999', '2030-01-01 12:00:00.25',
  'abc', 'Zoë 日本 🙂', 'é', 'Case', 'some words', x'00FF', x'0001', x'FF00', 257, 'b', 'x,y', '{"a": [1, "é", null]}', POINT(1, 2), DEFAULT);
INSERT INTO types (id) VALUES (2);

-- Enough rows for several blocks, with changes and a change of columns behind them.
CREATE TABLE customers (id INT AUTO_INCREMENT PRIMARY KEY, email VARCHAR(40) NOT NULL UNIQUE, region CHAR(2) DEFAULT 'EU');
INSERT INTO customers (email, region) VALUES ('Ada@example.com', 'EU'), ('bob@example.com', 'US');
CREATE TABLE orders (id INT PRIMARY KEY, customer INT, total DECIMAL(8, 2) CHECK (total >= 0), note VARCHAR(10), FOREIGN KEY (customer) REFERENCES customers (id));
INSERT INTO orders WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 99)
SELECT 100 * a.i + b.i + 1, 1 + b.i % 2, 1, 'first' FROM n a, n b WHERE a.i < 50;
CREATE TABLE keyless (a INT);
INSERT INTO keyless VALUES (1), (1), (2);
CALL advance_clock('1 day');
UPDATE orders SET total = 2 WHERE id <= 2000;
DELETE FROM orders WHERE id > 4500;
CREATE TABLE trial CLONE orders FOR SYSTEM_TIME AS OF '2030-01-01 12:00:00';
CREATE SNAPSHOT TABLE frozen CLONE orders;
CALL advance_clock('1 day');
ALTER TABLE orders DROP COLUMN note, ADD COLUMN paid BOOLEAN DEFAULT TRUE;
OPTIMIZE orders;
OPTIMIZE types;
DELETE FROM keyless;
RESTORE TABLE keyless TO VERSION AS OF 1;
CREATE TABLE gone (a INT PRIMARY KEY);
INSERT INTO gone VALUES (7);
DROP TABLE gone;
CREATE DATABASE closed;
CREATE TABLE closed.t AS SELECT 8 AS a;
DROP DATABASE closed;

-- Policies.
CREATE TABLE visits (id INT PRIMARY KEY, at DATETIME) DELETE ROWS 3 DAYS AFTER at TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 30 days');
INSERT INTO visits VALUES (1, '2030-01-01'), (2, '2030-02-01');
CREATE TABLE hits (id INT, at DATETIME) PARTITION BY DATE(at) CLUSTER BY (id) OPTIONS (partition_expiration_days = 30);
INSERT INTO hits VALUES (1, '2030-01-01'), (2, '2030-01-02');
CREATE ROLE reader;
GRANT SELECT ON shop.* TO reader;
CREATE USER ada IDENTIFIED BY 'secret', bob IDENTIFIED BY 'secret';
GRANT reader TO ada;
SET DEFAULT ROLE ALL TO ada;
CREATE ROW ACCESS POLICY eu ON customers GRANT TO ('ada') FILTER USING (region = 'EU');

-- Programs.
CREATE VIEW totals AS SELECT customer, SUM(total) AS total FROM orders GROUP BY customer;
CREATE FUNCTION doubled(n INT) RETURNS INT DETERMINISTIC RETURN 2 * n;
CREATE PROCEDURE counted() BEGIN SELECT COUNT(*) FROM orders; END;
CREATE TRIGGER lowered BEFORE INSERT ON customers FOR EACH ROW SET NEW.email = LOWER(NEW.email);
CREATE EVENT yearly ON SCHEDULE EVERY 1 YEAR STARTS '2031-01-01' DO DELETE FROM keyless;
CREATE ALERT none_left EVERY 1 HOUR IF EXISTS (SELECT 1 FROM shop.keyless WHERE a = 9);
CREATE STREAMING TABLE large AS SELECT id, total FROM STREAM(orders) OPTIONS (skipChangeCommits) WHERE total > 100;

-- Folders.
--@ as ada
CREATE TEAM FOLDER 'finance';
CREATE QUERY '/Teams/finance/top' AS 'SELECT 1';
CREATE OR REPLACE QUERY '/Teams/finance/top' AS 'SELECT 2';
GRANT VIEWER ON FOLDER '/Teams/finance' TO bob;
CREATE NOTEBOOK '/Users/ada/old' AS '{}';
DROP FILE '/Users/ada/old';
--@ as root
CALL advance_clock('1 hour');

-- What only the log holds.
INSERT INTO types (id, i8, i16, i24, i64, u64, f, d, d9, d18, d65, y, t, day, dt, ts, c, v, latin, exact, long_text, b, vb, long_bytes, bits, e, s, j, g)
SELECT id + 2, i8, i16, i24, i64, u64, f, d, d9, d18, d65, y, t, day, dt, ts, c, v, latin, exact, long_text, b, vb, long_bytes, bits, e, s, j, g FROM types;
SET commit_message = 'the last';
INSERT INTO orders VALUES (6000, 1, 500, FALSE);
DELETE FROM orders WHERE id = 1;
REFRESH STREAMING TABLE large;
