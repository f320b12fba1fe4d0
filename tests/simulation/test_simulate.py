import os
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from oncosift import OncosiftError
from oncosift.simulation import KINDS, best_auc, simulate


def markers(cohort):
    return cohort.select(name for name in cohort.columns if name.endswith(")"))


def auc(cohort, scores):
    return roc_auc_score((cohort["diagnosis"] == "cancer").to_numpy(), np.asarray(scores))


def fitted_auc(cohort):
    logs = np.log(markers(cohort).to_numpy())
    return auc(
        cohort,
        LogisticRegression().fit(logs, cohort["diagnosis"].to_numpy() == "cancer").decision_function(logs),
    )


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_labelled_seeded_and_shuffled(kind):
    cohort = simulate(kind, seed=4)
    assert cohort.columns[:2] == ["sample_id", "data_source"]
    assert set(cohort["data_source"]) == {"simulated"}
    assert cohort["sample_id"].is_unique().all()
    assert cohort.equals(simulate(kind, seed=4))
    assert not cohort.equals(simulate(kind, seed=5))
    assert auc(cohort, range(cohort.height)) == pytest.approx(0.5, abs=0.09)


def test_demo_looks_like_a_lab_file():
    cohort = simulate("demo")
    assert (cohort["diagnosis"] == "control").sum() >= 200
    assert cohort["plate"].n_unique() == 8
    assert cohort["CEA (ng/mL)"].str.starts_with("<").any()
    assert cohort["CEA (ng/mL)"].has_nulls()
    assert set(cohort.filter(cancer_type="Ovary")["sex"]) == {"female"}
    assert cohort["stage"].is_null().equals(cohort["diagnosis"] == "control")


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("clean", {}),
        ("clean", {"auc": 0.76, "markers": 1}),
        ("clean", {"plates": 2000, "drift": 1}),
        ("noise", {}),
    ],
)
def test_the_stated_best_auc_is_what_the_right_model_reaches(kind, options):
    cohort = simulate(kind, people=40_000, **options)
    assert fitted_auc(cohort) == pytest.approx(best_auc(kind, people=40_000, **options), abs=0.012)


def test_clean_has_no_demographic_shortcut():
    cohort = simulate("clean", people=20_000)
    assert auc(cohort, cohort["age"]) == pytest.approx(0.5, abs=0.015)
    assert auc(cohort, cohort["sex"] == "male") == pytest.approx(0.5, abs=0.015)


def test_limits_are_higher_on_mixed_plates_with_more_cases():
    cohort = simulate("limits", people=4000)
    assert cohort.group_by("plate").agg(n=pl.col("diagnosis").n_unique())["n"].min() == 2
    assert auc(cohort, markers(cohort).select(pl.all().str.starts_with("<")).sum_horizontal()) > 0.65


def test_batches_give_the_outcome_away():
    cohort = simulate("batches")
    share = cohort.select((pl.col("diagnosis") == "cancer").mean().over("plate")).to_series()
    assert auc(cohort, share) > 0.75


def test_missing_cells_give_the_outcome_away():
    cohort = simulate("missing")
    assert auc(cohort, markers(cohort).select(pl.all().is_not_null()).sum_horizontal()) > 0.9


@pytest.mark.parametrize(
    ("sex", "sizes", "blank", "median", "aucs"),
    [
        ("male", (9292, 100, 418), ["CA125 (U/mL)", "CA15-3 (U/mL)"], 1.84, (0.639, 0.657, 0.514)),
        ("female", (11404, 87, 500), ["PSA (ng/mL)"], 1.28, (0.531, 0.651, 0.610)),
    ],
)
def test_the_wang_stand_in_matches_the_paper(sex, sizes, blank, median, aucs):
    group = simulate("wang2016").filter(sex=sex)
    kept = group.filter(earlier_cancer="no")
    assert (kept.height, (kept["diagnosis"] == "cancer").sum(), group.height - kept.height) == sizes
    assert [cells.name for cells in markers(group) if cells.has_nulls()] == blank
    assert kept["CEA (ng/mL)"].median() == pytest.approx(median, rel=0.03)
    found = [auc(kept, kept[f"{name} (ng/mL)"]) for name in ("CEA", "CYFRA21-1", "SCC")]
    assert found == pytest.approx(aucs, abs=0.015)


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("claen", {}, "Did you mean 'clean'"),
        ("clean", {"people": 1}, "people = 1"),
        ("clean", {"prevalence": 1.5}, "prevalence = 1.5"),
        ("clean", {"drift": 0.5}, "number of plates"),
        ("clean", {"seed": -1}, "0 or more"),
        ("clean", {"output": "cohort.xlsx"}, r"\.csv"),
        ("plates", {"plates": 0}, "needs plates"),
        ("plates", {"people": 5}, "cannot fill"),
        ("noise", {"auc": 0.9}, "Leave out auc"),
        ("wang2016", {"people": 10}, "Leave out people"),
    ],
)
def test_mistakes_are_refused(kind, options, message):
    with pytest.raises(OncosiftError, match=message):
        simulate(kind, **options)


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("a.csv", pl.read_csv),
        ("a.tsv", lambda path: pl.read_csv(path, separator="\t")),
        ("a.parquet", pl.read_parquet),
    ],
)
def test_the_command_writes_the_cohort(cli, name, read):
    result = cli("simulate", "clean", "--output", name, "--people", 60, "--markers", 12, "--seed", 3)
    assert "Simulated 60 people" in result.stderr
    assert "0.850" in result.stderr
    assert read(name).equals(simulate("clean", people=60, markers=12, seed=3))


def test_the_help_lists_every_kind(cli):
    text = cli("simulate", "--help").stdout
    assert all(f"  {kind} " in text for kind in KINDS)


@pytest.mark.parametrize("name", ["cohort.csv", "cohort.parquet"])
def test_a_simulation_replaces_an_earlier_one_but_no_other_file(cli, tmp_path, name):
    for _ in range(2):
        cli("simulate", "clean", "--people", 20, "--output", name)
    (tmp_path / name).write_text("id,CEA\na,1\n")
    assert "not a simulated cohort" in cli("simulate", "clean", "--output", name, fails=True).stderr
    assert (tmp_path / name).read_text() == "id,CEA\na,1\n"


def test_a_pipe_is_not_replaced_by_a_file(cli):
    os.mkfifo("pipe.csv")
    assert "not an ordinary file" in cli("simulate", "clean", "--output", "pipe.csv", fails=True).output
    assert Path("pipe.csv").is_fifo()
