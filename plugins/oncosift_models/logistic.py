from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from oncosift.plugin import (
    Features,
    Fitted,
    Floats,
    Model,
    State,
    Training,
    in_blocks,
    learn_scaling,
    scale,
    subsample,
)
from oncosift_models.linear import fit_line, line_scores

_MOST_ROWS = 50_000


@dataclass(frozen=True)
class Logistic(Model):
    """Logistic regression with a ridge penalty."""

    name = "logistic"
    tasks = ("detection", "origin")
    runs_by_default = True

    penalty: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1.0
    """The ridge penalty on standardised inputs. 0 gives maximum likelihood."""
    tame_skew: bool = True

    def fit(self, training: Training) -> Fitted:
        sample, notes = subsample(training, _MOST_ROWS)
        scaling = learn_scaling(sample, self.tame_skew)
        line = fit_line(scale(scaling, sample.features.matrix), sample, self.penalty)
        return Fitted({"scaling": scaling, "line": line, "task": training.task}, notes=notes)

    def score(self, state: State, features: Features) -> Floats:
        return in_blocks(
            lambda block: line_scores(state["line"], scale(state["scaling"], block), state["task"]),
            features.matrix,
            len(features.columns),
        )

    def explain(self, state: State, features: Features) -> Floats:
        shares: Floats = scale(state["scaling"], features.matrix) * state["line"]["slopes"][:, 1]
        return shares

    def cut(self, state: State) -> float:
        return 0.0
