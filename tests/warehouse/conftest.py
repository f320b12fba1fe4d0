import numpy as np
import pytest

import oncosift


@pytest.fixture
def cohort(store):
    """Stores the cohort `c`. Each seed gives other results."""

    def stored(seed=0):
        is_case = np.arange(80) < 30
        store(is_case, np.random.default_rng(seed).normal(size=(80, 2)) + is_case[:, None])

    stored()
    return stored


@pytest.fixture
def study(cohort):
    oncosift.run("c", name="s", model="logistic", folds=3, undersample=1)
