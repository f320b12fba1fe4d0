"""How much each panel loses against the best on the held-out samples, and which one to pay for."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
import polars as pl

from oncosift.arrays import Floats
from oncosift.stats.intervals import wilson
from oncosift.stats.resampling import percentile
from oncosift.study.execution import Fit
from oncosift.study.plan import Plan
from oncosift.study.results import prediction_rows
from oncosift.study.summary.figures import shared_out
from oncosift.study.summary.runs import read_runs
from oncosift.study.summary.subjects import Subjects


class Result(NamedTuple):
    sensitivity: float
    moves: Floats
    """How far each resample moves it. The resamples are the same for every panel."""
    floor: float
    """The loss that so many cases could hide, even if no resample showed any."""
    scores: int
    """A hash of the held-out scores."""


class Loss(NamedTuple):
    value: float
    high: float


def held_out_results(plan: Plan, fits: Mapping[str, Sequence[Fit]]) -> dict[str, Result]:
    """Each model's sensitivity at the target specificity. They all scored the same samples."""
    specificity, subjects, results = plan.design.target, None, {}
    for name, own in fits.items():
        predictions = pl.concat(prediction_rows(plan, fit) for fit in own)
        subjects = subjects or Subjects(
            plan.samples, predictions["sample_id"], plan.deal.by_batch, plan.design.seed
        )
        results[name] = _result(predictions, subjects, specificity)
    return results


def _result(predictions: pl.DataFrame, subjects: Subjects, specificity: float) -> Result:
    ((_, numbered),) = subjects.numbering(predictions)
    runs = [run for run in read_runs(numbered, subjects, None).values() if run.ranking.has_both]
    scheme = subjects.scheme(*runs[0].classes)
    moves = shared_out(
        [run.ranking for run in runs],
        lambda it, draws: (
            it.resampled_sensitivity(specificity, scheme.resampling, draws) - it.sensitivity(specificity)
        ),
    )
    return Result(
        fmean(run.ranking.sensitivity(specificity) for run in runs),
        scheme.stretch * moves,
        wilson(0, subjects.count_people(runs[0].classes[0])).high,
        hash(np.asarray(numbered["score"]).tobytes()),
    )


def loss(result: Result, best: Result) -> Loss:
    """With the upper end of its 95% interval. Only the very same scores are sure to lose nothing."""
    if result.scores == best.scores:
        return Loss(0.0, 0.0)
    value = best.sensitivity - result.sensitivity
    high = max(percentile(value, best.moves - result.moves).high, value + result.floor)
    return Loss(value, min(high, 1.0))


def recommend(
    results: Mapping[str, Result], choices: Sequence[str], margin: float
) -> tuple[str, dict[str, Loss]]:
    """The first of `choices` that is shown to lose under `margin` against the best of them, and all losses.

    The best loses nothing against itself, so it is the answer where no earlier one is shown to be as good.
    """
    best = results[max(choices, key=lambda name: results[name].sensitivity)]
    losses = {name: loss(result, best) for name, result in results.items()}
    return next(name for name in choices if losses[name].high < margin), losses
