"""Find samples whose results are too alike to come from different tubes."""

from math import log

import numpy as np

from oncosift.arrays import Censoring, Floats, Ints

# The most pairs that chance alone is expected to match in a whole cohort, if markers are independent.
_CHANCE_PAIRS = 0.01
# Markers with fewer values, such as mutation calls, agree in clusters and so prove nothing.
_FEWEST_VALUES = 10


def duplicate_groups(values: Floats, censoring: Censoring) -> Ints:
    """Each row's group, from 0. Rows share one if every cell is the same and chance cannot explain it."""
    count = len(values)
    leaders = np.arange(count)
    suspects = _same_hash(values)
    if len(suspects):
        cells = np.hstack([_plain(values[suspects]), censoring[suspects]])
        _, first, pattern = np.unique(cells, axis=0, return_index=True, return_inverse=True)
        pairs = count * (count - 1) / 2
        is_telling = _log_chance(values, censoring, suspects[first]) < log(_CHANCE_PAIRS / pairs)
        leaders[suspects] = np.where(is_telling[pattern], suspects[first][pattern], suspects)
    groups: Ints = (np.cumsum(leaders == np.arange(count)) - 1)[leaders]
    return groups


def _plain(values: Floats) -> Floats:
    """Values whose bits are equal when they are: one zero, and no NaN."""
    return np.where(np.isnan(values), np.inf, values + 0.0)


def _same_hash(values: Floats) -> Ints:
    hashes = np.zeros(len(values), np.uint64)
    for column in values.T:
        hashes = (hashes ^ _plain(column).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    _, which, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    return np.flatnonzero(counts[which] > 1)


def _log_chance(values: Floats, censoring: Censoring, rows: Ints) -> Floats:
    """The log of the chance that another sample has each of these rows' measured values."""
    total = np.zeros(len(rows))
    for column, flags in zip(values.T, censoring.T, strict=True):
        is_measured = (flags == 0) & ~np.isnan(column)
        distinct, counts = np.unique(column[is_measured], return_counts=True)
        if len(distinct) >= _FEWEST_VALUES:
            own = is_measured[rows]
            others = counts[np.searchsorted(distinct, column[rows[own]])] - 1
            total[own] += np.log(others.clip(1) / (counts.sum() - 1))
    return total
