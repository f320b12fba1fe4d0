"""Score bound samples, a chunk at a time on every core. A row's result does not depend on the other rows."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import polars as pl
from pydantic import Field

from oncosift.arrays import Bools, Floats, Ints
from oncosift.cohort import Cohort
from oncosift.locked.binding import route, screen
from oncosift.locked.frozen import Frozen
from oncosift.locked.scorer import Scorer
from oncosift.study.design import Share
from oncosift.study.workers import workers

_CHUNK_ROWS = 25_000
_CHUNK_CELLS = 2_000_000
_DRIVERS = 3
_LEAST_SHARE = 0.005


@dataclass(frozen=True)
class Scoring:
    prevalence: Share | None = None
    explain: Literal["positives", "all", "none"] = "positives"
    most_missing: Annotated[float, Field(ge=0, le=1)] | None = 0.5
    """The largest share of a sample's markers that may be filled in. None scores even an empty sample."""
    assume_units: bool = False
    jobs: Annotated[int, Field(ge=1)] | None = None


def score(frozen: Frozen, cohort: Cohort, scoring: Scoring) -> pl.DataFrame:
    """A row per sample: its `group`, `reason` and `filled` cells, and its result.

    For detection that is `score`, `threshold`, `is_positive`, `risk` and `drivers`. For origin it is
    `probabilities`, an array in the order of `frozen.classes`.
    """
    groups = route(frozen, cohort)
    chunks = []
    for name, scorer in frozen.scorers.items():
        rows = np.flatnonzero(groups.eq_missing(name))
        size = max(1, min(_CHUNK_ROWS, _CHUNK_CELLS // len(scorer.columns)))
        chunks += [(name, rows[start : start + size]) for start in range(0, len(rows), size)]
    shared = frozen, cohort, scoring
    if len(chunks) > len(frozen.scorers):
        with workers(scoring.jobs, None, fits=False) as pool:
            parts = pool.map(_score_chunk, shared, chunks, "Scoring")
    else:
        parts = [_score_chunk(shared, chunk) for chunk in chunks]

    lost = np.flatnonzero(~groups.is_in(list(frozen.scorers)).fill_null(False))
    why = ("The model has no fit for " + groups.gather(lost)).fill_null(f"No {frozen.by} is given")
    if "problem" in cohort.samples.columns:
        why = cohort.samples["problem"].gather(lost).fill_null(why)
    parts.append(pl.DataFrame({"row": lost, "reason": why}))
    results = pl.concat([pl.DataFrame(schema=_schema(frozen)), *parts], how="diagonal")
    return results.sort("row").drop("row").with_columns(group=groups)


def _schema(frozen: Frozen) -> pl.Schema:
    shared = {"row": pl.Int64(), "reason": pl.String(), "filled": pl.String()}
    if frozen.is_origin:
        return pl.Schema({**shared, "probabilities": pl.Array(pl.Float64, len(frozen.classes))})
    numbers = dict.fromkeys(("score", "threshold", "risk"), pl.Float64())
    return pl.Schema({**shared, **numbers, "is_positive": pl.Boolean(), "drivers": pl.String()})


def _score_chunk(shared: tuple[Frozen, Cohort, Scoring], chunk: tuple[str, Ints]) -> pl.DataFrame:
    (frozen, cohort, scoring), (group, rows) = shared, chunk
    scorer = frozen.scorers[group]
    cohort, reasons, is_blank = screen(scorer.inputs, cohort.take(rows), scoring.most_missing)
    refused = pl.DataFrame({"row": rows, "reason": reasons}).drop_nulls()
    sound = np.flatnonzero(reasons.is_null())
    if not len(sound):
        return refused
    cohort = cohort.take(sound) if refused.height else cohort
    if frozen.is_origin:
        shares = np.zeros((len(sound), len(frozen.classes)))
        known = [frozen.classes.index(kind) for kind in scorer.lock.classes]
        shares[:, known] = scorer.lock.probabilities(
            scorer.model, scorer.features(cohort), cohort.samples["sex"]
        )
        results = pl.DataFrame([pl.Series("probabilities", shares)])
    else:
        results = _detect(scorer, cohort, scoring, is_blank[sound])
    owners, places = np.nonzero(is_blank[sound])
    inputs = scorer.inputs
    names = pl.Series([*inputs.markers, *(each.name for each in inputs.covariates for _ in each.columns)])
    filled = _listed(len(sound), owners, names.gather(places))
    return pl.concat([results.with_columns(row=rows[sound], filled=filled), refused], how="diagonal")


def _detect(scorer: Scorer, cohort: Cohort, scoring: Scoring, is_blank: Bools) -> pl.DataFrame:
    lock, features = scorer.lock, scorer.features(cohort)
    scores = lock.scores(scorer.model, features)
    is_positive = scores > lock.threshold
    risks = lock.risks(scores, scoring.prevalence) if scoring.prevalence else np.full(len(scores), np.nan)
    results = pl.DataFrame({"score": scores, "is_positive": is_positive, "risk": risks}, nan_to_null=True)
    rows = np.flatnonzero(is_positive | (scoring.explain == "all"))
    if len(rows) and scoring.explain != "none":
        owners, texts = _drivers(scorer, scorer.shares(features.take(rows)), scores[rows], is_blank[rows])
        results = results.with_columns(drivers=_listed(len(scores), rows[owners], texts))
    return results.with_columns(threshold=lock.threshold)


def _drivers(scorer: Scorer, shares: Floats, scores: Floats, is_blank: Bools) -> tuple[Ints, pl.Series]:
    """The inputs that raised a positive score most, or moved a negative one most, each with its row."""
    strength = np.where((scores > scorer.lock.threshold)[:, None], shares, np.abs(shares))
    strongest = np.argsort(-strength, axis=1, kind="stable")[:, :_DRIVERS]
    least = np.where(np.arange(strongest.shape[1]) == 0, 0, _LEAST_SHARE)
    owners, ranks = np.nonzero(np.take_along_axis(strength, strongest, 1) > least)
    places = strongest[owners, ranks]
    names = pl.Series([column.name for column in scorer.inputs.columns]).gather(places)
    amounts = pl.Series(shares[owners, places])
    sign = pl.when(amounts > 0).then(pl.lit("+")).otherwise(pl.lit(""))
    mark = pl.when(pl.Series(is_blank[owners, places])).then(pl.lit(", filled in")).otherwise(pl.lit(""))
    return owners, pl.select(pl.format("{} ({}{}{})", names, sign, amounts.round(2), mark)).to_series()


def _listed(count: int, owners: Ints, texts: pl.Series) -> pl.Series:
    """For each of `count` rows, its texts in one cell. `owners` rise."""
    cells = (
        pl.DataFrame({"owner": owners, "text": texts})
        .unique(maintain_order=True)
        .group_by("owner", maintain_order=True)
        .agg("text")
    )
    blank = pl.repeat(None, count, dtype=pl.String, eager=True)
    return blank.scatter(cells["owner"], cells["text"].list.join("; ")) if cells.height else blank
