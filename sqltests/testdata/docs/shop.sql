-- What every page's examples start from. Orders has versions 0 to 5.
CREATE DATABASE shop;
USE shop;
CREATE TABLE customers (id INT PRIMARY KEY, email VARCHAR(60), country CHAR(2));
CREATE TABLE orders (id INT PRIMARY KEY, customer_id INT, total DECIMAL(8, 2), placed_at DATETIME);
INSERT INTO customers VALUES (1, 'x@example.com', 'DE'), (2, 'y@example.com', 'US');
INSERT INTO orders VALUES (1, 1, 120.00, NOW());
INSERT INTO orders VALUES (2, 2, 35.50, NOW());
INSERT INTO orders VALUES (7, 2, 80.25, NOW());
UPDATE orders SET total = 180.25 WHERE id = 7;
DELETE FROM orders WHERE id = 2;
CALL advance_clock('36 hours');
