"""How far each input moves from one training batch to the next."""

import numpy as np

from oncosift.arrays import Floats, Ints
from oncosift.plugin.training import Training


def group_means(inputs: Floats, groups: Ints) -> tuple[Floats, Ints]:
    """Groups by inputs, and each group's size. The groups are numbered from 0 without gaps."""
    from scipy.sparse import csr_array

    sizes = np.bincount(groups)
    averaging = csr_array((1 / sizes[groups], (groups, np.arange(len(groups)))))
    return np.asarray(averaging @ inputs), sizes


def batch_drift(inputs: Floats, training: Training) -> Floats:
    """Each input's variance between batches, beyond what their case mix and chance explain."""
    batches = np.unique(training.batches, return_inverse=True)[1]
    if not batches.any():
        return np.zeros(inputs.shape[1])
    residuals = inputs - group_means(inputs, training.labels)[0][training.labels]
    means, sizes = group_means(residuals, batches)
    excess: Floats = (sizes @ means**2 - (len(sizes) - 1) * residuals.var(axis=0)) / len(inputs)
    return excess.clip(0)
