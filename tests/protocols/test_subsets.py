import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression

from oncosift.stats.regression import fit_logistic
from oncosift.stats.subsets import all_subsets, resplits, youden_by_subset


@pytest.fixture
def skewed():
    random = np.random.default_rng(0)
    is_case = random.random(1500) < 0.08
    return np.exp(random.normal(size=(1500, 4)) * [0.5, 1, 1.5, 2] + 0.6 * is_case[:, None]), is_case


def test_the_regression_agrees_with_statsmodels(skewed):
    x, is_case = skewed
    reference = sm.Logit(is_case, sm.add_constant(x)).fit(disp=False)
    np.testing.assert_allclose(
        fit_logistic(x, is_case.astype(float)), [reference.params, reference.bse], rtol=1e-6
    )


def test_all_subsets_at_once_give_the_youden_values_of_a_scikit_learn_loop(skewed):
    x, is_case = skewed
    subsets, splits = all_subsets(4), list(resplits(is_case, 3, seed=0))
    assert len(subsets) == 15
    for (train, test), found in zip(splits, youden_by_subset(x, is_case, subsets, splits), strict=True):
        assert is_case[train].mean() == 0.5
        assert not set(train) & set(test)
        for subset, youden in zip(subsets, found, strict=True):
            model = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-10)
            calls = model.fit(x[train][:, subset], is_case[train]).predict(x[test][:, subset])
            assert youden == pytest.approx(calls[is_case[test]].mean() - calls[~is_case[test]].mean())


def test_separated_classes_and_a_constant_marker_give_a_finite_fit():
    x = np.column_stack([np.arange(20.0), np.ones(20)])
    (intercept, slope, constant), _ = fit_logistic(x, (x[:, 0] > 9).astype(float))
    assert -intercept / slope == pytest.approx(9.5)
    assert constant == 0
