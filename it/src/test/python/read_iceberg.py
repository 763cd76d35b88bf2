"""Reads Iceberg tables by their folders, with PyIceberg and with DuckDB.

Each line of input is a folder. Each line of output is a JSON object that has, for each reader, the table's rows in the form
that the oracle's IcebergJson describes, or the reader's error as a text.
"""

import importlib.resources
import json
import sys
import uuid

import duckdb
import pyarrow as pa
from pyiceberg.table import StaticTable

PRIMITIVES = {
    pa.bool_(): ("boolean", lambda value: value.as_py()),
    pa.int32(): ("int", lambda value: value.as_py()),
    pa.int64(): ("long", lambda value: value.as_py()),
    pa.float32(): ("float", lambda value: json.dumps(value.as_py())),
    pa.float64(): ("double", lambda value: json.dumps(value.as_py())),
    pa.string(): ("string", lambda value: value.as_py()),
    pa.large_string(): ("string", lambda value: value.as_py()),
    pa.binary(): ("binary", lambda value: value.as_py().hex()),
    pa.large_binary(): ("binary", lambda value: value.as_py().hex()),
    # Python's own dates end at the year 9999.
    pa.date32(): ("date", lambda value: value.value),
    pa.timestamp("us", "UTC"): ("timestamptz", lambda value: value.value),
}


def plain(value):
    if not value.is_valid:
        return None
    if isinstance(value, pa.MapScalar):
        return [[plain(pair[0]), plain(pair[1])] for pair in value.values]
    if isinstance(value, pa.ListScalar):
        return [plain(element) for element in value.values]
    if isinstance(value, pa.StructScalar):
        return {name: plain(field) for name, field in value.items()}
    if value.type == pa.uuid():
        return f"uuid {uuid.UUID(bytes=value.value.as_py())}"
    if value.type == pa.bool8():
        return f"boolean {value.as_py()}"
    name, text = PRIMITIVES[value.type]
    return f"{name} {text(value)}"


def open_duckdb():
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
    for name in ("avro", "iceberg"):
        folder = importlib.resources.files(f"duckdb_extension_{name}")
        database.load_extension(str(next(folder.rglob(f"{name}.duckdb_extension"))))
    database.execute("SET TimeZone = 'UTC'; SET arrow_lossless_conversion = true")
    return database


def with_null_lists(table):
    """PyIceberg 0.12 drops the validity of a list of structs, and so shows a null one as empty."""
    for place, field in enumerate(table.schema):
        if pa.types.is_large_list(field.type) or pa.types.is_list(field.type):
            if pa.types.is_struct(field.type.value_type):
                lists = table.column(place)
                places = [row if len(value) else None for row, value in enumerate(lists)]
                table = table.set_column(place, field, lists.take(pa.array(places, pa.int64())))
    return table


def rows(read, folder):
    try:
        table = read(folder)
    except Exception as error:
        return repr(error)
    columns = list(zip(table.column_names, table.columns))
    return [{name: plain(values[row]) for name, values in columns} for row in range(table.num_rows)]


def main():
    database = open_duckdb()
    readers = {
        "PyIceberg": lambda folder: with_null_lists(StaticTable.from_metadata(folder).scan().to_arrow()),
        "DuckDB": lambda folder: database.execute("SELECT * FROM iceberg_scan(?)", [folder]).to_arrow_table(),
    }
    for line in sys.stdin:
        print(json.dumps({name: rows(read, line.rstrip("\n")) for name, read in readers.items()}), flush=True)


main()
