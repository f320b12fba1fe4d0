"""Ingest: read a cohort's files, check them, and store the cohort whole."""

import hashlib
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from oncosift.arrays import ABOVE, BELOW
from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.ingestion.findings import Note
from oncosift.ingestion.labelled import read_cohort
from oncosift.ingestion.reading import Files, Reader, open_sources
from oncosift.lists import listing, tally
from oncosift.provenance import versions
from oncosift.warehouse.changes import Change
from oncosift.warehouse.cohorts import cohort_tables, is_stored
from oncosift.warehouse.commit import check_free, commit
from oncosift.warehouse.connection import Database, prepare

log = logging.getLogger(__name__)

_KINDS = {"rows_left_out": "rows left out", "columns_left_out": "not markers", "note": "note"}


def ingest(
    files: Files,
    *,
    name: str,
    preset: str | None = None,
    spec: str | Path | None = None,
    replace: bool = False,
    db: Database = None,
    **options: Any,
) -> pl.DataFrame:
    """Store the cohort in these files as `name`, and return a summary with `item`, `count` and `detail`.

    Say how to read them with a `preset`, a TOML `spec`, or options, which override both. Every spec key is
    an option: `outcome`, `case`, `control`, `id`, `person`, `batch`, `ignore`, `sheet` and the others in
    docs/ingest.md. A key that takes a list also takes a single name.
    """
    check_free("cohort", name, replace, db)
    reader = Reader.of(preset, spec, options)
    if not (reader.spec.outcome and reader.spec.case):
        raise OncosiftError(
            "Say who is a case: pass --outcome COLUMN and --case VALUE, or a --preset or --spec that does. "
            "`oncosift inspect FILE` shows the columns and their labels."
        )
    sources = open_sources(files)
    # Much of reading runs on one core, so work that does not wait for it goes to another.
    with ThreadPoolExecutor(1) as aside:
        hashing = aside.map(lambda source: hashlib.sha256(source.data).hexdigest(), sources)
        aside.submit(prepare, db)
        cohort = read_cohort(reader, name, reader.tables(sources))
    hashes = list(hashing)
    fingerprint = hashlib.sha256("\n".join([*hashes, reader.spec.to_toml()]).encode()).hexdigest()
    summary = summarise(cohort, reader.found.notes)
    if replace and is_stored(name, fingerprint, db):
        log.info("The cohort %r already holds these files, read in the same way. Nothing was changed.", name)
        return summary

    # pandera takes half a second to import, which scoring and a bad file need not wait for.
    from oncosift.ingestion.checks import validate

    validate(cohort)
    records = {
        "cohorts": pl.DataFrame(
            {
                "ingested_at": [datetime.now(UTC).replace(tzinfo=None)],
                "fingerprint": fingerprint,
                "is_simulated": cohort.is_simulated,
                "spec": reader.spec.to_toml(),
                "versions": versions(),
            }
        ),
        "cohort_files": pl.DataFrame(
            {
                "file": [source.path.name for source in sources],
                "sha256": hashes,
                "bytes": [len(source.data) for source in sources],
            }
        ),
        "cohort_notes": pl.DataFrame(reader.found.notes, ["kind", "count", "reason"], orient="row"),
    }
    tables = {table: rows.with_columns(cohort=pl.lit(name)) for table, rows in records.items()}
    commit(Change("cohort", name, tables | cohort_tables(cohort), replace), db)
    log.info("Stored the cohort %r%s.", name, ", which is simulated" if cohort.is_simulated else "")
    return summary


def summarise(cohort: Cohort, notes: Sequence[Note]) -> pl.DataFrame:
    """What was read, then what was left out and why."""
    samples = cohort.samples
    cases, controls = (samples["outcome"].filter(samples["is_case"] == wanted) for wanted in (True, False))
    units = (f" ({unit})" if unit else "" for unit in cohort.units)
    rows = [
        ("samples", samples.height, "simulated" if cohort.is_simulated else ""),
        ("people", samples["person_id"].n_unique(), ""),
        ("cases", len(cases), tally(cases)),
        ("controls", len(controls), tally(controls)),
        ("markers", len(cohort.markers), listing(map(str.__add__, cohort.markers, units, strict=True), 50)),
        ("cells below a limit", np.count_nonzero(cohort.censoring == BELOW), ""),
        ("cells above a limit", np.count_nonzero(cohort.censoring == ABOVE), ""),
        ("cells missing", np.count_nonzero(~cohort.has_result), ""),
        ("batches", samples["batch"].drop_nulls().n_unique(), ""),
        *((_KINDS[note.kind], note.size, note.reason) for note in notes),
    ]
    return pl.DataFrame(rows, {"item": pl.String, "count": pl.Int64, "detail": pl.String}, orient="row")
