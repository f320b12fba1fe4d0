from dataclasses import replace

import numpy as np
import pytest

from oncosift.plugin import Column, Features, Fitted, Training, state


@pytest.fixture
def cohort():
    """Log-normal markers, of which the first few rise with the class."""

    def make(sizes=(120, 80), width=6, effect=1.0, seed=0, balanced=True, task="detection", names=None):
        random = np.random.default_rng(seed)
        labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
        logs = random.normal(size=(len(labels), width))
        raised = labels[:, None] if task == "detection" else labels[:, None] == np.arange(min(width, 3))
        logs[:, :3] += effect * raised
        features = Features.of(np.exp(logs), names and [Column(name, "ng/mL") for name in names])
        return replace(Training.of(features, labels, seed, task), is_balanced=balanced)

    return make


@pytest.fixture
def fit():
    """Fit as the host does, with the state stored and read back."""

    def run(model, training):
        fitted = model.fit(training)
        return Fitted(
            state.loads(state.dumps(fitted.state)), fitted.out_of_fold, fitted.diagnostics, fitted.notes
        )

    return run
