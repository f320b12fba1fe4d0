"""Boosted trees, for curves and interactions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from oncosift.plugin import Floats, Training
from oncosift_models.stored_trees import raw_scores


class _Stage(NamedTuple):
    trees: int
    leaves: int
    learning_rate: float


def fit_smooth_trees(matrix: Floats, training: Training) -> str:
    """Small trees, then stumps. Random cuts add up to smooth curves, which cannot fit a plate's quirks."""
    leaves = int(np.clip(_minority(training) ** 0.5 / 4, 4, 8))
    settings = {
        "extra_trees": True,
        "feature_fraction": float(np.clip(2 / matrix.shape[1], 0.3, 1)),
        "min_data_in_leaf": int(np.clip(len(training) // 30, 3, 10)),
        # A bin must hold far under 1% of a large cohort, or its ties would straddle the threshold.
        "max_bin": int(np.clip(len(training) // 50, 63, 511)),
    }
    return _boost(matrix, training, settings, [_Stage(150, leaves, 0.07), _Stage(150, 2, 0.15)])


def fit_deep_trees(matrix: Floats, training: Training) -> str:
    """Greedy trees, for markers that matter only together."""
    leaves = int(np.clip(_minority(training) ** 0.5 / 1.5, 4, 31))
    settings = {
        "min_data_in_leaf": int(np.clip(len(training) // 15, 3, 20)),
        "max_bin": int(np.clip(len(training) // 50, 15, 511)),
        "lambda_l2": 1,
    }
    return _boost(matrix, training, settings, [_Stage(50, leaves, 0.2)])


def _minority(training: Training) -> int:
    """The rows outside the largest class, which bound how much can be learned."""
    return int(len(training) - np.bincount(training.labels).max())


def _boost(matrix: Floats, training: Training, own: dict[str, Any], stages: Sequence[_Stage]) -> str:
    import lightgbm

    classes = len(training.classes)
    settings = own | {
        "objective": "binary" if classes == 2 else "multiclass",
        "num_class": 1 if classes == 2 else classes,
        "num_leaves": stages[0].leaves,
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
    for stage in stages:
        booster.reset_parameter({"num_leaves": stage.leaves, "learning_rate": stage.learning_rate})
        for _ in range(stage.trees):
            booster.update()
    return booster.model_to_string()


def tree_logits(text: str, matrix: Floats) -> Floats:
    logits = raw_scores(text, matrix)
    return logits[:, 0] if logits.shape[1] == 1 else logits
