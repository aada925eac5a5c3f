-- What a folder made by make.sql must answer, in every format.
USE shop;
SELECT NOW();
--> 2030-01-03 01:00:00
SELECT i8, i16, i24, i64, u64, f, d, d9, d18, d65, twice FROM types WHERE id IN (1, 3);
--> -128 | -32768 | 8388607 | -9223372036854775808 | 18446744073709551615 | 1.5 | -0.1 | -1234567.89 | 12345678901234.5678 | -12345678901234567890.000000000000000000000000000001 | -256
--> -128 | -32768 | 8388607 | -9223372036854775808 | 18446744073709551615 | 1.5 | -0.1 | -1234567.89 | 12345678901234.5678 | -12345678901234567890.000000000000000000000000000001 | -256
SELECT y, t, day, dt, ts, c, v, latin, exact, long_text FROM types WHERE id IN (1, 3);
--> 2155 | -838:59:58.500000 | 1000-01-01 | 9999-12-31 23:59:59.999999 | 2030-01-01 12:00:00.250 | abc | Zoë 日本 🙂 | é | Case | some words
--> 2155 | -838:59:58.500000 | 1000-01-01 | 9999-12-31 23:59:59.999999 | 2030-01-01 12:00:00.250 | abc | Zoë 日本 🙂 | é | Case | some words
SELECT HEX(b), HEX(vb), HEX(long_bytes), bits + 0, e, s, j, ST_AsText(g) FROM types WHERE id IN (1, 3);
--> 00FF | 0001 | FF00 | 257 | b | x,y | {"a": [1, "é", null]} | POINT(1 2)
--> 00FF | 0001 | FF00 | 257 | b | x,y | {"a": [1, "é", null]} | POINT(1 2)
SELECT COUNT(*), COUNT(i8), COUNT(d), COUNT(d65), COUNT(dt), COUNT(v), COUNT(j) FROM types;
--> 4 | 2 | 2 | 2 | 2 | 2 | 2

-- Stored keys must still be the ones that a search makes.
SELECT (SELECT SUM(id) FROM types WHERE i64 = -9223372036854775808), (SELECT SUM(id) FROM types WHERE u64 = 18446744073709551615),
  (SELECT SUM(id) FROM types WHERE d = -0.1), (SELECT SUM(id) FROM types WHERE d65 < -1), (SELECT SUM(id) FROM types WHERE dt > '9999-01-01'),
  (SELECT SUM(id) FROM types WHERE v = 'ZOE 日本 🙂'), (SELECT SUM(id) FROM types WHERE exact = 'Case'),
  (SELECT SUM(id) FROM types WHERE long_text = 'some words'), (SELECT SUM(id) FROM types WHERE vb = x'0001');
--> 4 | 4 | 4 | 4 | 4 | 4 | 4 | 4 | 4
SELECT * FROM orders WHERE id = 4400;
--> 4400 | 2 | 1.00 | 1

-- The present and the past.
SELECT COUNT(*), SUM(total), SUM(paid) FROM orders;
--> 4500 | 6998.00 | 4499
SELECT COUNT(*), SUM(total), MAX(note) FROM orders FOR SYSTEM_TIME AS OF '2030-01-01 12:00:00';
--> 5000 | 5000.00 | first
SELECT COUNT(*), SUM(total) FROM orders@v2;
--> 5000 | 7000.00
SELECT total, DATE(row_start), DATE(row_end) FROM orders FOR SYSTEM_TIME ALL WHERE id = 1 ORDER BY row_start;
--> 1.00 | 2030-01-01 | 2030-01-02
--> 2.00 | 2030-01-02 | 2030-01-03
SELECT _change_type, COUNT(*) FROM table_changes('orders', 2, 3) GROUP BY 1 ORDER BY 1;
--> delete | 500
--> update_postimage | 2000
--> update_preimage | 2000
SELECT version, userName, operation, userMetadata FROM (DESCRIBE HISTORY orders) h;
--> 6 | root | DELETE | the last
--> 5 | root | WRITE | the last
--> 4 | root | ALTER TABLE | NULL
--> 3 | root | DELETE | NULL
--> 2 | root | UPDATE | NULL
--> 1 | root | WRITE | NULL
--> 0 | root | CREATE TABLE | NULL
SELECT (SELECT SUM(total) FROM trial), (SELECT SUM(total) FROM frozen), (SELECT SUM(a) FROM keyless), (SELECT COUNT(*) FROM keyless@v2);
--> 5000.00 | 6500.00 | 4 | 0
DELETE FROM frozen;
--! 50005
UNDROP TABLE gone;
UNDROP SCHEMA closed;
SELECT * FROM gone, closed.t;
--> 7 | 8

-- Definitions.
SELECT option_value FROM information_schema.SCHEMATA_OPTIONS WHERE schema_name = 'shop';
--> 120
SELECT customer, total, doubled(customer) FROM totals ORDER BY customer;
--> 1 | 3748.00 | 2
--> 2 | 3250.00 | 4
CALL counted();
--> 4500
SELECT (SELECT event_name FROM information_schema.events), (SELECT name FROM system.alerts);
--> yearly | none_left
INSERT INTO customers (email) VALUES ('CYD@example.com');
SELECT * FROM customers WHERE id > 2;
--> 3 | cyd@example.com | EU
INSERT INTO customers (email) VALUES ('ada@example.com');
--! 1062
INSERT INTO orders VALUES (7000, 99, 1, TRUE);
--! 1452
INSERT INTO orders VALUES (7000, 1, -1, TRUE);
--! 3819
INSERT INTO orders VALUES (7000, 1, 700, TRUE);
REFRESH STREAMING TABLE large;
SELECT id FROM large ORDER BY id;
--> 6000
--> 7000

-- Accounts and folders.
--@ as ada
SELECT id FROM shop.customers ORDER BY id;
--> 1
--> 3
UNDROP FILE '/Users/ada/old';
--@ as bob
SELECT * FROM shop.orders;
--! 1142
RUN FILE '/Teams/finance/top';
--> 2
RUN FILE '/Teams/finance/top' VERSION AS OF 0;
--> 1

-- The jobs go on from where they were.
--@ restart
USE shop;
CALL advance_clock('2 days');
SELECT id FROM visits;
--> 2
RESTORE TABLE orders TO VERSION AS OF 3;
SELECT COUNT(*), SUM(total), MAX(note) FROM orders;
--> 4500 | 6500.00 | first
CALL advance_clock('27 days');
SELECT id FROM hits;
--> 2
SELECT COUNT(*) FROM orders@v1;
--! 50001
SELECT SUM(total) FROM trial;
--> 5000.00
