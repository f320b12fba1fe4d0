"""Run the fits of one or more plans. Tasks are pure: they never touch the warehouse."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from oncosift.arrays import Floats
from oncosift.errors import OncosiftError
from oncosift.plugin import Features
from oncosift.study.contenders import Contender
from oncosift.study.fitting import Lock, fit_and_lock
from oncosift.study.group import Group
from oncosift.study.importance import importance
from oncosift.study.inputs import Inputs
from oncosift.study.plan import Plan
from oncosift.study.preparation import Preparation
from oncosift.study.selection import choose_subset
from oncosift.study.splits import Fold
from oncosift.study.workers import Workers

Tables = Mapping[str, Sequence[Mapping[str, Any]]]


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one fit gave. With an error, it gave nothing else."""

    error: str | None = None
    scores: Floats = field(default_factory=lambda: np.empty(0))
    """The held-out rows' scores, or for origin their probability of each of the group's classes."""
    lock: Lock = field(default_factory=lambda: Lock(None, ()))
    """Without its state, unless the caller asked to keep the models."""
    diagnostics: Tables = field(default_factory=dict)
    notes: Sequence[str] = ()


class Fit(NamedTuple):
    fold: Fold
    contender: Contender
    preparation: Preparation
    outcome: Outcome


class _Task(NamedTuple):
    plan: int
    fold: int
    contender: int
    preparation: Preparation
    keeps_model: bool


def execute(plans: Sequence[Plan], pool: Workers, keep_models: bool = False) -> list[list[Fit]]:
    """Each plan's fits. They all share one pool, so that small studies still fill the cores."""
    wanted: dict[tuple[int, int, int], tuple[int, int, Inputs, bool]] = {}
    for number, plan in enumerate(plans):
        for place, contender in enumerate(plan.contenders):
            selects = plan.design.select != "all" and contender.is_selectable
            for name, group in plan.groups.items():
                if not contender.unsuited(group.cohort, plan.design):
                    inputs = contender.inputs(group.cohort, plan.design)
                    folds = (index for index, fold in enumerate(plan.folds) if fold.subgroup == name)
                    wanted |= {(number, index, place): (number, index, inputs, selects) for index in folds}
    distinct = list(dict.fromkeys(wanted.values()))
    prepared = dict(zip(distinct, pool.map(_prepare, plans, distinct, "Preparing folds"), strict=True))
    # Fold by fold, slow and quick models alternate, which makes the estimate of the time left a fair one.
    tasks = [_Task(*key, prepared[need], keep_models) for key, need in sorted(wanted.items())]
    fits: list[list[Fit]] = [[] for _ in plans]
    try:
        outcomes = pool.map(_fit, plans, tasks, "Fitting")
    finally:
        _fold_features.cache_clear()
    for task, outcome in zip(tasks, outcomes, strict=True):
        plan = plans[task.plan]
        fits[task.plan].append(
            Fit(plan.folds[task.fold], plan.contenders[task.contender], task.preparation, outcome)
        )
    return fits


def _prepare(plans: Sequence[Plan], need: tuple[int, int, Inputs, bool]) -> Preparation:
    number, index, inputs, selects = need
    plan, fold = plans[number], plans[number].folds[index]
    group = plan.groups[fold.subgroup]
    if selects:
        inputs = Inputs.of(group.cohort, choose_subset(group, fold.train, plan.design), inputs.covariates)
    return Preparation.learn(group, fold.train, inputs, plan.design)


def _fit(plans: Sequence[Plan], task: _Task) -> Outcome:
    plan = plans[task.plan]
    try:
        return fit_fold(
            plan, plan.folds[task.fold], plan.contenders[task.contender], task.preparation, task.keeps_model
        )
    except OncosiftError as error:
        return Outcome(error=str(error))
    except (
        Exception,
        SystemExit,
    ) as error:  # A plugin can raise anything, and must not cost the others their results.
        return Outcome(error=f"{type(error).__name__}: {error}")


@lru_cache(maxsize=3)
def _fold_features(group: Group, fold: Fold, preparation: Preparation) -> tuple[Features, Features]:
    """Those of the training and the held-out rows. A fold's models run in a row, so they share this work."""
    return (
        preparation.features(group.cohort.take(fold.train), is_training=True),
        preparation.features(group.cohort.take(fold.test)),
    )


def fit_fold(
    plan: Plan, fold: Fold, contender: Contender, preparation: Preparation, keeps_model: bool = False
) -> Outcome:
    """Fit on a fold's training rows, and score its held-out rows."""
    group, model = plan.groups[fold.subgroup], contender.model
    # Each model gets copies, so that one which writes to its features cannot change another's.
    features, held_out = (
        Features(
            each.columns,
            each.matrix.copy("K"),
            each.censoring.copy("K"),
            preparation.inputs.measured(group.cohort.take(rows)) if model.sees_measured else None,
        )
        for each, rows in zip(_fold_features(group, fold, preparation), (fold.train, fold.test), strict=True)
    )
    training = group.training(features, fold.train, plan.design, fold.seed(plan.design.seed))
    kept = np.searchsorted(fold.train, fold.kept)
    lock, fitted = fit_and_lock(model, training, kept, plan.design, plan.ranks_only)
    scores, diagnostics = np.empty(0), dict(fitted.diagnostics)
    if len(fold.test):
        if plan.design.task == "detection":
            scores = lock.scores(model, held_out)
            if fold.repeat == 1 and not plan.ranks_only:
                diagnostics["marker_importance"] = importance(model, lock, held_out, group.labels[fold.test])
        else:
            scores = np.zeros((len(held_out), len(group.classes)))
            known = [group.classes.index(kind) for kind in lock.classes]
            scores[:, known] = lock.probabilities(model, held_out, group.cohort.samples["sex"][fold.test])
    kept_lock = lock if keeps_model else replace(lock, state=None)
    return Outcome(None, scores, kept_lock, diagnostics, fitted.notes)
