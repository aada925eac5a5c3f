CREATE TABLE sales (id INT PRIMARY KEY, region CHAR(2), seller VARCHAR(32));
CREATE USER ada, auditor;
CREATE ROLE eu_analysts, sellers;
