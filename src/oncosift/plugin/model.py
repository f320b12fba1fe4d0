"""The contract between the host and a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from oncosift.arrays import Floats
from oncosift.plugin.features import Column, Features
from oncosift.plugin.training import Training

type State = Any
"""Plain data: numbers, text, bytes, None, numeric arrays, and lists and text-keyed dicts of these."""


@dataclass(frozen=True)
class Fitted:
    """What `fit` may return in place of a bare state."""

    state: State
    out_of_fold: Floats | None = None
    """A detection score for each training row, from a fit that held its inner fold out. Saves five refits."""
    diagnostics: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    """Tables by name, each a list of rows. They land in the `diagnostics` relation."""
    notes: Sequence[str] = ()
    """Sentences for the user, such as an approximation that was made."""


@dataclass(frozen=True)
class Model:
    """A frozen dataclass whose fields are the model's options. Its docstring's first line describes it."""

    name: ClassVar[str]
    tasks: ClassVar[tuple[str, ...]] = ("detection",)
    """`detection`, `origin` or both."""
    runs_by_default: ClassVar[bool] = False
    keeps_own_cut: ClassVar[bool] = False
    """Call samples by `cut` even where the study locks thresholds."""
    keeps_training_rows: ClassVar[bool] = False
    """The state holds patients' values, so an export must say so."""
    sees_measured: ClassVar[bool] = False
    """Give `Features.measured`. Only for fixed rules: a fitted model would learn gaps and limits."""

    def fit(self, training: Training) -> State | Fitted:
        """Scale, select, tune and fit. Use one thread, and no randomness but `training.seed`."""
        raise NotImplementedError(f"{type(self).__name__} does not define fit")

    def score(self, state: State, features: Features) -> Floats:
        """Finite scores, higher for more suspicious. For origin, a probability per row and class."""
        raise NotImplementedError(f"{type(self).__name__} does not define score")

    def explain(self, state: State, features: Features) -> Floats | None:
        """Rows by columns: each input's share of each detection score. Optional."""
        return None

    def cut(self, state: State) -> float | None:
        """The model's own cut, if it has one: a score above it is positive."""
        return None

    def unsuited(self, columns: Sequence[Column], task: str = "detection") -> str | None:
        """Why the model cannot do this task with these inputs, if it cannot."""
        return None
