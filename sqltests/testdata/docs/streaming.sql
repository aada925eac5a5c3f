--@ example
--@ example
REFRESH STREAMING TABLE big_orders;
SELECT id, country FROM big_orders ORDER BY id;
--> 1 | DE
--> 7 | US
