"""Read a lab's file with pandas on Arrow, which is its quickest way."""

import pandas as pd


def read(path):
    return pd.read_csv(path, engine="pyarrow", dtype_backend="pyarrow")


def parse(cells):
    """A column's numbers, and -1 where a cell is below its limit, 1 where it is above, else 0."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells, pd.Series(0, cells.index, "int8")
    below, above = (cells.str.startswith(sign).fillna(False).astype("int8") for sign in "<>")
    return cells.str.lstrip("<>").astype("float64[pyarrow]"), above - below
