"""Rows on their way to the warehouse."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

Rows = dict[str, pl.DataFrame]
"""Rows to store, by table."""


def merge(parts: Iterable[Rows]) -> Rows:
    tables: dict[str, list[pl.DataFrame]] = {}
    for part in parts:
        for name, rows in part.items():
            tables.setdefault(name, []).append(rows)
    return {name: pl.concat(frames, how="diagonal_relaxed") for name, frames in tables.items()}


def diagnostic_rows(name: str, rows: Iterable[Mapping[str, Any]], **keys: str | int | None) -> Rows:
    """A table for `diagnostics`. `keys` are its study, model, subgroup, repeat and fold."""

    def plain(value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        return None if isinstance(value, float) and not np.isfinite(value) else value

    contents = [json.dumps({key: plain(value) for key, value in row.items()}, default=str) for row in rows]
    frame = pl.DataFrame({"content": contents}, {"content": pl.String}).with_row_index("position", 1)
    return {
        "diagnostics": frame.with_columns(
            pl.lit(value).alias(key) for key, value in {**keys, "name": name}.items()
        )
    }
