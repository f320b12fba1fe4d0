"""Fill missing cells so that they cannot be told from measured ones.

A tree finds any constant, and doctors order tests for the people they suspect. So a missing cell is drawn
from the training controls' distribution, given the row's other markers, under a Gaussian copula with a few
factors. That distribution is smoothed hard: a model would learn any quirk of it as the mark of a gap.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from oncosift.arrays import ABOVE, Bools, Censoring, Floats, Ints

_QUANTILES = 200
_KNOTS = np.array([0.05, 0.2, 0.4, 0.6, 0.8, 0.9, 0.97])
_FACTORS = 8
_LEAST_NOISE = 0.005
_REFINEMENTS = 15
_ROWS_FOR_FACTORS = 3000
_ROWS_AT_ONCE = 20_000

type Bounds = tuple[Floats, Censoring]
"""Each cell's limit, and the side of it on which the cell lies, or 0."""


@dataclass(frozen=True, eq=False)
class Filler:
    quantiles: Floats
    """Quantiles by markers. With a single row, that is the constant to fill with."""
    loadings: Floats
    """Markers by factors."""
    noise: Floats
    """Each marker's variance that the factors leave."""

    @classmethod
    def learn(cls, values: Floats, is_reference: Bools, policy: str = "draw") -> Filler:
        """Draws follow the reference rows. The other policies, `median` and `zero`, fill with a constant."""
        ordered = np.sort(values.T)
        if policy != "draw":
            medians = _order_statistics(ordered, np.full((len(ordered), 1), 0.5))
            return cls(medians * (policy == "median"), np.zeros((len(ordered), 0)), np.zeros(len(ordered)))
        parts = [part for part in (values[is_reference], values[~is_reference]) if len(part)]
        quantiles = [_class_quantiles(ordered, part) for part in parts]
        step = 1 + len(values) // _ROWS_FOR_FACTORS
        scores = [_normal_scores(part[::step], grid) for part, grid in zip(parts, quantiles, strict=True)]
        return cls(quantiles[0], *_factors(np.vstack(scores)))

    def take(self, markers: Ints) -> Filler:
        return Filler(self.quantiles[:, markers], self.loadings[markers], self.noise[markers])

    def fill(self, values: Floats, is_training: bool = False, bounds: Bounds | None = None) -> Floats:
        """A row's draws depend on its own results alone. In training, even equal rows draw apart.

        A missing cell that has a side in `bounds` is drawn from that side of its limit.
        """
        is_missing = np.isnan(values)
        if len(self.quantiles) == 1:
            return np.where(is_missing, self.quantiles, values)
        filled, gappy = values.copy(), np.flatnonzero(is_missing.any(axis=1))
        for start in range(0, len(gappy), _ROWS_AT_ONCE):
            rows = gappy[start : start + _ROWS_AT_ONCE]
            keys = _row_keys(values[rows]) + (rows.astype(np.uint64) if is_training else np.uint64(0))
            row, marker = np.nonzero(is_missing[rows])
            scores = self._draw(values[rows], keys, bounds and (bounds[0][rows], bounds[1][rows]))
            filled[rows[row], marker] = self._values(scores[row, marker], marker)
        # No control may have reached an upper limit, and then no draw does.
        return filled if bounds is None else np.where(bounds[1] == ABOVE, np.fmax(filled, bounds[0]), filled)

    def _draw(self, values: Floats, keys: NDArray[np.uint64], bounds: Bounds | None) -> Floats:
        """A normal score for every cell, given the row's measured ones."""
        markers, factors = self.loadings.shape
        normal = _normals(keys, markers + factors)
        means, covariances = _posterior(_normal_scores(values, self.quantiles), self.loadings, self.noise)
        drawn = means + (np.linalg.cholesky(covariances) @ normal[:, markers:, None])[:, :, 0]
        scores: Floats = drawn @ self.loadings.T + np.sqrt(self.noise) * normal[:, :markers]
        if bounds is not None:
            limits, sides = bounds
            row, marker = np.nonzero(sides)
            own = self.loadings[marker]
            mean = (means[row] * own).sum(axis=1)
            spread = np.sqrt(np.einsum("ij,ijk,ik->i", own, covariances[row], own) + self.noise[marker])
            # A negative spread mirrors the draw, so that it lands above the limit.
            spread *= -sides[row, marker]
            bounded, place = np.unique(marker, return_inverse=True)
            edges = _normal_scores(limits[:, bounded], self.quantiles[:, bounded])[row, place]
            under = ndtr((edges - mean) / spread)
            scores[row, marker] = mean + spread * ndtri(under * ndtr((scores[row, marker] - mean) / spread))
        return scores

    def _values(self, scores: Floats, markers: NDArray[np.intp]) -> Floats:
        """Between two quantiles, unless one is a tied value: a coarse assay has nothing in between."""
        place = np.clip(ndtr(scores) * _QUANTILES - 0.5, 0, _QUANTILES - 1.001)
        step, rest = place.astype(int), place % 1
        before, low, high, after = (
            self.quantiles[np.clip(step + shift, 0, _QUANTILES - 1), markers] for shift in (-1, 0, 1, 2)
        )
        is_tied = (before == low) | (high == after)
        return np.asarray(np.where(is_tied, np.where(rest < 0.5, low, high), low + rest * (high - low)))


