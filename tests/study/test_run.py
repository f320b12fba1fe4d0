import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import oncosift
from oncosift import run, sql
from oncosift.plugin import Model
from oncosift.plugin.registry import Entry, Registry

SCORES = "SELECT * EXCLUDE (study) FROM predictions WHERE study = ? ORDER BY model, sample_id"


def test_the_demo_runs_every_default_model_and_says_that_it_is_simulated(cli, db):
    printed = cli("demo").stdout
    board = sql("FROM leaderboard")
    models = {
        "sift",
        "lgbm-ensemble",
        "svm",
        "knn",
        "logistic",
        "combined-threshold",
        "best-marker",
        "age-sex",
    }
    assert set(board["model"]) == models
    assert board["is_simulated"].all()
    assert "simulated data" in printed
    assert "combined-threshold (own cut)" in printed
    assert "simulated" in next(db.parent.glob("*.html")).read_text()
    assert "cancer_type=" in cli("sql", printed.split('"')[-2]).stdout
    for model, auc in board.select("model", "auc").rows():
        rows = sql("FROM predictions JOIN samples USING (sample_id) WHERE model = ?", [model])
        assert auc == pytest.approx(roc_auc_score(rows["is_case"], rows["score"]), abs=1e-12)
        assert (rows["is_positive"] == (rows["score"] > rows["threshold"])).all()


def test_the_demo_leaves_a_user_s_own_cohort_alone(store, people, cli):
    store(*people(), name="demo")
    assert "Your own" in cli("demo", fails=True).stderr
    assert oncosift.cohorts()["samples"].to_list() == [240]


def test_one_job_or_two_give_the_same_scores_and_another_seed_does_not(store, people):
    store(*people(120))
    for name, jobs, seed in (("a", 1, 0), ("b", 2, 0), ("c", 2, 1)):
        run("c", name=name, jobs=jobs, seed=seed, folds=3)
    assert sql(SCORES, ["a"]).equals(sql(SCORES, ["b"]))
    assert not sql(SCORES, ["a"]).equals(sql(SCORES, ["c"]))


def test_the_stored_design_reproduces_the_study(store, people):
    store(*people())
    run("c", name="a", model="knn", options={"knn": {"k": 3}}, undersample=1, seed=4, folds=3)
    run("c", name="b", **json.loads(sql("SELECT design FROM studies").item()))
    assert sql(SCORES, ["a"]).equals(sql(SCORES, ["b"]))


def test_a_locked_threshold_holds_its_specificity(store, people):
    store(*people(3000))
    board = run("c", name="s", model="logistic", specificity=0.95).filter(model="logistic")
    assert board["specificity"].item() == pytest.approx(0.95, abs=0.01)


def test_few_controls_lower_the_default_target_and_refuse_a_typed_one(store, people, cli):
    store(*people(100))
    assert "The target specificity is 95%" in cli("run", "c", "--name", "s", "--model", "logistic").stdout
    assert "needs 99 controls" in cli("run", "c", "--name", "t", "--specificity", 0.99, fails=True).stderr


def test_risks_are_corrected_for_undersampling_and_to_a_stated_prevalence(store, people):
    store(*people(3000, share=0.1, shift=0.6))
    run("c", name="own", model="logistic", undersample=1, baselines=False)
    run("c", name="rare", model="logistic", prevalence=0.001, baselines=False)
    risks = dict(sql("SELECT study, avg(risk) FROM predictions GROUP BY 1").rows())
    assert risks["own"] == pytest.approx(0.1, abs=0.015)
    assert risks["rare"] < 0.002


@dataclass(frozen=True)
class Faulty(Model):
    name = "faulty"

    def fit(self, training):
        return {}

    def score(self, state, features):
        return np.full(len(features), np.nan)


def test_one_model_s_failure_is_reported_and_costs_nothing_else(store, people, cli, monkeypatch):
    entries = [*Registry.discover().entries, Entry(Faulty, "test", "1")]
    monkeypatch.setattr("oncosift.plugin.registry.entry_points", lambda group: [])
    monkeypatch.setattr(Registry, "__init__", lambda self: object.__setattr__(self, "entries", entries))
    store(*people())
    result = cli("run", "c", "--name", "s", "--model", "faulty", "--model", "logistic")
    assert "faulty failed" in result.stderr
    assert set(sql("FROM leaderboard")["model"]) == {"logistic", "best-marker"}
    assert "not finite" in sql("SELECT error FROM study_models WHERE model = 'faulty'").item()
    assert "nothing was stored" in cli("run", "c", "--name", "t", "--model", "faulty", fails=True).stderr


