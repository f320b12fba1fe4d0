"""Keep a model's time and memory bounded on a large cohort."""

from collections.abc import Callable

import numpy as np

from oncosift.arrays import Floats
from oncosift.plugin.training import Training

_BLOCK_CELLS = 250_000


def subsample(training: Training, most: int) -> tuple[Training, list[str]]:
    """About `most` random rows at most, with a note for `Fitted.notes` if any were left out.

    The rows are shared between the classes as the weights are. So with balanced weights a rare class is kept
    whole, and with equal weights the prevalence is kept.
    """
    if len(training) <= most:
        return training, []
    sizes = np.bincount(training.labels)
    quotas = np.ceil(sizes * most / len(training)).astype(int)
    if training.is_balanced:
        left = most
        for done, label in enumerate(np.argsort(sizes)):
            quotas[label] = min(sizes[label], max(1, left // (len(sizes) - done)))
            left -= quotas[label]
    random = np.random.default_rng(training.seed)
    rows = [
        random.choice(np.flatnonzero(training.labels == label), quota, replace=False)
        for label, quota in enumerate(quotas)
    ]
    kept = "as evenly as their sizes allow" if training.is_balanced else "in proportion to their sizes"
    note = f"Fitted on a random {most:,} of the training rows, drawn from the classes {kept}."
    return training.take(np.sort(np.concatenate(rows))), [note]


def in_blocks(work: Callable[[Floats], Floats], matrix: Floats, width: int) -> Floats:
    """`work(matrix)`, a block of rows at a time. `width` is how many numbers `work` holds for each row."""
    step = max(256, _BLOCK_CELLS // max(1, width))
    return np.concatenate([work(matrix[start : start + step]) for start in range(0, len(matrix) or 1, step)])
