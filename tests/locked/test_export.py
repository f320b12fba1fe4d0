import json
import lzma
import shutil
import stat
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import oncosift
from oncosift.plugin.state import dumps

FROZEN = Path(__file__).parent / "format1"
QUICK = {"folds": 2, "specificity": 0.9, "hold_out": "people", "baselines": False}


def edit(path, change):
    """Change a model file as a different release might have written it, checksum included."""
    document = json.loads(Path(path).read_text())
    change(document["content"]["model"])
    document["sha256"] = sha256(dumps(document["content"]).encode()).hexdigest()
    Path(path).write_text(json.dumps(document))


def test_every_model_scores_the_same_in_a_fresh_process(stocked, samples, retyped):
    names = oncosift.models().filter(package="oncosift")["model"].to_list()
    options = {
        "cancerseek": {"markers": ["CEA", "CA-125", "OPN"]},
        "lgbm-ensemble": {"trials": 0, "members": 2},
        "random-forest": {"trees": 10},
        "adaboost": {"trees": 5},
        "bagged-a1de": {"bags": 2},
    }
    oncosift.run("first", name="all", models=names, options=options, cut="own", **QUICK)
    expected = {}
    for name in names:
        results = oncosift.predict(oncosift.export("all", f"{name}.model", model=name), samples)
        assert results["score"].n_unique() > 3
        assert results.filter("is_positive")["drivers"].is_not_null().mean() > 0.5, name
        expected[name] = results["score"].to_numpy()
    retyped(samples).write_csv("retyped.csv")
    script = f"import oncosift\nfor n in {names}: oncosift.predict(n + '.model', 'retyped.csv', n + '.csv')"
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    for name in names:
        np.testing.assert_allclose(
            pl.read_csv(f"{name}.csv")["score"], expected[name], 1e-9, 1e-9, err_msg=name
        )


def test_the_file_is_private_and_names_nobody(cli, stocked):
    ids = oncosift.sql("SELECT sample_id FROM samples WHERE cohort = 'first'")["sample_id"]
    oncosift.run("first", name="near", models=["knn"], exclude={"batch": ["P01"]}, **QUICK)
    result = cli("export", "near", "--output", "near.model")
    assert "keeps training rows" in result.stderr
    assert "simulated" in result.stderr
    assert stat.S_IMODE(Path("near.model").stat().st_mode) == 0o600
    text = Path("near.model").read_text()
    assert not any(name in text for name in [*ids, '"P01"'])
    loaded = oncosift.load("near.model")
    assert loaded.record.samples == oncosift.sql("FROM study_samples WHERE study = 'near'").height < len(ids)
    auc = oncosift.sql("SELECT auc FROM leaderboard WHERE study = 'near'").item()
    assert loaded.performance.filter(subgroup="all", metric="auc")["value"].item() == auc


def test_choosing_a_model(cli, stocked):
    oncosift.run("first", name="two", models=["logistic", "knn"], **QUICK)
    assert "--model: knn, logistic" in cli("export", "two", "--output", "m", fails=True).stderr
    assert "Did you mean 'knn'" in cli("export", "two", "--model", "kn", "--output", "m", fails=True).stderr
    assert "--task origin" in cli("export", "plain", "--origin", "sexes", "--output", "m", fails=True).stderr
    assert "prevalence" in cli("export", "plain", "--prevalence", "5", "--output", "m", fails=True).stderr
    assert not Path("m").exists()


def test_only_the_markers_that_matter_are_needed(stocked, samples):
    options = {"cancerseek": {"markers": ["CEA", "OPN"]}}
    oncosift.run("first", name="few", models=["cancerseek", "combined-threshold"], options=options, **QUICK)
    model = oncosift.export("few", "few.model", model="cancerseek")
    assert model.markers == {"CEA": "ng/mL", "OPN": "ng/mL"}
    assert oncosift.predict(model, samples.select("CEA (ng/mL)", "OPN (ng/mL)"))["is_positive"].sum() > 20
    rule = oncosift.export("few", "rule.model", model="combined-threshold")
    assert set(rule.markers) == {"AFP", "CEA", "CA19-9", "CYFRA21-1", "CA-125"}
    usual = dict.fromkeys((f"{marker} ({unit})" for marker, unit in rule.markers.items()), 2.0)
    calls = rule.predict(pl.DataFrame([usual | {"CEA (ng/mL)": level} for level in (5.0, 5.01)]))
    assert calls.tolist() == [0, 1]


