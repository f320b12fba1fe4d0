"""Made-up rows whose stored scores show that a loaded model still scores as it did at export."""

from typing import Any

import numpy as np
import polars as pl

from oncosift.arrays import ABOVE, BELOW, Floats
from oncosift.cohort import Cohort
from oncosift.locked.scorer import Scorer

_ROWS = 16
_TOLERANCE = 1e-6


def make_probes(scorer: Scorer, is_origin: bool) -> dict[str, Any]:
    """Each cell is drawn by itself around the controls' quartiles, so no row is anybody's."""
    rng, inputs = np.random.default_rng(0), scorer.inputs
    low, middle, high = scorer.quartiles[:, scorer.places]
    spread = np.where(high > low, high - low, np.abs(middle) + 1)
    reach = np.geomspace(0.2, 20, _ROWS)[:, None] * rng.random((_ROWS, len(middle))) ** 3
    drawn = np.where(rng.random(reach.shape) < 0.3, low, middle + reach * spread)
    values = drawn[:, : len(inputs.markers)].copy()
    kinds = rng.random(values.shape)
    values[kinds > 0.95] = np.nan
    censoring = np.select([kinds < 0.02, kinds < 0.1], [ABOVE, BELOW]).astype(np.int8)
    numbers = dict(zip((column.name for column in inputs.columns), drawn.T, strict=True))
    facts = {
        each.name: (rng.choice(each.levels) for _ in range(_ROWS)) if each.levels else numbers[each.name]
        for each in inputs.covariates
    }
    probes = {
        "values": values,
        "censoring": censoring,
        "facts": {name: [str(cell) for cell in cells] for name, cells in facts.items()},
    }
    return probes | {"scores": _scores(scorer, probes, is_origin)}


def agrees(scorer: Scorer, probes: dict[str, Any], is_origin: bool) -> bool:
    return bool(np.allclose(_scores(scorer, probes, is_origin), probes["scores"], _TOLERANCE, _TOLERANCE))


def _scores(scorer: Scorer, probes: dict[str, Any], is_origin: bool) -> Floats:
    values, inputs = probes["values"], scorer.inputs
    samples = pl.DataFrame({"sample_id": range(len(values))})
    facts = pl.DataFrame(probes["facts"])
    features = scorer.features(
        Cohort("", samples, inputs.markers, inputs.units, values, probes["censoring"], facts)
    )
    if is_origin:
        return scorer.lock.probabilities(
            scorer.model, features, pl.Series([None] * len(values), dtype=pl.String)
        )
    return scorer.lock.scores(scorer.model, features)
