"""Find the batches whose limits of detection or controls' range are not those of training."""

import numpy as np
import polars as pl
from scipy.special import bdtrc

from oncosift.arrays import ABOVE, BELOW, Bools, Floats, Ints
from oncosift.cohort import Cohort
from oncosift.errors import listing
from oncosift.locked.frozen import Frozen
from oncosift.locked.scorer import Scorer
from oncosift.study.population import codes

_LIMIT_SLACK = 0.1
_FALSE_ALARMS = 0.01
_FEWEST_CONTROLS = 10
_SCHEMA = dict.fromkeys(("group", "batch", "marker", "change"), pl.String)


def find_drift(frozen: Frozen, cohort: Cohort, results: pl.DataFrame, is_control: Bools) -> pl.DataFrame:
    """A row per `group`, `batch`, `marker` and `change`. A batch with few controls is judged on everyone."""
    batch = cohort.samples["batch"].fill_null("")
    names, batches = batch.unique().sort(), codes(batch)
    found = []
    for group, scorer in frozen.scorers.items():
        is_scored = (results["group"].eq_missing(group) & results["reason"].is_null()).to_numpy()
        has_controls = np.bincount(batches[is_scored & is_control], minlength=len(names)) >= _FEWEST_CONTROLS
        is_judged = is_scored & (is_control | ~has_controls[batches])
        columns = {marker: place for place, marker in enumerate(cohort.markers)}
        for place, marker in enumerate(scorer.inputs.markers):
            values, censoring = cohort.values[:, columns[marker]], cohort.censoring[:, columns[marker]]
            changes = {
                **_moved_limits(scorer, place, values, censoring * is_scored, batches),
                **_moved_range(scorer, place, values, censoring, batches, is_judged),
            }
            found += [
                (group, names[int(it)], marker, change) for change, moved in changes.items() for it in moved
            ]
    return pl.DataFrame(found, _SCHEMA, orient="row")


def _moved_limits(
    scorer: Scorer, place: int, values: Floats, censoring: Ints, batches: Ints
) -> dict[str, Ints]:
    changes: dict[str, Ints] = {}
    seen = scorer.limits_seen[:, scorer.places[place]].reshape(2, 2)
    for side, name, (least, most) in zip((BELOW, ABOVE), ("lower", "upper"), seen, strict=True):
        rows = np.flatnonzero(censoring == side)
        limits, theirs = values[rows], batches[rows]
        changes[f"{name} limit rose"] = np.unique(theirs[limits > most + _LIMIT_SLACK * abs(most)])
        changes[f"{name} limit fell"] = np.unique(theirs[limits < least - _LIMIT_SLACK * abs(least)])
    return changes


def _moved_range(
    scorer: Scorer, place: int, values: Floats, censoring: Ints, batches: Ints, is_judged: Bools
) -> dict[str, Ints]:
    """Where most results lie beyond one quartile of the training controls, and chance cannot explain it."""
    low, _, high = scorer.quartiles[:, scorer.places[place]]
    is_known = is_judged & (~np.isnan(values) | (censoring != 0))
    sizes, limits = np.bincount(batches[is_known]), scorer.preparation.limits
    changes: dict[str, Ints] = {}
    # A result counts only if it is known to lie beyond the quartile, and if training could have shown that.
    sides = {
        "range rose": (values > high) & (censoring != BELOW) & (high < limits.high[place]),
        "range fell": (values < low) & (censoring != ABOVE) & (low > limits.low[place]),
    }
    for change, is_beyond in sides.items():
        beyond = np.bincount(batches[is_known & is_beyond], minlength=len(sizes))
        tests = 2 * len(scorer.inputs.markers) * max(1, len(sizes))
        is_clear = bdtrc(beyond - 1, sizes, 0.25) < _FALSE_ALARMS / tests
        changes[change] = np.flatnonzero((2 * beyond > sizes) & is_clear)
    return changes


def drift_notes(drift: pl.DataFrame) -> list[str]:
    """A sentence on the limits and one on the ranges, where any moved."""
    kinds = {
        "limit": "Limits of detection differ from training, and were handled by training's rule: {}.",
        "range": "The controls' range has moved since training, so check the assay and the units: {}.",
    }
    notes = []
    for kind, sentence in kinds.items():
        moves = drift.filter(pl.col("change").str.contains(kind)).group_by(
            "marker", "change", maintain_order=True
        )
        items = [
            f"{marker} {change}" + (f" (batch {listing(batches, 3)})" if any(batches) else "")
            for marker, change, batches in moves.agg(pl.col("batch").unique().sort()).iter_rows()
        ]
        notes += [sentence.format(listing(items, 12))] if items else []
    return notes
