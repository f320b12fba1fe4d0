"""Wang's search: every subset of a few markers, by the Youden index of a logistic regression."""

from collections.abc import Iterable, Iterator

import numpy as np

from oncosift.arrays import Bools, Floats, Ints
from oncosift.stats.regression import fit_subsets

MOST_MARKERS = 12


def all_subsets(count: int) -> Bools:
    """Subsets by markers, the smaller subsets first."""
    subsets = (np.arange(1, 2**count)[:, None] >> np.arange(count)) & 1
    return np.asarray(subsets[np.argsort(subsets.sum(axis=1), kind="stable")] == 1)


def resplits(is_case: Bools, count: int, seed: int) -> Iterator[tuple[Ints, Ints]]:
    """Stratified 2:1 splits as (training rows, validation rows), the training part undersampled to 1:1."""
    random = np.random.default_rng(seed)
    classes = np.flatnonzero(is_case), np.flatnonzero(~is_case)
    held = [max(1, round(len(rows) / 3)) for rows in classes]
    kept = min(len(rows) - size for rows, size in zip(classes, held, strict=True))
    for _ in range(count):
        parts = [np.split(random.permutation(rows), [size]) for rows, size in zip(classes, held, strict=True)]
        yield np.concatenate([rest[:kept] for _, rest in parts]), np.concatenate([out for out, _ in parts])


def youden_by_subset(
    x: Floats, is_case: Bools, subsets: Bools, splits: Iterable[tuple[Ints, Ints]]
) -> Floats:
    """Splits by subsets. A validation row is positive when its odds exceed 1."""
    youden, design = [], np.column_stack([np.ones(len(x)), x])
    for train, test in splits:
        beta, _ = fit_subsets(x[train], is_case[train].astype(float), np.ones(len(train)), subsets)
        cases, controls = (design.take(test[rows], axis=0) for rows in (is_case[test], ~is_case[test]))
        youden.append(_share_positive(beta, cases) - _share_positive(beta, controls))
    return np.array(youden)


def _share_positive(beta: Floats, design: Floats) -> Floats:
    """By subset. A block of rows stays in the processor's cache, and its counts fit in a byte."""
    counts, by_term = np.zeros(len(beta)), np.ascontiguousarray(beta.T)
    for start in range(0, len(design), 255):
        counts += (design[start : start + 255] @ by_term > 0).view(np.uint8).sum(axis=0, dtype=np.uint8)
    return counts / len(design)
