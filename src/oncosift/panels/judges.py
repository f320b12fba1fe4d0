"""Rate panels on training rows alone, by how well they find the cases of the inner folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import ClassVar, Protocol

import numpy as np

from oncosift.arrays import Floats, Ints
from oncosift.errors import OncosiftError
from oncosift.panels.terms import Panel
from oncosift.plugin import Model, Training
from oncosift.stats.roc import partial_auc
from oncosift.study.design import Design
from oncosift.study.fitting import inner_scores

_REACH = 5
_FEWEST_CONTROLS = 15


class Judge(Protocol):
    most_panels: ClassVar[int]
    """A size with no more panels than this is searched exhaustively."""
    beam: ClassVar[int]

    def merits(self, panels: Sequence[Panel]) -> Floats:
        """Higher is better. The panels are all of one size."""


def merit(training: Training, scores: Floats) -> float:
    """The partial AUC around the target specificity. A single cut-off would hang on a few controls."""
    is_case = training.labels == 1
    controls = np.count_nonzero(~is_case)
    passed = max(ceil(_REACH * (1 - training.specificity) * controls), _FEWEST_CONTROLS)
    return partial_auc(is_case, scores, max(0.0, 1 - passed / controls))


def input_places(training: Training, panels: Sequence[Panel]) -> Ints:
    """Panels by inputs: each panel's markers, then the covariates, which cost nothing and always enter."""
    covariates = [place for place, column in enumerate(training.features.columns) if not column.is_marker]
    return np.array([[*panel, *covariates] for panel in panels])


@dataclass(frozen=True, eq=False)
class ModelJudge:
    """Cross-validates the study's own model on each panel."""

    most_panels: ClassVar[int] = 70
    beam: ClassVar[int] = 1

    model: Model
    training: Training
    design: Design

    def merits(self, panels: Sequence[Panel]) -> Floats:
        return np.array([self._merit(places) for places in input_places(self.training, panels)])

    def _merit(self, places: Ints) -> float:
        training = replace(self.training, features=self.training.features.select(list(places)))
        try:
            return merit(training, inner_scores(self.model, training, self.design))
        except (Exception, SystemExit) as error:  # A plugin can raise anything.
            raise OncosiftError(
                f"{self.model.name} failed on the panel {', '.join(training.features.names)}: {error} "
                "Choose another --model, or --leave-out a marker."
            ) from None
