"""Make a model of any scikit-learn classifier. skops holds the state, so loading it runs no stored code."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from oncosift.arrays import Floats, Ints
from oncosift.errors import OncosiftError
from oncosift.lists import listing
from oncosift.plugin.features import Features
from oncosift.plugin.large import in_blocks, subsample
from oncosift.plugin.model import Fitted, Model, State
from oncosift.plugin.scaling import learn_scaling, scale
from oncosift.plugin.training import Training

_LOG_OF_ZERO = -37.0  # Just under the log of the least that 1 - p can be.
_TREE = "sklearn.tree._tree.Tree"


@dataclass(frozen=True)
class EstimatorModel(Model):
    """Define `estimator`. Scaling, weights, seeds, threads, storage and large cohorts are dealt with here."""

    tasks = ("detection", "origin")
    trusted: ClassVar[tuple[str, ...]] = ()
    """The full names of any types in the fitted estimator that skops does not load by default."""
    most_rows: ClassVar[int] = 20_000

    def estimator(self) -> Any:
        """A new, unfitted classifier or pipeline."""
        raise NotImplementedError(f"{type(self).__name__} does not define estimator")

    def fit(self, training: Training) -> Fitted:
        from sklearn.dummy import DummyClassifier
        from skops.io import dumps

        sample, notes = subsample(training, self.most_rows)
        scaling = learn_scaling(sample)
        inputs = scale(scaling, sample.features.matrix)
        estimator = self.estimator() if inputs.any() else DummyClassifier()
        fixed = {"random_state": training.seed, "n_jobs": 1}
        for name, value in estimator.get_params().items():
            kind = name.rpartition("__")[2]
            if kind == "random_state" or (kind == "n_jobs" and value is not None):
                estimator.set_params(**{name: fixed[kind]})
        if argument := _weight_argument(estimator):
            estimator.fit(inputs, sample.labels, **{argument: sample.weights})
        else:
            rows = _repeated_rows(sample)
            estimator.fit(inputs[rows], sample.labels[rows])
        return Fitted({"scaling": scaling, "estimator": dumps(estimator), "task": training.task}, notes=notes)

    def score(self, state: State, features: Features) -> Floats:
        estimator = self._load(state["estimator"])
        answer = _log_odds if state["task"] == "detection" else _probabilities
        return in_blocks(
            lambda block: answer(estimator, scale(state["scaling"], block)).astype(float),
            features.matrix,
            len(features.columns),
        )

    def cut(self, state: State) -> float:
        return 0.0

    def _load(self, stored: bytes) -> Any:
        from skops.io import get_untrusted_types, loads

        # What is trusted comes from the installed class, never from the state.
        trusted = [_TREE, *self.trusted]
        if strangers := sorted(set(get_untrusted_types(data=stored)) - set(trusted)):
            raise OncosiftError(
                f"The stored {self.name} model holds {listing(strangers)}, which is not trusted, so it was "
                "not loaded. If the estimator needs it, name it in the model class's `trusted`."
            )
        estimator = loads(stored, trusted=trusted)
        if not _trees_are_sound(estimator, set()):
            raise OncosiftError(f"The stored {self.name} model has a damaged tree. Export it again.")
        return estimator


def _weight_argument(estimator: Any) -> str | None:
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        inner = _weight_argument(last)
        return inner and f"{name}__{inner}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def _repeated_rows(training: Training) -> Ints:
    """Each row about as many times as its weight asks, for an estimator that takes no weights."""
    ends = np.round(np.cumsum(training.weights / training.weights.min())).astype(int)
    return np.repeat(np.arange(len(training)), np.diff(ends, prepend=0))


def _log_odds(estimator: Any, inputs: Floats) -> Floats:
    if hasattr(estimator, "decision_function"):
        return np.asarray(estimator.decision_function(inputs))
    with np.errstate(divide="ignore"):
        if hasattr(estimator, "predict_log_proba"):
            logs = estimator.predict_log_proba(inputs)
        else:
            logs = np.log(estimator.predict_proba(inputs))
    control, case = np.nan_to_num(logs, nan=np.nan, neginf=_LOG_OF_ZERO).T
    return np.asarray(case - control)


def _probabilities(estimator: Any, inputs: Floats) -> Floats:
    from scipy.special import softmax

    if hasattr(estimator, "predict_proba"):
        return np.asarray(estimator.predict_proba(inputs))
    logits = estimator.decision_function(inputs)
    if logits.ndim == 1:
        logits = np.column_stack([np.zeros_like(logits), logits])
    return np.asarray(softmax(logits, axis=1))


def _trees_are_sound(part: Any, seen: set[int]) -> bool:
    """scikit-learn follows a tree's indices unchecked, so a damaged one would read outside its memory."""
    from sklearn.tree._tree import Tree

    if id(part) in seen:
        return True
    seen.add(id(part))
    if isinstance(part, Tree):
        if not 0 < part.node_count <= part.capacity:
            return False
        splits = np.flatnonzero(part.children_left != -1)
        children = np.array([part.children_left[splits], part.children_right[splits]])
        inputs = part.feature[splits]
        is_inside = (children > splits) & (children < part.node_count)
        return bool(is_inside.all() and ((inputs >= 0) & (inputs < part.n_features)).all())
    if isinstance(part, np.ndarray):
        part = part.ravel().tolist() if part.dtype == object else []
    members = part if isinstance(part, dict) else getattr(part, "__dict__", {})
    inner = part if isinstance(part, list | tuple) else members.values()
    return all(_trees_are_sound(member, seen) for member in inner)
