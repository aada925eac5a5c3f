-- Who sees and may do what, through users' and roles' lives.
CREATE USER ada IDENTIFIED BY 'secret', bob IDENTIFIED BY 'secret', cyd IDENTIFIED BY 'secret';
CREATE ROLE analysts;
GRANT analysts TO cyd;
CREATE TABLE private (a INT);
CREATE QUERY '/Users/root/peek' AS 'SELECT * FROM test.private';
GRANT VIEWER ON FILE '/Users/root/peek' TO ada;
--@ as ada
RUN FILE '/Users/root/peek';
--! 1142
SHOW FILES IN '/Users/root';
--! 50009
SHOW FILES IN '/Users';
--: name
--> ada
CREATE FOLDER '/Users/ada/a';
CREATE QUERY '/Users/ada/a/q' AS 'SELECT 1';
GRANT EDITOR ON FILE '/Users/ada/a/q' TO bob, analysts;
SHOW GRANTS ON FILE '/Users/ada/a/q';
--> ada | ADMIN | /Users/ada
--> ada | ADMIN | /Users/ada/a
--> analysts | EDITOR | /Users/ada/a/q
--> bob | EDITOR | /Users/ada/a/q
GRANT VIEWER ON FOLDER '/Users/ada/a' TO bob, nobody;
--! 3523
REVOKE VIEWER ON FOLDER '/Users/ada/a' FROM bob;
--! 1141
REVOKE ADMIN ON FOLDER '/Users/ada' FROM ada;
--! 50007
DROP FOLDER '/Users/ada' CASCADE;
--! 50007
--@ as bob
SHOW FILES IN '/Shared';
--: name | kind | owner | path | role
--> q | QUERY | ada | /Users/ada/a/q | EDITOR
CREATE OR REPLACE QUERY '/Users/ada/a/q' AS 'SELECT 22';
CREATE QUERY '/Users/ada/a/other' AS '';
--! 50009
MOVE FILE '/Users/ada/a/q' TO '/Users/bob/q';
--! 50010
GRANT VIEWER ON FILE '/Users/ada/a/q' TO cyd;
--! 50010
SHOW FILE VERSIONS '/Users/ada/a/q';
--: version | author | bytes
--> 1 | bob | 9
--> 0 | ada | 8
--@ as cyd
RUN FILE '/Users/ada/a/q';
--! 50009
SET ROLE analysts;
BEGIN;
SELECT 1 FROM information_schema.schemata LIMIT 0;
RUN FILE '/Users/ada/a/q';
--> 22
--@ as ada
REVOKE EDITOR ON FILE '/Users/ada/a/q' FROM analysts;
--@ as cyd
RUN FILE '/Users/ada/a/q';
--! 50009
COMMIT;

-- Teams.
--@ as ada
CREATE TEAM FOLDER 'ops';
CREATE FOLDER '/Teams/ops/x';
CREATE FOLDER '/Teams/other';
--! 50007
REVOKE ADMIN ON FOLDER '/Teams/ops' FROM ada;
--! 50007
GRANT EDITOR ON FOLDER '/Teams/ops' TO bob;
--@ as cyd
SHOW FILES IN '/Teams';
--0
--@ as bob
SHOW FILES IN '/Teams';
--: name | role
--> ops | EDITOR
CREATE FOLDER '/Teams/ops/plain';
DROP FOLDER '/Teams/ops/plain';
--! 50010
--@ as root
SET GLOBAL folder_creator_role = 'admin';
--@ as bob
CREATE FOLDER '/Teams/ops/mine';
--@ as root
SET GLOBAL folder_creator_role = DEFAULT;
--@ as bob
MOVE FOLDER '/Teams/ops/mine' TO '/Teams/ops/x/mine';
MOVE FOLDER '/Teams/ops/x/mine' TO '/Users/bob/mine';
--! 50010
--@ as ada
MOVE FOLDER '/Teams/ops' TO '/Teams/platform';
GRANT ADMIN ON FOLDER '/Teams/platform' TO bob;
REVOKE ADMIN ON FOLDER '/Teams/platform' FROM bob, ada;
--! 50007
REVOKE ADMIN ON FOLDER '/Teams/platform' FROM ada;
SHOW FILES IN '/Teams/platform';
--! 50009

-- A renamed user keeps everything, and a new user of an old name gets nothing.
--@ as root
RENAME USER bob TO robert;
DROP USER ada;
CREATE USER ada IDENTIFIED BY 'secret', bob IDENTIFIED BY 'secret';
--@ as ada
SHOW FILES;
--! 1045
--@ restart
--@ as ada
SHOW FILES;
--0
SHOW FILES IN '/Shared';
--0
SHOW FILES IN '/Users/ada#2';
--! 50009
--@ as bob
SHOW FILES IN '/Teams';
--0
--@ as robert
SHOW FILES IN '/Teams';
--: name | owner
--> platform | ada#2
RUN FILE '/Users/ada#2/a/q';
--> 22
SELECT HOME_FOLDER();
--> /Users/robert
--@ as root
SHOW FILES IN '/Users';
--: name
--> ada#2
--> root
DROP FOLDER '/Users/ada#2' CASCADE;
UNDROP FOLDER '/Users/ada#2';
SHOW FILES IN '/Users/ada#2';
--: name
--> a
