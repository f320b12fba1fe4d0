"""A smooth statistic as its value and each row's influence on it.

One form gives DeLong's variance, paired differences and the bootstrap, and none of them ranks or fits again.
"""

from dataclasses import dataclass
from math import nan
from typing import Self

import numpy as np

from oncosift.arrays import Bools, Floats, Ints
from oncosift.stats.resampling import EVERY, Draws, Resampling, ratio


@dataclass(frozen=True)
class Term:
    """The statistic moves as the weighted mean of these rows' values does."""

    rows: Ints
    values: Floats
    weights: Floats | None = None

    def _residuals(self) -> Floats:
        if self.values.min() == self.values.max():
            return np.zeros(len(self.values))
        centred: Floats = self.values - np.average(self.values, weights=self.weights)
        return centred if self.weights is None else centred * self.weights

    def variance(self) -> float:
        count = len(self.rows)
        if count < 2:
            return nan
        residuals = self._residuals()
        total = count if self.weights is None else self.weights.sum()
        return float(residuals @ residuals / total**2 * count / (count - 1))

    def deviations(self, resampling: Resampling, draws: Draws) -> Floats:
        moved = resampling.total(self.rows, self._residuals(), draws)
        return ratio(moved, resampling.total(self.rows, self.weights, draws))


@dataclass(frozen=True)
class Smooth:
    value: float
    terms: tuple[Term, ...]

    @classmethod
    def mean(cls, rows: Ints, values: Floats | Bools) -> Self:
        return cls(float(values.mean()), (Term(rows, values.astype(np.float64)),))

    def variance(self) -> float:
        """The variance if rows are independent. NaN if a term has a single row."""
        return sum(term.variance() for term in self.terms)

    def deviations(self, resampling: Resampling, draws: Draws = EVERY) -> Floats:
        """How far the statistic moves in each resample."""
        moved: Floats = np.sum([term.deviations(resampling, draws) for term in self.terms], axis=0)
        return moved

    def __sub__(self, other: Smooth) -> Smooth:
        """The paired difference from the same statistic of other scores on the same rows."""
        terms = zip(self.terms, other.terms, strict=True)
        return Smooth(
            self.value - other.value,
            tuple(Term(ours.rows, ours.values - theirs.values, ours.weights) for ours, theirs in terms),
        )
