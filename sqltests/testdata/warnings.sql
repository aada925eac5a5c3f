-- Only an index that repeats another is a duplicate.
CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, KEY (a), KEY (b), KEY ab (a, b), KEY ba (b, a));
SHOW WARNINGS;
--0
CREATE UNIQUE INDEX only_a ON t (a);
SHOW WARNINGS;
--0
CREATE INDEX again ON t (a, b);
SHOW WARNINGS;
--> Warning | 1831 | Duplicate index 'again' defined on the table 'test.t'

-- A database's character set takes effect, and encryption is refused.
CREATE DATABASE western CHARACTER SET latin1 ENCRYPTION 'N';
SHOW WARNINGS;
--0
SELECT default_character_set_name FROM information_schema.schemata WHERE schema_name = 'western';
--> latin1
CREATE DATABASE secret ENCRYPTION 'Y';
--! 1235
