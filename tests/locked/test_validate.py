import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import oncosift

pytestmark = pytest.mark.usefixtures("stocked")

PAPER = "age sex OPN prolactin CA-125 CA19-9 HE4 sFas FGF2 sPECAM-1 TIMP-1 MPO galectin-3 leptin"


def store(frame, name):
    frame.write_csv(f"{name}.csv")
    oncosift.ingest(f"{name}.csv", name=name, outcome="diagnosis", case="cancer")


def scores(study, model="logistic"):
    return oncosift.sql("FROM predictions WHERE study = ? AND model = ? ORDER BY sample_id", [study, model])


def test_a_validation_is_a_child_study(cli, samples, model):
    output = cli("validate", "plain", "--on", "second").stdout
    assert "plain/on-second: simulated data, trained on first, tested on second" in output
    record = oncosift.sql("SELECT kind, cohort, trained_on, held_out FROM studies WHERE parent = 'plain'")
    assert record.rows() == [("validation", "second", "first", "cohort")]
    assert "second" in oncosift.sql("FROM audit_findings")["cohort"]
    found, expected = scores("plain/on-second"), oncosift.predict(model, samples)
    np.testing.assert_allclose(found["score"], expected["score"], 1e-9)
    auc = oncosift.sql("SELECT auc FROM leaderboard WHERE study = 'plain/on-second' AND model = 'logistic'")
    assert auc.item() == pytest.approx(roc_auc_score(samples["diagnosis"] == "cancer", found["score"]))
    assert oncosift.sql("FROM comparisons WHERE study = 'plain/on-second'").height
    assert oncosift.sql("FROM splits WHERE study = 'plain/on-second'")["role"].to_list() == ["test"] * 400
    assert "is a validation" in cli("export", "plain/on-second", "--output", "m", fails=True).stderr


def test_the_other_cohort_teaches_the_model_nothing(samples, retyped):
    oncosift.validate("plain", on="second", models="logistic", name="whole")
    store(retyped(samples.head(150).with_columns(pl.col("diagnosis").reverse())), "other")
    oncosift.validate("plain", on="other", models="logistic", name="part")
    for column in ("score", "threshold"):
        np.testing.assert_allclose(scores("part")[column], scores("whole")[column][:150], 1e-9)


def test_validating_again_keeps_the_earlier_result(cli):
    oncosift.validate("plain", on="second", models="logistic")
    earlier = scores("plain/on-second")
    again = [
        "validate",
        "plain",
        "--on",
        "second",
        "--model",
        "logistic",
        "--marker",
        "ca125",
        "--marker",
        "Age",
    ]
    assert "Refitted on CA-125, age." in cli(*again).stdout
    assert scores("plain/on-second").equals(earlier)
    assert not scores("plain/on-second-2")["score"].equals(earlier["score"])
    assert "--replace" in cli(*again, "--name", "plain/on-second", fails=True).stderr
    assert "not a validation" in cli(*again, "--name", "plain", "--replace", fails=True).stderr
    cli(*again, "--replace")
    assert scores("plain/on-second")["score"].equals(scores("plain/on-second-2")["score"])


def test_what_the_other_cohort_lacks_is_dropped_and_said(cli, samples):
    store(samples.drop("age", "OPN (ng/mL)").rename({"AFP (ng/mL)": "AFP (U/mL)"}), "other")
    output = cli("validate", "sexes", "--on", "other").stdout
    assert "because 'other' lacks it: age" in output
    assert "units cannot be converted: AFP" in output
    assert "sex=female" in output
    assert scores("sexes/on-other")["threshold"].n_unique() == 2
    for marker, message in (("OPN", "no marker of 'other'"), ("AFP", "cannot be converted")):
        assert message in cli("validate", "plain", "--on", "other", "--marker", marker, fails=True).stderr


def test_a_unit_is_never_assumed_unasked(cli, samples):
    store(samples.rename({"CEA (ng/mL)": "CEA"}), "other")
    assert "--assume-units" in cli("validate", "plain", "--on", "other", fails=True).stderr
    assert "Refitted on CEA," in cli("validate", "plain", "--on", "other", "--assume-units").stdout


def test_training_samples_never_count(cli, lab, samples, retyped, model):
    copied = pl.read_csv(lab / "first.csv", infer_schema=False)
    copied = copied.with_columns(sample_id="X" + pl.col("sample_id"))
    store(retyped(copied), "copy")
    store(retyped(pl.concat([samples, copied.head(30)])), "mixed")
    for source in ("plain", model):
        assert "was trained on" in cli("validate", source, "--on", "first", fails=True).stderr
        assert "repeat people" in cli("validate", source, "--on", "copy", fails=True).stderr
        result = cli("validate", source, "--on", "mixed", "--name", "mixed", "--replace")
        assert "Left out 30 samples" in result.stdout
        assert scores("mixed")["sample_id"].equals(samples["sample_id"])


def test_a_locked_file_keeps_its_threshold(cli, model, samples):
    oncosift.remove("cohort", "first")
    output = cli("validate", model, "--on", "second").stdout
    assert "could not be looked for" in output
    assert "simulated data, 2 folds at random" in output
    found, expected = scores("plain/on-second"), oncosift.predict(model, samples)
    assert found.select("threshold", "is_positive").equals(expected.select("threshold", "is_positive"))
    assert "never refitted" in cli("validate", model, "--on", "second", "--marker", "CEA", fails=True).stderr
    assert "no study or model file" in cli("validate", "plan", "--on", "second", fails=True).stderr


def test_an_origin_study_validates_on_the_types_that_it_knows(samples):
    store(samples.with_columns(pl.col("cancer_type").str.to_uppercase().replace("LUNG", "KIDNEY")), "other")
    assert oncosift.validate("origin", on="other")["top1"].item() > 0.6
    notes = oncosift.sql("SELECT unnest(notes) FROM studies WHERE parent = 'origin'").to_series()
    assert notes.str.contains("training lacks (KIDNEY)", literal=True).any()


def test_cohen_to_hinestrosa(data):
    oncosift.ingest(data / "cohen2018/cohen2018.xlsx", name="cohen", preset="cohen2018")
    oncosift.ingest(data / "hinestrosa2022/MDT3.csv", name="vesicles", preset="hinestrosa2022-550")
    published = {"limits": "as-recorded", "missing": "median", "weights": "equal", "cut": "own"}
    split = {"hold_out": "people", "test_share": 0.1, "baselines": False}
    oncosift.run("cohen", name="paper", models=["lgbm-ensemble"], **published, **split)
    assert oncosift.validate("paper", on="vesicles", markers=PAPER.split())["auc"].item() > 0.79
    assert scores("paper/on-vesicles", "lgbm-ensemble").height == 550


@pytest.mark.parametrize("are_same_people", [True, False])
def test_second_draws_of_the_training_people_are_no_outside_cohort(cli, are_same_people):
    random = np.random.default_rng(0)
    own = random.normal(size=(120, 5))
    for name, levels in (("early", own), ("late", own if are_same_people else random.normal(size=own.shape))):
        draws = pl.DataFrame(np.exp(levels + 0.5 * random.normal(size=own.shape)), list("ABCDE"))
        people = {"patient_id": np.arange(120), "diagnosis": ["cancer", "control"] * 60}
        store(draws.hstack(pl.DataFrame(people)), name)
    oncosift.run("early", name="s", model="logistic", folds=2, baselines=False)
    said = " ".join(cli("validate", "s", "--on", "late", fails=are_same_people).output.split())
    assert ("repeat people of the training cohort" if are_same_people else "also in 'early'") in said
