"""A quick cross-validated learner for categories: how well do these facts alone predict the outcome?

Each level scores by its excess of cases in the training folds, and a row's score is the sum over its facts.
A fact that differs no more than chance allows scores nothing, so thousands of them cannot drown a real one.
"""

from collections.abc import Sequence
from math import log, sqrt

import numpy as np
from scipy.special import ndtr

from oncosift.arrays import Bools, Floats, Ints

UNKNOWN = -1
"""The level of a row that a fact says nothing about. Being unknown is never evidence."""

_FOLDS = 10
_BINS = (2, 5, 20)


def deal_folds(is_case: Bools, people: Ints) -> Ints:
    """Each row's fold: the same every time, with people kept whole and cases spread evenly."""
    has_case = np.bincount(people, is_case) > 0
    shuffled = np.random.default_rng(0).permutation(len(has_case))
    folds = np.empty(len(has_case), np.intp)
    folds[shuffled[has_case[shuffled].argsort(kind="stable")]] = np.arange(len(has_case)) % _FOLDS
    return folds[people]


def binned(numbers: Floats) -> list[Ints]:
    """A number as facts at several resolutions, so that both a trend and a narrow band can show."""
    known = np.sort(numbers[~np.isnan(numbers)])
    if not len(known) or known[0] == known[-1]:
        return []
    facts: list[Ints] = []
    for bins in _BINS:
        edges = np.unique(known[np.arange(1, bins) * len(known) // bins])
        # A value that many rows share is a level of its own.
        levels = np.searchsorted(edges, numbers, "left") + np.searchsorted(edges, numbers, "right")
        facts.append(np.where(np.isnan(numbers), UNKNOWN, levels).astype(np.int8))
    return facts


def held_out_scores(facts: Sequence[Ints], is_case: Bools, folds: Ints) -> tuple[Floats, Floats]:
    """Each row's score from the other folds, and how much each fact's scores agree with the outcome."""
    scores, agreement = np.zeros(len(is_case)), np.zeros(len(facts))
    for place, levels in enumerate(facts):
        cells = (levels.astype(np.intp) - UNKNOWN) * _FOLDS + folds
        size = (int(levels.max()) + 2) * _FOLDS
        rows, cases = (
            np.bincount(it, minlength=size).reshape(-1, _FOLDS)[1:] for it in (cells, cells[is_case])
        )
        effects = _effects(_others(rows), _others(cases), log(len(facts)))
        if effects.any():
            scores += np.concatenate([np.zeros(_FOLDS), effects.ravel()])[cells]
            agreement[place] = (effects * (cases - rows * cases.sum() / rows.sum())).sum()
    return scores, agreement


def _others(counts: Ints) -> Floats:
    others: Floats = counts.sum(axis=1, keepdims=True, dtype=np.float64) - counts
    return others


def _effects(rows: Floats, cases: Floats, hurdle: float) -> Floats:
    """Levels by folds: each level's shift in log-odds, shrunk by how much levels really differ."""
    share = cases.sum(axis=0) / rows.sum(axis=0).clip(1)
    excess, information = cases - rows * share, rows * share * (1 - share)
    chi_square = (excess**2 / information.clip(1e-12)).sum(axis=0)
    total = information.sum(axis=0).clip(1e-12)
    exposure = (total - (information**2).sum(axis=0) / total).clip(1e-6)
    spread = (chi_square - ((rows > 0).sum(axis=0) - 1) - hurdle).clip(0) / exposure
    effects: Floats = excess * spread / (information * spread + 1)
    return effects


def chance_of_auc(auc: float, cases: int, controls: int, *, is_cross_validated: bool) -> float:
    """The one-sided p-value of an AUC among this many people.

    Cross-validation uses every pair of rows twice, once from each side, and that doubles the variance.
    """
    variance = (cases + controls + 1) / (12 * cases * controls) * (2 if is_cross_validated else 1)
    return float(ndtr((0.5 - auc) / sqrt(variance)))
