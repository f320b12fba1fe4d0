"""Read a table that has a row for each sample and marker."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from oncosift.arrays import ABOVE, BELOW, Censoring, Floats, Ints
from oncosift.ingestion.cells import flag_missing_codes, parse
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.labels import present
from oncosift.ingestion.named_rows import other_rows
from oncosift.ingestion.names import label_key, split_unit, tidy, usual_roles
from oncosift.ingestion.qualifiers import Cells, convert_units, meaning_of_flag, read_units
from oncosift.ingestion.results import Results, place_cells
from oncosift.ingestion.sources import check_size
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table, mapped
from oncosift.lists import listing
from oncosift.markers import marker_key, match_markers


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
        if others := other_rows(table, spec):
            is_read &= ~table.frame[table.roles["marker_column"][0]].is_in(list(others))
    rows = np.flatnonzero((is_read & ~names.is_in(list(ignored.values()))).fill_null(False).to_numpy())
    table, names, headers = table.take(rows), names.gather(rows), headers.gather(rows)
    markers = names.unique(maintain_order=True)
    check_size(table.label, "cells", count * len(markers))
    numbers = names.cast(pl.Enum(markers)).to_physical().to_numpy().astype(np.int64)
    values, censoring = _values(table, spec, found)
    units = convert_units(table, _units(table, headers, spec), markers.to_list(), numbers, values, found)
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
    if not any(table.find(name) == columns[0] for name in spec.as_marker):
        flag_missing_codes(parsed, 0)
    cells = Cells.of(parsed, 0)
    failures = [
        cells.flag(mapped(table.text(column), partial(meaning_of_flag, spec=spec), pl.String), table, found)
        for column in table.roles.get("flag_column", ())
    ]
    for column, (_, side) in zip(columns[1:], limits, strict=True):
        cells.censor(parsed.values[:, distinct.index(column)], side, column, found)
    for place, column in enumerate(distinct):
        Cells.of(parsed, place).fail(failures, Findings() if place else found)
        parsed.report(table, column, place, found)
    return cells.values, cells.censoring


def _units(table: Table, headers: pl.Series, spec: Spec) -> pl.Series:
    """Each row's unit, from its own cell, its marker's name or the header of the results."""
    units = mapped(headers, lambda text: split_unit(tidy(text))[1], pl.String)
    if "unit_column" in table.roles:
        units = read_units(table, table.roles["unit_column"][0], spec).fill_null(units)
    if shared := split_unit(table.roles["value_column"][0])[1]:
        units = units.fill_null(shared)
    return units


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
