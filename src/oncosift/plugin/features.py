"""The inputs that a model sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from oncosift.arrays import Censoring, Floats, Ints


class Column(NamedTuple):
    name: str
    unit: str | None = None
    is_marker: bool = True
    """False for a covariate, such as `age` or `sex=male`."""


@dataclass(frozen=True, eq=False)
class Features:
    """Finite float64 inputs in a fixed order, after the host has dealt with limits and missing cells."""

    columns: tuple[Column, ...]
    matrix: Floats
    """Rows by columns. Never write to it."""
    censoring: Censoring
    """Rows by columns: `BELOW` or `ABOVE` where the cell lies beyond a limit of detection, else 0."""
    measured: Floats | None = None
    """Only with `sees_measured`: the lab's own results. NaN is missing, and -inf or inf is beyond a limit."""

    @classmethod
    def of(cls, matrix: Floats, columns: Sequence[Column] | None = None) -> Features:
        """Features with no censored cell, as for a test."""
        named = tuple(columns or (Column(f"marker {place + 1}") for place in range(matrix.shape[1])))
        return cls(named, matrix, np.zeros(matrix.shape, np.int8))

    @cached_property
    def table(self) -> pa.Table:
        """The inputs as Arrow: columns `f0`, `f1`, ..., with `marker` and `unit` in each field's metadata."""
        schema = pa.schema(
            pa.field(f"f{place}", pa.float64(), metadata={"marker": column.name, "unit": column.unit or ""})
            for place, column in enumerate(self.columns)
        )
        return pa.Table.from_arrays([pa.array(values) for values in self.matrix.T], schema=schema)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def __len__(self) -> int:
        return len(self.matrix)

    def take(self, rows: Ints) -> Features:
        return self._part(self.columns, rows)

    def select(self, places: Sequence[int]) -> Features:
        return self._part(tuple(self.columns[place] for place in places), (slice(None), list(places)))

    def _part(self, columns: tuple[Column, ...], cells: Ints | tuple[slice, list[int]]) -> Features:
        measured = None if self.measured is None else self.measured[cells]
        return Features(columns, self.matrix[cells], self.censoring[cells], measured)
