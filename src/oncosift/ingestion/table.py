"""A file's table as text, each row with its place in the file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from oncosift.arrays import Ints
from oncosift.errors import OncosiftError
from oncosift.ingestion.names import label_key, split_unit, squeezed

SPACES = " \t\r\n\xa0\u2007\u2009\u202f\u3000\u200b\ufeff"
# Ends a workbook's numeric cell, so that its point is never taken for a thousands separator.
EXACT = "e0"


def clean(cells: pl.Series) -> pl.Series:
    """Cells as text without stray spaces. A blank is null."""
    text = pl.first().cast(pl.String).str.strip_chars(SPACES)
    if cells.dtype.is_float():
        text = text.str.strip_suffix(".0")
    return cells.to_frame("cell").select(pl.when(text != "").then(text)).to_series().alias(cells.name)


def mapped(cells: pl.Series, meaning: Callable[[str], object], kind: type[pl.DataType]) -> pl.Series:
    """Apply a Python function once to each distinct text."""
    texts = cells.drop_nulls().unique()
    if texts.is_empty():
        return pl.Series(cells.name, dtype=kind).extend_constant(None, len(cells))
    meanings = pl.Series([meaning(text) for text in texts], dtype=kind)
    return cells.replace_strict(texts, meanings, default=None, return_dtype=kind)


@dataclass(frozen=True)
class Table:
    label: str
    """The file's name, and the sheet's."""
    frame: pl.DataFrame
    """Text columns, and Float64 ones where the source has types."""
    lines: Ints
    """Each row's number as a spreadsheet shows it."""
    is_workbook: bool = False
    has_semicolons: bool = False
    twins: tuple[str, ...] = ()
    """Headers that several columns share. Those columns are named `header#1`, `header#2` and so on."""
    roles: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The columns that hold the ID, the outcome and so on, by their spec keys."""
    samples: Ints = field(default_factory=lambda: np.zeros(0, int))
    """The sample that each row belongs to, once the tables are joined."""

    def __post_init__(self) -> None:
        # Polars takes such a name for a pattern wherever the column is used.
        for name in (name for name in self.frame.columns if name[:1] == "^" and name[-1] == "$"):
            raise OncosiftError(
                f"The header {name!r} in {self.label} cannot be used. Take away its ^ or its $."
            )

    def take(self, rows: Ints) -> Self:
        """These rows, in rising order."""
        if len(rows) == self.frame.height:
            return self
        samples = self.samples[rows] if len(self.samples) else self.samples
        return replace(self, frame=self.frame[rows], lines=self.lines[rows], samples=samples)

    def text(self, *columns: str) -> pl.Series:
        """A column as clean text, or several columns joined with spaces."""
        parts = [clean(self.frame[column]) for column in columns]
        if self.is_workbook:
            parts = [part.str.replace(rf"^(-?\d+\.\d+){EXACT}$", "$1") for part in parts]
        if len(parts) == 1:
            return parts[0]
        return clean(pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series())

    def find(self, name: str) -> str | None:
        """The column that a user means, whatever its letter case, unit or punctuation."""
        for spellings, key in zip(self._spellings, (label_key(name),) * 2 + (squeezed(name),), strict=True):
            if len(spellings.get(key, ())) == 1:
                return spellings[key][0]
        return None

    @cached_property
    def _spellings(self) -> list[dict[str, list[str]]]:
        spellings: list[dict[str, list[str]]] = [{}, {}, {}]
        for column in self.frame.columns:
            keys = label_key(column), label_key(split_unit(column)[0]), squeezed(column) or column
            for found, key in zip(spellings, keys, strict=True):
                found.setdefault(key, []).append(column)
        return spellings

    def columns(self, names: Sequence[str]) -> pl.DataFrame:
        """These columns. Polars' own selection would take a header `*` for all of them."""
        return pl.DataFrame([self.frame.get_column(name) for name in names])

    def free_columns(self) -> list[str]:
        """The columns that have no role."""
        taken = {column for columns in self.roles.values() for column in columns}
        return [column for column in self.frame.columns if column not in taken]
