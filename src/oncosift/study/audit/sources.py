"""Shortcuts in how samples were collected and measured."""

import re

import numpy as np
import polars as pl

from oncosift.arrays import ABOVE, BELOW, Floats, Ints
from oncosift.lists import series
from oncosift.stats.encoding import UNKNOWN, binned
from oncosift.stats.groups import numbered
from oncosift.study.audit.examiner import Examiner, Finding, naming
from oncosift.study.audit.order import is_identifier

_ANCESTRY = re.compile(r"(?<![a-z])(race|ethnic|ancestry)", re.IGNORECASE)
# These follow from the diagnosis, so they predict it in any sound cohort.
_DIAGNOSIS = re.compile(
    r"(?<![a-z])(diagnos|dx|grade|stage|histo|tumou?r|cancer|outcome|label|result|predict|dead|death|vital)"
    r"|^(y|target|case)$",
    re.IGNORECASE,
)
_SAMPLES_PER_LEVEL = 5
_MOST_NUMBERS = 50
# With fewer samples to each, a marker's limits are a number to cut into bands and not a plate's signature.
_SAMPLES_PER_LIMIT = 5


def limits(examiner: Examiner) -> Finding:
    """Tests the value of a limit. Whether a cell is censored at all is biology, and is left out."""
    action = (
        "Censored cells are collapsed to one value, and a marker whose limit tracks the outcome is clamped "
        "to the limit of the usual plate."
    )
    cohort, facts = examiner.cohort, dict[str, list[Ints]]()
    height = np.zeros(len(examiner.is_case))
    for side in (BELOW, ABOVE):
        for column in np.flatnonzero((cohort.censoring == side).any(axis=0)):
            seen = np.where(cohort.censoring[:, column] == side, cohort.values[:, column], np.nan)
            levels = _limit_levels(seen, examiner.batches)
            if (highest := int(levels.max())) < 1:
                continue
            is_known = levels != UNKNOWN
            places = np.where(is_known, levels / highest, np.nan)
            is_coarse = highest * _SAMPLES_PER_LIMIT < is_known.sum()
            facts.setdefault(cohort.markers[column], []).extend([levels] if is_coarse else binned(places))
            height += np.nan_to_num(places - np.nanmean(places))
    if not facts:
        return Finding("No marker has more than one limit of detection on a side.", action, count=0)
    # Whether a sample's limits are high on the whole can show a trend that is too faint in any one marker.
    # Only the sign is used, since the size would tell how many of its cells are censored.
    trial = examiner.trial({**facts, "": [np.where(height == 0, UNKNOWN, height > 0)]})
    more = f"Limits vary in {len(facts):,} of {len(cohort.markers):,} markers."
    return trial.finding("the limits of detection", action, len(facts), more)


def _limit_levels(seen: Floats, batches: Ints) -> Ints:
    """Each sample's limit as a level, lowest first.

    A batch with one limit gives it to all its samples. Otherwise a high limit would hold more cases merely
    because their values are higher, with no help from the lab.
    """
    rows = np.flatnonzero(~np.isnan(seen))
    levels = np.full(len(seen), UNKNOWN, np.int32)
    levels[rows] = np.unique(seen[rows], return_inverse=True)[1]
    lowest, highest = np.full((2, int(batches.max()) + 1), [[len(seen)], [UNKNOWN]], np.int32)
    np.minimum.at(lowest, batches[rows], levels[rows])
    np.maximum.at(highest, batches[rows], levels[rows])
    return np.where((lowest == highest)[batches], highest[batches], levels)


