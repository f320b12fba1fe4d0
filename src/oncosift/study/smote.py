"""SMOTE: enlarge the smaller classes with points between neighbours. Only training rows ever come here."""

from dataclasses import replace

import numpy as np

from oncosift.plugin import Training

_NEIGHBOURS = 5


def oversample(training: Training) -> Training:
    """Every class at the largest one's size. A new row belongs to the person and batch that it grew from."""
    from sklearn.neighbors import KDTree

    random = np.random.default_rng(training.seed)
    matrix, sizes = training.features.matrix, np.bincount(training.labels)
    spread = matrix.std(axis=0)
    scaled = matrix / np.where(spread > 0, spread, 1)
    starts, ends = [np.arange(len(training))], [np.arange(len(training))]
    for kind, size in enumerate(sizes.tolist()):
        rows, count = np.flatnonzero(training.labels == kind), sizes.max() - size
        if count:
            near = KDTree(scaled[rows]).query(scaled[rows], min(_NEIGHBOURS + 1, size), return_distance=False)
            picked = random.integers(size, size=count)
            starts.append(rows[picked])
            ends.append(rows[near[picked, random.integers(min(1, size - 1), near.shape[1], size=count)]])
    start, end = np.concatenate(starts), np.concatenate(ends)
    grown = training.take(start)
    between = matrix[start] + random.random((len(start), 1)) * (matrix[end] - matrix[start])
    censoring = grown.features.censoring * (between == matrix[start])
    return replace(grown, features=replace(grown.features, matrix=between, censoring=censoring))
