import polars as pl
import pytest

import oncosift


def study(cohort, models=("sift",), **design):
    board = oncosift.run(cohort, name="s", models=models, jobs=1, baselines=False, replace=True, **design)
    return {row["model"]: row for row in board.iter_rows(named=True)}


@pytest.mark.parametrize(
    ("kind", "low", "high"), [("clean", 0.8, 0.89), ("limits", 0.4, 0.58), ("missing", 0.4, 0.58)]
)
def test_it_finds_biology_and_no_shortcut(cli, kind, low, high):
    oncosift.simulate(kind, "cohort.csv", people=800)
    cli("ingest", "cohort.csv", "--name", "c", "--outcome", "diagnosis", "--case", "cancer")
    assert low < study("c", folds=4)["sift"]["auc"] < high


def test_cohen_with_plates_held_out(cli, data):
    cli("ingest", data / "cohen2018/cohen2018.xlsx", "--preset", "cohen2018", "--name", "cohen")
    found = study("cohen", ("sift", "logistic"))
    assert found["sift"]["auc"] > found["logistic"]["auc"] + 0.02
    assert found["sift"]["sensitivity"] > 0.57
    assert found["sift"]["specificity"] > 0.98
    origin = study("cohen", task="origin")["sift"]
    assert origin["top1"] > 0.62
    assert origin["top2"] > 0.83


@pytest.mark.parametrize(
    ("file", "outcome", "case"), [("wieand1989/wiedat2b.csv", "d", 1), ("asah/asah.csv", "outcome", "Poor")]
)
def test_it_keeps_up_with_logistic_regression_on_small_cohorts(cli, data, file, outcome, case):
    cli("ingest", data / file, "--name", "c", "--outcome", outcome, "--case", case)
    boards = [study("c", ("sift", "logistic"), seed=seed) for seed in range(3)]
    assert pl.Series([board["sift"]["auc"] - board["logistic"]["auc"] for board in boards]).mean() > -0.01
