"""Reflects and uses the tables with SQLAlchemy, and prints what it finds for clients_test.go to compare."""
import sys

import sqlalchemy as sa

engine = sa.create_engine(sys.argv[1])
metadata = sa.MetaData()
metadata.reflect(engine)
orders, customers = metadata.tables["orders"], metadata.tables["customers"]
print(*sorted(metadata.tables), *sa.inspect(engine).get_view_names())
print(*(f"{c.name}:{type(c.type).__name__}" for c in orders.columns))
print(*(c.name for c in orders.primary_key), *(k.target_fullname for k in orders.foreign_keys))
with engine.begin() as c:
    print(*c.execute(orders.insert().values(customer=2, total=5)).inserted_primary_key)
    print(c.execute(sa.select(sa.func.sum(orders.c.total)).select_from(orders.join(customers))).scalar())
    print(c.execute(sa.text("SELECT SUM(total) FROM orders VERSION AS OF :v"), {"v": 1}).scalar())
