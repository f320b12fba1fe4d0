from dataclasses import dataclass, replace
from functools import reduce
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from oncosift.plugin import Features, Fitted, Floats, Model, State, Training, subsample
from oncosift_models.lgbm_ensemble.boosting import Binned, Trial, balanced_accuracy, log_probabilities
from oncosift_models.lgbm_ensemble.search import search
from oncosift_models.lgbm_ensemble.selection import MOST_CANDIDATES, Rows, drop_correlated, select
from oncosift_models.linear import task_scores

_MOST_SEARCH_ROWS = 2000
_LEAST_WEIGHT = 1e-3


@dataclass(frozen=True)
class LgbmEnsemble(Model):
    """Eledkawy's pipeline: a correlation filter, XGBoost selection and ten tuned LightGBM models."""

    name = "lgbm-ensemble"
    tasks = ("detection", "origin")
    runs_by_default = True

    correlation: Annotated[float, Field(gt=0, le=1)] = 0.5
    """Of two inputs that correlate more than this, the less informative one is removed."""
    top_k: PositiveInt = 10
    """The inputs that each selection round contributes."""
    trials: NonNegativeInt = 20
    prune_trials: bool = True
    members: Annotated[int, Field(ge=2)] = 10
    most_rows: Annotated[int, Field(ge=100)] = 10_000

    def fit(self, training: Training) -> Fitted:
        sample, notes = subsample(training, self.most_rows)
        places, tables = self._choose(sample, every_round=True)
        narrow = _narrow(sample, places)
        searched, _ = subsample(narrow, _MOST_SEARCH_ROWS)
        trial, tables["search_trials"] = search(searched, self.trials, self.prune_trials)
        boosters, weights = self._fit_members(narrow, trial)
        shares = np.maximum(weights, _LEAST_WEIGHT) / np.maximum(weights, _LEAST_WEIGHT).sum()
        if len(boosters) > 1:
            tables["fold_weights"] = [
                {"member": place + 1, "balanced_accuracy": weight, "weight": float(shares[place])}
                for place, weight in enumerate(weights)
            ]
        if len(training.features.columns) > MOST_CANDIDATES:
            notes.append(f"Selection began from the {MOST_CANDIDATES} inputs with most mutual information.")
        if len(searched) < len(narrow):
            notes.append(f"The search used a random {_MOST_SEARCH_ROWS:,} of the training rows.")
        if not searched.folds:
            notes.append("A class is too small to hold any of it out, so the settings were not searched.")
        state = {"places": places, "boosters": boosters, "weights": shares, "task": training.task}
        return Fitted(state, self._out_of_fold(training, trial), tables, notes)

    def score(self, state: State, features: Features) -> Floats:
        """From the members' weighted mean probability."""
        from lightgbm import Booster

        matrix = features.matrix[:, state["places"]]
        members = (
            log_probabilities(Booster(model_str=text), matrix) + np.log(weight)
            for text, weight in zip(state["boosters"], state["weights"], strict=True)
        )
        return task_scores(reduce(np.logaddexp, members), state["task"])

    def explain(self, state: State, features: Features) -> Floats:
        """The members' weighted mean SHAP values, in log-odds."""
        from lightgbm import Booster

        matrix, shares = features.matrix[:, state["places"]], np.zeros(features.matrix.shape)
        for text, weight in zip(state["boosters"], state["weights"], strict=True):
            parts = np.asarray(Booster(model_str=text).predict(matrix, pred_contrib=True, num_threads=1))
            shares[:, state["places"]] += weight * parts[:, :-1]
        return shares

    def cut(self, state: State) -> float:
        return 0.0

    def _choose(self, training: Training, every_round: bool) -> tuple[list[int], dict[str, Rows]]:
        columns, pairs = drop_correlated(training, self.correlation)
        places, rounds = select(training, columns, self.top_k, every_round)
        names = training.features.names
        selected: list[dict[str, Any]] = [{"marker": names[place]} for place in places]
        return places, {"correlated_pairs": pairs, "selection_rounds": rounds, "selected_markers": selected}

    def _fit_members(self, training: Training, trial: Trial) -> tuple[list[str], list[float]]:
        """A booster for each fold, with its balanced accuracy on the rows that it did not see."""
        binned = Binned(training)
        # Members are dealt by person, so that each learns from every batch.
        folds = replace(training, batches=np.zeros_like(training.batches)).deal(self.members)
        everyone = np.arange(len(training))
        boosters, weights = [], []
        for rows, held in folds or [(everyone, everyone)]:
            booster = binned.boost(binned.part(rows), trial)
            logs = log_probabilities(booster, training.features.matrix[held])
            boosters.append(booster.model_to_string())
            weights.append(balanced_accuracy(logs, training.labels[held]))
        return boosters, weights

    def _out_of_fold(self, training: Training, trial: Trial) -> Floats | None:
        """Each inner fold selects its markers afresh. One booster stands in for the ten."""
        if training.task != "detection" or not training.wants_out_of_fold or not training.folds:
            return None
        scores = np.zeros(len(training))
        for rows, held in training.folds:
            part, _ = subsample(training.take(rows), self.most_rows)
            places, _ = self._choose(part, every_round=False)
            binned = Binned(_narrow(part, places))
            booster = binned.boost(binned.part(np.arange(len(part))), trial)
            logs = log_probabilities(booster, training.features.matrix[held][:, places])
            scores[held] = task_scores(logs, training.task)
        return scores


def _narrow(training: Training, places: list[int]) -> Training:
    return replace(training, features=training.features.select(places))
