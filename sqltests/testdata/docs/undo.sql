-- Version 42 is the mistake.
CREATE PROCEDURE grow() BEGIN DECLARE i INT DEFAULT 6; WHILE i <= 41 DO INSERT INTO orders VALUES (100 + i, 1, 1, NOW()); SET i = i + 1; END WHILE; END;
CALL grow();
UPDATE orders SET total = 0;
--@ example
SELECT SUM(total) FROM orders;
--> 336.25
UPDATE orders SET total = 0;
--@ example
SELECT SUM(total) FROM orders;
--> 336.25
DROP TABLE orders;
--@ example
RENAME TABLE old_orders TO orders;
CALL advance_clock('1 hour');
--@ example
CALL advance_clock('8 days');
--@ example
SELECT SUM(total) FROM recovered;
--> 300.25
