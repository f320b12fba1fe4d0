"""Line up the rows of all tables on one list of samples."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from oncosift.arrays import Bools
from oncosift.errors import OncosiftError, unknown
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.labels import same_ids
from oncosift.ingestion.names import label_key
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table, mapped
from oncosift.lists import listing

log = logging.getLogger(__name__)

SPREAD = "sample of "
"""Starts the name of the ID column that a table of people gains."""


@dataclass(frozen=True)
class Joined:
    ids: pl.Series
    tables: list[Table]

    def take(self, is_kept: Bools) -> Self:
        if is_kept.all():
            return self
        numbers = np.cumsum(is_kept) - 1
        tables = [table.take(np.flatnonzero(is_kept[table.samples])) for table in self.tables]
        tables = [replace(table, samples=numbers[table.samples]) for table in tables]
        return replace(self, ids=self.ids.filter(is_kept), tables=tables)

    def having(self, role: str) -> list[Table]:
        return [table for table in self.tables if role in table.roles]

    def is_in(self, tables: Sequence[Table]) -> Bools:
        is_there = np.zeros(len(self.ids), bool)
        for table in tables:
            is_there[table.samples] = True
        return is_there

    def gather(self, parts: Sequence[tuple[Table, pl.Series]]) -> tuple[pl.Series, list[Bools]]:
        """Each sample's first value in these columns, and for each column the rows that say otherwise."""
        count = len(self.ids)
        samples = np.concatenate([table.samples for table, _ in parts])
        values = pl.concat([values for _, values in parts])
        if np.array_equal(samples, np.arange(count)):
            return values, [np.zeros(len(column), bool) for _, column in parts]
        rows = np.flatnonzero(values.is_not_null().to_numpy())
        firsts = np.full(count, len(values))
        np.minimum.at(firsts, samples[rows], rows)
        merged = values.extend_constant(None, 1).gather(firsts)
        differing = [(merged.gather(table.samples) != column).fill_null(False) for table, column in parts]
        return merged, [each.to_numpy() for each in differing]

    def fact(self, role: str, read: Callable[[Table, str], pl.Series], found: Findings) -> pl.Series | None:
        """One value for each sample, from every table that has this role. They must agree."""
        parts = [(table, read(table, table.roles[role][0])) for table in self.having(role)]
        if not parts:
            return None
        merged, differing = self.gather(parts)
        for (table, _), rows in zip(parts, differing, strict=True):
            fault = "differs from an earlier row or file for the same sample"
            cure = "Mend it. If the samples differ, repeat --id to add the column that tells them apart."
            found.cells(table, table.roles[role][0], rows, fault, cure)
        return merged

    def check_lone_table(self, spec: Spec, found: Findings) -> None:
        """A table that is joined to nothing needs sound IDs only in the rows that are kept."""
        table = self.tables[0]
        if len(self.tables) == 1 and _id_columns(table) and not _has_repeats(table, spec):
            _check_ids(table, self.ids, spec, found)

    def tell_unmatched(self, is_lost: Bools, reason: str, found: Findings) -> None:
        if is_lost.any():
            found.rows_left_out(int(is_lost.sum()), reason)
            log.warning("%s Left out: %s.", reason, listing(self.ids.filter(is_lost), 100))


def join(
    tables: list[Table], spec: Spec, strict: Collection[str], needs_ids: bool, found: Findings
) -> Joined:
    """Samples in order of first appearance. Without `needs_ids`, each row of a lone wide table is one."""
    tables = _spread_people(_respell_people(tables))
    is_alone = len(tables) == 1 and not _has_repeats(tables[0], spec)
    keys = [_ids(table, is_alone, found) for table in tables]
    choices = [_chosen(table, spec, strict, found) for table in tables]
    if is_alone and not needs_ids:
        keys = [keys[0].fill_null(_numbered(len(keys[0])))]
    elif not all(each.all() for each in choices):
        # A sample that one table's filter removes goes from the other tables too.
        gone = [
            ids.filter(~c & ~ids.is_in(ids.filter(c).implode())) for ids, c in zip(keys, choices, strict=True)
        ]
        if len(removed := pl.concat(gone).drop_nulls()):
            choices = [
                c & ~ids.is_in(removed.implode(), nulls_equal=True)
                for ids, c in zip(keys, choices, strict=True)
            ]
    for place, (table, is_chosen) in enumerate(zip(tables, choices, strict=True)):
        tables[place] = table = table.take(np.flatnonzero(is_chosen.to_numpy()))
        keys[place] = keys[place].filter(is_chosen)
        if not table.frame.height:
            raise OncosiftError(f"--keep and --drop leave no row of {table.label}.")
    if is_alone:
        return Joined(keys[0], [replace(tables[0], samples=np.arange(len(keys[0])))])
    for table, ids in zip(tables, keys, strict=True):
        _check_ids(table, ids, spec, found)
    found.stop_on_problems()
    ids = pl.concat(keys).unique(maintain_order=True)
    numbers = [each.cast(pl.Enum(ids)).to_physical().to_numpy().astype(np.int64) for each in keys]
    return Joined(ids, [replace(table, samples=each) for table, each in zip(tables, numbers, strict=True)])


