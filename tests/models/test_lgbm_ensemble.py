from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from lightgbm import Booster
from scipy.special import expit
from scipy.stats import pearsonr
from sklearn.metrics import mutual_info_score, roc_auc_score

from oncosift.plugin import Features, Training
from oncosift_models.lgbm_ensemble import LgbmEnsemble
from oncosift_models.lgbm_ensemble.selection import drop_correlated, information

QUICK = LgbmEnsemble(trials=3, members=3)


def test_information_matches_scikit_learn():
    random = np.random.default_rng(0)
    labels = random.integers(0, 2, 800)
    values = random.integers(0, 3, (800, 2)) + np.outer(labels, [1, 0])
    training = replace(Training.of(Features.of(values.astype(float)), labels), is_balanced=False)
    assert information(training) == pytest.approx([mutual_info_score(labels, own) for own in values.T])


def test_the_less_informative_of_a_correlated_pair_is_removed():
    random = np.random.default_rng(0)
    labels, values = random.integers(0, 2, 600), random.normal(size=(600, 4))
    values[:, 1] += 2 * labels
    values[:, 0] -= values[:, 1] * 0.8
    values[:, 3] = 0.1
    kept, (pair,) = drop_correlated(Training.of(Features.of(values), labels), 0.5)
    assert kept.tolist() == [1, 2, 3]
    assert pair["removed"] == "marker 1"
    assert pair["correlation"] == pytest.approx(pearsonr(values[:, 0], values[:, 1]).statistic)


def test_the_tables_describe_the_pipeline_and_the_score_is_the_weighted_mean(cohort, fit):
    training, model = cohort(width=40, effect=1.2), LgbmEnsemble()
    fitted = fit(model, training)
    tables, state = fitted.diagnostics, fitted.state
    assert np.bincount([row["round"] for row in tables["selection_rounds"]]).tolist() == [
        0,
        10,
        10,
        10,
        10,
        8,
    ]
    selected = {row["marker"] for row in tables["selected_markers"]}
    assert selected == {row["marker"] for row in tables["selection_rounds"]} >= {"marker 1", "marker 2"}
    assert len(tables["search_trials"]) == 20
    finalists = [row for row in tables["search_trials"] if row["folds"] == 5]
    (chosen,) = (row for row in finalists if row["is_chosen"])
    assert len(finalists) == 2
    assert chosen["balanced_accuracy"] == max(row["balanced_accuracy"] for row in finalists)
    accuracies = [row["balanced_accuracy"] for row in tables["fold_weights"]]
    members = [
        Booster(model_str=text).predict(training.features.matrix[:, state["places"]])
        for text in state["boosters"]
    ]
    scores = model.score(state, training.features)
    assert len(members) == 10
    assert expit(scores - model.cut(state)) == pytest.approx(np.average(members, axis=0, weights=accuracies))
    assert pearsonr(model.explain(state, training.features).sum(axis=1), scores).statistic > 0.97


def test_without_pruning_every_trial_runs_every_fold(cohort, fit):
    trials = fit(replace(QUICK, prune_trials=False), cohort()).diagnostics["search_trials"]
    assert [row["folds"] for row in trials] == [5, 5, 5]


def test_selection_does_not_flatter_the_out_of_fold_scores(cohort, fit):
    noise = [cohort((50, 50), width=400, effect=0, seed=seed) for seed in range(3)]
    aucs = [roc_auc_score(training.labels, fit(QUICK, training).out_of_fold) for training in noise]
    assert np.mean(aucs) < 0.6


def test_the_members_honour_the_weights(cohort, fit):
    flat = cohort((180, 20), width=1)
    flat = replace(flat, features=Features.of(np.ones((200, 1))), wants_out_of_fold=False)
    for is_balanced, expected in ((True, 0.5), (False, 0.1)):
        fitted = fit(QUICK, replace(flat, is_balanced=is_balanced))
        assert expit(QUICK.score(fitted.state, flat.features)) == pytest.approx(expected, abs=0.01)
        assert fitted.out_of_fold is None


def test_fits_in_threads_equal_a_fit_alone(cohort):
    training = cohort()
    with ThreadPoolExecutor(2) as pool:
        states = [fitted.state["boosters"] for fitted in pool.map(QUICK.fit, [training] * 2)]
    assert states == [QUICK.fit(training).state["boosters"]] * 2
