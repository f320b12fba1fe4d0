"""Markers' results on the joined samples, and how replicates and several tables combine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from oncosift.arrays import Bools, Censoring, Floats, Ints, has_result
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.table import Table
from oncosift.lists import listing
from oncosift.markers import pair_markers
from oncosift.units import convert, unit_factor


@dataclass(frozen=True)
class Results:
    """Samples by markers, each marker contiguous."""

    markers: list[str]
    units: list[str | None]
    values: Floats
    censoring: Censoring

    @property
    def has_result(self) -> Bools:
        return has_result(self.values, self.censoring)

    def bare_whole_numbers(self) -> list[int]:
        """The places of markers that may be codes: whole numbers with no unit and no censoring."""

        def are_whole(values: Floats) -> Bools:
            return np.asarray(~(np.abs(values - np.round(values)) > 0).any(axis=0))

        return [
            place
            for place in np.flatnonzero(are_whole(self.values[:100])).tolist()
            if not (self.units[place] or self.censoring[:, place].any()) and are_whole(self.values[:, place])
        ]

    def select(self, places: Sequence[int]) -> Self:
        if list(places) == list(range(len(self.markers))):
            return self
        return replace(
            self,
            markers=[self.markers[place] for place in places],
            units=[self.units[place] for place in places],
            values=self.values[:, places],
            censoring=self.censoring[:, places],
        )

    def take(self, is_kept: Bools) -> Self:
        if is_kept.all():
            return self
        return replace(self, values=self.values[is_kept], censoring=self.censoring[is_kept])


def place_cells(
    cells: Ints, values: Floats, censoring: Censoring, shape: tuple[int, int], found: Findings
) -> tuple[Floats, Censoring]:
    """Put results in their cells, numbered down each marker in turn, and combine replicates.

    Measured replicates are averaged. A cell with none is censored if its replicates agree on the side.
    """
    size = shape[0] * shape[1]

    def total(is_counted: Bools, weights: Floats | None = None) -> Floats:
        chosen = None if weights is None else weights[is_counted]
        return np.bincount(cells[is_counted], chosen, size).astype(np.float64)

    has_value = ~np.isnan(values)
    is_measured = total(has_value & (censoring == 0)) > 0
    is_counted = has_value & ((censoring == 0) | ~is_measured[cells])
    is_below, is_above = total(censoring < 0) > 0, total(censoring > 0) > 0
    with np.errstate(invalid="ignore"):
        means = total(is_counted, values) / total(is_counted)
    is_torn = is_below & is_above & ~is_measured
    means[is_torn] = np.nan
    found.note(int(is_torn.sum()), "Results with replicates both below and above the limits are missing.")
    found.note(
        int((total(has_value | (censoring != 0)) > 1).sum()),
        "Results are the mean of their measured replicates.",
    )
    sides = (is_above.astype(np.int8) - is_below) * ~is_measured
    return means.reshape(shape, order="F"), sides.reshape(shape, order="F")


def merge(parts: Sequence[tuple[Table, Results]], found: Findings) -> Results:
    """One set of results from all tables. A marker in several of them takes the first one's unit."""
    merged = parts[0][1]
    for table, part in parts[1:]:
        shared = pair_markers(part.markers, merged.markers)
        new = part.select([place for place, marker in enumerate(part.markers) if marker not in shared])
        merged = Results(
            merged.markers + new.markers,
            merged.units + new.units,
            np.hstack([merged.values, new.values]),
            np.hstack([merged.censoring, new.censoring]),
        )
        places = {marker: place for place, marker in enumerate(merged.markers)}
        for place, marker in enumerate(part.markers):
            if marker in shared:
                _overlay(merged, places[shared[marker]], part.select([place]), table, found)
    return merged


def _overlay(merged: Results, place: int, part: Results, table: Table, found: Findings) -> None:
    marker, unit = merged.markers[place], merged.units[place]
    factor = unit_factor(part.units[0], unit)
    if factor is None:
        found.faults.append(
            f"{marker} has the unit {part.units[0] or 'none'} in {table.label} and {unit or 'none'} in an "
            "earlier table, and these cannot be converted. Give a missing unit with --unit, or use --rename."
        )
        return
    values, censoring, is_new = (
        convert(part.values[:, 0], factor),
        part.censoring[:, 0],
        part.has_result[:, 0],
    )
    old = merged.select([place])
    is_same = np.isclose(old.values[:, 0], values, 1e-9, 0, True) & (old.censoring[:, 0] == censoring)
    is_clash = is_new & old.has_result[:, 0] & ~is_same
    if is_clash.any():
        found.faults.append(
            f"{table.label} and an earlier table give different results for {marker}, in row "
            f"{listing(table.lines[is_clash[table.samples]])}. Rename or remove the marker in one of them."
        )
    merged.values[is_new, place], merged.censoring[is_new, place] = values[is_new], censoring[is_new]
