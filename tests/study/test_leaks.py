"""Cohorts with no biology in them must not yield a test."""

import numpy as np
import polars as pl
import pytest

import oncosift
from oncosift import run, sql

MODELS = {"models": ["logistic", "knn", "sift"], "folds": 4, "baselines": False}


def simulated(kind):
    oncosift.simulate(kind, "cohort.csv", people=800)
    oncosift.ingest("cohort.csv", name="c", outcome="diagnosis", case=["cancer"])


def at_chance(board):
    return board["auc"].is_between(0.42, 0.58).all()


def test_shuffled_labels_give_chance_even_with_selection_and_smote(store, people):
    store(*people(500, markers=60, shift=0, share=0.3))
    options = {"lgbm-ensemble": {"trials": 2}}
    assert at_chance(
        run("c", name="s", models=["lgbm-ensemble", "knn"], options=options, folds=3, smote=True)
    )


def test_limits_leak_as_recorded_and_not_by_default():
    simulated("limits")
    assert run("c", name="naive", limits="as-recorded", hold_out="people", **MODELS)["auc"].max() > 0.7
    assert at_chance(run("c", name="s", **MODELS))


@pytest.mark.parametrize("shared", [0, 3])
def test_which_cells_are_missing_leaks_with_medians_and_not_by_default(store, shared):
    random = np.random.default_rng(0)
    is_case = random.random(800) < 0.5
    markers = np.exp(shared * random.normal(size=(800, 1)) + random.normal(size=(800, 6)))
    markers[:, :4][random.random((800, 4)) < np.where(is_case, 0.05, 0.7)[:, None]] = np.nan
    store(is_case, markers)
    assert run("c", name="naive", missing="median", **MODELS)["auc"].max() > 0.8
    assert at_chance(run("c", name="s", **MODELS))


def test_three_lopsided_sites_neither_hide_a_marker_nor_invent_one(store):
    figures = {0: [], 1: []}
    site = np.repeat([0, 1, 2], 200)
    for seed in range(5):
        random = np.random.default_rng(seed)
        is_case = random.random(600) < np.array([0, 0.5, 0.8])[site]
        for shift, found in figures.items():
            name = f"c{seed}{shift}"
            store(is_case, random.normal(size=(600, 1)) + shift * is_case[:, None], name, site=site)
            found.append(run(name, name=name, models=["logistic"], baselines=False)["auc"].item())
    assert 0.45 < np.mean(figures[0]) < 0.55
    assert np.mean(figures[1]) > 0.72


@pytest.mark.parametrize("batches", [1, 6])
def test_batches_of_one_class_get_the_verdict_wherever_figures_show(store, people, cli, batches):
    is_case, markers = people()
    store(is_case, markers, plate=[f"{case} {row % batches}" for row, case in enumerate(is_case)])
    assert "no evaluation can separate" in cli("run", "c", "--name", "s", "--model", "logistic").stdout
    for relation in ("leaderboard", "metrics", "studies"):
        assert (
            sql(f"FROM {relation}")["verdict"]
            .str.contains("no evaluation can separate")
            .all(ignore_nulls=False)
        )


def test_a_batch_with_all_the_cases_is_compared_only_with_its_own_controls(store, people):
    is_case, markers = people(600, shift=0, share=0.25)
    is_outside = ~is_case & (np.arange(600) % 3 > 0)
    store(is_case, markers / np.where(is_outside, 20, 1)[:, None], site=np.where(is_outside, "far", "near"))
    assert run("c", name="s", **MODELS)["auc"].max() < 0.6
    assert sql("SELECT DISTINCT batch FROM predictions JOIN samples USING (sample_id)").item() == "near"


def test_age_enters_only_when_asked_for(store, people):
    is_case, markers = people(400, shift=0)
    store(is_case, markers, age=40 + 20 * is_case + np.arange(400) % 15)
    plain = dict(run("c", name="s", models=["logistic"]).select("model", "auc").rows())
    assert plain["logistic"] < 0.6 < 0.95 < plain["age-sex"]
    assert (
        run("c", name="t", models=["logistic"], covariates=["age"]).filter(model="logistic")["auc"].item()
        > 0.95
    )


def test_a_held_out_label_changes_nothing_in_its_own_fold(store, people):
    is_case, markers = people(300)
    markers[::7, 0] = np.nan
    site = np.arange(300) % 5
    scores = []
    for name, labels in (("a", is_case), ("b", np.where(site == 0, np.roll(is_case, 5), is_case))):
        store(labels, markers, name, site=site)
        run(name, name=name, models=["logistic"], baselines=False)
        rows = sql("FROM predictions WHERE study = ? ORDER BY sample_id", [name])
        scores.append(rows.select("score", "threshold").with_columns(held=pl.Series(site == 0)))
    assert scores[0].filter("held").equals(scores[1].filter("held"))
    assert not scores[0].equals(scores[1])


@pytest.mark.parametrize(("shift", "least", "most"), [(0, 0.44, 0.56), (1, 0.62, 0.8)])
def test_a_few_plates_with_a_high_limit_neither_leak_nor_erase_the_marker(store, shift, least, most):
    """The marker's own AUC is 0.76. Clamping it to the highest limit would leave under 0.6."""
    random = np.random.default_rng(0)
    plate = np.repeat(np.arange(20), 80)
    is_case = random.random(1600) < np.where(plate < 3, 0.8, 0.4)
    true, limit = np.exp(random.normal(size=1600) + shift * is_case), np.where(plate < 3, 7.0, 0.3)
    cells = [f"<{edge}" if value < edge else f"{value:.4f}" for value, edge in zip(true, limit, strict=True)]
    store(is_case, random.normal(size=(1600, 1)), plate=plate, CEA=cells)
    assert run("c", name="s", **MODELS | {"folds": 10})["auc"].is_between(least, most).all()


@pytest.mark.parametrize(
    ("shift", "drift", "verdict"),
    [(0, 6, "no evaluation can separate"), (0.6, 6, "owe something"), (0.6, 0, None)],
)
def test_drift_that_follows_the_case_mix_gets_a_verdict(store, shift, drift, verdict):
    random = np.random.default_rng(0)
    plate = np.repeat(np.arange(12), 150)
    share = 0.05 + 0.9 * plate / 11
    is_case = random.random(1800) < share
    store(is_case, (random.normal(size=1800) + shift * is_case + drift * share)[:, None], plate=plate)
    found = run("c", name="s", models=["logistic"], baselines=False)["verdict"].item()
    assert verdict in found if verdict else found is None
