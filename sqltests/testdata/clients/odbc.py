"""Works through ODBC, and prints what it finds for clients_test.go to compare."""
import sys

import pyodbc

with pyodbc.connect(sys.argv[1]) as c:
    cursor = c.cursor()
    print(*(t.table_name for t in cursor.tables(catalog="test", tableType="TABLE")))
    print(*(t.column_name for t in cursor.columns("orders", "test")))
    print(*(t.column_name for t in cursor.primaryKeys("orders", "test")))
    print(cursor.execute("UPDATE customers SET name = ? WHERE id = ?", "Zoë", 1).rowcount)
    c.commit()
    print(cursor.execute("SELECT name FROM customers WHERE id = 1").fetchval() == "Zoë")
    print(*cursor.execute("SELECT total, placed FROM orders VERSION AS OF ? WHERE id = ?", 1, 1).fetchone())
