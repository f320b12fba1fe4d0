import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from oncosift.stats import calibration, intervals, roc
from oncosift.stats.resampling import Resampling

HERE = Path(__file__).parent
FROZEN = json.loads((HERE / "frozen.json").read_text())
SCORES = pl.read_csv(HERE / "simulated.csv")
CASE = SCORES["case"].to_numpy() == 1
TARGETS = (0.5, 0.8, 0.9, 0.95, 0.99)


def close(expected):
    return pytest.approx(expected, abs=1e-9, rel=0)


@pytest.mark.parametrize("name", ["smooth", "tied", "reversed"])
def test_matches_proc(name):
    scores, others = SCORES[name].to_numpy(), SCORES["tied" if name == "smooth" else "smooth"].to_numpy()
    ranking = roc.Ranking.of(CASE, scores)
    assert list(roc.delong(CASE, scores)) == close(FROZEN[f"{name} auc"])
    assert [roc.partial_auc(CASE, scores, it) for it in TARGETS] == close(FROZEN[f"{name} partial"])
    assert [ranking.sensitivity(it) for it in TARGETS] == close(FROZEN[f"{name} sensitivity"])
    assert list(roc.delong_test(CASE, scores, others)) == close(FROZEN[f"{name} test"][:2])


def test_matches_proc_on_wieand_and_asah(data):
    wieand = pl.read_csv(data / "wieand1989/wiedat2b.csv")
    case, first, second = wieand["d"].to_numpy() == 1, wieand["y1"].to_numpy(), wieand["y2"].to_numpy()
    assert roc.delong(case, first) == close((0.861437908497, 0.801484891051, 0.921390925943))
    assert roc.delong_test(case, first, second) == close((2.72206460265514, 0.00648754587443))
    asah = pl.read_csv(data / "asah/asah.csv")
    poor = (asah["outcome"] == "Poor").to_numpy()
    ndka, wfns, s100b = (asah[name].to_numpy() for name in ("ndka", "wfns", "s100b"))
    assert roc.delong(poor, ndka) == close((0.611957994579946, 0.501244999271703, 0.722670989888189))
    assert roc.delong_test(poor, wfns, s100b) == close((2.20898359144091, 0.0271757822291882))


def test_matches_proc_on_cohens_published_score(data):
    rows = (
        CalamineWorkbook.from_path(data / "cohen2018/cohen2018.xlsx")
        .get_sheet_by_name("Table S6", load_merged_cells=False)
        .to_python()
    )
    header = next(row for row in rows if "Tumor type" in row)
    kind, score = header.index("Tumor type"), next(i for i, it in enumerate(header) if "Regression" in it)
    body = [row for row in rows if isinstance(row[score], float)]
    case, scores = np.array([row[kind] != "Normal" for row in body]), np.array([row[score] for row in body])
    assert roc.delong(case, scores) == close((0.911018184937, 0.897801664377, 0.924234705498))
    assert roc.partial_auc(case, scores, 0.95) == close(0.0328762590986)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4), st.integers(0, 2)), min_size=2, max_size=30))
def test_auc_within_strata_counts_pairs(rows):
    case, scores, strata = map(np.array, zip(*rows, strict=True))
    wins = [np.sign(a[1] - b[1]) / 2 + 0.5 for a in rows for b in rows if a[0] and not b[0] and a[2] == b[2]]
    area = roc.Ranking.of(case, scores).auc_within(strata)
    assert area.value == close(np.mean(wins)) if wins else area is None


def test_degenerate_scores_get_honest_intervals():
    case = np.arange(20) < 8
    assert roc.delong(case, case * 1.0) == close((1, binomtest(8, 8).proportion_ci(method="wilson").low, 1))
    constant = roc.delong(case, np.zeros(20))
    assert constant.low < constant.value == 0.5 < constant.high
    assert np.isnan(roc.delong(np.arange(20) < 1, np.arange(20.0)).low)
    assert np.isnan(roc.auc(np.ones(5, bool), np.arange(5.0)))
    assert roc.sensitivity_at_specificity(case, case * 1.0, 0.9).low < 0.7


def test_binomial_intervals():
    assert intervals.exact(805, 812) == close((0.982319179579, 0.996527212631))
    for events, trials in ((0, 9), (3, 9), (9, 9)):
        test = binomtest(events, trials)
        assert intervals.exact(events, trials) == close(tuple(test.proportion_ci()))
        assert intervals.wilson(events / trials, trials) == close(tuple(test.proportion_ci(method="wilson")))
    assert [intervals.mcnemar_p(4, 13)] == close(FROZEN["mcnemar 4 against 13"])


def test_calibration_matches_r():
    rows, logits = np.arange(len(CASE)), SCORES["smooth"].to_numpy() - 1
    assert [calibration.slope(rows, CASE, logits).value] == close(FROZEN["slope"])
    assert [calibration.intercept(rows, CASE, logits).value] == close(FROZEN["intercept"])


@pytest.mark.parametrize(("factor", "shift"), [(4, 0), (0.05, 0), (1, -15), (-3, 5)])
def test_calibration_converges_far_from_ideal(factor, shift):
    logits = factor * (SCORES["smooth"].to_numpy() - 1) + shift
    assert calibration.slope(np.arange(120), CASE, logits).value == pytest.approx(FROZEN["slope"][0] / factor)


@pytest.mark.parametrize("name", ["smooth", "tied"])
@pytest.mark.parametrize("specificity", [0.3, 0.9, 0.99])
def test_resampled_sensitivity_equals_copying_the_rows(name, specificity):
    scores = SCORES[name].to_numpy()
    resampling = Resampling(CASE, np.arange(120) // 7, stratify=False, resamples=40)
    times = np.array([resampling.total(np.array([row])) for row in range(120)], int).T
    expected = []
    for drawn in times:
        cases, controls = scores[CASE].repeat(drawn[CASE]), scores[~CASE].repeat(drawn[~CASE])
        cuts = [cut for cut in controls if (controls <= cut).mean() >= specificity - 1e-12]
        expected.append((cases > min(cuts)).mean())
    assert roc.Ranking.of(CASE, scores).resampled_sensitivity(specificity, resampling) == close(expected)


def test_influence_follows_a_bootstrap_that_ranks_again():
    rng = np.random.default_rng(0)
    batches = np.arange(900) // 30
    case = rng.random(900) < rng.random(30)[batches]
    scores = rng.normal(size=900) + rng.normal(0, 0.6, 30)[batches] + 1.5 * case
    resampling, ranking = (
        Resampling(case, batches, stratify=False, resamples=200),
        roc.Ranking.of(case, scores),
    )
    times = np.array([resampling.total(np.array([30 * it])) for it in range(30)], int).T[:, batches]
    areas = [roc_auc_score(case, scores, sample_weight=it) for it in times]
    partial = [roc.partial_auc(case.repeat(it), scores.repeat(it), 0.8) for it in times]
    for smooth, exact in ((ranking.auc(), areas), (ranking.partial_auc(0.8), partial)):
        assert np.std(smooth.deviations(resampling) - exact) < 0.25 * np.std(exact)


def test_pooling_many_units_keeps_the_standard_error():
    values = np.random.default_rng(0).normal(size=50_000)
    totals = Resampling(values > 2).total(np.flatnonzero(values <= 2), values[values <= 2])
    assert totals.std() == pytest.approx(values[values <= 2].std() * np.sqrt((values <= 2).sum()), rel=0.08)
