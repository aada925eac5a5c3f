CREATE TABLE events (id INT PRIMARY KEY, created_at DATETIME);
--@ example
SELECT email FROM customers;
--> y@example.com
