"""Read samples for scoring: named markers only, no outcome and no warehouse."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import polars as pl

from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError, unknown
from oncosift.ingestion.facts import read_facts
from oncosift.ingestion.joining import join
from oncosift.ingestion.layout import from_frame
from oncosift.ingestion.names import label_key, split_unit, usual_roles
from oncosift.ingestion.reading import Files, Reader, assemble, open_sources
from oncosift.ingestion.roles import FACTS, LONG, assign_roles
from oncosift.ingestion.table import Table
from oncosift.lists import listing
from oncosift.markers import marker_key, match_markers

log = logging.getLogger(__name__)

Problems = Literal["raise", "by_row"]


def read_samples(
    files: Files,
    markers: Sequence[str],
    *,
    facts: Sequence[str] = (),
    attributes: Sequence[str] = (),
    problems: Problems = "raise",
    preset: str | None = None,
    spec: str | Path | None = None,
    **options: Any,
) -> Cohort:
    """Read the named markers from any files that `ingest` reads, with the same presets, specs and options.

    The cohort's `markers` are `markers` as given, in that order, matched across spellings. Its `units` and
    `values` are the files' own, so the caller converts them. An absent marker is refused by name. One that
    is empty, constant or wholly censored is read like any other, and other columns are not looked at.

    Samples come in the files' order. Every row of a lone wide table is a sample, even where IDs repeat,
    and a row without an ID gets its number. `samples` has `sample_id, person_id, cancer_type, stage, sex,
    age, batch, problem, row_number`. `batch` is read where the files have one, and never inferred. The other
    facts are null unless `facts` names them (`age`, `sex`, `stage`, `cancer_type`, `person`). A fact or one
    of `attributes` that the files lack is all null.

    With `problems="raise"`, a cell that cannot be read stops everything, as at ingest. With `"by_row"`
    its sample gets a sentence in `samples["problem"]`, which is null for a sound sample. Give such a
    sample no result.
    """
    reader = Reader.of(preset, spec, options)
    # A spec was written for a labelled cohort, so what it names may be absent here.
    reader = replace(reader, strict=reader.typed)
    if isinstance(files, pl.DataFrame):
        tables = [from_frame("The data frame", files)]
    else:
        tables = reader.tables(open_sources(files), markers)
    return _read(reader, tables, markers, facts, attributes, problems)


def _read(
    reader: Reader,
    tables: list[Table],
    markers: Sequence[str],
    facts: Sequence[str],
    attributes: Sequence[str],
    problems: Problems,
) -> Cohort:
    spec, found = reader.spec, reader.found
    for fact in set(facts) - set(FACTS):
        raise unknown("fact", fact, FACTS)
    keys = {marker_key(name) for name in (*markers, *attributes, *spec.id, *spec.keep, *spec.drop)}

    def is_needed(header: str) -> bool:
        return marker_key(split_unit(header)[0]) in keys or bool(
            usual_roles(header).keys() & {"id", *facts, *LONG[:2]}
        )

    tables = assign_roles(tables, spec, reader.strict, is_needed, found)
    joined = join(tables, spec, reader.strict, False, found)
    results, _, is_measured = reader.measure(joined, markers)
    matches = match_markers(markers, results.markers)
    if absent := [marker for marker in markers if marker not in matches]:
        raise OncosiftError(
            f"These markers are not in {listing(table.label for table in tables)}: {listing(absent)}. "
            "If one has another name there, use --rename. "
            f"The columns are {listing(column for table in tables for column in table.frame.columns)}."
        )
    if len(set(matches.values())) < len(matches):
        twins = [marker for marker in markers if list(matches.values()).count(matches[marker]) > 1]
        raise OncosiftError(
            f"{listing(twins)} are different markers, and {listing(table.label for table in tables)} has "
            "one set of results for them. Give each a column under its exact name."
        )
    places = {marker: place for place, marker in enumerate(results.markers)}
    results = replace(results.select([places[matches[marker]] for marker in markers]), markers=list(markers))
    samples = read_facts(joined, spec, {*facts, "batch"}, found)
    reasons = found.reasons(len(joined.ids)) if problems == "by_row" else pl.lit(None, pl.String)
    found.stop_on_problems()
    samples = samples.with_columns(problem=reasons)
    if markers:
        joined.tell_unmatched(~is_measured, "Their IDs are in no table of results.", found)
        joined, samples, results = (
            joined.take(is_measured),
            samples.filter(is_measured),
            results.take(is_measured),
        )
    for note in found.notes:
        if note.kind == "rows_left_out":
            log.warning("%d rows are left out. %s", note.size, note.reason)
    columns = [
        {c: "" for name in (*attributes, "data_source") if (c := table.find(name))} for table in joined.tables
    ]
    read = {label_key(column): values for column, values in reader.attributes(joined, columns).items()}
    nothing = pl.repeat(None, samples.height, dtype=pl.String, eager=True)
    cohort = assemble("", samples, results, read, spec)
    spelt = {name: next(filter(None, (table.find(name) for table in tables)), name) for name in attributes}
    return replace(
        cohort,
        attributes=pl.DataFrame({name: read.get(label_key(spelt[name]), nothing) for name in attributes}),
    )
