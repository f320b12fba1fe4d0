from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_t

from oncosift.plugin import Features, Training
from oncosift_models.sift.clouds import cloud_logits, cloud_shares, fit_clouds


@pytest.fixture
def fitted():
    """Two common types that each raise a marker of their own, and a rare one."""
    types = np.repeat([-1, 0, 1, 2], [300, 200, 100, 3])
    inputs = np.random.default_rng(0).normal(size=(len(types), 4)) + 3 * (types[:, None] == np.arange(4))
    training = replace(Training.of(Features.of(inputs), (types >= 0).astype(int)), cancer_types=types)
    return fit_clouds(inputs, training), inputs


def test_the_logit_is_half_the_log_ratio_of_scipys_densities(fitted):
    clouds, inputs = fitted
    control, *types = (
        multivariate_t(centre, np.linalg.inv(precision), df=8).logpdf(inputs)
        for centre, precision in zip(clouds["centres"], clouds["precisions"], strict=True)
    )
    cases = logsumexp(types, axis=0, b=np.array([[3], [200], [100]]) / 303)
    np.testing.assert_allclose(cloud_logits(clouds, inputs), (cases - control) / 2, atol=1e-9)


def test_each_type_is_explained_by_its_own_marker(fitted):
    assert cloud_shares(fitted[0], 3 * np.eye(4)[:2]).argmax(axis=1).tolist() == [0, 1]
