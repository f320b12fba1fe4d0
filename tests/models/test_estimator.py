from dataclasses import dataclass

import numpy as np
import pytest
import skops.io
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from oncosift.plugin import EstimatorModel, OncosiftError, assert_conforms
from oncosift_models.comparators import RandomForest
from oncosift_models.logistic import Logistic


def wrap(make):
    @dataclass(frozen=True)
    class Wrapped(EstimatorModel):
        name = "wrapped"

        def estimator(self):
            return make()

    return Wrapped()


def test_a_pipeline_gets_the_scaling_and_the_weights(cohort, fit):
    training = cohort((180, 20))
    model = wrap(lambda: make_pipeline(PCA(), LogisticRegression(tol=1e-6)))
    expected = Logistic().score(fit(Logistic(), training).state, training.features)
    assert model.score(fit(model, training).state, training.features) == pytest.approx(expected, abs=0.01)


def test_an_estimator_that_takes_no_weights_gets_repeated_rows(cohort, fit):
    stored = fit(wrap(LinearDiscriminantAnalysis), cohort((170, 30))).state["estimator"]
    assert skops.io.loads(stored).priors_ == pytest.approx([0.5, 0.5], abs=0.02)


def test_a_wrapped_estimator_keeps_the_contract():
    assert_conforms(wrap(LinearDiscriminantAnalysis))


def test_a_stored_function_is_refused_and_never_called(cohort, fit, capsys):
    training, model = cohort(), wrap(LogisticRegression)
    state = fit(model, training).state
    state["estimator"] = skops.io.dumps(make_pipeline(FunctionTransformer(print), LogisticRegression()))
    with pytest.raises(OncosiftError, match=r"builtins\.print, which is not trusted"):
        model.score(state, training.features)
    assert not capsys.readouterr().out


@pytest.mark.parametrize("field", ["children_left", "children_right", "feature"])
def test_a_damaged_tree_is_refused(cohort, fit, field):
    training, model = cohort(), RandomForest(trees=3)
    state = fit(model, training).state
    forest = skops.io.loads(state["estimator"], trusted=["sklearn.tree._tree.Tree"])
    np.put(getattr(forest.estimators_[2].tree_, field), 0, 10**6)
    with pytest.raises(OncosiftError, match="damaged tree"):
        model.score(state | {"estimator": skops.io.dumps(forest)}, training.features)
