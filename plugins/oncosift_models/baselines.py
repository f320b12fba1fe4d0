"""What a panel has to beat."""

from dataclasses import dataclass, replace

import numpy as np

from oncosift.plugin import Features, Fitted, Floats, Model, State, Training, learn_scaling, scale, subsample
from oncosift_models.linear import fit_line, line_scores
from oncosift_models.logistic import Logistic
from oncosift_models.ranks import class_mean_ranks

_MOST_ROWS = 20_000


@dataclass(frozen=True)
class AgeSex(Logistic):
    """Baseline: logistic regression on age and sex alone."""

    name = "age-sex"
    runs_by_default = False


@dataclass(frozen=True)
class BestMarker(Model):
    """Baseline: the best single marker, chosen with its direction on the training rows."""

    name = "best-marker"
    tasks = ("detection", "origin")

    def fit(self, training: Training) -> Fitted:
        sample, notes = subsample(training, _MOST_ROWS)
        ranks = class_mean_ranks(sample.features.matrix, sample.labels)
        # For two classes the spread of their mean ranks is proportional to the AUC's distance from 0.5.
        is_marker = [column.is_marker for column in sample.features.columns]
        place = int(np.where(is_marker, ranks.std(axis=0), -1).argmax())
        alone = replace(sample, features=sample.features.select([place]))
        scaling = learn_scaling(alone)
        state = {"place": place, "scaling": scaling, "task": training.task}
        chosen = {"marker": alone.features.names[0]}
        if training.task == "detection":
            # A standard score, so that folds which chose different markers can be pooled.
            direction = 1.0 if ranks[1, place] >= ranks[0, place] else -1.0
            state["line"] = {"slopes": np.array([[0, direction]]), "intercepts": np.zeros(2)}
        else:
            state["line"] = fit_line(scale(scaling, alone.features.matrix), alone)
        return Fitted(state, diagnostics={"selected_markers": [chosen]}, notes=notes)

    def score(self, state: State, features: Features) -> Floats:
        values = scale(state["scaling"], features.matrix[:, [state["place"]]])
        return line_scores(state["line"], values, state["task"])

    def explain(self, state: State, features: Features) -> Floats:
        shares = np.zeros(features.matrix.shape)
        shares[:, state["place"]] = self.score(state, features)
        return shares

    def cut(self, state: State) -> float:
        return 0.0
