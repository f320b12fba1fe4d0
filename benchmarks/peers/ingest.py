"""Parse a cohort's censored cells with pandas, and store them in DuckDB in long form."""

import json
import sys
import time

import duckdb
import pandas as pd
from censored import parse, read

start = time.perf_counter()
table = read(sys.argv[1])
markers = [column for column in table if column.endswith(")")]
parts = []
for marker in markers:
    value, censoring = parse(table[marker])
    parts.append(pd.DataFrame({"sample_id": table["sample_id"], "value": value, "censoring": censoring}))
cells = pd.concat(parts, ignore_index=True)
cells["marker"] = pd.CategoricalIndex(markers).repeat(len(table))
with duckdb.connect(sys.argv[2]) as connection:
    connection.from_df(table.drop(columns=markers)).create("samples")
    connection.from_df(cells).create("measurements")
print(json.dumps({"seconds": time.perf_counter() - start}))
