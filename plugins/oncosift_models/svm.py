from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import comb
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from oncosift.plugin import (
    Features,
    Fitted,
    Floats,
    Ints,
    Model,
    State,
    Training,
    in_blocks,
    learn_scaling,
    scale,
    subsample,
)
from oncosift_models.distances import squared_distances
from oncosift_models.lean import lean, leans, person_folds
from oncosift_models.linear import fit_line, task_scores
from oncosift_models.ranks import class_mean_ranks

Grid = Annotated[tuple[Annotated[float, Field(gt=0, allow_inf_nan=False)], ...], Field(min_length=1)]

_LEAST_SLOPE = 0.1


@dataclass(frozen=True)
class Svm(Model):
    """A support vector machine with an RBF kernel, its C and gamma found by grid search."""

    name = "svm"
    tasks = ("detection", "origin")
    runs_by_default = True
    keeps_training_rows = True

    costs: Grid = (1.0, 0.25, 4.0, 16.0)
    """The values of C. The first wins a tie, and is used where the rows are too few for a search."""
    gammas: Grid = (0.25, 0.0625, 1.0)
    """The values of gamma, each to be divided by the number of inputs."""
    tame_skew: bool = True
    most_rows: Annotated[int, Field(ge=100)] = 2000

    def fit(self, training: Training) -> Fitted:
        sample, notes = subsample(training, self.most_rows)
        grid = list(product(self.gammas, self.costs))
        merits = self._search(sample) if len(grid) > 1 and sample.folds else []
        gamma, cost = grid[np.argmax(merits) if merits else 0]
        trials = [
            {"gamma": point[0], "cost": point[1], "merit": merit, "is_chosen": point == (gamma, cost)}
            for point, merit in zip(grid, merits, strict=False)
        ]
        state = self._fit_one(sample, gamma, cost)
        held_out = None
        if training.task == "detection" and training.folds:
            margins = np.zeros(len(training))
            for rows, held in training.folds:
                part, _ = subsample(training.take(rows), self.most_rows)
                margins[held] = self.score(self._fit_one(part, gamma, cost), training.features.take(held))
            slope, intercept = _to_log_odds(margins, training)
            state |= {"slope": slope, "offset": state["offset"] * slope + intercept}
            held_out = margins * slope + intercept
        return Fitted(state, held_out, {"svm_grid": trials}, notes)

    def score(self, state: State, features: Features) -> Floats:
        def score_block(block: Floats) -> Floats:
            kernel = squared_distances(scale(state["scaling"], block), state["vectors"])
            kernel *= -state["gamma"]
            margins = np.exp(kernel, out=kernel) @ state["coefficients"] + state["intercepts"]
            return _scores(margins, state["classes"], state["task"])

        scores: Floats = in_blocks(score_block, features.matrix, len(state["vectors"]))
        return scores * float(state["slope"]) + float(state["offset"])

    def cut(self, state: State) -> float:
        """The separating surface."""
        return float(state["offset"])

    def _fit_one(self, training: Training, gamma: float, cost: float) -> dict[str, Any]:
        scaling = learn_scaling(training, self.tame_skew)
        inputs = scale(scaling, training.features.matrix)
        gamma /= inputs.shape[1]
        kernel = np.exp(-gamma * squared_distances(inputs, inputs))
        coefficients, intercepts = _solve(kernel, training, cost)
        folds = person_folds(training, 3) if leans(training) else []
        margins = _held_out_margins(kernel, training, folds, [cost])[0, :, 0]
        supports = coefficients.any(axis=1)
        return {
            "scaling": scaling,
            "gamma": gamma,
            "vectors": inputs[supports],
            "coefficients": coefficients[supports],
            "intercepts": intercepts,
            "classes": len(training.classes),
            "task": training.task,
            "slope": 1.0,
            "offset": -lean(margins, training),
        }

    def _search(self, training: Training) -> list[float]:
        """Each grid point's merit on the inner folds. A kernel is computed once for all costs and folds."""
        inputs = scale(learn_scaling(training, self.tame_skew), training.features.matrix)
        distances = squared_distances(inputs, inputs) / inputs.shape[1]
        return [
            _merit(_scores(margins, len(training.classes), training.task), training)
            for gamma in self.gammas
            for margins in _held_out_margins(np.exp(-gamma * distances), training, training.folds, self.costs)
        ]


def _held_out_margins(
    kernel: Floats, training: Training, folds: list[tuple[Ints, Ints]], costs: Sequence[float]
) -> Floats:
    """Costs by rows by pairs of classes. All zero where there are no folds."""
    margins = np.zeros((len(costs), len(training), comb(len(training.classes), 2)))
    for rows, held in folds:
        part, within, across = training.take(rows), kernel[np.ix_(rows, rows)], kernel[np.ix_(held, rows)]
        for place, cost in enumerate(costs):
            coefficients, intercepts = _solve(within, part, cost)
            margins[place, held] = across @ coefficients + intercepts
    return margins


def _solve(kernel: Floats, training: Training, cost: float) -> tuple[Floats, Floats]:
    """Coefficients (rows by pairs of classes) and intercepts. A positive margin favours the later class."""
    from sklearn.svm import SVC

    machine = SVC(C=cost, kernel="precomputed", random_state=training.seed)
    machine.fit(kernel, training.labels, sample_weight=training.weights)
    pairs = list(combinations(range(len(training.classes)), 2))
    owners = training.labels[machine.support_]
    coefficients = np.zeros((len(training), len(pairs)))
    for place, (first, second) in enumerate(pairs):
        for own, row in ((first, second - 1), (second, first)):
            coefficients[machine.support_[owners == own], place] = machine.dual_coef_[row, owners == own]
    sign = 1 if len(pairs) == 1 else -1  # scikit-learn turns libsvm's sign round for two classes only.
    return sign * coefficients, sign * machine.intercept_


def _scores(margins: Floats, classes: int, task: str) -> Floats:
    """For origin, a class's probability follows its chance of beating every other class."""
    if task == "detection":
        return margins[:, 0]
    logits = np.zeros((len(margins), classes))
    for margin, (first, second) in zip(margins.T, combinations(range(classes), 2), strict=True):
        logits[:, first] -= np.logaddexp(0, 2 * margin)
        logits[:, second] -= np.logaddexp(0, -2 * margin)
    return task_scores(logits, task)


def _merit(scores: Floats, training: Training) -> float:
    """The AUC, or for origin the weighted accuracy."""
    if training.task == "origin":
        return float(np.average(scores.argmax(axis=1) == training.labels, weights=training.weights))
    control, case = class_mean_ranks(scores[:, None], training.labels)[:, 0]
    return float(0.5 + case - control)


def _to_log_odds(margins: Floats, training: Training) -> tuple[float, float]:
    """A rising line from held-out margins to log-odds, so that fits with different C share one scale."""
    centre = lean(margins, training)
    line = fit_line(margins[:, None] - centre, training)
    slope = max(float(line["slopes"][0, 1]), _LEAST_SLOPE)
    return slope, float(line["intercepts"][1]) - slope * centre
