"""Time one call of the Python API, as in a notebook that has its libraries loaded: `call.py VERB JSON`."""

import json
import sys
import time
from importlib import import_module

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

import oncosift
from oncosift.stats.roc import sensitivity_at_specificity
from oncosift.stats.subsets import all_subsets, youden_by_subset

_LOADED_ON_USE = ("lightgbm", "pandera.polars", "sklearn.linear_model", "xgboost")


def subsets(path: str) -> list[list[float]]:
    # As in a study, which gives each task one thread.
    with np.load(path) as data, threadpool_limits(1):
        x, splits = data["x"], zip(data["train"], data["test"], strict=True)
        return youden_by_subset(x, data["is_case"], all_subsets(x.shape[1]), splits).tolist()


def bootstrap(path: str) -> list[float]:
    data = pl.read_csv(path)
    return list(sensitivity_at_specificity(data["is_case"].to_numpy() == 1, data["score"].to_numpy(), 0.99))


verb, (arguments, options) = sys.argv[1], json.loads(sys.argv[2])
steps = {"subsets": subsets, "bootstrap": bootstrap}
if verb not in (*steps, "sql"):
    for library in _LOADED_ON_USE:
        import_module(library)
function = steps.get(verb) or getattr(oncosift, verb)
start = time.perf_counter()
value = function(*arguments, **options)
print(json.dumps({"seconds": time.perf_counter() - start, "value": value if verb in steps else None}))
