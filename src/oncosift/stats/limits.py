"""Keep limits of detection from telling a model which plate, and so which outcome, a sample had."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from oncosift.arrays import ABOVE, BELOW, Bools, Floats, Ints

Censoring = NDArray[np.int8]

_TRACKING_P = 0.1
# With fewer batches a rank correlation across them could miss even a perfect trend.
_BATCHES_FOR_A_TREND = 10


@dataclass(frozen=True, eq=False)
class Limits:
    """Per marker and side: the value that censored cells take, and whether measured ones are clamped."""

    low: Floats
    high: Floats
    clamps_low: Bools
    clamps_high: Bools
    keeps_recorded: bool

    @classmethod
    def learn(
        cls, values: Floats, censoring: Censoring, labels: Ints, batches: Ints, policy: str
    ) -> "Limits":
        least, most = np.nan_to_num(np.fmin.reduce(values)), np.nan_to_num(np.fmax.reduce(values))
        margin = 0.1 * np.where(most > least, most - least, 1)
        edges = {BELOW: np.where(least > 0, least / 2, least - margin), ABOVE: most + margin}
        clamps = {side: np.zeros(values.shape[1], bool) for side in edges}
        for side in edges if policy in ("auto", "clamp") else ():
            is_limit = (censoring == side) & ~np.isnan(values)
            for marker in np.flatnonzero(is_limit.any(axis=0)):
                rows = np.flatnonzero(is_limit[:, marker])
                limits = values[rows, marker]
                if policy == "clamp" or _tracks_outcome(limits, rows, labels, batches):
                    clamps[side][marker] = True
                    edges[side][marker] = limits.max() if side == BELOW else limits.min()
        return cls(edges[BELOW], edges[ABOVE], clamps[BELOW], clamps[ABOVE], policy == "as-recorded")

    def apply(self, values: Floats, censoring: Censoring) -> tuple[Floats, Censoring]:
        # A clamped cell must be marked as censored too, or the mask would still give the plate away.
        is_low = (censoring == BELOW) | (self.clamps_low & (values <= self.low))
        is_high = (censoring == ABOVE) | (self.clamps_high & (values >= self.high))
        # Where the plates' ranges do not overlap, clamping leaves nothing to tell samples apart by.
        is_erased = self.low >= self.high
        is_low, is_high = is_low | is_erased, is_high & ~is_low & ~is_erased
        hidden = np.where(is_low, self.low, np.where(is_high, self.high, values))
        if self.keeps_recorded:
            hidden = np.where(np.isnan(values), hidden, values)
        return hidden, is_high.astype(np.int8) - is_low.astype(np.int8)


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