def test_a_panel_search_exports_the_panel_that_it_recommends(stocked):
    panel = ["CEA", "CA-125", "OPN"]
    curve = oncosift.panel("first", name="cheap", model="logistic", size=2, markers=panel, **QUICK)
    recommended = curve.filter("is_recommended")["markers"][0]
    assert set(oncosift.export("cheap", "cheap.model").markers) == set(recommended) != set(panel)


def test_export_overwrites_only_a_model(cli, stocked, db, lab, model):
    shutil.copy(lab / "first.csv", "first.csv")
    assert "the warehouse" in cli("export", "plain", "--output", db, fails=True).stderr
    assert "not a model file" in cli("export", "plain", "--output", "first.csv", fails=True).stderr
    assert Path("first.csv").read_bytes() == (lab / "first.csv").read_bytes()
    cli("export", "sexes", "--output", model)
    assert oncosift.load(model).record.study == "sexes"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"threshold":', '"threshold":1'), "damaged"),
        (lambda text: text.replace('format":1', 'format":"1"'), "damaged"),
        (lambda text: text.replace('format":1', 'format":2'), "Upgrade oncosift"),
        (lambda text: "", "not an oncosift model"),
        (lambda text: "sample_id,CEA\n1,2\n", "not an oncosift model"),
    ],
)
def test_a_spoilt_file_is_refused(predict, model, samples, spoil, message):
    Path(model).write_text(spoil(Path(model).read_text()))
    assert message in predict(model, samples, fails=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda it: it["record"].update(plugin="ridge9", package="lab-models 2.0"), "Install lab-models 2.0"),
        (lambda it: it["groups"]["all"]["lock"].update(centre=9.0), "does not give the scores"),
        (lambda it: it["groups"]["all"]["lock"].update(state={}), "cannot be used"),
    ],
)
def test_a_file_that_this_software_cannot_honour_is_refused(predict, model, samples, change, message):
    edit(model, change)
    assert message in predict(model, samples, fails=True)


def test_a_verdict_goes_wherever_the_model_goes(cli, stocked, predict, samples):
    confounded = oncosift.simulate("demo", seed=2).with_columns(plate="diagnosis")
    confounded.write_csv("confounded.csv")
    oncosift.ingest("confounded.csv", name="confounded", outcome="diagnosis", case="cancer")
    oncosift.run("confounded", name="doubtful", models=["logistic"], **QUICK)
    assert "VERDICT" in cli("export", "doubtful", "--output", "m").stderr
    results, messages = predict("m", samples)
    assert "cannot be told apart" in messages
    assert results["verdict"].str.contains("cannot be told apart").all(ignore_nulls=False)
    for source in ("doubtful", "m"):
        assert "cannot be told apart" in cli("validate", source, "--on", "second").stdout


@pytest.mark.parametrize("name", ["logistic", "sift", "lgbm-ensemble", "combined-threshold"])
def test_a_format_1_file_still_gives_its_results(name):
    """Never export these files again: they stand for those that users have kept."""
    Path("old.model").write_bytes(lzma.decompress((FROZEN / f"simulated-{name}.model.xz").read_bytes()))
    results = oncosift.predict("old.model", FROZEN / "simulated-samples.csv")
    expected = pl.read_csv(FROZEN / "simulated-results.csv").filter(model=name).drop("model")
    expected = expected.drop([] if name == "logistic" else ["cancer_type", "probability"])
    assert_frame_equal(results.select(expected.columns), expected, check_dtypes=False, rel_tol=1e-6)
