"""How well each column orders the classes."""

import numpy as np

from oncosift.plugin import Floats, Ints


def class_mean_ranks(matrix: Floats, labels: Ints) -> Floats:
    """Classes by columns, as a share of the rows. The cases' less the controls' is the AUC less 0.5."""
    from scipy.stats import rankdata

    members = labels == np.arange(labels.max() + 1)[:, None]
    means: Floats = members @ rankdata(matrix.T, axis=1).T / members.sum(axis=1, keepdims=True) / len(labels)
    return means
