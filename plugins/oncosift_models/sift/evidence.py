"""What the training rows say about each input on its own: does it carry signal?"""

import numpy as np

from oncosift.plugin import Floats, Ints, group_means

MOST_SHORTLISTED = 60
_EM_STEPS = 20
_LEAST_SIGNAL = 4
_STRONGEST = 3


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


def shortlist(inputs: Floats, labels: Ints) -> Ints:
    """At most `MOST_SHORTLISTED` scaled inputs: those whose classes differ most, in the middle or a tail."""
    if inputs.shape[1] <= MOST_SHORTLISTED:
        return np.arange(inputs.shape[1])
    views = (inputs, inputs.clip(min=1), inputs.clip(max=-1))
    strength = np.max([separation(view, labels) for view in views], axis=0)
    return np.sort(np.argsort(-strength, kind="stable")[:MOST_SHORTLISTED])
