"""Read a table that has a row for each sample and marker."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from oncosift.arrays import ABOVE, BELOW, Censoring, Floats, Ints
from oncosift.ingestion.cells import BLANKS, censoring_of, flag_missing_codes, parse
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.labels import present
from oncosift.ingestion.names import label_key, plain_unit, split_unit, tidy, usual_roles
from oncosift.ingestion.results import Results, place_cells
from oncosift.ingestion.sources import check_size
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table, mapped
from oncosift.lists import listing
from oncosift.markers import marker_key, match_markers
from oncosift.units import convert, unit_factor

# High and low flags compare a result with a reference range, and say nothing against it.
_GOOD = BLANKS | {
    "pass", "passed", "ok", "good", "valid", "final", "=", "none", "no", "false", "0",
    "n", "normal", "h", "hh", "high", "l", "ll", "low", "a", "abnormal",
}  # fmt: skip
_WARNED = {"warn", "warning", "manual_warn"}
_BAD = {"fail", "failed", "invalid", "rejected", "excluded", "error", "cancelled", "canceled", "qns"}


def read_long(table: Table, count: int, spec: Spec, wanted: Sequence[str] | None, found: Findings) -> Results:
    """The results of `count` samples: all of them, or those of the `wanted` markers."""
    headers = table.text(*table.roles["marker_column"])
    names = _names(table, headers, spec)
    ignored = match_markers(spec.ignore, names.drop_nulls().unique()) if spec.ignore else {}
    found.columns_left_out(list(ignored.values()), "Ignored as asked")
    if wanted is not None:
        matches = match_markers(wanted, names.drop_nulls().unique())
        is_read = names.is_in(list(matches.values()))
    else:
        is_read = names.is_not_null()
        if names.has_nulls():
            is_lost = ~is_read & present(table, table.roles["value_column"][0], spec).is_not_null()
            found.cells(table, table.roles["marker_column"][0], is_lost, "no marker", "Fill in its name.")
    rows = np.flatnonzero((is_read & ~names.is_in(list(ignored.values()))).fill_null(False).to_numpy())
    table, names, headers = table.take(rows), names.gather(rows), headers.gather(rows)
    markers = names.unique(maintain_order=True)
    check_size(table.label, "cells", count * len(markers))
    numbers = names.cast(pl.Enum(markers)).to_physical().to_numpy().astype(np.int64)
    values, censoring = _values(table, spec, found)
    units = _convert_units(table, headers, markers, numbers, values, spec, found)
    cells = numbers * count + table.samples
    if spec.replicates is None:
        _check_replicates(table, cells, found)
    return Results(
        markers.to_list(), units, *place_cells(cells, values, censoring, (count, len(markers)), found)
    )


def _names(table: Table, headers: pl.Series, spec: Spec) -> pl.Series:
    """Each row's marker. Spellings of one name are merged, unless a sample has results under both."""
    texts = headers.drop_nulls().unique(maintain_order=True)
    names = {text: split_unit(tidy(text))[0] for text in texts}
    renamed = {marker_key(old): tidy(new) for old, new in spec.rename.items()}
    names = {text: renamed.get(marker_key(name), name) for text, name in names.items()}
    spellings: dict[str, dict[str, str]] = {}
    for name in names.values():
        spellings.setdefault(marker_key(name), {}).setdefault(label_key(name), name)
    chosen: dict[str, str] = {}
    for group in spellings.values():
        is_apart = False
        if len(group) > 1:
            keys = mapped(headers, lambda text: label_key(names[text]), pl.String)
            pairs = (
                pl.DataFrame({"key": keys, "sample": table.samples}).filter(keys.is_in(list(group))).unique()
            )
            is_apart = pairs["sample"].is_duplicated().any()
        chosen |= group if is_apart else dict.fromkeys(group, next(iter(group.values())))
    return mapped(headers, lambda text: chosen[label_key(names[text])], pl.String)


