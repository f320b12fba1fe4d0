"""The ensemble: a booster for each fold, weighted by its balanced accuracy on the rows held out."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from oncosift.plugin import Floats, State, Training
from oncosift_models.lean import lean, leans, person_folds
from oncosift_models.lgbm_ensemble.boosting import Binned, Trial, balanced_accuracy, log_probabilities
from oncosift_models.lgbm_ensemble.selection import Rows
from oncosift_models.linear import task_scores
from oncosift_models.stored_trees import path_shares

_LEAST_WEIGHT = 1e-3


@dataclass(frozen=True)
class Members:
    boosters: list[str]
    accuracies: list[float]
    offset: float
    task: str

    @classmethod
    def fit(cls, training: Training, trial: Trial, count: int) -> Members:
        binned, folds = Binned(training), person_folds(training, count)
        if not folds:
            booster = binned.boost(binned.part(np.arange(len(training))), trial)
            return cls([booster], [1.0], 0.0, training.task)
        boosters = [binned.boost(binned.part(rows), trial) for rows, _ in folds]
        logs = np.zeros((len(training), len(training.classes)))
        for booster, (_, held) in zip(boosters, folds, strict=True):
            logs[held] = log_probabilities(booster, training.features.matrix[held])
        accuracies = [balanced_accuracy(logs[held], training.labels[held]) for _, held in folds]
        offset = -lean(task_scores(logs, training.task), training) if leans(training) else 0.0
        return cls(boosters, accuracies, offset, training.task)

    @classmethod
    def load(cls, state: State) -> Members:
        return cls(state["boosters"], state["accuracies"], state["offset"], state["task"])

    def store(self) -> dict[str, Any]:
        return vars(self)

    @property
    def weights(self) -> list[float]:
        floored = [max(accuracy, _LEAST_WEIGHT) for accuracy in self.accuracies]
        return [weight / sum(floored) for weight in floored]

    def table(self) -> Rows:
        """Empty for a lone booster, which held nothing out."""
        rows: Rows = [
            {"member": place + 1, "balanced_accuracy": self.accuracies[place], "weight": weight}
            for place, weight in enumerate(self.weights)
        ]
        return rows if len(rows) > 1 else []

    def score(self, matrix: Floats) -> Floats:
        """From the weighted mean probability."""
        shares = (
            log_probabilities(booster, matrix) + np.log(weight)
            for booster, weight in zip(self.boosters, self.weights, strict=True)
        )
        return task_scores(reduce(np.logaddexp, shares), self.task) + self.offset

    def explain(self, matrix: Floats) -> Floats:
        """The members' weighted mean shares, in log-odds."""
        return np.average([path_shares(booster, matrix) for booster in self.boosters], 0, self.weights)
