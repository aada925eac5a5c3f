-- Asking for a format. The tests of package lake read what is published.
CREATE TABLE t (id INT PRIMARY KEY, region TEXT) USING DELTA;
SHOW TBLPROPERTIES t;
--> publish.formats | delta
DESCRIBE DETAIL t;
--: format | name | publishedVersion | properties
--> delta | main.test.t | NULL | {"publish.formats":"delta"}
INSERT INTO t VALUES (1, 'EU'), (2, 'US');
CALL run_maintenance('test.t');
DESCRIBE DETAIL t;
--: numFiles | version | publishedVersion
--> 1 | 1 | 1
ALTER TABLE t SET TBLPROPERTIES ('Publish.Formats' = ' ICEBERG, delta,iceberg');
SHOW TBLPROPERTIES t;
--> publish.formats | delta,iceberg
ALTER TABLE t SET TBLPROPERTIES ('publish.formats' = 'hudi');
--! 50004
ALTER TABLE t SET TBLPROPERTIES ('publish.location' = 'elsewhere');
--! 50004
CREATE TEMPORARY TABLE scratch (id INT) USING DELTA;
--! 50004

-- What is made from a table is not published with it. Replacing a table keeps its formats, unless it names some.
CREATE TABLE c CLONE t;
CREATE SNAPSHOT TABLE s CLONE t;
CREATE TABLE l LIKE t;
DESCRIBE DETAIL c;
--: format | location
--> ebb | NULL
SHOW TBLPROPERTIES s;
--0
SHOW TBLPROPERTIES l;
--0
ALTER TABLE s SET TBLPROPERTIES ('publish.formats' = 'iceberg');
CALL advance_clock('1 minute');
DESCRIBE DETAIL s;
--: format | numFiles
--> iceberg | 1
CREATE OR REPLACE TABLE t CLONE c;
SHOW TBLPROPERTIES t;
--> publish.formats | delta,iceberg
CREATE OR REPLACE TABLE t (id INT PRIMARY KEY, region TEXT) USING ICEBERG;
SHOW TBLPROPERTIES t;
--> publish.formats | iceberg
CREATE STREAMING TABLE feed USING DELTA AS SELECT * FROM STREAM(l);
SHOW TBLPROPERTIES feed;
--> publish.formats | delta

-- Publishing and row access policies never meet.
CREATE USER ada IDENTIFIED BY 'secret';
CREATE ROW ACCESS POLICY eu ON t GRANT TO ('ada') FILTER USING (region = 'EU');
--! is published
CREATE ROW ACCESS POLICY eu ON c GRANT TO ('ada') FILTER USING (region = 'EU');
CREATE OR REPLACE TABLE t CLONE c;
--! 50004
DROP ALL ROW ACCESS POLICIES ON c;
ALTER TABLE c SET TBLPROPERTIES ('publish.formats' = 'delta');
--! has or had a row access policy
CREATE OR REPLACE TABLE c (id INT) USING DELTA;
--! has or had a row access policy
CREATE OR REPLACE TABLE t CLONE c;
--! has or had a row access policy
CREATE OR REFRESH STREAMING TABLE feed AS SELECT l.* FROM STREAM(l) JOIN c USING (id);
--! has or had a row access policy
CREATE TABLE child CLONE c;
CREATE TABLE grandchild CLONE child;
ALTER TABLE grandchild SET TBLPROPERTIES ('publish.formats' = 'delta');
--! has or had a row access policy
ALTER TABLE t SET TBLPROPERTIES ('publish.formats' = '');
SHOW TBLPROPERTIES t;
--0
CREATE ROW ACCESS POLICY eu ON t GRANT TO ('ada') FILTER USING (region = 'EU');
GRANT SELECT ON test.t TO ada;

-- Turning it on needs SELECT; turning it off does not. A filtered user is told no sizes.
GRANT ALTER ON test.l TO ada;
GRANT ALTER ON test.s TO ada;
--@ as ada
DESCRIBE DETAIL test.t;
--: numFiles | sizeInBytes
--> NULL | NULL
ALTER TABLE test.l SET TBLPROPERTIES ('publish.formats' = 'delta');
--! 1142
ALTER TABLE test.s UNSET TBLPROPERTIES ('publish.formats');
--@ as root
CALL advance_clock('1 minute');
SELECT DISTINCT operation_status FROM system.storage.predictive_optimization_operations_history WHERE operation_type = 'PUBLISH';
--> SUCCESSFUL

-- DETAIL is still a name.
CREATE TABLE detail (id INT);
DESCRIBE detail;
--: Field
--> id

-- A source takes no policy while a stream from it is published.
CREATE DATABASE feed;
CREATE USER feed_reader;
CREATE TABLE feed.source (id INT PRIMARY KEY);
CREATE STREAMING TABLE feed.copy TBLPROPERTIES ('publish.formats' = 'delta') AS SELECT * FROM STREAM(feed.source);
CREATE ROW ACCESS POLICY p ON feed.source GRANT TO ('feed_reader') FILTER USING (id = 1);
--! 50004
ALTER TABLE feed.copy UNSET TBLPROPERTIES ('publish.formats');
CREATE ROW ACCESS POLICY p ON feed.source GRANT TO ('feed_reader') FILTER USING (id = 1);