def _values(table: Table, spec: Spec, found: Findings) -> tuple[Floats, Censoring]:
    """Each row's result, under its flags and limits."""
    limits = [
        (role, side)
        for role, side in (("limit_column", BELOW), ("upper_limit_column", ABOVE))
        if role in table.roles
    ]
    columns = [table.roles[role][0] for role in ("value_column", *(role for role, _ in limits))]
    distinct = list(dict.fromkeys(columns))
    parsed = parse(table, distinct, spec)
    values, censoring = parsed.values[:, 0], parsed.censoring[:, 0]
    if not any(table.find(name) == columns[0] for name in spec.as_marker):
        flag_missing_codes(parsed, 0)
    is_failed = np.zeros(len(values), bool)
    for column in table.roles.get("flag_column", ()):
        flags = mapped(table.text(column), lambda text: _flag(text, spec), pl.String).fill_null("good")
        cure = "Say what it means with --good-flag, --bad-flag, --below or --above, or --ignore the column."
        found.cells(table, column, flags == "unknown", "an unknown flag", cure)
        found.note(
            int((flags == "warned").sum()), f"Results with a warning in {column} are kept. See --bad-flag."
        )
        is_failed |= (flags == "bad").to_numpy()
        censoring[(flags == "below").to_numpy()], censoring[(flags == "above").to_numpy()] = BELOW, ABOVE
    parsed.faults[is_failed] = 0
    for place, column in enumerate(distinct):
        parsed.report(table, column, place, found)
    for column, (_, side) in zip(columns[1:], limits, strict=True):
        limit = parsed.values[:, distinct.index(column)]
        is_past = (censoring == 0) & (side * (values - limit) > 0)
        found.note(int(is_past.sum()), f"Results past {column} are censored at it. --ignore it to keep them.")
        is_beyond = is_past | ((censoring == side) & ~(side * (limit - values) > 0) & ~np.isnan(limit))
        values[is_beyond], censoring[is_beyond] = limit[is_beyond], side
    found.note(int(is_failed.sum()), "Results that failed quality control are missing.")
    values[is_failed], censoring[is_failed] = np.nan, 0
    return values, censoring


def _flag(text: str, spec: Spec) -> str:
    key = label_key(text)
    if key in map(label_key, spec.good_flag):
        return "good"
    if key in map(label_key, spec.bad_flag):
        return "bad"
    if side := censoring_of(text, spec):
        return "below" if side == BELOW else "above"
    return "good" if key in _GOOD else "warned" if key in _WARNED else "bad" if key in _BAD else "unknown"


def _convert_units(
    table: Table,
    headers: pl.Series,
    markers: pl.Series,
    numbers: Ints,
    values: Floats,
    spec: Spec,
    found: Findings,
) -> list[str | None]:
    """Bring each marker's values, in place, to its commonest unit, and return those units."""
    units = mapped(headers, lambda text: split_unit(tidy(text))[1], pl.String)
    column = table.roles.get("unit_column", table.roles["marker_column"])[0]
    if "unit_column" in table.roles:
        units = mapped(present(table, column, spec), plain_unit, pl.String).fill_null(units)
    if shared := split_unit(table.roles["value_column"][0])[1]:
        units = units.fill_null(shared)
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
            table, column, is_refused & (numbers == number), fault, "Mend those rows, or --drop them."
        )
    found.note(len(converted), f"Units were converted: {listing(converted)}.")
    return targets


def _check_replicates(table: Table, cells: Ints, found: Findings) -> None:
    """Rows of one sample and marker are replicates only if nothing, such as a date, sets them apart."""
    rows = np.flatnonzero(np.bincount(cells)[cells] > 1)
    if not len(rows):
        return
    repeated = table.take(rows)
    columns = [column for column in table.free_columns() if "replicate" not in usual_roles(column)]
    groups = len(np.unique(cells[rows]))
    apart = [
        column
        for column in columns
        if pl.DataFrame({"cell": cells[rows], "text": repeated.text(column)}).n_unique() > groups
    ]
    if apart:
        found.faults.append(
            f"{table.label} has several results for one sample and marker, which differ in "
            f"{listing(map(repr, apart))}: row {listing(repeated.lines, 10)}. If they are separate draws, "
            "repeat --id to add the column that tells them apart, and name the --person. If they are "
            "separate assays, repeat --marker-column. If they are replicates, pass --replicates mean."
        )
