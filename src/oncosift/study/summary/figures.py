"""Turn a statistic's value in each repeat into one figure with an interval.

The value is the mean over repeats. Its spread is a single repeat's, so repeats never narrow an interval.
A bootstrap interval is widened to hold the closed-form one, so a rare event never makes it degenerate.
"""

from collections.abc import Callable, Iterable, Sequence
from math import inf, isnan
from statistics import fmean
from typing import NamedTuple

import numpy as np
import polars as pl

from oncosift.arrays import Floats
from oncosift.stats.influence import Smooth
from oncosift.stats.intervals import Interval, hull, normal, wilson
from oncosift.stats.resampling import Draws, percentile
from oncosift.stats.roc import area_interval
from oncosift.study.summary.subjects import Scheme, Subjects

_BOUNDS = {"low": pl.Float64, "high": pl.Float64}
_TEXTS = {"method": pl.String, "note": pl.String}
ESTIMATES = pl.Schema(
    {"model": pl.String, "subgroup": pl.String, "metric": pl.String, "value": pl.Float64} | _BOUNDS | _TEXTS
)
COMPARISONS = pl.Schema(
    dict.fromkeys(("subgroup", "model", "versus", "metric"), pl.String)
    | {"difference": pl.Float64, **_BOUNDS, "p_value": pl.Float64}
    | _TEXTS
)
TOO_FEW = "No interval: it needs at least two people in each class."


class Figure(NamedTuple):
    value: float | None
    low: float | None = None
    high: float | None = None
    method: str | None = None
    note: str | None = None

    def noting(self, note: str | None) -> Figure:
        return self._replace(note=" ".join(filter(None, (note, self.note))) or None)


def undefined(reason: str) -> Figure:
    return Figure(None, note=f"Not estimable: {reason}.")


def table(rows: Iterable[Sequence[object]], schema: pl.Schema) -> pl.DataFrame:
    return pl.DataFrame(list(rows), schema, orient="row")


def shared_out[T](repeats: Sequence[T], deviations: Callable[[T, Draws], Floats]) -> Floats:
    """Give each repeat its own share of the resamples, and pool how far they move it."""
    return np.concatenate(
        [deviations(it, slice(place, None, len(repeats))) for place, it in enumerate(repeats)]
    )


def scheme_of(repeats: Sequence[Smooth], subjects: Subjects) -> Scheme:
    terms = repeats[0].terms
    return subjects.scheme(*(term.rows for term in terms), weights=[term.weights for term in terms])


def resampled(repeats: Sequence[Smooth], scheme: Scheme) -> Floats:
    return scheme.stretch * shared_out(repeats, lambda it, draws: it.deviations(scheme.resampling, draws))


def fewest_people(repeats: Sequence[Smooth], subjects: Subjects) -> float:
    """How many people a repeat has in its smaller class."""
    return fmean(min(subjects.count_people(term.rows) for term in it.terms) for it in repeats)


def mean_variance(repeats: Sequence[Smooth]) -> float:
    known = [variance for it in repeats if not isnan(variance := it.variance())]
    return fmean(known) if known else 0.0


def bounded(
    value: float,
    closed: Interval,
    method: str,
    scheme: Scheme,
    deviations: Callable[[], Floats],
    limits: tuple[float, float],
) -> Figure:
    """The closed-form interval where rows are independent, and else the bootstrap's around it."""
    if not scheme.is_independent:
        closed, method = hull([closed, percentile(value, deviations())]), scheme.method
    return Figure(value, *closed.clipped(*limits), method, scheme.note)


def area(
    repeats: Sequence[Smooth], subjects: Subjects, most: float = 1.0, is_within_batches: bool = False
) -> Figure:
    value, people = fmean(it.value for it in repeats), fewest_people(repeats, subjects)
    if people < 2:
        return Figure(value, note=TOO_FEW)
    variance, scheme = mean_variance(repeats), scheme_of(repeats, subjects)
    closed, method = area_interval(value, variance, people, most), "DeLong" if variance else "Wilson"
    if is_within_batches and scheme.unit == "batch":
        # A pair is drawn with its batch, so counting it for its control as well would move it twice.
        repeats = [Smooth(it.value, it.terms[:1]) for it in repeats]
    return bounded(value, closed, method, scheme, lambda: resampled(repeats, scheme), (0, most))


def fitted(repeats: Sequence[Smooth], scheme: Scheme, limits: tuple[float, float] = (-inf, inf)) -> Figure:
    value, variance = fmean(it.value for it in repeats), mean_variance(repeats)
    if not variance:
        return Figure(value, note="No interval: every sample gives the same value.")
    return bounded(value, normal(value, variance), "Wald", scheme, lambda: resampled(repeats, scheme), limits)


def share(repeats: Sequence[Smooth], subjects: Subjects) -> Figure:
    value, scheme = fmean(it.value for it in repeats), scheme_of(repeats, subjects)
    closed = wilson(value, fewest_people(repeats, subjects))
    return bounded(value, closed, "Wilson", scheme, lambda: resampled(repeats, scheme), (0, 1))
