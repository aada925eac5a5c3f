CREATE TABLE accounts (id INT PRIMARY KEY, balance INT);
INSERT INTO accounts VALUES (1, 50), (2, 0);
--@ example
SELECT balance FROM accounts ORDER BY id;
--> 40
--> 10
