"""The simulated cohorts that the conformance checks use, and the host's way of fitting and scoring."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from oncosift.arrays import Floats, Ints
from oncosift.plugin import state
from oncosift.plugin.features import Column, Features
from oncosift.plugin.model import Fitted, Model
from oncosift.plugin.training import Training

COLUMNS = (
    Column("CEA", "ng/mL"),
    Column("CA-125", "U/mL"),
    Column("CA19-9", "U/mL"),
    *(Column(name, "ng/mL") for name in ("HGF", "Myeloperoxidase", "OPN", "Prolactin", "TIMP-1")),
    Column("omega"),
)


class Fault(Exception):
    """What a check saw the model do wrong."""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Fault(fault)


def same(first: Floats, second: Floats) -> bool:
    return np.shape(first) == np.shape(second) and np.allclose(first, second, rtol=1e-7, atol=1e-9)


def auc(scores: Floats, labels: Ints) -> float:
    gaps = scores[labels == 1, None] - scores[labels == 0]
    return float(np.sign(gaps).mean() + 1) / 2


@dataclass(frozen=True)
class Bench:
    model: Model
    columns: tuple[Column, ...]
    task: str

    def cohort(self, sizes: Sequence[int] = (60, 40), effect: float = 2.0, seed: int = 0) -> Training:
        """Log-normal markers. All rise in a case; for origin, each class raises its own."""
        random = np.random.default_rng(seed)
        labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
        width = len(self.columns)
        raised = labels[:, None]
        if self.task == "origin" and width >= len(sizes):
            raised = (np.arange(width) % len(sizes) == raised).astype(np.int64)
        values = np.exp(random.normal(size=(len(labels), width)) + effect * raised)
        return Training.of(Features.of(values, self.columns), labels, seed, self.task)

    def fit(self, training: Training) -> Fitted:
        result = self.model.fit(replace(training, features=self._shown(training.features)))
        return result if isinstance(result, Fitted) else Fitted(result)

    def score(self, fitted: Fitted, training: Training) -> Floats:
        """The scores of a cohort's rows, which must have the right shape and be finite."""
        scores = np.asarray(self.model.score(fitted.state, self._shown(training.features)), float)
        shape = (len(training),) if self.task == "detection" else (len(training), len(training.classes))
        require(scores.shape == shape, f"The scores have shape {scores.shape}, not {shape}")
        require(np.isfinite(scores).all(), "Some scores are NaN or infinite")
        if self.task == "origin":
            is_shared = (scores >= 0).all() and np.allclose(scores.sum(axis=1), 1, atol=1e-5)
            require(is_shared, "A row's scores are not probabilities that add up to 1")
        return scores

    def try_on(self, training: Training) -> Floats:
        """Fit, store, then score the same rows."""
        return self.score(stored(self.fit(training)), training)

    @cached_property
    def fitted(self) -> Fitted:
        return self.fit(self.cohort())

    @cached_property
    def unseen(self) -> Training:
        return self.cohort(seed=1)

    @cached_property
    def scores(self) -> Floats:
        return self.score(self.fitted, self.unseen)

    def _shown(self, features: Features) -> Features:
        """Read-only, since the host shares one matrix between threads."""
        matrix = features.matrix.view()
        matrix.flags.writeable = False
        measured = matrix if features.measured is None else features.measured
        return replace(features, matrix=matrix, measured=measured if self.model.sees_measured else None)


def stored(fitted: Fitted) -> Fitted:
    return replace(fitted, state=state.loads(state.dumps(fitted.state)))


def with_cells(training: Training, **arrays: Any) -> Training:
    """The cohort with another `matrix`, `censoring` or `measured`."""
    return replace(training, features=replace(training.features, **arrays))
