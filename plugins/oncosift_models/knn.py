from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from oncosift.plugin import (
    Features,
    Fitted,
    Floats,
    Model,
    Scaling,
    State,
    Training,
    in_blocks,
    learn_scaling,
    scale,
    subsample,
)
from oncosift_models.distances import squared_distances

_GRID = 2.0**16
_TIE_BREAK = 1e-6


@dataclass(frozen=True)
class Knn(Model):
    """The vote of the k nearest training rows."""

    name = "knn"
    tasks = ("detection", "origin")
    runs_by_default = True
    keeps_training_rows = True

    k: PositiveInt = 7
    tame_skew: bool = True
    break_ties: bool = True
    """Order equal votes by whether the nearest case or the nearest control is closer."""
    most_rows: Annotated[int, Field(ge=100)] = 2000

    def fit(self, training: Training) -> Fitted:
        sample, notes = subsample(training, self.most_rows)
        scaling = learn_scaling(sample, self.tame_skew)
        sizes = np.bincount(sample.labels)
        weights = np.bincount(sample.labels, sample.weights) / sizes
        state = {
            "scaling": scaling,
            "rows": _place(scaling, sample.features.matrix)[np.argsort(sample.labels, kind="stable")],
            "sizes": sizes,
            "weights": weights,
            # The neighbourhood holds the weight of k rows of a typical class: with equal weights, k rows.
            "mass": min(self.k * np.median(weights), len(sample) / 2),
            "task": training.task,
        }
        return Fitted(state, notes=notes)

    def score(self, state: State, features: Features) -> Floats:
        return in_blocks(lambda block: self._vote(state, block), features.matrix, len(state["rows"]))

    def cut(self, state: State) -> float:
        return 0.5

    def _vote(self, state: State, block: Floats) -> Floats:
        weights, mass = state["weights"], state["mass"]
        distances = squared_distances(_place(state["scaling"], block), state["rows"])
        classes = np.split(distances, np.cumsum(state["sizes"])[:-1], axis=1)
        counts = np.minimum(np.ceil(mass / weights).astype(int), state["sizes"])
        nearest = [
            np.partition(own, count - 1, axis=1)[:, :count]
            for own, count in zip(classes, counts, strict=True)
        ]
        radius = _radius(np.hstack(nearest), np.repeat(weights, counts), mass)
        inside = np.column_stack([(own < radius).sum(axis=1) for own in nearest]) * weights
        # Rows at exactly the radius share what is left of the vote, so their order cannot matter.
        edge = np.column_stack([(own == radius).sum(axis=1) for own in classes]) * weights
        left = mass - inside.sum(axis=1, keepdims=True)
        votes: Floats = (inside + left * edge / edge.sum(axis=1, keepdims=True)) / mass
        if state["task"] == "origin":
            return votes
        control, case = (own.min(axis=1) for own in nearest)
        lean = (control - case) / (control + case + 1 / _GRID)
        scores: Floats = votes[:, 1].round(9) + self.break_ties * _TIE_BREAK * lean
        return scores


def _place(scaling: Scaling, matrix: Floats) -> Floats:
    """Scaled values on a fine grid, where distances are exact and so equal rows are equally far."""
    return np.round(scale(scaling, matrix) * _GRID) / _GRID


def _radius(distances: Floats, weights: Floats, mass: float) -> Floats:
    """For each row, as a column, the distance at which its neighbours' weights add up to `mass`."""
    order = distances.argsort(axis=1)
    last = (weights[order].cumsum(axis=1) >= mass * (1 - 1e-9)).argmax(axis=1, keepdims=True)
    return np.take_along_axis(distances, np.take_along_axis(order, last, axis=1), axis=1)
