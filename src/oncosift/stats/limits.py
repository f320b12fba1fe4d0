"""Keep limits of detection from telling a model which plate, and so which outcome, a sample had."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import stdtr

from oncosift.arrays import ABOVE, BELOW, Bools, Censoring, Floats, Ints

_TRACKING_P = 0.1
_NEAR = 0.15
_LEAST_SUPPORT = 0.25
# With fewer batches a rank correlation across them could miss even a perfect trend.
_BATCHES_FOR_A_TREND = 10


@dataclass(frozen=True, eq=False)
class Limits:
    """Per marker and side: the value that censored cells take, and whether measured ones are clamped."""

    low: Floats
    high: Floats
    clamps_low: Bools
    clamps_high: Bools
    redraws_low: Bools
    redraws_high: Bools
    """Whether a cell whose own limit lies inside `low` or `high` is drawn afresh."""
    keeps_recorded: bool

    @classmethod
    def learn(
        cls,
        values: Floats,
        censoring: Censoring,
        labels: Ints,
        batches: Ints,
        policy: str,
        draws: bool = True,
    ) -> Limits:
        least, most = np.nan_to_num(np.fmin.reduce(values)), np.nan_to_num(np.fmax.reduce(values))
        margin = 0.1 * np.where(most > least, most - least, 1)
        edges = {BELOW: np.where(least > 0, least / 2, least - margin), ABOVE: most + margin}
        clamps, redraws = ({side: np.zeros(values.shape[1], bool) for side in edges} for _ in range(2))
        for side in edges if policy in ("auto", "clamp") else ():
            is_limit = (censoring == side) & ~np.isnan(values)
            for marker in np.flatnonzero(is_limit.any(axis=0)):
                rows = np.flatnonzero(is_limit[:, marker])
                limits = values[rows, marker]
                if policy == "auto":
                    if not _tracks_outcome(limits, rows, labels, batches):
                        continue
                    limits = batch_limits(values[:, marker], censoring[:, marker], batches, side)
                    limits, redraws[side][marker] = limits[~np.isnan(limits)], draws
                if len(limits):
                    # Negated, an upper limit is a lower one.
                    lower = -side * limits
                    edge = _usual_limit(lower) if redraws[side][marker] else lower.max()
                    edges[side][marker], clamps[side][marker] = -side * edge, True
        (low, high), is_recorded = edges.values(), policy == "as-recorded"
        return cls(low, high, clamps[BELOW], clamps[ABOVE], redraws[BELOW], redraws[ABOVE], is_recorded)

    def take(self, markers: Ints) -> Limits:
        arrays = {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        kept: dict[str, Any] = {name: each[markers] for name, each in arrays.items()}
        return replace(self, **kept)

    def to_redraw(self, values: Floats, censoring: Censoring) -> Bools:
        """The cells known only to lie beyond a limit that is poorer than the usual one."""
        is_low = self.redraws_low & (censoring == BELOW) & (values > self.low)
        return np.asarray(is_low | (self.redraws_high & (censoring == ABOVE) & (values < self.high)))

    def apply(self, values: Floats, censoring: Censoring) -> tuple[Floats, Censoring]:
        """The values and censoring that a model may see. A cell to redraw comes back missing."""
        # A clamped cell must be marked as censored too, or the mask would still give the plate away.
        is_low = (censoring == BELOW) | (self.clamps_low & (values <= self.low))
        is_high = (censoring == ABOVE) | (self.clamps_high & (values >= self.high))
        # Where the plates' ranges do not overlap, clamping leaves nothing to tell samples apart by.
        is_erased = self.low >= self.high
        is_low, is_high = is_low | is_erased, is_high & ~is_low & ~is_erased
        hidden = np.where(is_low, self.low, np.where(is_high, self.high, values))
        if self.keeps_recorded:
            hidden = np.where(np.isnan(values), hidden, values)
        mask = is_high.astype(np.int8) - is_low.astype(np.int8)
        if self.redraws_low.any() or self.redraws_high.any():
            is_open = self.to_redraw(values, censoring) & ~is_erased
            hidden[is_open], mask[is_open] = np.nan, 0
        return hidden, mask


def batch_limits(values: Floats, censoring: Censoring, batches: Ints, side: int) -> Floats:
    """Each batch's poorest limit on this side of one marker, or NaN.

    A limit that many of the batch's own results lie beyond is not the batch's: it is a diluted sample's.
    """
    rows = np.flatnonzero(~np.isnan(values) & (censoring != -side))
    rows = rows[np.lexsort((censoring[rows] == 0, -side * values[rows], batches[rows]))]
    own, is_limit = batches[rows], censoring[rows] == side
    # In this order a limit has the results beyond it before it, and the poorer limits after it.
    as_poor = np.bincount(own, is_limit).cumsum()[own] - is_limit.cumsum() + 1
    measured = np.bincount(own, ~is_limit)
    beyond = (~is_limit).cumsum() - (measured.cumsum() - measured)[own]
    kept = rows[is_limit & (as_poor >= _LEAST_SUPPORT * beyond)]
    limits = np.full(batches.max() + 1, np.nan)
    np.fmax.at(limits, batches[kept], -side * values[kept])
    return -side * limits


def _usual_limit(limits: Floats) -> float:
    """The highest limit among the plates near the median one. A few poor plates then cost only themselves."""
    middle = np.quantile(limits, 0.5, method="lower")
    return float(limits[limits <= middle + _NEAR * abs(middle)].max())


def _tracks_outcome(limits: Floats, rows: Ints, labels: Ints, batches: Ints) -> bool:
    """Whether the limit follows any class's share: across batches, or across samples if those are few."""
    if limits.min() == limits.max():
        return False
    classes = range(1 if labels.max() == 1 else 0, int(labels.max()) + 1)
    sizes = np.bincount(batches)
    if np.count_nonzero(sizes) < _BATCHES_FOR_A_TREND:
        shares = [(labels[rows] == kind).astype(float) for kind in classes]
    else:
        present, place, counts = np.unique(batches[rows], return_inverse=True, return_counts=True)
        limits = np.bincount(place, limits) / counts
        shares = [np.bincount(batches, labels == kind)[present] / sizes[present] for kind in classes]
    return any(_rank_correlation_p(limits, share) < _TRACKING_P / len(shares) for share in shares)


def _rank_correlation_p(first: Floats, second: Floats) -> float:
    from scipy.stats import rankdata

    if len(first) < 3 or np.ptp(first) == 0 or np.ptp(second) == 0:
        return 1.0
    # Averaging a batch's equal limits must not break their ties with another batch's.
    ranks = rankdata(first.astype(np.float32)), rankdata(second)
    if np.ptp(ranks[0]) == 0:
        return 1.0
    rho, freedom = np.corrcoef(*ranks)[0, 1], len(first) - 2
    return float(2 * stdtr(freedom, -abs(rho) * np.sqrt(freedom / max(1 - rho**2, 1e-12))))