def _order_statistics(ordered: Floats, levels: Floats) -> Floats:
    """Levels by markers, from each marker's sorted values and its levels between 0 and 1."""
    places = (levels * (~np.isnan(ordered)).sum(axis=1, keepdims=True)).astype(int)
    found: Floats = np.nan_to_num(np.take_along_axis(ordered, np.minimum(places, ordered.shape[1] - 1), 1)).T
    return found


def _class_quantiles(ordered: Floats, own: Floats) -> Floats:
    """Everyone's quantiles, bent at a few knots toward one class's as far as the evidence goes."""
    knots = _order_statistics(ordered, np.tile(_KNOTS, (len(ordered), 1)))
    seen, own_seen = (np.maximum((~np.isnan(rows)).sum(axis=0), 1) for rows in (ordered.T, own))
    shares = np.array([(knot >= ordered.T).sum(axis=0) for knot in knots]) / seen
    gaps = np.array([(own <= knot).sum(axis=0) for knot in knots]) / own_seen - shares
    # Kolmogorov's statistic exceeds this by chance about one time in twenty.
    chance = 1.3**2 * (1 / own_seen - 1 / seen)
    trust = np.maximum(1 - (chance / np.maximum((gaps**2).max(axis=0), 1e-12)) ** 2, 0)
    even = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    levels = [
        np.interp(even, [0, *bent, 1], [0, *plain, 1])
        for plain, bent in zip(shares.T, (shares + trust * gaps).T, strict=True)
    ]
    return _order_statistics(ordered, np.array(levels))


def _normal_scores(values: Floats, quantiles: Floats) -> Floats:
    """By each value's mid-rank among its marker's quantiles. A missing value stays NaN."""
    count = len(quantiles)
    by_rank, scores = ndtri((np.arange(2 * count + 1) + 1) / (2 * count + 2)), np.empty(values.shape[::-1])
    for grid, column, row in zip(quantiles.T.copy(), values.T.copy(), scores, strict=True):
        below = grid.searchsorted(column)
        ties = grid.searchsorted(grid, "right").take(below, mode="clip") - below
        row[:] = by_rank[2 * below + ties * (grid.take(below, mode="clip") == column)]
    return np.where(np.isnan(values), np.nan, scores.T)


def _posterior(scores: Floats, loadings: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """The mean and covariance of each row's factors, given the scores that it has."""
    markers, factors = loadings.shape
    trust = ~np.isnan(scores) / noise
    outer = (loadings[:, :, None] * loadings[:, None, :]).reshape(markers, factors**2)
    precisions = np.eye(factors) + (trust @ outer).reshape(len(scores), factors, factors)
    covariances = np.asarray(np.linalg.inv(precisions), np.float64)
    return (covariances @ ((trust * np.nan_to_num(scores)) @ loadings)[:, :, None])[:, :, 0], covariances


def _factors(scores: Floats) -> tuple[Floats, Floats]:
    """Loadings and residual variances: principal components, refined by EM where many cells are missing."""
    from sklearn.utils.extmath import randomized_svd

    rows, markers = scores.shape
    count = min(_FACTORS, markers - 1, 1 + rows // 100)
    if count < 1:
        return np.zeros((markers, 0)), np.ones(markers)
    is_seen, known = (~np.isnan(scores)).astype(float), np.nan_to_num(scores)
    seen = is_seen.sum(axis=0) + 1
    known /= np.sqrt(((known**2).sum(axis=0) + 1) / seen)
    _, singular, axes = randomized_svd(known / np.sqrt(rows), count, n_iter=2, random_state=0)
    rest = ((known**2).sum() / rows - (singular**2).sum()) / (markers - count)
    loadings = axes.T * np.sqrt(np.maximum(singular**2 - rest, 1e-4))
    noise = np.maximum(1 - (loadings**2).sum(axis=1), _LEAST_NOISE)
    for _ in range(_REFINEMENTS if is_seen.mean(axis=0).min() < 0.95 else 0):
        means, covariances = _posterior(np.where(is_seen, known, np.nan), loadings, noise)
        moments = (covariances + means[:, :, None] * means[:, None, :]).reshape(rows, -1)
        cross = known.T @ means
        summed = (is_seen.T @ moments).reshape(markers, count, count) + np.eye(count)
        loadings = np.linalg.solve(summed, cross[:, :, None])[:, :, 0]
        noise = np.maximum(1 - (loadings * cross).sum(axis=1) / seen, _LEAST_NOISE)
        # Rescaling the factors to unit variance makes EM converge in a few steps.
        loadings = loadings @ np.linalg.cholesky(moments.mean(axis=0).reshape(count, count))
    total = (loadings**2).sum(axis=1) + noise
    return loadings / np.sqrt(total)[:, None], noise / total


def _mix(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The SplitMix64 finaliser: a seeded generator for every row at once, the same in any library version."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def _counters(count: int) -> NDArray[np.uint64]:
    return np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)


def _row_keys(values: Floats) -> NDArray[np.uint64]:
    """A hash of each row at single precision, which a change of units and back does not disturb."""
    bits = np.nan_to_num(np.clip(values, -1e38, 1e38)).astype(np.float32).view(np.uint32).astype(np.uint64)
    keys: NDArray[np.uint64] = _mix(bits + _counters(values.shape[1])).sum(axis=1, dtype=np.uint64)
    return keys


def _normals(keys: NDArray[np.uint64], count: int) -> Floats:
    bits = _mix(_mix(keys)[:, None] + _counters(count)) >> np.uint64(12)
    return np.asarray(ndtri((bits + 0.5) / 2.0**52))
