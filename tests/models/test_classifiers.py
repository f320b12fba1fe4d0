"""The regression, kNN, SVM and baseline models, against independent implementations."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from oncosift.plugin import Features, Training, learn_scaling, scale, subsample
from oncosift_models.baselines import BestMarker
from oncosift_models.cancerseek import CancerSeek
from oncosift_models.knn import Knn
from oncosift_models.lgbm_ensemble import LgbmEnsemble
from oncosift_models.logistic import Logistic
from oncosift_models.svm import Svm


def standardised(training, unseen):
    scaler = StandardScaler().fit(training.features.matrix, sample_weight=training.weights)
    return scaler.transform(training.features.matrix), scaler.transform(unseen.matrix)


@pytest.mark.parametrize("balanced", [True, False])
def test_unpenalised_logistic_is_maximum_likelihood(cohort, fit, balanced):
    training, unseen = cohort(balanced=balanced), cohort(seed=1).features
    model = Logistic(penalty=0, tame_skew=False)
    inputs = sm.add_constant(training.features.matrix)
    peer = sm.GLM(training.labels, inputs, sm.families.Binomial(), var_weights=training.weights).fit()
    expected = sm.add_constant(unseen.matrix) @ peer.params
    assert model.score(fit(model, training).state, unseen) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("model", [Logistic(), BestMarker(), CancerSeek(markers=())])
def test_explanations_add_up_to_the_score_less_a_constant(cohort, fit, model):
    training = cohort()
    state = fit(model, training).state
    rest = model.score(state, training.features) - model.explain(state, training.features).sum(axis=1)
    assert np.ptp(rest) < 1e-9


@pytest.mark.parametrize(("task", "sizes"), [("detection", (120, 80)), ("origin", (60, 50, 40))])
def test_knn_with_equal_weights_is_the_plain_vote(cohort, fit, task, sizes):
    training, unseen = cohort(sizes, balanced=False, task=task), cohort(seed=1).features
    model = Knn(tame_skew=False, break_ties=False)
    seen, new = standardised(training, unseen)
    expected = KNeighborsClassifier(7).fit(seen, training.labels).predict_proba(new)
    scores = model.score(fit(model, training).state, unseen)
    assert scores == pytest.approx(expected[:, 1] if task == "detection" else expected)


def test_breaking_ties_orders_equal_votes_and_nothing_else(cohort, fit):
    training, unseen = cohort(balanced=False), cohort(seed=1).features
    state = fit(Knn(), training).state
    votes, scores = Knn(break_ties=False).score(state, unseen), Knn().score(state, unseen)
    assert len(set(votes)) <= 8
    assert len(set(scores)) == len(scores)
    assert (np.diff(votes[scores.argsort()]) >= 0).all()


def test_knn_shares_the_vote_between_equally_near_rows(fit):
    training = Training.of(
        Features.of(np.repeat([[1.0], [9.0]], 20, axis=0)), np.repeat([0, 1, 0, 1], [15, 5, 5, 15])
    )
    scores = Knn(break_ties=False).score(fit(Knn(), training).state, Features.of(np.array([[1.0], [9.0]])))
    assert scores == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize("model", [Knn(), Logistic(), Svm(), BestMarker(), LgbmEnsemble(trials=0, members=3)])
def test_scores_do_not_follow_the_training_prevalence(cohort, fit, model):
    unseen = cohort((200, 200), seed=9).features
    rare, common = (
        np.concatenate([model.score(fit(model, cohort(sizes, seed=seed)).state, unseen) for seed in range(3)])
        for sizes in ((240, 60), (60, 240))
    )
    drift = roc_auc_score(np.repeat([0, 1], len(rare)), np.concatenate([rare, common]))
    assert drift == pytest.approx(0.5, abs=0.07)


def test_svm_is_libsvm_with_a_rising_rescale(cohort, fit):
    training, unseen = cohort(), cohort(seed=1).features
    model = Svm(costs=(2.0,), gammas=(0.6,), tame_skew=False)
    state = fit(model, training).state
    seen, new = standardised(training, unseen)
    peer = SVC(C=2, gamma=0.1).fit(seen, training.labels, sample_weight=training.weights)
    margins = (model.score(state, unseen) - model.cut(state)) / state["slope"]
    assert state["slope"] > 0
    assert margins == pytest.approx(peer.decision_function(new), abs=0.01)


def test_svm_origin_agrees_with_libsvm(cohort, fit):
    training = cohort((50, 40, 30, 30), effect=2, task="origin")
    model = Svm(costs=(2.0,), gammas=(0.6,), tame_skew=False)
    seen, _ = standardised(training, training.features)
    peer = SVC(C=2, gamma=0.1).fit(seen, training.labels, sample_weight=training.weights)
    calls = model.score(fit(model, training).state, training.features).argmax(axis=1)
    assert (calls == peer.predict(seen)).mean() > 0.95


def test_svm_grid_matches_cross_validation(cohort, fit):
    training = cohort(balanced=False)
    seen, _ = standardised(training, training.features)
    grid = fit(Svm(tame_skew=False), training).diagnostics["svm_grid"]
    for point in grid:
        peer = SVC(C=point["cost"], gamma=point["gamma"] / 6)
        margins = cross_val_predict(
            peer, seen, training.labels, cv=training.folds, method="decision_function"
        )
        assert point["merit"] == pytest.approx(roc_auc_score(training.labels, margins), abs=0.002)
    assert max(grid, key=lambda point: point["merit"])["is_chosen"]


def test_best_marker_learns_a_falling_marker_and_one_scale(cohort, fit):
    training = cohort(effect=0)
    matrix = training.features.matrix.copy()
    matrix[:, 4] *= 1e6 * np.exp(-2.0 * training.labels)
    training = replace(training, features=Features.of(matrix))
    fitted = fit(BestMarker(), training)
    scores = BestMarker().score(fitted.state, training.features)
    assert fitted.diagnostics["selected_markers"] == [{"marker": "marker 5"}]
    assert roc_auc_score(training.labels, scores) == roc_auc_score(training.labels, -matrix[:, 4])
    assert np.average(scores**2, weights=training.weights) == pytest.approx(1)


def test_cancerseek_zeroes_normal_proteins_but_not_omega(cohort, fit):
    names = ["Ω score", "CEA", "CA 125", "other"]
    training = cohort((300, 200), width=4, names=names, balanced=False)
    model = CancerSeek(markers=("omega", "CEA", "CA-125"))
    inputs = training.features.matrix[:, :3].copy()
    proteins = inputs[:, 1:]
    proteins[proteins <= np.percentile(proteins[training.labels == 0], 95, axis=0)] = 0
    expected = sm.Logit(training.labels, sm.add_constant(inputs)).fit(disp=0).fittedvalues
    assert model.score(fit(model, training).state, training.features) == pytest.approx(expected, abs=1e-3)
    assert "no CA19-9, HGF" in CancerSeek().unsuited(training.features.columns)


def test_the_stored_forest_votes_as_scikit_learn_does(cohort, fit):
    training, unseen = cohort((60, 50, 40), task="origin"), cohort(seed=1).features
    model = CancerSeek(trees=30)
    peer = RandomForestClassifier(30, random_state=0)
    peer.fit(training.features.matrix, training.labels, sample_weight=training.weights)
    assert model.score(fit(model, training).state, unseen) == pytest.approx(peer.predict_proba(unseen.matrix))


def test_scaling_tames_skew_whatever_the_unit(cohort):
    training = cohort((500, 500), effect=0)
    matrix = training.features.matrix * [1, 1, 1, 1, -1, 0]
    scaled, other = (
        scale(learn_scaling(replace(training, features=Features.of(values))), values)
        for values in (matrix, matrix * 1000)
    )
    assert scaled == pytest.approx(other)
    assert np.abs((scaled[:, :4] ** 3).mean(axis=0)).max() < 0.7
    assert not scaled[:, 5].any()


@pytest.mark.parametrize(("balanced", "kept"), [(True, [900, 100]), (False, [990, 10])])
def test_a_subsample_follows_the_weights_and_says_so(cohort, balanced, kept):
    sample, notes = subsample(cohort((9900, 100), balanced=balanced), 1000)
    assert np.bincount(sample.labels).tolist() == kept
    assert "1,000" in notes[0]


def test_a_subsampled_svm_still_scores_every_row_out_of_fold(cohort, fit):
    training = cohort((4000, 40))
    fitted = fit(Svm(most_rows=200), training)
    assert len(fitted.state["vectors"]) <= 200
    assert fitted.notes
    assert roc_auc_score(training.labels, fitted.out_of_fold) > 0.8
