-- Cases that other databases got wrong.

-- An undropped table reuses no auto-increment value.
CREATE TABLE counted (id INT PRIMARY KEY AUTO_INCREMENT);
INSERT INTO counted VALUES (NULL), (NULL), (NULL);
DELETE FROM counted WHERE id > 1;
DROP TABLE counted;
--@ crash
UNDROP TABLE counted;
INSERT INTO counted VALUES (NULL);
SELECT MAX(id) FROM counted;
--> 4

-- A restore drops the newer columns, and brings back a CHECK and an index.
CREATE TABLE checked (id INT PRIMARY KEY, n INT, CONSTRAINT positive CHECK (n > 0), UNIQUE KEY (n));
INSERT INTO checked VALUES (1, 1);
ALTER TABLE checked DROP CHECK positive, DROP INDEX n, ADD later INT;
RESTORE checked VERSION AS OF 1;
SELECT * FROM checked;
--> 1 | 1
INSERT INTO checked VALUES (2, -1);
--! 3819
INSERT INTO checked VALUES (2, 1);
--! 1062

-- An undropped child does not attach to a new parent of the same name.
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE);
INSERT INTO parent VALUES (1);
INSERT INTO child VALUES (1, 1);
DROP TABLE child, parent;
CREATE TABLE parent (id INT PRIMARY KEY);
INSERT INTO parent VALUES (1);
UNDROP TABLE child;
--! foreign key
UNDROP TABLE parent RENAME TO first_parent;
UNDROP TABLE child;
DELETE FROM parent;
SELECT COUNT(*) FROM child;
--> 1
DELETE FROM first_parent;
SELECT COUNT(*) FROM child;
--> 0

-- A database comes back with its views, triggers and routines.
CREATE DATABASE shop;
CREATE TABLE shop.a (n INT);
CREATE TABLE shop.b (n INT);
CREATE VIEW shop.v AS SELECT SUM(n) AS total FROM shop.b;
CREATE TRIGGER shop.copies AFTER INSERT ON shop.a FOR EACH ROW INSERT INTO shop.b VALUES (NEW.n);
CREATE PROCEDURE shop.add_one() INSERT INTO shop.a VALUES (1);
CREATE FUNCTION shop.twice(n INT) RETURNS INT DETERMINISTIC RETURN 2 * n;
DROP DATABASE shop;
--@ restart
UNDROP SCHEMA shop;
CALL shop.add_one();
SELECT shop.twice(total) FROM shop.v;
--> 2

-- RESTORE DATABASE undoes renames, drops and creations, and can itself be undone.
INSERT INTO shop.b VALUES (5);
SET @good = NOW(6);
RENAME TABLE shop.a TO shop.x, shop.b TO shop.a;
DROP TABLE shop.x;
CREATE TABLE shop.later (n INT);
SET @bad = NOW(6);
RESTORE DATABASE shop TO TIMESTAMP AS OF @good;
SELECT (SELECT COUNT(*) FROM shop.a), (SELECT COUNT(*) FROM shop.b);
--> 1 | 2
SELECT * FROM shop.later;
--! 1146
RESTORE DATABASE shop TO TIMESTAMP AS OF @bad;
SELECT (SELECT COUNT(*) FROM shop.a), (SELECT COUNT(*) FROM shop.later);
--> 2 | 0

-- Two recoveries of one table are independent, and outlive it.
CREATE TABLE lost (id INT PRIMARY KEY, v VARCHAR(20));
INSERT INTO lost VALUES (1, 'kept-by-one'), (2, 'kept-by-none');
DROP TABLE lost;
CALL advance_clock('8 days');
CREATE TABLE one COPY lost;
--! 50003
CALL allow_fail_safe_recovery('test', '1 hour');
CREATE TABLE one COPY lost;
CREATE TABLE two COPY lost;
DELETE FROM one WHERE id = 2;
DROP TABLE two;
CALL advance_clock('15 days');
--@ crash
SELECT v FROM one;
--> kept-by-one
--@ disk lacks kept-by-none

