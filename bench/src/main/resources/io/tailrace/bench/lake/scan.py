"""Usage: scan.py READER ROUNDS TABLE...  Prints the fastest full scan of each table of orders, as JSON.

A scan opens the table by its folder, with nothing cached but the files' pages. Its sums are cheap, so that they hide
little of the reading, and no statistics can answer them. The checksum adds up the numbers of the rows' last writes.
"""

import json
import sys
import time
from importlib import resources

FIRST_MILLIS = 1_700_000_000_000


def duckdb_scanner():
    import duckdb

    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET enable_progress_bar = false")
    for name in ("avro", "iceberg"):
        folder = resources.files(f"duckdb_extension_{name}") / "extensions" / f"v{duckdb.__version__}"
        connection.load_extension(str(folder / f"{name}.duckdb_extension"))
    query = f"""SELECT count(*), sum(epoch_ms("at") - {FIRST_MILLIS}),
                       bit_xor(id), sum(amount), sum(strlen(customer)), sum(strlen(note))
                FROM iceberg_scan(?)"""
    return lambda table: connection.execute(query, [table]).fetchone()[:2]


def pyiceberg_scanner():
    import pyarrow.compute as compute
    import pyarrow.dataset  # PyIceberg would load these two within the first scan.
    import pyiceberg.io.pyarrow
    from pyiceberg.table import StaticTable

    def scan(table):
        rows = StaticTable.from_metadata(table).scan().to_arrow()
        millis = compute.divide(rows["at"].cast("int64"), 1000)
        return len(rows), compute.sum(compute.subtract(millis, FIRST_MILLIS)).as_py()

    return scan


def timed(scan, table):
    start, cpu = time.perf_counter(), time.process_time()
    rows, checksum = scan(table)
    return {"seconds": time.perf_counter() - start, "cpuSeconds": time.process_time() - cpu, "rows": rows, "checksum": checksum}


scanner = {"DuckDB": duckdb_scanner, "PyIceberg": pyiceberg_scanner}[sys.argv[1]]
scanner()
rounds = [[timed(scanner(), table) for table in sys.argv[3:]] for _ in range(int(sys.argv[2]))]
print(json.dumps([min(scans, key=lambda scan: scan["seconds"]) for scans in zip(*rounds)]))
