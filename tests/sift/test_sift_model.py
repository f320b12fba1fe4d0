from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from oncosift.plugin import Features, Training, batch_drift
from oncosift.plugin.state import dumps, loads
from oncosift_models.sift import Sift, blend, model


def shifted(levels, is_case, rng):
    levels[:, :3] += is_case[:, None] * [1.0, -1.0, 0.5]


def shed(levels, is_case, rng):
    """Each case moves one of three markers far, and the first goes either way."""
    marker = rng.integers(3, size=len(levels))
    sign = np.where(marker == 0, rng.choice([-1, 1], len(levels)), 1)
    levels[np.arange(len(levels)), marker] += 4 * is_case * sign


def dense(levels, is_case, rng):
    levels += is_case[:, None] * 2.5 / levels.shape[1] ** 0.5


def sparse(levels, is_case, rng):
    levels[:, -3:] += is_case[:, None] * 1.0


def contrast(levels, is_case, rng):
    levels[:, :2] = 0.3 * levels[:, :2] + rng.normal(0, 2, (len(levels), 1))
    levels[:, 0] += 0.8 * is_case


def crossed(levels, is_case, rng):
    levels[:, 1] = np.abs(levels[:, 1]) * np.sign(levels[:, 0]) * (2 * is_case - 1)


def noise(levels, is_case, rng):
    pass


def cohort(plant, people=400, markers=6, seed=0, form=np.exp):
    rng = np.random.default_rng(seed)
    labels, levels = rng.permutation(people) % 2, rng.standard_normal((people, markers))
    plant(levels, labels, rng)
    return Training.of(Features.of(form(levels)), labels, seed)


def scores(fitted, training):
    return Sift().score(loads(dumps(fitted.state)), training.features)


@pytest.mark.parametrize(
    ("plant", "people", "markers", "form", "least"),
    [
        (shifted, 100, 4, np.exp, 0.82),  # The best possible is 0.856.
        (shifted, 300, 8, lambda levels: levels - 5, 0.83),
        (shed, 400, 8, np.exp, 0.96),
        (shed, 400, 8, np.negative, 0.96),
        (shed, 300, 400, np.exp, 0.94),
        (dense, 300, 200, np.exp, 0.89),
        (sparse, 200, 1000, np.exp, 0.85),  # The best possible is 0.890.
        (contrast, 400, 10, np.exp, 0.84),
        (crossed, 800, 4, np.exp, 0.97),
    ],
)
def test_it_finds_each_shape_of_signal(plant, people, markers, form, least):
    fitted = Sift().fit(cohort(plant, people, markers, form=form))
    unseen = cohort(plant, 2000, markers, seed=1, form=form)
    assert roc_auc_score(unseen.labels, scores(fitted, unseen)) > least


def test_out_of_fold_scores_find_nothing_in_wide_noise():
    noises = [cohort(noise, 120, 300, seed) for seed in range(6)]
    aucs = [roc_auc_score(rows.labels, Sift().fit(rows).out_of_fold) for rows in noises]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("plant", [shifted, shed])
def test_a_threshold_from_out_of_fold_scores_holds_on_new_controls(plant):
    training, unseen = cohort(plant, 2000), cohort(plant, 10_000, seed=1)
    fitted = Sift().fit(training)
    threshold = np.quantile(fitted.out_of_fold[training.labels == 0], 0.95)
    assert (scores(fitted, unseen)[unseen.labels == 0] <= threshold).mean() == pytest.approx(0.95, abs=0.02)


def test_the_model_is_the_same_without_out_of_fold_scores():
    training = cohort(shed)
    spared = Sift().fit(replace(training, wants_out_of_fold=False))
    assert spared.out_of_fold is None
    assert dumps(spared.state) == dumps(Sift().fit(training).state)


@pytest.mark.parametrize("markers", [1, 6, 100])
def test_explanations_add_up_to_the_score(markers, monkeypatch):
    monkeypatch.setattr(model, "weigh", lambda _: np.arange(1, 8) / 28)
    training = cohort(shed, markers=max(3, markers))
    training = replace(training, features=training.features.select(range(markers)[::-1]))
    fitted = Sift().fit(training)
    shares = Sift().explain(loads(dumps(fitted.state)), training.features)
    assert np.ptp(scores(fitted, training) - shares.sum(axis=1)) < 1e-9


def test_an_explanation_names_the_marker_that_was_shed():
    fitted = Sift().fit(cohort(shed, markers=100))
    rows = np.ones((2, 100))
    rows[0, 1] = rows[1, 2] = 100
    assert Sift().explain(fitted.state, Features.of(rows)).argmax(axis=1).tolist() == [1, 2]


def test_units_do_not_matter():
    fits = [cohort(shed, form=lambda levels, unit=unit: np.exp(levels) * unit) for unit in (1, 1024)]
    first, second = (scores(Sift().fit(training), training) for training in fits)
    assert first == pytest.approx(second, abs=1e-4)


def test_the_blend_follows_the_signal():
    def weights(plant):
        table = Sift().fit(cohort(plant, 800)).diagnostics["blend"]
        assert sum(row["weight"] for row in table) == pytest.approx(1)
        return sum(row["weight"] for row in table if row["part"].endswith("line"))

    assert weights(shifted) > 0.6
    assert weights(crossed) < 0.3


def test_drift_is_the_variance_between_batches_less_their_case_mix():
    rng = np.random.default_rng(0)
    batches = rng.integers(200, size=6000)
    labels = (rng.random(6000) < batches / 200).astype(int)
    inputs = rng.standard_normal((6000, 2)) + np.column_stack([3 * labels, rng.normal(0, 0.5, 200)[batches]])
    training = replace(Training.of(Features.of(inputs), labels), batches=batches)
    assert batch_drift(inputs, training) == pytest.approx([0, 0.25], abs=0.06)


def test_a_large_cohort_is_subsampled_and_says_so(monkeypatch):
    for module in (blend, model):
        monkeypatch.setattr(module, "MOST_ROWS", 300)
    training = cohort(shifted, 3000, 70)
    fitted = Sift().fit(training)
    assert "random 300" in fitted.notes[0]
    assert "60 strongest" in fitted.notes[1]
    assert roc_auc_score(training.labels, fitted.out_of_fold) > 0.8


@pytest.mark.parametrize(("types", "markers"), [(2, 4), (4, 8), (4, 300)])
def test_origin_names_the_type_whose_marker_is_high(types, markers):
    def typed(seed):
        rng = np.random.default_rng(seed)
        labels, levels = np.arange(300) % types, rng.standard_normal((300, markers))
        levels[np.arange(300), -1 - labels] += 2.5
        return Training.of(Features.of(np.exp(levels)), labels, seed, "origin")

    probabilities = scores(Sift().fit(typed(0)), typed(1))
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert (probabilities.argmax(axis=1) == typed(1).labels).mean() > 0.85
