"""The software that produced a result."""

import json
import platform
from importlib.metadata import distributions

_LIBRARIES = (
    "oncosift", "duckdb", "polars", "pandera", "pyarrow", "numpy", "scipy",
    "scikit-learn", "lightgbm", "xgboost", "xgboost-cpu",
)  # fmt: skip


def versions() -> str:
    """A JSON object of the versions of Python and of the libraries that shape results."""
    found = {name: each.version for name in _LIBRARIES for each in distributions(name=name)}
    return json.dumps({"python": platform.python_version(), **found})