-- ERASE follows a row through updates and renames, and respects foreign keys.
CREATE TABLE people (id INT PRIMARY KEY, email VARCHAR(30));
CREATE TABLE visits (id INT PRIMARY KEY, person INT, FOREIGN KEY (person) REFERENCES people (id));
INSERT INTO people VALUES (1, 'first@example.com'), (2, 'stays@example.com');
INSERT INTO visits VALUES (1, 1);
UPDATE people SET email = 'second@example.com' WHERE id = 1;
ALTER TABLE people RENAME COLUMN email TO address;
ERASE FROM people WHERE address = 'first@example.com';
--! 1451
DELETE FROM visits;
ERASE FROM people WHERE address = 'first@example.com';
--> people | 1 | 0
--@ disk lacks first@example.com
--@ disk lacks second@example.com
SELECT email FROM people VERSION AS OF 1;
--> stays@example.com

-- A policy follows foreign key actions; a protected row stays, and holds up no other.
CREATE TABLE orders (id INT PRIMARY KEY, at DATE) DELETE ROWS 1 DAYS AFTER at;
CREATE TABLE items (id INT PRIMARY KEY, o INT, FOREIGN KEY (o) REFERENCES orders (id) ON DELETE CASCADE);
CREATE TABLE holds (o INT, FOREIGN KEY (o) REFERENCES orders (id));
INSERT INTO orders VALUES (1, CURDATE()), (2, CURDATE());
INSERT INTO items VALUES (1, 1), (2, 2);
INSERT INTO holds VALUES (2);
CALL advance_clock('1 day');
SELECT (SELECT GROUP_CONCAT(id) FROM orders), (SELECT GROUP_CONCAT(id) FROM items);
--> 2 | 2
DELETE FROM holds;
CALL advance_clock('6 minutes');
SELECT COUNT(*) FROM orders;
--> 0

-- Days are 24 hours each, across a change to daylight-saving time too. That is on 10 March.
SET time_zone = 'America/New_York';
CREATE TABLE local (id INT PRIMARY KEY, at DATETIME) DELETE ROWS 50 DAYS AFTER at;
INSERT INTO local VALUES (1, '2030-01-24 12:00:00');
SET time_zone = '+00:00';
SET @wait = CONCAT(TIMESTAMPDIFF(SECOND, NOW(), '2030-03-15 16:59:00'), ' seconds');
CALL advance_clock(@wait);
SELECT COUNT(*) FROM local;
--> 1
CALL advance_clock('2 minutes');
SELECT COUNT(*) FROM local;
--> 0

-- ERASE finds a version from before one of the condition's columns, and takes that column for unknown.
CREATE TABLE contacts (id INT PRIMARY KEY, email TEXT);
INSERT INTO contacts VALUES (1, 'forgotten@example.com'), (2, 'other@example.com');
DELETE FROM contacts;
ALTER TABLE contacts ADD phone TEXT;
ERASE FROM contacts WHERE email = 'forgotten@example.com' OR phone = '555' OR phone IS NULL;
--> contacts | 1 | 0
--@ disk lacks forgotten@example.com

-- A deadline may lie beyond 2038.
CREATE TABLE decade (at DATETIME) DELETE ROWS 3650 DAYS AFTER at;
INSERT INTO decade VALUES ('2030-06-01');
SELECT YEAR(next_expiry) FROM system.storage.retention_status WHERE table_name = 'decade';
--> 2040

-- A table that cannot expire is tried ever less often.
ALTER TABLE orders SET OPTIONS (expiration_timestamp = NOW() + INTERVAL 1 MINUTE);
CALL advance_clock('1 hour');
SELECT COUNT(*) BETWEEN 10 AND 20 FROM system.storage.predictive_optimization_operations_history WHERE operation_type = 'EXPIRE_TABLE';
--> 1
