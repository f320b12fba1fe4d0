"""A bootstrap of whole units, drawn once and shared by every statistic so that differences are paired."""

from functools import cached_property
from math import isqrt, sqrt

import numpy as np
from scipy.special import stdtrit

from oncosift.arrays import Bools, Floats, Ints
from oncosift.stats.intervals import Interval, Z

RESAMPLES = 2000
# Beyond this many units in a stratum, they are dealt at random into this many pools, and pools are drawn.
# That moves a standard error by about 2%, and frees the cost of a resample from the size of the cohort.
_POOLS = 1024

Draws = slice
"""Which of the resamples to use."""
EVERY: Draws = slice(None)


def effective_count(units: Ints, weights: Floats | None = None) -> float:
    """What these rows' units are worth in equal ones (Kish): ten even batches are 10, uneven ones fewer."""
    sizes = np.bincount(units, weights).astype(np.float64)
    return float(sizes.sum() ** 2 / (sizes @ sizes)) if len(units) else 0.0


class Resampling:
    """Resamples of a cohort's rows, as the number of times that each unit is drawn.

    `units` numbers each row's person or batch from 0; by default each row is its own. With `stratify`, the
    units that hold a case and those that hold none are drawn apart, so the share of cases stays as it is.
    """

    def __init__(
        self,
        is_case: Bools,
        units: Ints | None = None,
        *,
        stratify: bool = True,
        resamples: int = RESAMPLES,
        seed: int = 0,
    ) -> None:
        self.is_case, self.resamples = is_case, resamples
        self.units = np.arange(len(is_case)) if units is None else units
        rng = np.random.default_rng(seed)
        is_used = np.bincount(self.units) > 0
        has_case = (np.bincount(self.units, is_case) > 0) & stratify
        strata = [rng.permutation(np.flatnonzero(it)) for it in (has_case, is_used & ~has_case) if it.any()]
        self._times = np.empty((resamples, sum(min(len(it), _POOLS) for it in strata)), np.float32)
        pool_of, start = np.zeros(len(is_used), np.intp), 0
        for members in strata:
            size = min(len(members), _POOLS)
            pool_of[members] = start + np.arange(len(members)) % size
            # A few resamples at a time stay in the processor's cache.
            for times in np.array_split(self._times[:, start : start + size], resamples // 32 + 1):
                picks = rng.integers(size, size=times.shape) + size * np.arange(len(times))[:, None]
                times[:] = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
            start += size
        self._pools = pool_of[self.units]

    def total(self, rows: Ints, values: Floats | Bools | None = None, draws: Draws = EVERY) -> Floats:
        """In each resample, the sum of these rows' values, or their count."""
        sums = np.bincount(self._pools[rows], values, self._times.shape[1])
        totals: Floats = (self._times[draws] @ sums.astype(np.float32)).astype(np.float64)
        return totals

    def running(self, rows: Ints, draws: Draws = EVERY) -> RunningCount:
        return RunningCount(self._times[draws], self._pools[rows])

    def interval(self, value: float, resampled: Floats) -> Interval:
        """The percentile interval of a statistic, from its value in each resample."""
        return percentile(value, self._stretch * (resampled - value))

    @cached_property
    def _stretch(self) -> float:
        classes = (self.units[self.is_case], self.units[~self.is_case])
        return stretch(min(effective_count(units) for units in classes if len(units)))


class RunningCount:
    """In each resample, how many of an ordered list of rows were drawn up to any place in it.

    Counts are kept at about every square-root-th place, so a look-up never walks the whole list.
    """

    def __init__(self, times: np.ndarray[tuple[int, ...], np.dtype[np.float32]], pools: Ints) -> None:
        self._times, self._length, self._step = times, len(pools), isqrt(len(pools)) + 1
        blocks, width = len(pools) // self._step + 1, times.shape[1]
        self._pools = np.pad(pools, (0, blocks * self._step - len(pools)))
        cells = (np.arange(len(pools)) // self._step + 1) * width + pools
        sizes = np.bincount(cells, minlength=(blocks + 1) * width).reshape(blocks + 1, width)
        self._before = times @ sizes.cumsum(axis=0).astype(np.float32).T
        self.total: Floats = self._before[:, -1].astype(np.float64)

    def _within(self, block: Ints) -> Floats:
        """The counts before each place of one block per resample, and after its last."""
        each = np.arange(len(block))
        places = block[:, None] * self._step + np.arange(self._step)
        drawn = self._times[each[:, None], self._pools[places]] * (places < self._length)
        return np.column_stack([self._before[each, block], drawn]).cumsum(axis=1, dtype=np.float64)

    def before(self, places: Ints) -> Floats:
        """How many rows were drawn ahead of this place, one place per resample."""
        return self._within(places // self._step)[np.arange(len(places)), places % self._step]

    def passing(self, counts: Floats) -> Ints:
        """The place of the row that takes each resample's count above this, or else the last place."""
        block = (self._before[:, 1:-1] <= counts[:, None]).sum(axis=1)
        places: Ints = block * self._step + (self._within(block)[:, 1:] <= counts[:, None]).sum(axis=1)
        return np.minimum(places, self._length - 1)


def stretch(units: float) -> float:
    """How much a bootstrap of so few units understates an interval: Bessel's factor, and t in place of z."""
    units = max(units, 2.0)
    return sqrt(units / (units - 1)) * float(stdtrit(units - 1, 0.975)) / Z


def percentile(value: float, deviations: Floats) -> Interval:
    """The middle 95% of the resamples in which the statistic is defined, widened to hold its value."""
    known = deviations[np.isfinite(deviations)]
    low, high = np.quantile(known, [0.025, 0.975]) if len(known) else (0.0, 0.0)
    return Interval(value + min(float(low), 0.0), value + max(float(high), 0.0))


def percentile_p(value: float, deviations: Floats) -> float:
    """The two-sided p-value against zero that agrees with `percentile`."""
    known = value + deviations[np.isfinite(deviations)]
    return min(1.0, 2 * (1 + int(min((known <= 0).sum(), (known >= 0).sum()))) / (1 + len(known)))


def ratio(top: Floats, bottom: Floats) -> Floats:
    """A quotient that is NaN where there is nothing to divide by."""
    quotient: Floats = np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom != 0)
    return quotient
