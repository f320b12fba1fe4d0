"""A cohort in memory: one row per sample, one column per marker."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import polars as pl

from oncosift.arrays import Bools, Censoring, Floats, Ints, has_result


@dataclass(frozen=True)
class Cohort:
    name: str
    samples: pl.DataFrame
    """The columns of the `samples` relation, less `cohort`."""
    markers: tuple[str, ...]
    units: tuple[str | None, ...]
    values: Floats
    """Samples by markers. A missing cell is NaN. A censored cell holds its limit, or NaN if none is known."""
    censoring: Censoring
    """Samples by markers: `BELOW`, `ABOVE` or 0."""
    attributes: pl.DataFrame = field(default_factory=pl.DataFrame)
    """One text column per attribute, row for row with `samples`."""
    is_simulated: bool = False
    fingerprint: str = ""

    @property
    def has_result(self) -> Bools:
        return has_result(self.values, self.censoring)

    def take(self, rows: Ints) -> Self:
        return replace(
            self,
            samples=self.samples[rows],
            values=self.values[rows],
            censoring=self.censoring[rows],
            attributes=self.attributes[rows] if self.attributes.width else self.attributes,
        )

    def with_columns(self, *columns: pl.Expr, **named: pl.Expr | bool) -> Self:
        return replace(self, samples=self.samples.with_columns(*columns, **named))

    def select(self, markers: Sequence[str]) -> Self:
        places = {marker: place for place, marker in enumerate(self.markers)}
        columns = [places[marker] for marker in markers]
        return replace(
            self,
            markers=tuple(markers),
            units=tuple(self.units[column] for column in columns),
            values=self.values[:, columns],
            censoring=self.censoring[:, columns],
        )
