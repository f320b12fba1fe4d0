from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from oncosift.plugin import Features, Fitted, Floats, Model, State, Training, subsample
from oncosift_models.lgbm_ensemble.boosting import Trial
from oncosift_models.lgbm_ensemble.members import Members
from oncosift_models.lgbm_ensemble.search import search
from oncosift_models.lgbm_ensemble.selection import MOST_CANDIDATES, Rows, drop_correlated, select

_MOST_SEARCH_ROWS = 2000
_STAND_INS = 3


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
        members = Members.fit(narrow, trial, self.members)
        tables["fold_weights"] = members.table()
        if len(training.features.columns) > MOST_CANDIDATES:
            notes.append(f"Selection began from the {MOST_CANDIDATES} inputs with most mutual information.")
        if len(searched) < len(narrow):
            notes.append(f"The search used a random {_MOST_SEARCH_ROWS:,} of the training rows.")
        if not searched.folds:
            notes.append("A class is too small to hold any of it out, so the settings were not searched.")
        state = {"places": places, **members.store()}
        return Fitted(state, self._out_of_fold(training, trial), tables, notes)

    def score(self, state: State, features: Features) -> Floats:
        return Members.load(state).score(features.matrix[:, state["places"]])

    def explain(self, state: State, features: Features) -> Floats:
        shares = np.zeros(features.matrix.shape)
        shares[:, state["places"]] = Members.load(state).explain(features.matrix[:, state["places"]])
        return shares

    def cut(self, state: State) -> float:
        """Where the members' weighted mean probability is one half."""
        return float(state["offset"])

    def _choose(self, training: Training, every_round: bool) -> tuple[list[int], dict[str, Rows]]:
        columns, pairs = drop_correlated(training, self.correlation)
        places, rounds = select(training, columns, self.top_k, every_round)
        names = training.features.names
        selected: list[dict[str, Any]] = [{"marker": names[place]} for place in places]
        return places, {"correlated_pairs": pairs, "selection_rounds": rounds, "selected_markers": selected}

    def _out_of_fold(self, training: Training, trial: Trial) -> Floats | None:
        """Each inner fold selects its markers afresh. A smaller ensemble stands in for the full one."""
        if training.task != "detection" or not training.wants_out_of_fold or not training.folds:
            return None
        scores = np.zeros(len(training))
        for rows, held in training.folds:
            part, _ = subsample(training.take(rows), self.most_rows)
            places, _ = self._choose(part, every_round=False)
            members = Members.fit(_narrow(part, places), trial, min(self.members, _STAND_INS))
            scores[held] = members.score(training.features.matrix[held][:, places])
        return scores


def _narrow(training: Training, places: list[int]) -> Training:
    return replace(training, features=training.features.select(places))
