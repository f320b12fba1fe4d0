"""Random search for LightGBM's settings, in which the weaker trials leave after each fold."""

from math import ceil

import numpy as np

from oncosift.plugin import Floats, Training
from oncosift_models.lgbm_ensemble.boosting import Binned, Trial, balanced_accuracy, log_probabilities
from oncosift_models.lgbm_ensemble.selection import Rows

_SHARE_KEPT = 1 / 3


def draw_trials(count: int, seed: int) -> list[Trial]:
    random = np.random.default_rng(seed)
    return [
        Trial(int(random.integers(50, 501)), int(random.integers(8, 65)), 0.01 * 30 ** random.random())
        for _ in range(count)
    ]


def search(training: Training, count: int, prunes: bool) -> tuple[Trial, Rows]:
    """The trial with the best balanced accuracy on the inner folds, and a row for each trial."""
    if not training.folds or not count:
        return Trial(), []
    trials, binned = draw_trials(count, training.seed), Binned(training)
    held_out: list[list[Floats]] = [[] for _ in trials]
    merits = [(0.0, 0.0)] * count
    racing = list(range(count))
    for done, (rows, held) in enumerate(training.folds, 1):
        part, matrix = binned.part(rows), training.features.matrix[held]
        seen = np.concatenate([held for _, held in training.folds[:done]])
        labels = training.labels[seen]
        for place in racing:
            held_out[place].append(log_probabilities(binned.boost(part, trials[place]), matrix))
            logs = np.vstack(held_out[place])
            likelihood = float(training.weights[seen] @ logs[np.arange(len(seen)), labels])
            merits[place] = (balanced_accuracy(logs, labels), likelihood)
        racing.sort(key=merits.__getitem__, reverse=True)
        # Held-out batches of one class would favour whichever trial leans that way, so wait for another.
        if prunes and np.ptp(labels):
            racing = racing[: max(2, ceil(len(racing) * _SHARE_KEPT))]
    table = [
        {
            "trial": place + 1,
            **trial._asdict(),
            "folds": len(held_out[place]),
            "balanced_accuracy": merits[place][0],
            "is_chosen": place == racing[0],
        }
        for place, trial in enumerate(trials)
    ]
    return trials[racing[0]], table
