import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oncosift.plugin import ABOVE, BELOW, Features, Training
from oncosift.stats.filling import Filler
from oncosift.stats.limits import Limits
from oncosift.stats.threshold import controls_needed, lock_threshold
from oncosift.study.smote import oversample


def test_a_threshold_is_a_real_score_whose_expected_specificity_meets_the_target():
    random = np.random.default_rng(0)
    draws = random.random((4000, 150))
    thresholds = np.array([lock_threshold(scores, 0.95) for scores in draws])
    assert (draws == thresholds[:, None]).any(axis=1).all()
    # For uniform scores a threshold is its own specificity. The next lower order statistic would fall short.
    assert 0.95 <= thresholds.mean() < 0.95 + 1 / 151
    assert [controls_needed(target) for target in (0.99, 0.95, 0.9, 0.8)] == [99, 19, 9, 4]


@pytest.mark.parametrize(
    ("policy", "is_clamped"), [("auto", [True, False]), ("collapse", [False, False]), ("clamp", [True, True])]
)
def test_only_a_limit_that_tracks_the_outcome_is_clamped_by_default(policy, is_clamped):
    random = np.random.default_rng(0)
    plates = np.repeat(np.arange(20), 30)
    labels = (np.tile(np.arange(30), 20) < plates + 5).astype(int)
    limits = np.column_stack([1 + plates / 20, 1 + np.abs(plates - 9.5) / 20])
    true = np.exp(random.normal(size=(600, 2)))
    values, censoring = np.maximum(true, limits), np.where(true < limits, BELOW, 0).astype(np.int8)
    rule = Limits.learn(values, censoring, labels, plates, policy, draws=False)
    hidden, mask = rule.apply(values, censoring)
    assert rule.clamps_low.tolist() == is_clamped
    for marker, clamped in enumerate(is_clamped):
        is_low = mask[:, marker] == BELOW
        assert np.ptp(hidden[is_low, marker]) == 0
        assert hidden[is_low, marker][0] < hidden[~is_low, marker].min()
        edge = limits[:, marker].max() if clamped else limits[:, marker]
        assert (is_low == (true[:, marker] <= edge)).all()


def test_a_censored_cell_with_no_number_lies_outside_a_negative_range():
    values, censoring = np.array([[np.nan], [-3.0], [2.0], [np.nan]]), np.int8([[BELOW], [0], [0], [ABOVE]])
    rule = Limits.learn(values, censoring, np.array([0, 0, 1, 1]), np.zeros(4, int), "auto")
    assert (np.diff(rule.apply(values, censoring)[0][:, 0]) > 0).all()


@given(st.integers(0, 1000), st.integers(1, 12), st.integers(5, 300))
def test_a_row_is_filled_alike_whatever_comes_with_it(seed, markers, rows):
    random = np.random.default_rng(seed)
    values = np.where(
        random.random((rows, markers)) < 0.3, np.nan, random.normal(size=(rows, markers)).round(seed % 4)
    )
    filler = Filler.learn(values, np.arange(rows) % 2 == 0)
    filled, some = filler.fill(values), random.permutation(rows)[:3]
    assert np.isfinite(filled).all()
    assert (filled == values)[~np.isnan(values)].all()
    np.testing.assert_allclose(filler.fill(values[some]), filled[some], atol=1e-9)


def test_draws_follow_the_controls_and_the_row_s_other_markers():
    random = np.random.default_rng(0)
    is_control = np.arange(4000) < 2000
    values = random.normal(size=(4000, 1)) + 0.5 * random.normal(size=(4000, 3)) + 3 * ~is_control[:, None]
    gappy = values[is_control] * [np.nan, 1, 1]
    drawn = Filler.learn(values, is_control).fill(gappy)
    assert abs(np.median(drawn[:, 0])) < 0.15
    assert np.corrcoef(drawn.T)[0, 1] == pytest.approx(0.8, abs=0.06)


def test_smote_evens_the_classes_with_points_between_neighbours():
    labels = np.repeat([0, 1], [40, 8])
    along = np.random.default_rng(0).random(48) + 5 * labels
    grown = oversample(Training.of(Features.of(np.column_stack([along, 2 * along])), labels))
    new = grown.features.matrix[48:]
    assert np.bincount(grown.labels).tolist() == [40, 40]
    np.testing.assert_allclose(new[:, 1], 2 * new[:, 0])
    assert along[40:].min() <= new[:, 0].min() < new[:, 0].max() <= along[40:].max()
    assert len(np.unique(new[:, 0])) == 32
