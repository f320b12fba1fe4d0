"""A model that overfits scores new rows toward its larger class, however the rows were weighted.

Fits on batches with different case mixes then disagree on where the middle is. So each fit measures its
own lean on people that it held out, and takes it off.
"""

from dataclasses import replace

import numpy as np

from oncosift.plugin import Floats, Ints, Training


def person_folds(training: Training, count: int) -> list[tuple[Ints, Ints]]:
    """Folds that each have the whole training set's batches and case mix."""
    return replace(training, batches=np.zeros_like(training.batches)).deal(count)


def leans(training: Training) -> bool:
    """With equal weights, scores are meant to follow the prevalence."""
    return training.task == "detection" and training.is_balanced


def lean(held_out: Floats, training: Training) -> float:
    """The point midway between the mean held-out scores of cases and controls."""
    return float(np.average(held_out, weights=training.weights))
