"""Fill missing cells so that they cannot be told from measured ones.

A tree finds any constant, and doctors order tests for the people they suspect. So a missing cell is drawn
from the training controls' values, given the row's other markers, under a Gaussian copula with a few factors.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.special import ndtr, ndtri

from oncosift.arrays import Bools, Floats

_QUANTILES = 200
_FACTORS = 8
_REFERENCE_ROWS = 5000
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Filler:
    quantiles: Floats
    """Quantiles by markers. With a single row, that is the median and nothing is drawn."""
    loadings: Floats
    """Markers by factors."""
    noise: Floats
    """Each marker's variance that the factors leave."""

    @classmethod
    def learn(cls, values: Floats, is_reference: Bools, draws: bool) -> "Filler":
        """Learn from the reference rows, or from all rows for a marker that no reference row has."""
        if not draws:
            return cls(_quantiles(values, 1), np.zeros((values.shape[1], 0)), np.zeros(values.shape[1]))
        reference = values[is_reference]
        quantiles = _quantiles(reference, _QUANTILES)
        is_unseen = np.isnan(reference).all(axis=0)
        quantiles[:, is_unseen] = _quantiles(values[:, is_unseen], _QUANTILES)
        reference = reference[:: 1 + len(reference) // _REFERENCE_ROWS]
        return cls(quantiles, *_factors(_normal_scores(reference, quantiles)))

    def fill(self, values: Floats, is_training: bool = False) -> Floats:
        """A row's draws depend on its own results alone. In training, even equal rows draw apart."""
        is_missing = np.isnan(values)
        if len(self.quantiles) == 1:
            return np.where(is_missing, self.quantiles, values)
        filled, gappy = values.copy(), np.flatnonzero(is_missing.any(axis=1))
        for start in range(0, len(gappy), _ROWS_AT_ONCE):
            rows = gappy[start : start + _ROWS_AT_ONCE]
            keys = _row_keys(values[rows]) + (rows.astype(np.uint64) if is_training else np.uint64(0))
            filled[rows] = np.where(is_missing[rows], self._draw(values[rows], keys), values[rows])
        return filled

    def _draw(self, values: Floats, keys: NDArray[np.uint64]) -> Floats:
        markers, factors = self.loadings.shape
        normal = _normals(keys, markers + factors)
        scores = _normal_scores(values, self.quantiles)
        trust = ~np.isnan(scores) / self.noise
        outer = (self.loadings[:, :, None] * self.loadings[:, None, :]).reshape(markers, -1)
        precision = np.eye(factors) + (trust @ outer).reshape(len(values), factors, factors)
        evidence = ((trust * np.nan_to_num(scores)) @ self.loadings)[:, :, None]
        shaken = evidence + np.linalg.cholesky(precision) @ normal[:, markers:, None]
        drawn = np.linalg.solve(precision, shaken)[:, :, 0] @ self.loadings.T
        place = ndtr(drawn + np.sqrt(self.noise) * normal[:, :markers]) * len(self.quantiles)
        return np.take_along_axis(self.quantiles, np.minimum(place.astype(int), len(self.quantiles) - 1), 0)


def _quantiles(values: Floats, count: int) -> Floats:
    """Evenly spaced order statistics: real values, so that a filled cell is on the assay's own grid."""
    places = (np.arange(count)[:, None] + 0.5) / count * (~np.isnan(values)).sum(axis=0)
    return np.nan_to_num(np.take_along_axis(np.sort(values, axis=0), places.astype(int), 0))


def _normal_scores(values: Floats, quantiles: Floats) -> Floats:
    ranks = [
        np.searchsorted(grid, column, "left") + np.searchsorted(grid, column, "right")
        for grid, column in zip(quantiles.T, values.T, strict=True)
    ]
    return np.where(np.isnan(values), np.nan, ndtri((np.transpose(ranks) + 1) / (2 * len(quantiles) + 2)))


def _factors(scores: Floats) -> tuple[Floats, Floats]:
    """Loadings and residual variances, by principal axes of the markers' correlations."""
    markers = scores.shape[1]
    count = min(_FACTORS, markers - 1, len(scores) - 1)
    if count < 1:
        return np.zeros((markers, 0)), np.ones(markers)
    is_seen, known = (~np.isnan(scores)).astype(float), np.nan_to_num(scores)
    # The leading factors lie in this space, which keeps the work linear in the number of markers.
    scaled = known / np.sqrt(np.maximum(is_seen.mean(axis=0), 0.05) ** 2 * len(known))
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(markers, min(markers, 5 * _FACTORS))))[0]
    for _ in range(2):
        basis = np.linalg.qr(known.T @ (known @ basis))[0]
    # Dividing by each marker's share of seen cells restores the correlations, but inflates the diagonal.
    projected, excess = scaled @ basis, (scaled**2).sum(axis=0) - 1
    spread, axes = eigh(projected.T @ projected - basis.T @ (excess[:, None] * basis))
    spread, axes = spread[-count:], basis @ axes[:, -count:]
    rest = max((markers - spread.sum()) / (markers - count), 0)
    loadings = axes * np.sqrt(np.maximum(spread - rest, 0))
    shared = (loadings**2).sum(axis=1)
    loadings /= np.sqrt(np.maximum(shared / 0.99, 1))[:, None]
    return loadings, 1 - np.minimum(shared, 0.99)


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
