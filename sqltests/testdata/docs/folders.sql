CREATE USER ada IDENTIFIED BY 'secret', bob;
GRANT SELECT ON shop.* TO ada;
--@ as ada
