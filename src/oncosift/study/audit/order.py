"""Shortcuts in how samples were numbered and listed.

A sound file is often sorted by outcome and numbered afterwards. That predicts perfectly and means nothing,
so it is reported but not flagged. An order that only leans towards the outcome is more likely the order of
collection or of measurement.
"""

import re
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import ndtr

from oncosift.arrays import Bools, Floats
from oncosift.stats.encoding import binned
from oncosift.study.audit.examiner import Examiner, Finding, naming

_ID_NAME = re.compile(
    r"(?<![a-z])(id|no|nr|number|index|mrn)(?![a-z])|accession|barcode|serial", re.IGNORECASE
)
_CODE = r"^[^\s.]*\d[^\s.]*$"
_DISTINCT_SHARE = 0.9
_DRIFT_ROWS = 5000
_DRIFT_P = 0.001


def row_order(examiner: Examiner) -> Finding:
    action = "Row order is never an input, and folds do not follow it."
    places = _file_order(examiner)
    found = examiner.trial({"": binned(places)}).finding("the order of the rows", action)
    if not found.is_shortcut:
        return found
    if not _is_sorted(places, examiner.is_case):
        return replace(
            found, action=f"{action} If it is the order of measurement, name the runs with --batch."
        )
    # Where there are batches, they are held out, and drift with them.
    drifting = [] if examiner.batches.max() > 0 else _drifting(examiner, places)
    if not drifting:
        return replace(
            found, is_shortcut=False, finding="The file is sorted by outcome, which no model sees."
        )
    return replace(
        found,
        finding="The file is sorted by outcome, and the controls' values drift along it, as in a run order.",
        action=f"{action} Drift in a marker is not removed: name the runs with --batch.",
        subject=naming(drifting),
        count=len(drifting),
    )


def identifiers(examiner: Examiner) -> Finding:
    action = "Identifiers are never inputs."
    cohort, people = examiner.cohort, int(examiner.people.max()) + 1
    columns = [cohort.samples["sample_id"], *(it for it in cohort.attributes if is_identifier(it, people))]
    if shared := [column.name for column in columns[1:] if _spans_people(column, examiner)]:
        action += f" Samples share values of {naming(shared)}: if that is the person, ingest with --person."
    orders = {column.name: _natural_order(column) for column in columns}
    is_file_sorted = _is_sorted(_file_order(examiner), examiner.is_case)
    suspects = {
        name: binned(places)
        for name, places in orders.items()
        if not ((is_file_sorted or name == "sample_id") and _is_sorted(places, examiner.is_case))
    }
    trial = examiner.trial(suspects)
    if trial.predicts or len(suspects) == len(orders):
        return trial.finding("the identifiers", action, len(orders))
    trial = examiner.trial({name: binned(places) for name, places in orders.items()})
    return replace(
        trial.finding("the identifiers", action, len(orders)),
        is_shortcut=False,
        finding="Samples are numbered by outcome, which no model sees.",
    )


def _file_order(examiner: Examiner) -> Floats:
    return examiner.cohort.samples["row_number"].cast(pl.Float64).to_numpy()


def _spans_people(column: pl.Series, examiner: Examiner) -> bool:
    pairs = pl.DataFrame({"code": column, "person": examiner.people}).drop_nulls()
    return pairs.n_unique() > pairs["code"].n_unique() and bool(column.str.contains(_CODE).all())


def is_identifier(column: pl.Series, people: int) -> bool:
    """Named as one and varied, or made of codes that hardly repeat."""
    known = column.drop_nulls()
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", column.name)
    if _ID_NAME.search(spaced):
        return known.n_unique() > min(people / 10, 100)
    return known.n_unique() >= _DISTINCT_SHARE * people and bool(known.str.contains(_CODE).all())


def _natural_order(column: pl.Series) -> Floats:
    """Each code's rank, with `S2` before `S10`. NaN for a blank."""
    prefix = column.str.extract(r"^(\D*)")
    number = column.str.extract(r"(\d+)").cast(pl.Float64, strict=False)
    keys = pl.DataFrame({"prefix": prefix, "number": number, "text": column}).with_row_index()
    ordered = keys.sort("prefix", "number", "text").select("index", rank=pl.col("text").rle_id())
    ranks = np.empty(len(column))
    ranks[ordered["index"].to_numpy()] = ordered["rank"].to_numpy()
    return np.where(column.is_null().to_numpy(), np.nan, ranks)


def _is_sorted(places: Floats, is_case: Bools) -> bool:
    """Whether the outcome comes in a few long blocks, as after sorting by it, or by site and then by it."""
    is_known = ~np.isnan(places)
    outcomes = is_case[is_known][places[is_known].argsort(kind="stable")]
    by_chance = 2 * outcomes.sum() * (~outcomes).sum() / max(len(outcomes), 1)
    return bool(np.count_nonzero(np.diff(outcomes)) <= max(2, by_chance / 10))


def _drifting(examiner: Examiner, places: Floats) -> list[str]:
    """The markers whose controls rise or fall with their place in the file, by rank correlation."""
    controls = np.flatnonzero(~examiner.is_case)
    rows = controls[np.unique(examiner.people[controls], return_index=True)[1]]
    rows = rows[places[rows].argsort()][:: len(rows) // _DRIFT_ROWS + 1]
    markers, drifting = examiner.cohort.markers, []
    for marker, values in zip(markers, examiner.cohort.values[rows].T, strict=True):
        _, levels, counts = np.unique(values[~np.isnan(values)], return_inverse=True, return_counts=True)
        if len(counts) > 1:
            ranks = (counts.cumsum() - counts / 2)[levels]
            z = np.corrcoef(ranks, np.arange(len(ranks)))[0, 1] * np.sqrt(len(ranks) - 1)
            if 2 * ndtr(-abs(z)) * len(markers) < _DRIFT_P:
                drifting.append(marker)
    return drifting
