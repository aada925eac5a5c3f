"""Reads published tables with deltalake or pyiceberg, for readers_test.go.

Each line of input is a request in JSON, and gets one line in answer. Values are written as Ebb shows them.
"""

import datetime
import decimal
import json
import os
import sys
import traceback

import pyarrow as pa


def read_delta(request):
    from deltalake import DeltaTable, QueryBuilder

    options = {"AWS_ALLOW_HTTP": "true"} if request["Location"].startswith("s3:") else None
    table = DeltaTable(request["Location"], storage_options=options)
    if request["Version"] is not None:
        log = request["Location"] + "/_delta_log"
        commits = [c["version"] for c in table.history() if c["ebbVersion"] == request["Version"]]
        assert commits, f"no commit in {log} has that version"
        table = DeltaTable(request["Location"], version=min(commits), storage_options=options)
    if request["Write"]:
        table.delete()
    query = "SELECT * FROM t WHERE " + (request["Where"] or "true")
    return pa.table(QueryBuilder().register("t", table).execute(query).read_all())


def read_iceberg(request):
    from pyiceberg.catalog.rest import RestCatalog
    from pyiceberg.table import StaticTable

    s3 = {}
    if request["Location"].startswith("s3:"):
        s3 = {
            "s3.endpoint": os.environ["AWS_ENDPOINT_URL"],
            "s3.region": os.environ["AWS_REGION"],
            "s3.access-key-id": os.environ["AWS_ACCESS_KEY_ID"],
            "s3.secret-access-key": os.environ["AWS_SECRET_ACCESS_KEY"],
        }
    if request["Catalog"]:
        catalog = RestCatalog("ebb", uri=request["Catalog"], credential=request["Credential"], **s3)
        assert ("test", request["Table"]) in catalog.list_tables("test")
        assert catalog.table_exists(("test", request["Table"]))
        table = catalog.load_table(("test", request["Table"]))
    else:
        table = StaticTable.from_metadata(request["Location"], s3)
    snapshot = None
    if request["Version"] is not None:
        snapshot = next(s.snapshot_id for s in table.snapshots() if s.summary["ebb.version"] == str(request["Version"]))
    if request["Write"]:
        table.transaction().set_properties(changed="yes").commit_transaction()
    return table.scan(request["Where"] or "true", snapshot_id=snapshot).to_arrow()


def show(value):
    match value:
        case None:
            return "NULL"
        case bytes():
            return value.hex().upper()
        case decimal.Decimal():
            return format(value, "f")
        case datetime.datetime():
            return value.replace(tzinfo=None).isoformat(" ", "microseconds")
    return str(value)


def answer(table):
    columns = [(c.cast(pa.string()) if pa.types.is_floating(c.type) else c).to_pylist() for c in table.columns]
    types = [str(t).replace("large_", "").replace("_view", "") for t in table.schema.types]
    return {"Columns": table.column_names, "Types": types, "Rows": [[show(v) for v in row] for row in zip(*columns)]}


read = {"delta": read_delta, "iceberg": read_iceberg}[sys.argv[1]]
for line in sys.stdin:
    try:
        result = answer(read(json.loads(line)))
    except Exception:
        result = {"Error": traceback.format_exc()}
    print(json.dumps(result), flush=True)
