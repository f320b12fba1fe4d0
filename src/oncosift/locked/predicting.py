"""Score new samples with a locked model, and say all that bears on each result."""

import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.files import TABLE_SUFFIXES, check_output, write_table
from oncosift.lists import tally
from oncosift.locked.binding import bind
from oncosift.locked.contents import Contents
from oncosift.locked.drift import drift_notes, find_drift
from oncosift.locked.frozen import Frozen
from oncosift.locked.reading import files_in, read
from oncosift.locked.scoring import Scoring, score
from oncosift.warehouse.connection import Database, locate

log = logging.getLogger(__name__)

_MOVES_SHOWN = 3


def predict(
    model: str | Path | Contents,
    data: Any,
    output: str | Path | None = None,
    *,
    db: Database = None,
    **options: Any,
) -> pl.DataFrame:
    """A row of results per sample in `data`, which is one or more files, or a Polars, pandas or Arrow table.

    `options` are `prevalence`, `explain`, `most_missing`, `assume_units`, `jobs`, and those that `ingest`
    reads a file by. No warehouse is opened: `db` only names one that `output` must not overwrite.
    """
    locked = model if isinstance(model, Contents) else Contents.read(model)
    scoring, reading = locked.settings(**options)
    if locked.main.is_origin and scoring.prevalence:
        raise OncosiftError("An origin model gives no risk of cancer. Leave --prevalence out.")
    inputs = [*files_in(data), *filter(None, [locked.path, reading.get("spec")])]
    replaces = "an earlier file of results", _holds_no_data
    target = (
        None
        if output is None
        else check_output(output, TABLE_SUFFIXES, inputs=inputs, warehouse=locate(db), replaces=replaces)
    )
    parts, cohort = read([locked.main, *filter(None, [locked.origin])], data, reading)
    bound = [bind(part, cohort, scoring.assume_units) for part in parts]
    for part in parts:
        part.announce()

    results = score(parts[0], bound[0], scoring)
    if parts[0].is_origin:
        results = results.hstack(_likeliest(parts[0], results))
        shown = ["cancer_type", "probability", "second_type", "second_probability"]
    else:
        results = _with_drift(parts[0], bound[0], results)
        results = results.with_columns(
            prevalence=pl.when(pl.col("risk").is_not_null()).then(pl.lit(scoring.prevalence, pl.Float64))
        )
        shown = ["score", "is_positive", "threshold", "risk", "prevalence", "drivers", "moved"]
        if reason := parts[0].why_no_risk(scoring.prevalence):
            log.info("No risk is given: %s.", reason)
    if len(parts) > 1:
        types = _types_of_calls(parts[1], bound[1], results, scoring)
        results, shown = results.hstack(types), shown + types.columns
    results = results.with_columns(cohort.samples["sample_id"]).select(
        "sample_id", *shown, "reason", "filled", *["group"] * bool(parts[0].by), **_labels(parts, cohort)
    )
    _summarise(results, cohort.is_simulated)
    if target:
        write_table(results, target)
        log.info("Wrote %s.", target)
    return results


def _holds_no_data(path: Path) -> bool:
    """Any table but one of our own may be the only copy of a lab's results."""
    with path.open("rb") as file:
        header = file.readline(1 << 20)
    columns = set(re.split(r"[,;\t]", header.decode(errors="replace").strip()))
    if header.startswith(b"PAR1"):
        with suppress(pl.exceptions.PolarsError):
            columns = set(pl.read_parquet_schema(path))
    return len(columns) < 2 or {"reason", "filled", "evaluation"} <= columns


def _with_drift(frozen: Frozen, cohort: Cohort, results: pl.DataFrame) -> pl.DataFrame:
    """With no outcome to go by, the samples called negative stand in for the controls."""
    drift = find_drift(frozen, cohort, results, results["is_positive"].eq_missing(False).to_numpy())
    for note in drift_notes(drift):
        log.warning("%s", note)
    changes = pl.format("{} {}", "marker", "change")
    rest = pl.when(pl.len() > _MOVES_SHOWN).then(pl.format(" and {} more", pl.len() - _MOVES_SHOWN))
    moved = drift.group_by("group", "batch").agg(
        moved=changes.head(_MOVES_SHOWN).str.join("; ") + rest.fill_null("")
    )
    placed = results.with_columns(cohort.samples["batch"].fill_null(""))
    return placed.join(moved, ["group", "batch"], "left", maintain_order="left")


def _likeliest(frozen: Frozen, results: pl.DataFrame) -> pl.DataFrame:
    shares, classes = results["probabilities"].to_numpy(), pl.Series(frozen.classes)
    first, second = np.argsort(-shares, axis=1, kind="stable").T[:2]
    rows = np.arange(len(shares))
    columns: dict[str, pl.Expr] = {}
    for places, kind, chance in (
        (first, "cancer_type", "probability"),
        (second, "second_type", "second_probability"),
    ):
        is_scored = pl.when(results["reason"].is_null())
        columns[kind] = is_scored.then(classes.gather(places))
        columns[chance] = is_scored.then(pl.Series(shares[rows, places]))
    return pl.select(column.alias(name) for name, column in columns.items())


def _types_of_calls(origin: Frozen, cohort: Cohort, results: pl.DataFrame, scoring: Scoring) -> pl.DataFrame:
    is_wanted = results["reason"].is_null() if scoring.explain == "all" else results["is_positive"]
    rows = np.flatnonzero(is_wanted.fill_null(False))
    typed = score(origin, cohort.take(rows), scoring)
    types = _likeliest(origin, typed).with_columns(
        origin_reason=typed["reason"], origin_filled=typed["filled"], row=pl.Series(rows, dtype=pl.Int64)
    )
    return (
        pl.select(row=pl.int_range(results.height))
        .join(types, "row", "left", maintain_order="left")
        .drop("row")
    )


def _labels(parts: list[Frozen], cohort: Cohort) -> dict[str, pl.Expr]:
    """What must stay with a result wherever its row is copied to."""
    records = [part.record for part in parts]
    verdicts = " ".join(dict.fromkeys(record.verdict for record in records if record.verdict))
    return {
        "evaluation": pl.lit("; origin: ".join(record.evaluation for record in records)),
        "verdict": pl.lit(verdicts or None, pl.String),
        "is_simulated": pl.lit(cohort.is_simulated or any(record.is_simulated for record in records)),
    }


def _summarise(results: pl.DataFrame, is_simulated: bool) -> None:
    reasons, filled = results["reason"].drop_nulls(), results["filled"].drop_nulls()
    positives = f": {results['is_positive'].sum():,} are positive" if "is_positive" in results.columns else ""
    scored = f"{results.height - len(reasons):,} of {results.height:,}{' simulated' * is_simulated}"
    log.info("Scored %s samples%s.", scored, positives)
    if len(reasons):
        log.warning("%s get no result. See the column `reason`: %s.", f"{len(reasons):,}", tally(reasons, 3))
    if len(filled):
        cells = tally(filled.str.split("; ").explode(), 12)
        log.info(
            "%s have blank cells that were filled. See the column `filled`: %s.", f"{len(filled):,}", cells
        )
