"""Number the groups that rows fall into."""

import numpy as np
import polars as pl

from oncosift.arrays import Ints


def numbered(labels: pl.Series) -> Ints:
    """A number from 0 for each distinct label, in their sorted order. Nulls share one."""
    ranks = labels.rank("dense").fill_null(0).to_numpy().astype(np.intp)
    return ranks - int(ranks.min()) if len(ranks) else ranks


def joined(first: Ints, second: Ints) -> Ints:
    """The smallest groups that split neither numbering: batches that share a person become one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset = int(first.max()) + 1
    size = offset + int(second.max()) + 1
    links = coo_array((np.ones(len(first)), (first, offset + second)), shape=(size, size))
    groups: Ints = connected_components(links, directed=False)[1][first]
    return groups
