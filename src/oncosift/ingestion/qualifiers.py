"""Apply what is written beside a result, in long form or wide: its flags, its limits and its unit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from oncosift.arrays import ABOVE, BELOW, Bools, Censoring, Floats, Ints
from oncosift.ingestion.cells import BLANKS, Parsed, censoring_of
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.labels import present
from oncosift.ingestion.names import label_key, plain_unit
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table, mapped
from oncosift.lists import listing
from oncosift.units import convert, unit_factor

# High and low flags compare a result with a reference range, and say nothing against it.
_GOOD = BLANKS | {
    "pass", "passed", "ok", "good", "valid", "final", "=", "none", "no", "false", "0",
    "n", "normal", "h", "hh", "high", "l", "ll", "low", "a", "abnormal",
}  # fmt: skip
_WARNED = {"warn", "warning", "manual_warn"}
_BAD = {"fail", "failed", "invalid", "rejected", "excluded", "error", "cancelled", "canceled", "qns"}

FLAG_CURE = "Say what it means with --good-flag, --bad-flag, --below or --above, or --ignore the column."


@dataclass(frozen=True)
class Cells:
    """One column of parsed results, which is changed in place."""

    values: Floats
    censoring: Censoring
    faults: Censoring

    @classmethod
    def of(cls, parsed: Parsed, place: int) -> Cells:
        return cls(parsed.values[:, place], parsed.censoring[:, place], parsed.faults[:, place])

    def flag(self, flags: pl.Series, table: Table, found: Findings) -> Bools:
        """Censor by a column of `meaning_of_flag`, and return the rows that failed."""
        flags = flags.fill_null("good")
        found.cells(table, flags.name, flags == "unknown", "an unknown flag", FLAG_CURE)
        found.note(int((flags == "warned").sum()), "Results flagged with a warning are kept. See --bad-flag.")
        self.censoring[(flags == "below").to_numpy()] = BELOW
        self.censoring[(flags == "above").to_numpy()] = ABOVE
        return (flags == "bad").to_numpy()

    def censor(self, limit: Floats, side: int, name: str, found: Findings) -> None:
        values, censoring = self.values, self.censoring
        is_past = (censoring == 0) & (side * (values - limit) > 0)
        found.note(int(is_past.sum()), f"Results past {name} are censored at it. --ignore it to keep them.")
        is_beyond = is_past | ((censoring == side) & ~(side * (limit - values) > 0) & ~np.isnan(limit))
        values[is_beyond], censoring[is_beyond] = limit[is_beyond], side

    def fail(self, failures: Sequence[Bools], found: Findings) -> None:
        if failures:
            is_failed = np.logical_or.reduce(failures)
            found.note(int(is_failed.sum()), "Results that failed quality control are missing.")
            self.values[is_failed], self.censoring[is_failed], self.faults[is_failed] = np.nan, 0, 0


def meaning_of_flag(text: str, spec: Spec) -> str:
    key = label_key(text)
    if key in map(label_key, spec.good_flag):
        return "good"
    if key in map(label_key, spec.bad_flag):
        return "bad"
    if side := censoring_of(text, spec):
        return "below" if side == BELOW else "above"
    return "good" if key in _GOOD else "warned" if key in _WARNED else "bad" if key in _BAD else "unknown"


def read_units(table: Table, column: str, spec: Spec) -> pl.Series:
    return mapped(present(table, column, spec), plain_unit, pl.String)


def convert_units(
    table: Table, units: pl.Series, markers: Sequence[str], numbers: Ints, values: Floats, found: Findings
) -> list[str | None]:
    """Bring each marker's values, in place, to its commonest unit, and return those units.

    `units` has each row's unit under its column's name, and `numbers` each row's place in `markers`.
    """
    rows = pl.DataFrame({"marker": numbers, "unit": units}).with_row_index().filter(~np.isnan(values))
    groups = rows.group_by("marker", "unit", maintain_order=True).agg("index")
    targets: list[str | None] = [None] * len(markers)
    converted = []
    is_refused = np.zeros(len(values), bool)
    ranked = groups.sort(
        pl.col("unit").is_null(), -pl.col("index").list.len().cast(pl.Int64), maintain_order=True
    )
    for number, unit, places in zip(ranked["marker"], ranked["unit"], ranked["index"], strict=True):
        targets[number] = targets[number] or unit
        factor = unit_factor(unit, targets[number])
        if factor is None:
            is_refused[places] = True
        elif factor != 1:
            values[places] = convert(values[places], factor)
            converted.append(f"{markers[number]} from {unit} to {targets[number]}")
    for number in np.unique(numbers[is_refused]).tolist():
        fault = (
            f"a unit that cannot be converted to {targets[number]}, which most {markers[number]} results have"
        )
        found.cells(
            table, units.name, is_refused & (numbers == number), fault, "Mend those rows, or --drop them."
        )
    found.note(len(converted), f"Units were converted: {listing(converted)}.")
    return targets