def _has_repeats(table: Table, spec: Spec) -> bool:
    """Whether a sample may have several rows."""
    return "value_column" in table.roles or "uids" in table.roles or spec.replicates is not None


def _id_columns(table: Table) -> tuple[str, ...]:
    return table.roles.get("id") or table.roles.get("person", ())


def _numbered(count: int) -> pl.Series:
    return pl.int_range(1, count + 1, eager=True).cast(pl.String)


def _ids(table: Table, is_alone: bool, found: Findings) -> pl.Series:
    if columns := _id_columns(table):
        ids = table.text(*columns)
        if "id" in table.roles or not is_alone or ids.drop_nulls().n_unique() == len(ids):
            return ids
    if not is_alone:
        raise OncosiftError(
            f"{table.label} needs a column of sample IDs to match its rows by. Name it with --id, "
            f"and use --rename where files name it differently. Its columns: {listing(table.frame.columns)}."
        )
    first = table.text(table.frame.columns[0])
    is_plain = first.str.contains(r"^\p{L}[\p{L}\d_ ./-]*\d\p{L}?$").all(ignore_nulls=False)
    if is_plain and first.name in table.free_columns() and first.n_unique() == len(first):
        table.roles["id"] = (first.name,)
        return first
    found.note(len(first), "No column is plainly the sample ID, so the rows are numbered. --id names one.")
    return _numbered(len(first))


def _check_ids(table: Table, ids: pl.Series, spec: Spec, found: Findings) -> None:
    column = _id_columns(table)[0]
    found.cells(table, column, ids.is_null(), "no ID", "Fill it in, or name another column with --id.")
    if not _has_repeats(table, spec) and ids.n_unique() < len(ids):
        cure = (
            "If these are one person's samples, name the column with --person, or repeat --id to add the "
            "column that tells them apart. If they are replicates, pass --replicates mean."
        )
        found.cells(table, column, ids.is_duplicated() & ids.is_not_null(), "an ID of several rows", cure)


def _chosen(table: Table, spec: Spec, strict: Collection[str], found: Findings) -> pl.Series:
    """The rows that pass `keep` and `drop`."""
    is_chosen = pl.repeat(True, table.frame.height, eager=True)
    for key, filters in (("keep", spec.keep), ("drop", spec.drop)):
        for name, labels in filters.items():
            if column := table.find(name):
                cells, wanted = mapped(table.text(column), label_key, pl.String), list(map(label_key, labels))
                for label in labels if key == "keep" and key in strict else ():
                    if label_key(label) not in cells:
                        raise unknown(
                            f"{column} value", label, table.text(column).drop_nulls().unique().sort()
                        )
                is_named = cells.is_in(wanted).fill_null(False)
                passes = is_named if key == "keep" else ~is_named
                reason = f"{column} is {'not ' if key == 'keep' else ''}{' or '.join(labels)}."
                if key == "drop" and labels and not is_named.any():
                    found.note(len(cells), f"No row was dropped, since in none {reason}")
                found.rows_left_out(int((is_chosen & ~passes).sum()), reason)
                is_chosen &= passes
    return is_chosen


def _respell_people(tables: list[Table]) -> list[Table]:
    """One spelling for each person in all tables. A column that is also the sample's ID stays as it is."""
    places = [
        place
        for place, table in enumerate(tables)
        if "person" in table.roles and table.roles["person"] != table.roles.get("id")
    ]
    people, tables = [tables[place].text(*tables[place].roles["person"]) for place in places], list(tables)
    for place, column in zip(places, same_ids(people) if people else (), strict=True):
        tables[place] = replace(tables[place], frame=tables[place].frame.with_columns(column))
    return tables


def _spread_people(tables: list[Table]) -> list[Table]:
    """Give a table that has a row for each person a row for each of that person's samples."""
    links = [
        pl.DataFrame({"id": table.text(*table.roles["id"]), "person": table.text(*table.roles["person"])})
        for table in tables
        if len(tables) > 1
        and {"id", "person"} <= table.roles.keys()
        and table.roles["id"] != table.roles["person"]
    ]
    if not links:
        return list(tables)
    link, spread = pl.concat(links).unique(maintain_order=True), []
    for table in tables:
        if "person" in table.roles and table.roles.get("id", table.roles["person"]) == table.roles["person"]:
            people = table.text(*table.roles["person"]).alias("person").to_frame().with_row_index()
            pairs = people.join(link, "person", "left", maintain_order="left_right")
            rows, name = pairs["index"].to_numpy(), f"{SPREAD}{table.roles['person'][0]}"
            frame = table.frame[rows].with_columns(pairs["id"].fill_null(pairs["person"]).alias(name))
            table = replace(table, frame=frame, lines=table.lines[rows], roles={**table.roles, "id": (name,)})
        spread.append(table)
    return spread
