"""Names for the array types that the whole package passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]

# A cell's censoring, as an int8. A measured or missing cell is 0.
BELOW = -1
ABOVE = 1
