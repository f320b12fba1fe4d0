"""Eledkawy's seven stages on RandomizedSearchCV: 20 trials on 5 folds, then ten weighted LightGBM models."""

import json
import sys
import time

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from scipy.stats import loguniform, randint
from sklearn.feature_selection import mutual_info_classif
from sklearn.model_selection import RandomizedSearchCV, StratifiedKFold, cross_validate
from xgboost import XGBClassifier

SPACE = {
    "n_estimators": randint(50, 501),
    "num_leaves": randint(8, 65),
    "learning_rate": loguniform(0.01, 0.3),
}


def select(x, y, seed):
    information = pd.Series(mutual_info_classif(x, y, random_state=seed), x.columns)
    pairs = x.columns.to_numpy()[np.argwhere(np.triu(x.corr().abs() > 0.5, 1))]
    columns = x.columns.difference([information[pair].idxmin() for pair in pairs])
    chosen, step = set(), len(columns) // 5
    for _ in range(5):
        ranked = columns[np.argsort(-XGBClassifier().fit(x[columns], y).feature_importances_)]
        chosen.update(ranked[:10])
        columns = ranked[:-step]
    return sorted(chosen)


def accuracy(x, y, is_test, seed):
    x = x.fillna(x[~is_test].median())
    x = x[select(x[~is_test], y[~is_test], seed)].to_numpy()
    shared = {"scoring": "balanced_accuracy", "n_jobs": -1}
    five, ten = (StratifiedKFold(count, shuffle=True, random_state=seed) for count in (5, 10))
    model = LGBMClassifier(n_jobs=1, verbosity=-1)
    search = RandomizedSearchCV(model, SPACE, n_iter=20, cv=five, refit=False, random_state=seed, **shared)
    model.set_params(**search.fit(x[~is_test], y[~is_test]).best_params_)
    members = cross_validate(model, x[~is_test], y[~is_test], cv=ten, return_estimator=True, **shared)
    chances = [member.predict_proba(x[is_test])[:, 1] for member in members["estimator"]]
    return np.mean((np.average(chances, axis=0, weights=members["test_score"]) > 0.5) == y[is_test])


start = time.perf_counter()
people, seed = pd.read_parquet(sys.argv[1]), int(sys.argv[2])
inputs = people.drop(columns=["is_case", "cancer_type", "is_test"])
for column in inputs.select_dtypes(exclude="number"):
    inputs[column] = inputs[column].astype("category").cat.codes
is_test, is_left = people["is_test"].to_numpy(), people["is_case"].to_numpy()
accuracies = [accuracy(inputs, is_left, is_test, seed)]
for kind in people.loc[is_left, "cancer_type"].value_counts().index[:-1]:
    is_kind = (people["cancer_type"] == kind).to_numpy()
    accuracies.append(accuracy(inputs[is_left], is_kind[is_left], is_test[is_left], seed))
    is_left = is_left & ~is_kind
print(json.dumps({"seconds": time.perf_counter() - start, "value": np.mean(accuracies)}))
