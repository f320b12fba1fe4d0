"""AutoGluon's default preset without its neural nets, on given folds, with the limits collapsed."""

import json
import sys
import tempfile
import time

import pandas as pd
from autogluon.tabular import TabularPredictor

start = time.perf_counter()
people = pd.read_parquet(sys.argv[1])
folds, scores = people.pop("fold"), pd.Series(0.0, people.index)
for fold in sorted(folds.unique()):
    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor("is_case", eval_metric="roc_auc", path=folder, verbosity=0)
        predictor.fit(people[folds != fold], excluded_model_types=["NN_TORCH", "FASTAI"])
        scores[folds == fold] = predictor.predict_proba(people[folds == fold])[True].astype(float)
print(json.dumps({"seconds": time.perf_counter() - start, "value": scores.tolist()}))
