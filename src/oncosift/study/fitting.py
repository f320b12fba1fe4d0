"""Fit one model, and lock its scale, threshold and calibration on the training rows' out-of-fold scores."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.special import expit, logit

from oncosift.arrays import Floats, Ints
from oncosift.errors import OncosiftError
from oncosift.plugin import Features, Fitted, Model, State, Training
from oncosift.plugin.state import dumps, loads
from oncosift.stats.regression import fit_logistic
from oncosift.stats.threshold import lock_threshold
from oncosift.study.design import Design
from oncosift.study.smote import oversample

_ONLY_IN = {
    "female": re.compile(
        r"ovar|cervi[xc]|uter(us|ine)|endometri|vulva|vagina|fallopian|gyna?ecolog|\b([hl]gso?c|eoc|ovca|ucec|cesc)\b",
        re.I,
    ),
    "male": re.compile(r"prostat|\btest[ie][sc]|peni(s|le)|\b(prad|m?crpc|tgct)\b", re.I),
}


@dataclass(frozen=True, eq=False)
class Lock:
    """A fitted model, as plain data."""

    state: State
    classes: tuple[str, ...]
    centre: float = 0.0
    spread: float = 1.0
    threshold: float = 0.0
    has_own_cut: bool = False
    calibration: tuple[float, float] | None = None
    """The intercept and slope that turn a score into a log likelihood ratio."""

    def scores(self, model: Model, features: Features) -> Floats:
        """Detection scores, on the scale that all folds share."""
        return (_checked(model.score(self.state, features), (len(features),)) - self.centre) / self.spread

    def risks(self, scores: Floats, prevalence: float) -> Floats:
        intercept, slope = self.calibration or (np.nan, np.nan)
        return np.asarray(expit(intercept + slope * scores + logit(prevalence)))

    def probabilities(self, model: Model, features: Features, sexes: pl.Series) -> Floats:
        """Rows by classes, with none for a type that cannot occur in a person's sex."""
        shares = _checked(model.score(self.state, features), (len(features), len(self.classes)))
        if (shares < 0).any():
            raise OncosiftError("For origin, score must return probabilities, and some were negative.")
        is_possible = np.ones(shares.shape, bool)
        for sex, other in (("female", "male"), ("male", "female")):
            theirs = [bool(_ONLY_IN[other].search(kind)) for kind in self.classes]
            is_possible &= ~np.outer(sexes.eq_missing(sex).to_numpy(), theirs)
        is_possible |= ~is_possible.any(axis=1, keepdims=True)
        shares = (shares + 1e-12) * is_possible
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def _checked(scores: Floats, shape: tuple[int, ...]) -> Floats:
    scores = np.asarray(scores, float)
    if scores.shape != shape:
        raise OncosiftError(f"score returned the shape {scores.shape} in place of {shape}.")
    if not np.isfinite(scores).all():
        raise OncosiftError("score returned values that are not finite.")
    return scores


def fit_and_lock(
    model: Model, training: Training, kept: Ints, design: Design, ranks_only: bool = False
) -> tuple[Lock, Fitted]:
    """`kept` are the rows to fit on. With `ranks_only`, no threshold is needed, and none is locked."""
    is_wanted = len(kept) == len(training) and not (ranks_only or design.smote or design.cut == "own")
    fitted = _fit(model, replace(training, wants_out_of_fold=is_wanted), kept, design)
    # Scoring with the stored copy means that the model evaluated is the model kept.
    lock = Lock(loads(dumps(fitted.state)), training.classes)
    if design.task == "origin" or ranks_only:
        return lock, fitted
    is_own = design.cut == "own" or (design.cut == "auto" and model.keeps_own_cut)
    cut = model.cut(lock.state) if is_own else None
    if cut is not None:
        lock = replace(lock, threshold=float(cut), has_own_cut=True)
        if design.cut == "own":
            return lock, fitted
    scores = _out_of_fold(model, training, fitted, kept, design)
    is_control = training.labels == 0
    if cut is None:
        centre, spread = _control_scale(scores[is_control], scores)
        scores = (scores - centre) / spread
        threshold = lock_threshold(scores[is_control], training.specificity)
        lock = replace(lock, centre=centre, spread=spread, threshold=threshold)
    return replace(lock, calibration=_calibrate(scores, training.labels)), fitted


def _fit(model: Model, training: Training, rows: Ints, design: Design) -> Fitted:
    part = training if len(rows) == len(training) else training.take(rows)
    result = model.fit(oversample(part) if design.smote else part)
    return result if isinstance(result, Fitted) else Fitted(result)


def inner_scores(model: Model, training: Training, design: Design) -> Floats:
    """The out-of-fold scores that a threshold would be locked on."""
    rows = np.arange(len(training))
    return _out_of_fold(model, training, _fit(model, training, rows, design), rows, design)


def _out_of_fold(model: Model, training: Training, fitted: Fitted, kept: Ints, design: Design) -> Floats:
    """A score for every training row, undersampled or not, from a fit that held its inner fold out."""
    if fitted.out_of_fold is not None and len(kept) == len(training) and not design.smote:
        return _checked(fitted.out_of_fold, (len(training),))
    scores = np.full(len(training), np.nan)
    for inside, outside in training.folds:
        rows = inside[np.isin(inside, kept)]
        # Undersampling may have kept none of a class in these batches.
        rows = rows if np.bincount(training.labels[rows], minlength=2).all() else inside
        state = _fit(model, replace(training, wants_out_of_fold=False), rows, design).state
        scores[outside] = _checked(model.score(state, training.features.take(outside)), (len(outside),))
    if np.isnan(scores).any():
        raise OncosiftError("The training part has too few people to lock a threshold on.")
    return scores


def _control_scale(controls: Floats, everyone: Floats) -> tuple[float, float]:
    """Where controls score and how widely. A wild control or two does not set the scale."""
    tamed = np.clip(controls, *np.quantile(controls, [0.02, 0.98]))
    return float(tamed.mean()), float(max(tamed.std(), 0.05 * everyone.std()) or 1.0)


def _calibrate(scores: Floats, labels: Ints) -> tuple[float, float]:
    """Platt's method with the classes weighted alike. A higher score never gets a lower risk."""
    sizes = np.bincount(labels)
    targets = np.where(labels == 1, (sizes[1] + 1) / (sizes[1] + 2), 1 / (sizes[0] + 2))
    (intercept, slope), _ = fit_logistic(scores[:, None], targets, len(labels) / (2 * sizes[labels]))
    return (float(intercept), float(slope)) if slope > 0 else (0.0, 0.0)
