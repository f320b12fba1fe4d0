"""DuckDB alone, with no check of any cell."""

import json
import sys
import time

import duckdb

start = time.perf_counter()
with duckdb.connect(sys.argv[2]) as connection:
    connection.read_csv(sys.argv[1], all_varchar=True).create_view("file")
    connection.execute("""
        CREATE TABLE measurements AS
        SELECT sample_id, marker, ltrim(cell, '<>')::DOUBLE AS value,
            (starts_with(cell, '>')::TINYINT - starts_with(cell, '<')::TINYINT) AS censoring
        FROM (UNPIVOT file ON COLUMNS('[)]$') INTO NAME marker VALUE cell)""")
print(json.dumps({"seconds": time.perf_counter() - start}))
