"""What the training rows say about each input on its own: does it carry signal, and does it drift?"""

import numpy as np

from oncosift.plugin import Floats, Ints, Training

MOST_SHORTLISTED = 60
_EM_STEPS = 20
_LEAST_SIGNAL = 4
_STRONGEST = 3


def group_means(inputs: Floats, groups: Ints) -> tuple[Floats, Ints]:
    """Groups by inputs, and each group's size. The groups are numbered from 0 without gaps."""
    from scipy.sparse import csr_array

    sizes = np.bincount(groups)
    averaging = csr_array((1 / sizes[groups], (groups, np.arange(len(groups)))))
    return np.asarray(averaging @ inputs), sizes


def separation(inputs: Floats, labels: Ints) -> Floats:
    """Each input's chi-squared statistic for a difference between the class means."""
    means, sizes = group_means(inputs, labels)
    between = sizes @ (means - inputs.mean(axis=0)) ** 2
    statistic: Floats = between / np.maximum(inputs.var(axis=0), 1e-12)
    return statistic


def relevance(inputs: Floats, labels: Ints) -> Floats:
    """The chance that each input carries signal, in a mixture of null and informative inputs."""
    from scipy.special import expit, logit

    statistic, freedom = separation(inputs, labels), int(labels.max())
    signal = max(_LEAST_SIGNAL, np.sort(statistic)[-_STRONGEST:].mean() / freedom)
    log_ratio = (statistic * signal / (1 + signal) - freedom * np.log1p(signal)) / 2
    chances = np.full(len(statistic), 0.2)
    for _ in range(_EM_STEPS):
        chances = expit(log_ratio + logit((chances.sum() + 1) / (len(chances) + 2)))
    return chances


def drift(inputs: Floats, training: Training) -> Floats:
    """Each input's variance between batches, beyond what their case mix and chance explain."""
    batches = np.unique(training.batches, return_inverse=True)[1]
    if not batches.any():
        return np.zeros(inputs.shape[1])
    residuals = inputs - group_means(inputs, training.labels)[0][training.labels]
    means, sizes = group_means(residuals, batches)
    excess: Floats = (sizes @ means**2 - (len(sizes) - 1) * residuals.var(axis=0)) / len(inputs)
    return excess.clip(0)


def shortlist(inputs: Floats, labels: Ints) -> Ints:
    """At most `MOST_SHORTLISTED` scaled inputs: those whose classes differ most, in the middle or a tail."""
    if inputs.shape[1] <= MOST_SHORTLISTED:
        return np.arange(inputs.shape[1])
    views = (inputs, inputs.clip(min=1), inputs.clip(max=-1))
    strength = np.max([separation(view, labels) for view in views], axis=0)
    return np.sort(np.argsort(-strength, kind="stable")[:MOST_SHORTLISTED])
