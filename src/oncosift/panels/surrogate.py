"""A fast stand-in for the model: logistic regressions on markers' levels, and on their tails.

Each is fitted once per inner fold, on all candidates. Around that fit the likelihood is nearly quadratic, so
any panel's coefficients follow from one small linear solve (Lawless and Singhal's approximation).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from sklearn.linear_model import LogisticRegression

from oncosift.arrays import Floats, Ints
from oncosift.panels.judges import input_places, merit
from oncosift.panels.terms import Panel
from oncosift.plugin import Training, batch_drift, learn_scaling, scale

type Transform = Callable[[Floats], Floats]

_MOST_SDS = 4
_TAIL = 0.025
_MOST_EXCESS = 20
_RIDGE = 3
# Drift between batches moves levels, and seldom reaches the tails. So there, levels must win clearly.
_LEVELS_ACROSS_BATCHES = 0.85
_PANELS_AT_ONCE = 100


def _levels(training: Training) -> Transform:
    """For markers that shift in most cases."""
    scaling = learn_scaling(training)
    return lambda matrix: scale(scaling, matrix).clip(-_MOST_SDS, _MOST_SDS)


def _tails(training: Training) -> Transform:
    """For markers that leave the controls' range in a few cases: how far they leave it, on one side."""
    matrix, is_case = training.features.matrix, training.labels == 1
    low, middle, high = np.quantile(matrix[~is_case], [_TAIL, 0.5, 1 - _TAIL], axis=0)
    # The range must hold on a new batch too, so it widens by the drift: a factor, for a concentration.
    is_amount = matrix.min(axis=0) >= 0
    floor = np.maximum(np.quantile(matrix, 0.9, axis=0) / 1000, 1e-300)
    drift = np.sqrt(batch_drift(np.where(is_amount, np.log(np.maximum(matrix, floor)), matrix), training))
    factor, shift = np.exp(np.minimum(drift, 10) * is_amount), drift * ~is_amount
    low, high = low / factor - shift, high * factor + shift
    # Tumours shed markers more often than they deplete them, so a fall needs twice the cases to count.
    rises = 2 * (matrix[is_case] > high).sum(axis=0) >= (matrix[is_case] < low).sum(axis=0)
    edge = np.where(rises, high, low)
    # A rise in a concentration is measured in fold changes, which drift between plates rarely makes large.
    width = np.where(rises & is_amount, high, 2 * np.abs(edge - middle))
    width = np.where(width > 0, width, np.ptp(matrix, axis=0) / _MOST_EXCESS)
    step = np.divide(np.where(rises, 1, -1), width, out=np.zeros_like(width), where=width > 0)
    levels, is_marker = _levels(training), [column.is_marker for column in training.features.columns]

    def transform(values: Floats) -> Floats:
        beyond = (values - edge) * step
        return np.where(is_marker, (beyond > 0) * np.minimum(1 + beyond, _MOST_EXCESS), levels(values))

    return transform


_TRANSFORMS = (_levels, _tails)


def strengths(training: Training) -> Floats:
    """Each input's correlation with the outcome, by itself and under the transform that suits it."""
    outcome, found = training.labels - training.labels.mean(), []
    for learn in _TRANSFORMS:
        inputs = learn(training)(training.features.matrix)
        found.append(np.abs(outcome @ inputs) / np.maximum(inputs.std(axis=0), 1e-12))
    return np.asarray(np.max(found, axis=0) / (len(outcome) * outcome.std()))


@dataclass(frozen=True, eq=False)
class _Quadratic:
    """One inner fold's regression, with the intercept profiled out."""

    rows: Ints
    inputs: Floats
    """Those held-out rows' inputs, less the training controls' means, so that folds share one origin."""
    information: Floats
    pull: Floats
    """The information times the slopes."""

    @classmethod
    def fit(cls, inside: Training, transform: Transform, rows: Ints, held_out: Floats) -> _Quadratic:
        inputs = transform(inside.features.matrix)
        line = LogisticRegression(alpha=_RIDGE, solver="newton-cholesky")
        line.fit(inputs, inside.labels, inside.weights)
        curvature = inside.weights * line.predict_proba(inputs).prod(axis=1)
        centred = inputs - np.average(inputs, axis=0, weights=curvature)
        information = (centred.T * curvature) @ centred + _RIDGE * np.eye(inputs.shape[1])
        origin = inputs[inside.labels == 0].mean(axis=0)
        return cls(rows, transform(held_out) - origin, information, information @ line.coef_[0])

    def scores(self, places: Ints) -> Floats:
        """Panels by held-out rows."""
        blocks = self.information[places[:, :, None], places[:, None, :]]
        slopes = np.zeros((len(places), len(self.pull)))
        np.put_along_axis(slopes, places, np.linalg.solve(blocks, self.pull[places][:, :, None])[:, :, 0], 1)
        scores: Floats = slopes @ self.inputs.T
        return scores


class Surrogate:
    """A panel is as good as the better of its two regressions."""

    most_panels: ClassVar[int] = 1000
    beam: ClassVar[int] = 3

    def __init__(self, training: Training) -> None:
        self._training, matrix = training, training.features.matrix
        parts = [(training.take(inside), outside) for inside, outside in training.folds]
        self._regressions = [
            [_Quadratic.fit(inside, learn(inside), outside, matrix[outside]) for inside, outside in parts]
            for learn in _TRANSFORMS
        ]

    def merits(self, panels: Sequence[Panel]) -> Floats:
        places = input_places(self._training, panels)
        blocks = np.split(places, range(_PANELS_AT_ONCE, len(places), _PANELS_AT_ONCE))
        levels, tails = (
            np.concatenate([self._merits(folds, block) for block in blocks]) for folds in self._regressions
        )
        trust = _LEVELS_ACROSS_BATCHES if np.ptp(self._training.batches) else 1
        return np.asarray(np.maximum(trust * levels, tails))

    def _merits(self, folds: list[_Quadratic], places: Ints) -> Floats:
        scores = np.empty((len(places), len(self._training)))
        for fold in folds:
            scores[:, fold.rows] = fold.scores(places)
        return np.array([merit(self._training, row) for row in scores])