def batch(examiner: Examiner) -> Finding:
    count = int(examiner.batches.max()) + 1
    if count < 2:
        return Finding(
            "The cohort has no batches to compare.",
            "Folds are dealt by person. If samples came from several plates or sites, ingest with --batch.",
            count=0,
        )
    cases, sizes = np.bincount(examiner.batches, examiner.is_case), np.bincount(examiner.batches)
    pure = int(((cases == 0) | (cases == sizes)).sum())
    kind = "inferred batches" if examiner.cohort.samples["batch_is_inferred"].any() else "batches"
    more = f"{pure:,} of {count:,} {kind} hold only cases or only controls."
    trial = examiner.trial({"batch": [examiner.batches]})
    action = "Whole batches are held out. Where they are too lopsided for that, the study says what it did."
    if pure == count and trial.predicts:
        action = (
            "No batch holds both classes, so no evaluation can tell batch from outcome. Run them together."
        )
    return trial.finding("the batch", action, count, more)


def missingness(examiner: Examiner) -> Finding:
    action = "Missing cells are filled with draws from the training controls, so a gap looks like a control."
    cohort = examiner.cohort
    is_missing = ~cohort.has_result
    columns = np.flatnonzero(is_missing.any(axis=0))
    if not len(columns):
        return Finding("No cell is missing.", action, count=0)
    facts: dict[str, list[Ints]] = {cohort.markers[it]: [is_missing[:, it].view(np.int8)] for it in columns}
    trial = examiner.trial({**facts, "": binned(is_missing.sum(axis=1, dtype=np.float64))})
    more = f"Missing cells: {is_missing.sum():,}, in {len(columns):,} of {len(cohort.markers):,} markers."
    return trial.finding("which cells are missing", action, len(columns), more)


def demographics(examiner: Examiner) -> Finding:
    action = (
        "Age and sex are not inputs unless asked for, and appear as a baseline. Markers that follow them can "
        "still gain: compare the AUC with the AUC within age and sex."
    )
    samples, attributes = examiner.cohort.samples, examiner.cohort.attributes
    categories = [samples["sex"], *(column for column in attributes if _ANCESTRY.search(column.name))]
    facts = {"age": binned(samples["age"].cast(float).to_numpy())}
    facts |= {column.name: [numbered(column)] for column in categories if column.n_unique() > 1}
    facts = {name: forms for name, forms in facts.items() if forms}
    if not facts:
        return Finding("The cohort has no age, sex or ethnicity that varies.", action)
    return examiner.trial(facts).finding(series(facts), action)


def attributes(examiner: Examiner) -> Finding:
    """A site or a run under a name that ingest does not know is among these."""
    action = (
        "Attributes are not inputs unless asked for, but markers can carry their trace. If one is a site, a "
        "source or a run, ingest again with --batch to hold it out."
    )
    facts = {
        column.name: [np.where(column.is_null(), UNKNOWN, numbered(column))]
        for column in examiner.cohort.attributes
        if not (_ANCESTRY.search(column.name) or _DIAGNOSIS.search(column.name))
        and _is_grouping(column, examiner)
    }
    if not facts:
        return Finding("No other attribute sorts both cases and controls into a few groups.", action, count=0)
    trial = examiner.trial(facts)
    named = naming(trial.columns) if trial.predicts else None
    return trial.finding(named or "the other attributes", action, len(facts))


def _is_grouping(column: pl.Series, examiner: Examiner) -> bool:
    """Whether a column has few levels, is filled in for both outcomes, and is not held out with the batch."""
    is_filled, levels = column.is_not_null().to_numpy(), column.drop_nulls().unique()
    is_number = not levels.cast(pl.Float64, strict=False).has_nulls()
    most = min(column.count() / _SAMPLES_PER_LEVEL, _MOST_NUMBERS if is_number else np.inf)
    if not 1 < len(levels) <= most or is_identifier(column, int(examiner.people.max()) + 1):
        return False
    if min(is_filled[examiner.is_case].mean(), is_filled[~examiner.is_case].mean()) < 0.25:
        return False
    pairs = pl.DataFrame({"level": column, "batch": examiner.batches}).drop_nulls()
    return examiner.batches.max() == 0 or pairs.n_unique() > len(levels)
