-- Names, running files, transactions, limits, and the life of what is dropped.
CREATE FOLDER '/Users/root/größe 📁 ''q''';
CREATE FOLDER '/Users/root/A';
CREATE FOLDER '/Users/root/a/';
CREATE FOLDER '/Users/root/a';
--! 50007
CREATE FOLDER '/Users/root/..';
--! 50007
CREATE FOLDER '/Users/root/./b';
--! 50007
CREATE FOLDER '/Users/root//b';
--! 50007
CREATE FOLDER 'b';
--! 50007
CREATE TEAM FOLDER 'a/b';
--! 50007
CREATE FOLDER NULL;
--! 1210
CREATE QUERY '/Users/root/bytes' AS x'ff';
--! 50007
SHOW FILES IN '/Users/root' AFTER 'A' LIMIT 5;
--: name
--> a
--> größe 📁 'q'
SHOW FILES LIMIT 1;
--: name
--> A
SHOW FILES IN '/';
--: name
--> Shared
--> Teams
--> Users

SET @q = CONCAT(HOME_FOLDER(), '/a/q');
CREATE QUERY @q AS 'CREATE TABLE t (a INT); INSERT INTO t VALUES (1), (2); SELECT SUM(a) FROM t; -- the end';
RUN FILE @q;
--> 3
CREATE OR REPLACE QUERY @q AS 'DELETE FROM t; SELEKT';
RUN FILE @q;
--! 1064
CREATE OR REPLACE QUERY @q AS 'RUN FILE @q';
RUN FILE @q;
--! 1456
SHOW FILE @q VERSION AS OF 3;
--! 50002
CREATE OR REPLACE NOTEBOOK @q AS '{}';
--! 50007
DROP FOLDER @q;
--! 50007
CREATE NOTEBOOK '/Users/root/n' AS '{"cells": [{"cell_type": "markdown", "source": "Hello"}, {"cell_type": "code", "source": "print(1)"},
  {"cell_type": "code", "source": ["%%sql\\n", "SET @n = 5"]}, {"cell_type": "code", "metadata": {"language": "sql"}, "source": "SELECT @n + a FROM t WHERE a = 2"}]}';
RUN FILE '/Users/root/n';
--> 7
CREATE DATA CANVAS '/Users/root/c' AS '{}';
CREATE DATA PREPARATION '/Users/root/p' AS 'steps: []';
SHOW FILE '/Users/root/p';
--> /Users/root/p | DATA PREPARATION | 0 | steps: []
RUN FILE '/Users/root/c';
--! 50007

BEGIN;
CREATE FOLDER '/Users/root/new';
MOVE FOLDER '/Users/root/a' TO '/Users/root/new/a';
DROP FILE '/Users/root/new/a/q';
UNDROP FILE '/Users/root/new/a/q';
SHOW FILES IN '/Users/root/new/a';
--: name
--> q
--@ as root/2
SHOW FILES IN '/Users/root/a';
--: name
--> q
DROP FILE '/Users/root/a/q';
--! 50008
MOVE FILE '/Users/root/c' TO '/Users/root/a/c';
--! 50008
MOVE FILE '/Users/root/c' TO '/Users/root/A/c';
--@ as root
ROLLBACK;
SHOW FILES IN '/Users/root/new';
--! 50009
--@ as root/2
MOVE FILE '/Users/root/A/c' TO '/Users/root/a/c';
START TRANSACTION READ ONLY;
CREATE FOLDER '/Users/root/no';
--! 1792
ROLLBACK;

--@ as root
CREATE PROCEDURE fill(folder TEXT, n INT) WHILE n > 0 DO CREATE QUERY CONCAT(folder, '/', n) AS ''; SET n = n - 1; END WHILE;
CREATE FOLDER '/Users/root/A/full';
CALL fill('/Users/root/A/full', 100);
MOVE FOLDER '/Users/root/A/full' TO '/Users/root/A/hundred';
MOVE FOLDER '/Users/root/A' TO '/Users/root/B';
--! 50007
SET GLOBAL folder_max_move_items = 101, GLOBAL folder_max_depth = 2;
MOVE FOLDER '/Users/root/A' TO '/Users/root/B';
MOVE FOLDER '/Users/root/B' TO '/Users/root/a/B';
--! 50007
DROP FOLDER '/Users/root/B/hundred' CASCADE;
MOVE FOLDER '/Users/root/B' TO '/Users/root/a/B';
UNDROP FOLDER '/Users/root/a/B/hundred';
--! 50007
SET GLOBAL folder_max_move_items = DEFAULT, GLOBAL folder_max_depth = DEFAULT;
UNDROP FOLDER '/Users/root/a/B/hundred';

ALTER PROJECT main SET OPTIONS (default_max_time_travel_hours = 48);
CREATE TEAM FOLDER 'name-marker';
CREATE QUERY '/Teams/name-marker/q' AS 'first-marker';
CREATE OR REPLACE QUERY '/Teams/name-marker/q' AS 'second-marker';
CREATE QUERY '/Users/root/kept' AS 'older';
DROP FILE '/Users/root/kept';
CREATE QUERY '/Users/root/kept' AS 'kept-marker';
UNDROP FILE '/Users/root/kept';
--! 50007
DROP FILE '/Users/root/kept';
DROP FOLDER '/Teams/name-marker' CASCADE;
--@ crash
CALL advance_clock('49 hours');
SHOW FILES DROPPED;
--: path | state
--> /Teams/name-marker | fail_safe
--> /Users/root/kept | fail_safe
--> /Users/root/kept | fail_safe
UNDROP FILE '/Users/root/kept';
--! 50003
UNDROP FILE '/Users/root/kept' FROM FAIL_SAFE;
CALL advance_clock('166 hours');
--@ disk has first-marker
--@ restart
CALL advance_clock('2 hours');
--@ disk lacks first-marker
--@ disk lacks second-marker
--@ disk lacks name-marker
UNDROP FOLDER '/Teams/name-marker' FROM FAIL_SAFE;
--! 50009
SHOW FILE '/Users/root/kept';
--: content
--> kept-marker

-- A file is cut into statements as a script is.
--@ as root
CREATE QUERY '/Users/root/delimited' AS 'DELIMITER //\nCREATE PROCEDURE two() BEGIN SET @a = 1; SELECT @a + 1, '';//''; END//\nDELIMITER ;\nCALL two();';
RUN FILE '/Users/root/delimited';
--> 2 | ;//
