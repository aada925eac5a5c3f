-- What one user does must not cost another any work.
CREATE USER ada IDENTIFIED BY 'secret', bob IDENTIFIED BY 'secret', cyd IDENTIFIED BY 'secret', hr IDENTIFIED BY 'secret';
GRANT CREATE USER ON *.* TO hr;

-- A save can insist on the version that it started from.
--@ as ada
CREATE QUERY '/Users/ada/top' AS 'SELECT 0';
CREATE OR REPLACE QUERY '/Users/ada/top' AS 'SELECT 1' AFTER VERSION 0;
CREATE OR REPLACE QUERY '/Users/ada/top' AS 'SELECT 2' AFTER VERSION 0;
--! 50007
CREATE OR REPLACE NOTEBOOK '/Users/ada/top' AS '{}' AFTER VERSION 1;
--! 50007
CREATE OR REPLACE QUERY '/Users/ada/none' AS 'SELECT 2' AFTER VERSION 0;
--! 50009
RUN FILE '/Users/ada/top';
--> 1

-- A page of /Shared does not end between equal names.
GRANT VIEWER ON FILE '/Users/ada/top' TO cyd;
--@ as bob
CREATE QUERY '/Users/bob/top' AS 'SELECT 0';
CREATE QUERY '/Users/bob/zone' AS 'SELECT 0';
GRANT VIEWER ON FILE '/Users/bob/top' TO cyd;
GRANT VIEWER ON FILE '/Users/bob/zone' TO cyd;
--@ as cyd
SHOW FILES IN '/Shared' LIMIT 1;
--: path
--> /Users/ada/top
--> /Users/bob/top
SHOW FILES IN '/Shared' AFTER 'top' LIMIT 1;
--: path
--> /Users/bob/zone
CREATE OR REPLACE QUERY '/Users/ada/top' AS 'SELECT 2' AFTER VERSION 1;
--! 50010

-- A team folder comes back although another team has taken its name.
--@ as ada
SET code_region = 'eu';
CREATE TEAM FOLDER 'sales';
CREATE QUERY '/Teams/sales/q' AS 'SELECT 7';
DROP FOLDER '/Teams/sales' CASCADE;
--@ as bob
SET code_region = 'eu';
CREATE TEAM FOLDER 'sales';
UNDROP FOLDER '/Teams/sales' RENAME TO 'taken';
--! 50009
--@ as ada
UNDROP FOLDER '/Teams/sales';
--! RENAME TO
UNDROP FOLDER '/Teams/sales' RENAME TO 'a/b';
--! 50007
UNDROP FOLDER '/Teams/sales' RENAME TO 'old sales';
RUN FILE '/Teams/old sales/q';
--> 7

-- A team keeps an admin, in whatever region it is.
--@ as cyd
DROP USER ada;
--! 1227
--@ as hr
DROP USER ada;
--! last admin of a team folder
--@ as root
DROP USER ada;
--! '/Teams/old sales' in the region eu
--@ as ada
GRANT ADMIN ON FOLDER '/Teams/old sales' TO cyd;
--@ as root
DROP USER ada, cyd;
--! 50007
DROP USER ada;
DROP USER cyd;
--! 50007
--@ as bob
DROP FOLDER '/Teams/sales';
--@ as hr
DROP USER bob;
