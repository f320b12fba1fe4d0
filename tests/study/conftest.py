import numpy as np
import pytest


@pytest.fixture
def people():
    """Outcomes and markers of made-up people, the cases higher by `shift` in every marker."""

    def draw(count=240, markers=3, shift=1.0, share=0.4, seed=0):
        random = np.random.default_rng(seed)
        is_case = random.permutation(count) < share * count
        return is_case, np.exp(random.normal(size=(count, markers)) + shift * is_case[:, None])

    return draw
