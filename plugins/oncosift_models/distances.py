"""Distances between rows."""

import numpy as np

from oncosift.plugin import Floats


def squared_distances(rows: Floats, others: Floats) -> Floats:
    """Rows by others, in one matrix product."""
    left = np.column_stack([-2 * rows, (rows**2).sum(axis=1), np.ones(len(rows))])
    right = np.column_stack([others, np.ones(len(others)), np.einsum("ij,ij->i", others, others)])
    squares: Floats = left @ right.T
    return squares
