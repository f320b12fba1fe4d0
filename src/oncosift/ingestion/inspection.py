"""Show what ingest would see in a file, and draft a spec for it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from oncosift.errors import OncosiftError
from oncosift.ingestion.cells import MISSING
from oncosift.ingestion.companions import APPLIED
from oncosift.ingestion.facts import read_facts
from oncosift.ingestion.joining import join
from oncosift.ingestion.labels import present
from oncosift.ingestion.layout import every_table
from oncosift.ingestion.names import label_key, split_unit, usual_roles
from oncosift.ingestion.reading import Files, Reader, open_sources
from oncosift.ingestion.roles import FACTS, LONG, assign_roles
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table
from oncosift.lists import listing

_MOST_LABELS = 30
_CONTROLS = {"control", "controls", "healthy", "healthy control", "normal", "negative", "no cancer", "benign"}
_SCHEMA = dict.fromkeys(("table", "column", "role", "unit"), pl.String) | {
    "filled": pl.Int64,
    "holds": pl.String,
}


@dataclass(frozen=True)
class Inspection:
    columns: pl.DataFrame
    """Each `column` of each `table`: its `role` and `unit`, how many cells are `filled`, what it `holds`."""
    notes: list[str]
    problems: list[str]
    """What would stop an ingest."""
    spec: str
    """TOML to start from. It leaves the case label for the user to name."""


def inspect(
    files: Files, *, preset: str | None = None, spec: str | Path | None = None, **options: Any
) -> Inspection:
    """Describe every table in these files. The settings are those of `ingest`, but nothing is stored."""
    reader = Reader.of(preset, spec, options)
    sources, found = open_sources(files), reader.found
    if reader.spec.sheet:
        tables = reader.tables(sources)
    else:
        tables = [table for source in sources for table in every_table(source, reader.spec, found)]
    tables = assign_roles(tables, reader.spec, reader.typed, lambda _: False, found)
    rows, notes, problems = [], [], []
    for table in tables:
        alone = Reader(reader.spec, (), ())
        notes.append(
            f"{table.label}: {table.frame.height:,} rows, from row {table.lines[0]} to {table.lines[-1]}."
        )
        problems += [f"{table.label} has several columns named {name!r}." for name in table.twins]
        try:
            rows += _describe(table, alone)
        except OncosiftError as error:
            problems.append(str(error))
            rows += [_row(table, column, "unread") for column in table.frame.columns]
        notes += [f"{note.reason} ({note.size:,})" for note in alone.found.notes]
        problems += alone.found.problems()
    notes += [note.reason for note in found.notes]
    columns = pl.DataFrame(rows, _SCHEMA, orient="row")
    return Inspection(columns, notes, list(dict.fromkeys(problems)), _draft(tables, reader.spec))


def _describe(table: Table, reader: Reader) -> list[tuple[object, ...]]:
    joined = join([table], reader.spec, (), False, reader.found)
    results, (others,), _ = reader.measure(joined, None)
    read_facts(joined, reader.spec, FACTS, reader.found)
    table = joined.tables[0]
    roles = {column: role.replace("_", " ") for role, columns in table.roles.items() for column in columns}
    roles |= {column: "companion" if reason == APPLIED else "attribute" for column, reason in others.items()}
    reader.attributes(joined, [others])
    is_filled, markers = results.has_result, {}
    for place, (marker, unit) in enumerate(zip(results.markers, results.units, strict=True)):
        values, censoring = results.values[:, place], results.censoring[:, place]
        facts = [f"{np.nanmin(values):.4g} to {np.nanmax(values):.4g}"] if not np.isnan(values).all() else []
        for side, word in ((-1, "below"), (1, "above")):
            if count := np.count_nonzero(censoring == side):
                facts.append(f"{count:,} {word} a limit")
        markers[marker] = (
            table.label,
            marker,
            "marker",
            unit,
            int(is_filled[:, place].sum()),
            ", ".join(facts),
        )
    rows: list[tuple[object, ...]] = []
    for column in table.frame.columns:
        name = split_unit(column)[0]
        is_marker = column not in roles and name in markers
        rows.append(markers.pop(name) if is_marker else _row(table, column, roles.get(column, "marker")))
    return [*rows, *markers.values()]


def _row(table: Table, column: str, role: str) -> tuple[object, ...]:
    cells = table.text(column).drop_nulls()
    return (
        table.label,
        column,
        role,
        None,
        len(cells),
        listing(cells.unique(maintain_order=True).str.head(30), 5),
    )


def _draft(tables: list[Table], spec: Spec) -> str:
    """The settings so far, the roles that every table agrees on, and the labels of the likely outcome."""
    settings: dict[str, Any] = {}
    for role in (*FACTS, *LONG):
        choices = {table.roles[role] for table in tables if role in table.roles}
        # The safe batch depends on the outcome, so ingest chooses it.
        if len(choices) == 1 and role != "batch" and not getattr(spec, role):
            columns = choices.pop()
            settings[role] = columns if isinstance(getattr(spec, role), tuple) else columns[0]
    spec = replace(spec, **settings)
    if spec.case:
        return spec.to_toml()
    candidates = [
        (_unlikeliness(table, column, labels), column, labels)
        for table in tables
        for column in table.frame.columns
        if column == table.find(spec.outcome or "")
        or (not spec.outcome and usual_roles(column).keys() & {"outcome", "cancer_type"})
        if 1 < len(labels := table.text(column).drop_nulls().unique().sort().to_list()) <= _MOST_LABELS
    ]
    if not candidates:
        return f'# Name the outcome, and the labels of cases.\n# outcome = ""\n# case = []\n{spec.to_toml()}'
    _, outcome, labels = min(candidates)
    labels = [label for label in labels if label_key(label) not in MISSING]
    controls = tuple(label for label in labels if label_key(label) in _CONTROLS)
    cases = Spec(case=tuple(label for label in labels if label not in controls)).to_toml()
    advice = f"Keep the labels of cases in this list, and take away the # signs.\n{cases}"
    comment = "".join(f"# {line}\n" for line in advice.splitlines())
    return comment + replace(spec, outcome=outcome).to_toml()


def _unlikeliness(table: Table, column: str, labels: list[str]) -> tuple[bool, bool, int]:
    """The outcome is filled in for controls too, and most likely has a usual label for them."""
    has_gaps = 10 * present(table, column, Spec()).null_count() > table.frame.height
    return _CONTROLS.isdisjoint(map(label_key, labels)), has_gaps, usual_roles(column).get("outcome", 1)
