from math import log

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import roc_auc_score

from oncosift.plugin import Features, Training
from oncosift_models.a1de import A1de, BaggedA1de
from oncosift_models.discretise import cut_points


def test_a_hand_computed_example(fit):
    # Of two markers that are low (0) or high (1):   00  01  10  11
    #                                     controls   14   3   2   1
    #                                     cases       1   2   4  13
    patterns = np.array([[0, 0], [0, 1], [1, 0], [1, 1.0]] * 2)
    rows = np.repeat(patterns, [14, 3, 2, 1, 1, 2, 4, 13], axis=0)
    training = Training.of(Features.of(rows), np.repeat([0, 1], 20))
    # For 10, each parent gives (n(class, parent) + 1/4) * (n(class, both) + 1/2) / (n(class, parent) + 1).
    case = 17.25 * 4.5 / 18 + 5.25 * 4.5 / 6
    control = 3.25 * 2.5 / 4 + 16.25 * 2.5 / 17
    score = A1de().score(fit(A1de(), training).state, Features.of(np.array([[1.0, 0.0]])))
    assert score == pytest.approx([log(case / control)])


def test_the_cuts_of_iris_are_the_well_known_ones():
    values, species = load_iris(return_X_y=True)
    cuts = [cut_points(column, np.eye(3)[species])[0].round(2).tolist() for column in values.T]
    assert cuts == [[5.55, 6.15], [2.95, 3.35], [2.45, 4.75], [0.8, 1.75]]


def test_a_few_heavily_weighted_cases_are_not_taken_for_evidence(cohort, fit):
    state = fit(A1de(), cohort((2000, 20), width=40, effect=0)).state
    assert len(state["places"]) <= 4


def test_bagging_keeps_the_informative_markers(cohort, fit):
    training, unseen = (cohort((200, 200), width=20, seed=seed) for seed in (0, 1))
    model = BaggedA1de(top_k=3)
    fitted = fit(model, training)
    assert [row["marker"] for row in fitted.diagnostics["selected_markers"]] == training.features.names[:3]
    assert not np.allclose(*fitted.state["pairs"][:2])
    assert roc_auc_score(unseen.labels, model.score(fitted.state, unseen.features)) > 0.78
