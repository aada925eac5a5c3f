-- A tour of Ebb. Run it on a folder of its own:
--   sqlserver sql --data-dir ./tour-data examples/tour.sql

DROP DATABASE IF EXISTS tour;
CREATE DATABASE tour;
USE tour;
CREATE TABLE orders (id INT PRIMARY KEY, customer VARCHAR(20), total DECIMAL(8, 2), placed_at DATETIME);
INSERT INTO orders VALUES
  (1, 'ada', 120.00, NOW() - INTERVAL 400 DAY),
  (2, 'bob', 35.50, NOW() - INTERVAL 20 DAY),
  (3, 'cyd', 80.25, NOW() - INTERVAL 1 DAY);

-- The mistake: an UPDATE without its WHERE.
SET @before = NOW(6);
UPDATE orders SET total = 0;
SELECT SUM(total) AS after_the_mistake FROM orders;

-- Who did what, and what the table held before.
SELECT version, userName, operation FROM (DESCRIBE HISTORY orders) h;
SELECT id, customer, total FROM orders FOR SYSTEM_TIME AS OF @before ORDER BY id;

-- The repair: join the present with the past.
UPDATE orders JOIN orders FOR SYSTEM_TIME AS OF @before AS was USING (id) SET orders.total = was.total;
SELECT SUM(total) AS after_the_repair FROM orders;

-- A policy: delete orders a year after they were placed. It runs by itself; run_maintenance only saves the wait.
ALTER TABLE orders DELETE ROWS 365 DAYS AFTER placed_at;
CALL run_maintenance('tour.orders');
SHOW TBLPROPERTIES orders;
SELECT GROUP_CONCAT(customer ORDER BY id) AS kept FROM orders;
