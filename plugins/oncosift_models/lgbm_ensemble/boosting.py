"""Fit many LightGBM models on parts of one training set, which is binned once."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from oncosift.plugin import Floats, Ints, Training
from oncosift_models.stored_trees import raw_scores

if TYPE_CHECKING:
    import lightgbm


class Trial(NamedTuple):
    trees: int = 200
    leaves: int = 16
    learning_rate: float = 0.05


class Binned:
    def __init__(self, training: Training) -> None:
        import lightgbm

        self.training = training
        classes = len(training.classes)
        self._settings: dict[str, Any] = {
            "objective": "binary" if classes == 2 else "multiclass",
            "num_class": 1 if classes == 2 else classes,
            "max_bin": int(np.clip(len(training) // 25, 15, 63)),
            # LightGBM's own 20 would allow no split at all on a few dozen rows.
            "min_data_in_leaf": int(np.clip(len(training) // 10, 2, 20)),
            "min_data_in_bin": 1,
            # Once the rows are fitted, further splits gain next to nothing and boosting stops.
            "min_gain_to_split": 0.1,
            "feature_pre_filter": False,
            "is_enable_sparse": False,
            "enable_bundle": False,
            "force_col_wise": True,
            "deterministic": True,
            "metric": "none",
            "num_threads": 1,
            "verbosity": -1,
        }
        self._all = lightgbm.Dataset(training.features.matrix, training.labels, params=self._settings)

    def part(self, rows: Ints) -> lightgbm.Dataset:
        part = self._all.subset(rows.tolist()).construct()
        return part.set_weight(self.training.take(rows).weights)

    def boost(self, part: lightgbm.Dataset, trial: Trial) -> str:
        """A booster, in LightGBM's text format."""
        import lightgbm

        settings = self._settings | {"num_leaves": trial.leaves, "learning_rate": trial.learning_rate}
        booster = lightgbm.Booster(settings, part)
        for _ in range(trial.trees):
            if booster.update():
                break
        return booster.model_to_string()


def log_probabilities(booster: str, matrix: Floats) -> Floats:
    """Rows by classes."""
    logits = raw_scores(booster, matrix)
    if logits.shape[1] == 1:
        logits = np.column_stack([np.zeros_like(logits), logits])
    logs: Floats = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    return logs


def balanced_accuracy(logs: Floats, labels: Ints) -> float:
    """The mean recall of the classes that are present."""
    sizes = np.bincount(labels)
    hits = np.bincount(labels, logs.argmax(axis=1) == labels)
    return float((hits[sizes > 0] / sizes[sizes > 0]).mean())
