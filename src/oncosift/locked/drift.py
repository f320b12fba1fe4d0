"""Find the batches whose limits of detection or controls' range are not those of training."""

import numpy as np
import polars as pl
from scipy.special import bdtrc

from oncosift.arrays import ABOVE, BELOW, Bools, Floats, Ints, has_result
from oncosift.cohort import Cohort
from oncosift.lists import listing
from oncosift.locked.frozen import Frozen
from oncosift.locked.scorer import Scorer

_LIMIT_SLACK = 0.1
_FALSE_ALARMS = 0.01
_FEWEST_CONTROLS = 10
_SCHEMA = dict.fromkeys(("group", "batch", "marker", "change"), pl.String)


def find_drift(frozen: Frozen, cohort: Cohort, results: pl.DataFrame, is_control: Bools) -> pl.DataFrame:
    """A row per `group`, `batch`, `marker` and `change`. A batch with few controls is judged on everyone."""
    batch = cohort.samples["batch"].fill_null("")
    names = batch.unique().sort().to_list()
    batches = batch.cast(pl.Enum(names)).to_physical().cast(pl.Int64).to_numpy()
    columns = {marker: place for place, marker in enumerate(cohort.markers)}
    found = []
    for group, scorer in frozen.scorers.items():
        is_scored = (results["group"].eq_missing(group) & results["reason"].is_null()).to_numpy()
        has_controls = np.bincount(batches[is_scored & is_control], minlength=len(names)) >= _FEWEST_CONTROLS
        is_judged = is_scored & (is_control | ~has_controls[batches])
        for place, marker in enumerate(scorer.inputs.markers):
            values, censoring = cohort.values[:, columns[marker]], cohort.censoring[:, columns[marker]]
            changes = {
                **_moved_limits(scorer, place, values, censoring * is_scored, batches),
                **_moved_range(scorer, place, values, censoring, batches, is_judged),
            }
            found += [(group, names[it], marker, change) for change, moved in changes.items() for it in moved]
    return pl.DataFrame(found, _SCHEMA, orient="row")


def _moved_limits(
    scorer: Scorer, place: int, values: Floats, censoring: Ints, batches: Ints
) -> dict[str, Ints]:
    changes: dict[str, Ints] = {}
    seen = scorer.limits_seen[:, scorer.places[place]].reshape(2, 2)
    for side, name, (least, most) in zip((BELOW, ABOVE), ("lower", "upper"), seen, strict=True):
        if (is_limit := censoring == side).any():
            beyond = {
                "rose": values > most + _LIMIT_SLACK * abs(most),
                "fell": values < least - _LIMIT_SLACK * abs(least),
            }
            for way, is_beyond in beyond.items():
                changes[f"{name} limit {way}"] = np.flatnonzero(np.bincount(batches[is_limit & is_beyond]))
    return changes


def _moved_range(
    scorer: Scorer, place: int, values: Floats, censoring: Ints, batches: Ints, is_judged: Bools
) -> dict[str, Ints]:
    """Where most results lie beyond one quartile of the training controls, and chance cannot explain it."""
    low, _, high = scorer.quartiles[:, scorer.places[place]]
    limits, count = scorer.preparation.limits, int(batches.max()) + 1
    # A result counts only if it is known to lie beyond the quartile, and if training could have shown that.
    is_over = (values > (high if high < limits.high[place] else np.inf)) & (censoring != BELOW)
    is_under = (values < (low if low > limits.low[place] else -np.inf)) & (censoring != ABOVE)
    is_known = is_judged & has_result(values, censoring)
    kinds = is_known * (1 + is_over.view(np.int8) + 2 * is_under.view(np.int8))
    _, inside, over, under = np.bincount(4 * batches + kinds, minlength=4 * count).reshape(count, 4).T
    sizes, level = inside + over + under, _FALSE_ALARMS / (2 * len(scorer.inputs.markers) * count)
    return {
        f"range {way}": np.flatnonzero((2 * beyond > sizes) & (bdtrc(beyond - 1, sizes, 0.25) < level))
        for way, beyond in (("rose", over), ("fell", under))
    }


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
