-- Stored functions, procedures and triggers. The answers are MySQL's.
CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL);
CREATE TABLE log (id INT AUTO_INCREMENT PRIMARY KEY, what VARCHAR(40));
INSERT INTO t VALUES (1, 10), (2, 20), (3, 30);

CREATE FUNCTION total(above INT) RETURNS DECIMAL(6,1) READS SQL DATA BEGIN DECLARE s INT; SELECT SUM(n) INTO s FROM t WHERE id > above; RETURN s / 4; END;
SELECT id, total(id) FROM t ORDER BY id;
--> 1 | 12.5
--> 2 | 7.5
--> 3 | NULL
SELECT total(1, 2);
--! 1318
CREATE FUNCTION again(n INT) RETURNS INT DETERMINISTIC RETURN again(n);
SELECT again(1);
--! 1424
CREATE FUNCTION silent(n INT) RETURNS INT DETERMINISTIC BEGIN IF n > 0 THEN RETURN 1; END IF; END;
SELECT silent(0);
--! 1321
CREATE VIEW totals AS SELECT total(0) AS everything;
SELECT * FROM totals;
--> 15.0
DROP FUNCTION silent;
SELECT silent(1);
--! 1305

-- Cursors, loops, handlers and parameters.
CREATE PROCEDURE add_up(INOUT s INT, OUT seen INT) BEGIN DECLARE done BOOL DEFAULT FALSE; DECLARE v INT; DECLARE c CURSOR FOR SELECT n FROM t ORDER BY id; DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = TRUE; SET seen = 0; OPEN c; each_row: LOOP FETCH c INTO v; IF done THEN LEAVE each_row; END IF; SET s = s + v, seen = seen + 1; END LOOP; CLOSE c; END;
SET @s = 1;
CALL add_up(@s, @seen);
SELECT @s, @seen;
--> 61 | 3
CALL add_up(1, @seen);
--! 1414
CREATE PROCEDURE careful(k INT) BEGIN DECLARE EXIT HANDLER FOR 1062 BEGIN ROLLBACK; SET @outcome = 'taken'; END; START TRANSACTION; INSERT INTO log (what) VALUES ('trying'); INSERT INTO t VALUES (k, 0); COMMIT; SET @outcome = 'added'; END;
CALL careful(1);
SELECT @outcome, COUNT(*) FROM log;
--> taken | 0
CALL careful(4);
SELECT @outcome, COUNT(*) FROM log;
--> added | 1

-- A trigger that fails takes its statement's other changes with it.
CREATE TRIGGER guard BEFORE UPDATE ON t FOR EACH ROW BEGIN IF NEW.n > 35 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'too much'; END IF; SET NEW.n = NEW.n + 1; END;
CREATE TRIGGER note AFTER UPDATE ON t FOR EACH ROW INSERT INTO log (what) VALUES (CONCAT(OLD.n, ' to ', NEW.n));
UPDATE t SET n = n + 10;
--! 1644
UPDATE t SET n = n + 10 WHERE id = 1;
SELECT * FROM t ORDER BY id;
--> 1 | 21
--> 2 | 20
--> 3 | 30
--> 4 | 0
SELECT what FROM log ORDER BY id;
--> trying
--> 10 to 21
CREATE TRIGGER circle AFTER DELETE ON t FOR EACH ROW DELETE FROM t;
DELETE FROM t WHERE id = 4;
--! 1442
--@ restart
UPDATE t SET n = 0 WHERE id = 2;
SELECT n, total(0) FROM t WHERE id = 2;
--> 1 | 13.0