def test_origin_gives_no_probability_to_a_type_that_a_sex_cannot_have(store, people):
    is_case, markers = people(300, share=0.8)
    types = np.array(["Ovary", "Prostate", "Lung"])[np.arange(300) % 3]
    markers[np.arange(300), np.arange(300) % 3] *= 8
    sex = np.where((types == "Ovary") | ((types == "Lung") & (np.arange(300) % 2 == 0)), "F", "M")
    store(is_case, markers, cancer_type=np.where(is_case, types, ""), sex=sex)
    board = run("c", name="s", task="origin", model="logistic")
    assert board.filter(model="logistic")["top1"].item() > 0.85
    rows = "FROM origin_predictions p JOIN samples USING (sample_id)"
    impossible = "(sex, p.cancer_type) IN (('male', 'Ovary'), ('female', 'Prostate'))"
    assert sql(f"SELECT max(probability) {rows} WHERE {impossible}").item() == 0
    assert np.allclose(sql(f"SELECT sum(probability) {rows} GROUP BY model, sample_id").to_series(), 1)


def test_options_come_from_the_config_file_and_the_command_line_wins(store, people, cli):
    store(*people())
    Path("study.toml").write_text(
        'models = ["knn"]\nfolds = 4\nseed = 3\n[options.knn]\nk = 3\ntame_skew = false\n'
    )
    cli("run", "c", "--name", "s", "--config", "study.toml", "--folds", 3, "--option", "knn.k=9")
    assert sql("SELECT folds, seed FROM studies").row(0) == (3, 3)
    options = json.loads(sql("SELECT options FROM study_models WHERE model = 'knn'").item())
    assert (options["k"], options["tame_skew"]) == (9, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--model logistc", "Did you mean 'logistic'"),
        ("--model knn --option knn.kk=3", "Did you mean 'k'"),
        ("--model knn --option svm.tame_skew=false", "does not run"),
        ("--model knn --option knn.k=many", "valid integer"),
        ("--option k=3", "MODEL.OPTION=VALUE"),
        ("--model combined-threshold", "cannot run here"),
        ("--specificity 99", "less than 1"),
        ("--specificity nan", "specificity"),
        ("--seed -1", "seed"),
        ("--folds 1", "folds"),
        ("--folds 5 --test-share 0.2", "one of the two"),
        ("--test-share 0.0001", "does not have two classes"),
        ("--by colour", "no sample fact or attribute"),
        ("--by sex", "0 distinct values"),
        ("--by outcome", "Choose another --by"),
        ("--marker m9", "no marker"),
        ("--covariate outcome", "after the diagnosis"),
        ("--exclude outcome=cancer", "'case' has 0 people"),
        ("--task origin", "two or more"),
        ("--task origin --specificity 0.9", "applies to detection"),
        ("--published-only", "Add --protocol"),
        ("--protocol wang", "Known: cohen2018"),
        ("--protocol wang2016", "sex column"),
        ("--protocol cohen2018 --folds 3", "settles folds"),
        ("--protocol cohen2018 --with sweep", "no extra"),
        ("--config nowhere.toml", "Cannot read"),
    ],
)
def test_a_mistake_is_refused_by_name_and_stores_nothing(store, people, cli, options, message):
    store(*people(60))
    assert message in cli("run", "c", "--name", "s", *options.split(), fails=True).stderr
    assert oncosift.studies().is_empty()


def test_the_combined_test_on_cohen_never_reads_a_limit_as_a_value(data):
    oncosift.ingest(data / "cohen2018/cohen2018.xlsx", preset="cohen2018", name="cohen")
    run("cohen", name="s", model="combined-threshold", baselines=False)
    assert sql("SELECT tp, fp FROM confusion WHERE subgroup = 'all'").row(0) == (464, 97)


def test_a_cohort_of_cases_alone_has_an_origin_study_even_with_cancerseek(store, people):
    is_lung, markers = people(80, shift=2)
    store(np.ones(80, bool), markers, cancer_type=np.where(is_lung, "Lung", "Liver"))
    options = {"cancerseek": {"trees": 10}}
    board = run("c", name="s", task="origin", model="cancerseek", options=options, folds=2, baselines=False)
    assert board["top1"].item() > 0.8


def test_a_config_file_takes_one_name_for_a_list_and_refuses_a_wrong_shape(store, people, cli, tmp_path):
    store(*people(60), clinic=["north", "south", "east"] * 20)
    config = tmp_path / "study.toml"
    config.write_text('model = "logistic"\nfolds = 2\nexclude = { clinic = "east" }')
    assert "Left out 20 samples" in cli("run", "c", "--name", "s", "--config", config).stdout
    config.write_text("options = { knn = 3 }")
    refusal = cli("run", "c", "--name", "t", "--config", config, "--option", "knn.k=3", fails=True)
    assert "options.knn = 3" in refusal.stderr


def test_a_group_that_is_tested_otherwise_or_lacks_a_model_is_named(store, people, cli):
    is_case, markers = people(160)
    is_man = np.arange(160) % 2 == 0
    psa = {"PSA (ng/mL)": np.where(is_man, markers[:, 0], np.nan)}
    store(is_case, markers, sex=np.where(is_man, "M", "F"), plate=np.arange(160) % 6 * is_man, **psa)
    models = ["--model", "logistic", "--model", "combined-threshold"]
    output = cli("run", "c", "--name", "s", "--by", "sex", "--folds", 3, *models).stdout
    assert "In sex=female no batch can be held out" in output
    assert "combined-threshold leave out sex=female" in output
