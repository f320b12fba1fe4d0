"""Collect what reading turns up: problems, reported all at once, and notes on what was left out."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from oncosift.arrays import Bools, Ints
from oncosift.errors import OncosiftError
from oncosift.ingestion.table import Table
from oncosift.lists import listing

log = logging.getLogger(__name__)

_CELLS_SHOWN = 12
_PROBLEMS_SHOWN = 60
_LONGEST_CELL = 60


class Note(NamedTuple):
    kind: Literal["rows_left_out", "columns_left_out", "note"]
    size: int
    reason: str
    """One sentence, which names no sample."""


@dataclass(frozen=True)
class BadCells:
    """Cells of one column that share a fault."""

    table: Table
    column: str
    rows: Ints
    fault: str
    cure: str

    def texts(self, most: int | None = None) -> pl.Series:
        return self.table.take(self.rows[:most]).text(self.column).fill_null("").str.head(_LONGEST_CELL)

    def __str__(self) -> str:
        shown = zip(self.table.lines[self.rows], self.texts(_CELLS_SHOWN), strict=False)
        cells = ", ".join(f"row {line} {text!r}" for line, text in shown)
        rest = f" and {len(self.rows) - _CELLS_SHOWN:,} more" if len(self.rows) > _CELLS_SHOWN else ""
        return f"{self.table.label}, column {self.column!r}: {self.fault}: {cells}{rest}."


@dataclass
class Findings:
    notes: list[Note] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """Problems with a whole file, column or option."""
    bad_cells: list[BadCells] = field(default_factory=list)

    def note(self, size: int, reason: str) -> None:
        """A reason that was given before adds to that note."""
        for place, note in enumerate(self.notes if size else ()):
            if note.reason == reason:
                self.notes[place] = note._replace(size=note.size + int(size))
                return
        if size:
            self.notes.append(Note("note", int(size), reason))

    def rows_left_out(self, size: int, reason: str) -> None:
        if size:
            self.notes.append(Note("rows_left_out", int(size), reason))

    def columns_left_out(self, columns: Sequence[str], reason: str) -> None:
        if names := list(dict.fromkeys(columns)):
            self.notes.append(Note("columns_left_out", len(names), f"{reason}: {listing(names, 50)}."))

    def cells(self, table: Table, column: str, is_bad: Bools | pl.Series, fault: str, cure: str) -> None:
        mask = is_bad.fill_null(False).to_numpy() if isinstance(is_bad, pl.Series) else is_bad
        if mask.any():
            self.bad_cells.append(BadCells(table, column, np.flatnonzero(mask), fault, cure))

    def problems(self) -> list[str]:
        """Every problem in a sentence or two, cut short where there are very many."""
        count = len(self.faults) + len(self.bad_cells)
        shown = list(self.faults)
        cures: set[str] = set()
        for bad in self.bad_cells[:_PROBLEMS_SHOWN]:
            shown.append(str(bad) if bad.cure in cures else f"{bad} {bad.cure}")
            cures.add(bad.cure)
        rest = (each.column for each in self.bad_cells[_PROBLEMS_SHOWN:])
        return shown + ([f"More problems lie in {listing(rest)}."] if count > len(shown) else [])

    def stop_on_problems(self) -> None:
        if problems := self.problems():
            if len(problems) == 1:
                raise OncosiftError(problems[0])
            count = len(self.faults) + len(self.bad_cells)
            raise OncosiftError("\n- ".join([f"There are {count:,} problems to mend:", *problems]))

    def reasons(self, count: int) -> pl.Series:
        """Take the bad cells out of the report, and give each of the samples its first one, or null."""
        reasons = pl.Series("problem", dtype=pl.String).extend_constant(None, count)
        for bad in reversed(self.bad_cells):
            samples, firsts = np.unique(bad.table.samples[bad.rows], return_index=True)
            reasons.scatter(samples, f"{bad.column} is '" + bad.texts().gather(firsts) + f"': {bad.fault}")
        self.bad_cells.clear()
        return reasons
