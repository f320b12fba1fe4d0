"""A score's direction, its call and its risk follow one rule, whatever the model."""

import numpy as np
import polars as pl
import pytest

from oncosift import run, sql

QUICK = {"folds": 3, "specificity": 0.9, "baselines": False}
CALLS = "FROM predictions JOIN samples USING (sample_id)"


def test_a_score_that_runs_backwards_is_not_turned_round(store, people):
    store(*people(shift=-2))
    options = {"combined-threshold": {"cutoffs": {"m0": 1}}}
    board = run("c", name="s", model="combined-threshold", options=options, **QUICK)
    assert board["auc"].item() < 0.2


def test_tied_scores_are_called_together_and_the_specificity_is_that_achieved(store, people):
    store(*people())
    board = run("c", name="s", model="knn", options={"knn": {"break_ties": False}}, weights="equal", **QUICK)
    calls = sql(CALLS)
    on_threshold = calls.filter(pl.col("score") == pl.col("threshold"))
    assert on_threshold.height > 5
    assert not on_threshold["is_positive"].any()
    achieved = 1 - calls.filter(is_case=False)["is_positive"].mean()
    assert board["specificity"].item() == pytest.approx(achieved)
    assert achieved != pytest.approx(0.9)


def test_an_svm_s_call_and_risk_both_follow_its_score(store, people):
    store(*people())
    run("c", name="s", model="svm", **QUICK)
    for fold in sql(f"{CALLS} ORDER BY score").partition_by("fold"):
        assert (fold["is_positive"] == (fold["score"] > fold["threshold"])).all()
        assert (np.diff(fold["risk"]) >= 0).all()
        assert fold.filter("is_positive")["risk"].min() > fold.filter(is_positive=False)["risk"].max()
