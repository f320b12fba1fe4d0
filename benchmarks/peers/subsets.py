"""Wang's subset search as a scikit-learn loop, the splits shared between the cores."""

import json
import sys
import time
from itertools import combinations

import numpy as np
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler


def youden_of_split(x, is_case, train, test, subsets):
    x = StandardScaler().fit(x[train]).transform(x)
    fitted, held_out, truth, youden = x[train], x[test], is_case[test], []
    for subset in subsets:
        model = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-8)
        calls = model.fit(fitted[:, subset], is_case[train]).predict(held_out[:, subset])
        youden.append(calls[truth].mean() - calls[~truth].mean())
    return youden


start = time.perf_counter()
data = dict(np.load(sys.argv[1]))
markers = range(data["x"].shape[1])
subsets = [list(subset) for size in markers for subset in combinations(markers, size + 1)]
subsets.sort(key=lambda subset: (len(subset), subset[::-1]))
value = Parallel(n_jobs=-1)(
    delayed(youden_of_split)(data["x"], data["is_case"], train, test, subsets)
    for train, test in zip(data["train"], data["test"], strict=True)
)
print(json.dumps({"seconds": time.perf_counter() - start, "value": value}))
