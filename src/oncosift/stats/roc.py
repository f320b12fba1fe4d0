"""Statistics of the ROC curve. A higher score always means a case, and tied scores move together."""

from dataclasses import dataclass
from functools import cached_property
from math import nan, sqrt
from typing import NamedTuple, Self

import numpy as np

from oncosift.arrays import Bools, Floats, Ints
from oncosift.stats.influence import Smooth, Term
from oncosift.stats.intervals import Interval, hull, normal, normal_p, wilson
from oncosift.stats.resampling import EVERY, RESAMPLES, Draws, Resampling, ratio


class Bounded(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Ranking:
    """Scores, sorted once. Its statistics need at least one case and one control."""

    rows: Ints
    """Each score's row in the cohort that a `Resampling` draws from."""
    is_case: Bools
    levels: Ints
    """Each score's place among the distinct scores, from 0 for the highest."""

    @classmethod
    def of(cls, is_case: Bools, scores: Floats, rows: Ints | None = None) -> Self:
        levels = np.unique(-np.asarray(scores, np.float64), return_inverse=True)[1]
        return cls(np.arange(len(levels)) if rows is None else rows, np.asarray(is_case, np.bool_), levels)

    def where(self, keep: Bools) -> Ranking:
        return Ranking(self.rows[keep], self.is_case[keep], self.levels[keep])

    @property
    def has_both(self) -> bool:
        return bool(self.is_case.any() and not self.is_case.all())

    @cached_property
    def _classes(self) -> tuple[_Class, _Class]:
        size = int(self.levels.max()) + 1
        cases, controls = (
            _Class(self.rows[it], self.levels[it], size) for it in (self.is_case, ~self.is_case)
        )
        return cases, controls

    def auc(self) -> Smooth:
        """The area under the curve, with DeLong's placement values."""
        cases, controls = self._classes
        beaten = 1 - controls.outranking(cases.levels) / len(controls.rows)
        beating = cases.outranking(controls.levels) / len(cases.rows)
        return Smooth(float(beaten.mean()), (Term(cases.rows, beaten), Term(controls.rows, beating)))

    def partial_auc(self, specificity: float) -> Smooth:
        """The area between this specificity and 1, uncorrected: at most `1 - specificity`."""
        cases, controls = self._classes
        reach = 1 - specificity
        height = float(np.interp(reach * len(controls.rows), controls.above, cases.above)) / len(cases.rows)
        area = reach - controls.capped_share(cases.levels, reach)
        moves = cases.capped_share(controls.levels, height)
        return Smooth(float(area.mean()), (Term(cases.rows, area), Term(controls.rows, moves)))

    def auc_within(self, strata: Ints) -> Smooth | None:
        """The AUC over pairs from one stratum, if any. `strata` numbers the cohort's rows from 0."""
        own, size = strata[self.rows].astype(np.int64), int(self.levels.max()) + 1
        keys, levels = np.unique(own * size + self.levels, return_inverse=True)
        starts = np.searchsorted(keys, np.arange(own.max() + 2) * size)
        classes = Ranking(self.rows, self.is_case, levels)._classes
        terms = []
        for side, other, is_cases in ((*classes, True), (*classes[::-1], False)):
            stratum = strata[side.rows]
            earlier = other.above[starts[stratum]]
            pairs = other.above[starts[stratum + 1]] - earlier
            paired = pairs > 0
            if not paired.any():
                return None
            share = (other.outranking(side.levels) - earlier)[paired] / pairs[paired]
            terms.append(Term(side.rows[paired], 1 - share if is_cases else share, pairs[paired]))
        return Smooth(float(np.average(terms[0].values, weights=terms[0].weights)), tuple(terms))

    def sensitivity(self, specificity: float) -> float:
        """The best sensitivity of a real cut-off whose specificity is at least this."""
        cases, controls = self._classes
        allowed = false_positives_allowed(np.float64(len(controls.rows)), specificity)
        level = np.searchsorted(controls.above[1:], allowed, "right")
        return float(cases.above[level] / len(cases.rows))

    def resampled_sensitivity(
        self, specificity: float, resampling: Resampling, draws: Draws = EVERY
    ) -> Floats:
        """`sensitivity` in each resample, the cut-off found anew. NaN in one that lacks a class."""
        cases, controls = self._classes
        order = controls.levels.argsort()
        false, true = (resampling.running(it, draws) for it in (controls.rows[order], cases.ordered_rows()))
        level = controls.levels[order[false.passing(false_positives_allowed(false.total, specificity))]]
        return ratio(true.before(cases.above[level].astype(np.intp)), true.total * (false.total > 0))


class _Class:
    """The cases or the controls of a ranking."""

    def __init__(self, rows: Ints, levels: Ints, size: int) -> None:
        self.rows, self.levels = rows, levels
        # How many of them score above each level, and last how many there are.
        self.above: Floats = np.bincount(levels + 1, minlength=size + 1).cumsum(dtype=np.float64)

    def ordered_rows(self) -> Ints:
        return self.rows[self.levels.argsort()]

    def outranking(self, levels: Ints) -> Floats:
        """How many score above each of these levels, a tie counting a half."""
        return (self.above[levels] + self.above[levels + 1]) / 2

    def capped_share(self, levels: Ints, cap: float) -> Floats:
        """The share that scores above each level, at most `cap`, averaged over the ways to break ties."""
        low, high = self.above[levels] / len(self.rows), self.above[levels + 1] / len(self.rows)
        share = np.minimum((low + high) / 2, cap)
        cut = (low < cap) & (cap < high)
        share[cut] = cap - (cap - low[cut]) ** 2 / (2 * (high[cut] - low[cut]))
        return share


def false_positives_allowed(controls: Floats | np.float64, specificity: float) -> Floats:
    """The most that keep this specificity. The small term stops 0.1 * 10 from rounding down to 0."""
    return np.asarray(np.minimum(np.floor((1 - specificity) * controls + 1e-9), controls - 1))


def auc(is_case: Bools, scores: Floats) -> float:
    """The area under the ROC curve. NaN without both classes."""
    ranking = Ranking.of(is_case, scores)
    return ranking.auc().value if ranking.has_both else nan


def partial_auc(is_case: Bools, scores: Floats, specificity: float) -> float:
    """The uncorrected area between this specificity and 1. NaN without both classes."""
    ranking = Ranking.of(is_case, scores)
    return ranking.partial_auc(specificity).value if ranking.has_both else nan


def area_interval(value: float, variance: float, smaller_class: float, most: float = 1.0) -> Interval:
    """The normal interval of an area, kept between 0 and `most`.

    Classes that do not overlap give no variance. Then Wilson's interval on the smaller class stands in,
    because no AUC varies more than a share of that class does.
    """
    if variance > 0:
        return normal(value, variance).clipped(0, most)
    low, high = wilson(min(max(value / most, 0), 1), smaller_class)
    return Interval(low * most, high * most)


def delong(is_case: Bools, scores: Floats) -> Bounded:
    """The AUC with DeLong's interval. The bounds are NaN with fewer than two of a class."""
    ranking = Ranking.of(is_case, scores)
    smaller = int(min(ranking.is_case.sum(), (~ranking.is_case).sum()))
    if smaller < 2:
        return Bounded(auc(is_case, scores), nan, nan)
    area = ranking.auc()
    return Bounded(area.value, *area_interval(area.value, area.variance(), smaller))


def delong_test(is_case: Bools, scores: Floats, others: Floats) -> tuple[float, float]:
    """DeLong's z and two-sided p for two scores of the same samples. NaN where the difference cannot vary."""
    ours, theirs = Ranking.of(is_case, scores), Ranking.of(is_case, others)
    if not ours.has_both or not (variance := (gap := ours.auc() - theirs.auc()).variance()) > 0:
        return nan, nan
    return gap.value / sqrt(variance), normal_p(gap.value, variance)


def sensitivity_at_specificity(
    is_case: Bools,
    scores: Floats,
    specificity: float,
    *,
    units: Ints | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Bounded:
    """Sensitivity at a real cut-off, with a bootstrap interval. `units` numbers people or batches."""
    ranking = Ranking.of(is_case, scores)
    if not ranking.has_both:
        return Bounded(nan, nan, nan)
    resampling = Resampling(ranking.is_case, units, resamples=resamples, seed=seed)
    value = ranking.sensitivity(specificity)
    resampled = resampling.interval(value, ranking.resampled_sensitivity(specificity, resampling))
    floor = wilson(value, int(ranking.is_case.sum()))
    return Bounded(value, *hull([resampled, floor]).clipped(0, 1))
