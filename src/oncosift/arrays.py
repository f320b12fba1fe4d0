"""The arrays that the whole package passes around, and what their cells mean."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]
type Censoring = NDArray[np.int8]
"""`BELOW`, `ABOVE`, or 0 for a cell that is measured or missing."""

BELOW = -1
ABOVE = 1

# The models square their inputs, and a larger number is a slip in any unit.
LARGEST = 1e30


def has_result(values: Floats, censoring: Ints) -> Bools:
    """A censored cell has a result even where its limit is not known."""
    found: Bools = ~np.isnan(values) | (censoring != 0)
    return found
