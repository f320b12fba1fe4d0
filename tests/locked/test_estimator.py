import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import RocCurveDisplay, get_scorer, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, cross_val_score

import oncosift


def test_it_scores_polars_pandas_and_arrow(model, samples):
    locked, results = oncosift.load(model), oncosift.predict(model, samples)
    mixed = samples.to_pandas().astype(object)
    mixed["CEA (ng/mL)"] = [cell if str(cell)[0] in "<nN" else float(cell) for cell in mixed["CEA (ng/mL)"]]
    for table in (samples, samples.lazy(), samples.to_arrow(), samples.to_pandas(), mixed):
        np.testing.assert_allclose(locked.decision_function(table), results["score"] - results["threshold"])
    assert locked.predict(samples).tolist() == results["is_positive"].to_list()
    assert oncosift.predict(model, mixed.set_index("sample_id"))["sample_id"].equals(samples["sample_id"])
    with pytest.raises(oncosift.OncosiftError, match="bind by name"):
        locked.predict(np.ones((3, 8)))


@pytest.mark.parametrize("prevalence", [None, 0.01])
def test_it_fits_into_scikit_learn(model, samples, prevalence):
    locked, table = oncosift.load(model, prevalence=prevalence), samples.to_pandas()
    truth = (samples["diagnosis"] == "cancer").to_numpy()
    auc = roc_auc_score(truth, oncosift.predict(model, samples)["score"])
    assert auc > 0.9
    assert get_scorer("roc_auc")(locked, table, truth) == auc
    assert get_scorer("roc_auc")(FrozenEstimator(locked).fit(table, ~truth), samples, truth) == auc
    assert RocCurveDisplay.from_estimator(locked, table, truth, ax=Figure().subplots()).roc_auc == auc
    assert cross_val_score(locked, table, truth, cv=2, scoring="recall").min() > 0.5
    strict = FixedThresholdClassifier(
        FrozenEstimator(locked), threshold=1, response_method="decision_function"
    )
    assert 0 < strict.fit(table, truth).predict(table).sum() < locked.predict(table).sum()
    assert hasattr(locked, "predict_proba") == bool(prevalence)
    if prevalence:
        np.testing.assert_allclose(locked.predict_proba(table)[:, 1], oncosift.predict(locked, table)["risk"])


def test_an_origin_model_is_a_classifier_of_types(stocked, samples):
    locked, cases = oncosift.export("origin", "origin.model"), samples.filter(diagnosis="cancer")
    assert locked.classes_.tolist() == sorted(set(cases["cancer_type"]))
    assert get_scorer("roc_auc_ovr")(locked, cases, cases["cancer_type"]) > 0.85
    assert locked.score(cases, cases["cancer_type"]) > 0.6


def test_a_row_without_a_result_is_never_given_a_call(model, samples):
    empty = pl.concat([samples.head(2), samples.clear(1)])
    with pytest.raises(oncosift.OncosiftError, match="row 2: No marker has a result"):
        oncosift.load(model).predict(empty)
