"""Small boosted trees for curves and interactions. Random cuts keep them from fitting plates' quirks."""

from typing import TYPE_CHECKING

import numpy as np

from oncosift.plugin import Floats, Training

if TYPE_CHECKING:
    from lightgbm import Booster

_ROUNDS = 250
_TOTAL_STEP = 20


def fit_trees(matrix: Floats, training: Training) -> "Booster":
    import lightgbm

    classes = len(training.classes)
    cases = len(training) - np.bincount(training.labels).max()
    settings = {
        "objective": "binary" if classes == 2 else "multiclass",
        "num_class": 1 if classes == 2 else classes,
        "learning_rate": _TOTAL_STEP / _ROUNDS,
        "num_leaves": int(np.clip(cases**0.5 / 5, 4, 12)),
        "extra_trees": True,
        "feature_fraction": float(np.clip(2 / matrix.shape[1], 0.3, 1)),
        "min_data_in_leaf": int(np.clip(len(training) // 30, 3, 10)),
        "max_bin": 63,
        "min_data_in_bin": 1,
        "feature_pre_filter": False,
        "enable_bundle": False,
        "is_enable_sparse": False,
        "force_col_wise": True,
        "deterministic": True,
        "metric": "none",
        "seed": training.seed,
        "num_threads": 1,
        "verbosity": -1,
    }
    rows = lightgbm.Dataset(matrix, training.labels, weight=training.weights, params=settings)
    booster = lightgbm.Booster(settings, rows)
    for _ in range(_ROUNDS):
        booster.update()
    return booster


def load_trees(text: str) -> "Booster":
    import lightgbm

    return lightgbm.Booster(model_str=text)


def tree_logits(booster: "Booster", matrix: Floats) -> Floats:
    return np.asarray(booster.predict(matrix, raw_score=True, num_threads=1))


def tree_shares(booster: "Booster", matrix: Floats) -> Floats:
    """Shapley values, without the constant."""
    return np.asarray(booster.predict(matrix, pred_contrib=True, num_threads=1))[:, :-1]
