import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.special import logit

import oncosift
from oncosift.locked import scoring

CEA, OPN = "CEA (ng/mL)", "OPN (ng/mL)"


def markers(frame):
    return [column for column in frame.columns if "/mL" in column]


def with_cells(frame, row, **cells):
    is_row = pl.int_range(pl.len()) == row
    return frame.with_columns(
        pl.when(is_row).then(pl.lit(cell, pl.String)).otherwise(name).alias(name)
        for name, cell in cells.items()
    )


def test_scoring_needs_no_warehouse_and_no_outcome(predict, model, samples, db):
    results, messages = predict(model, samples.select("sample_id", *markers(samples)))
    assert not db.exists()
    assert results["sample_id"].equals(samples["sample_id"])
    assert (results["is_positive"] == (results["score"] > results["threshold"])).all()
    is_case = samples["diagnosis"] == "cancer"
    assert results["is_positive"].filter(is_case).mean() > 0.6
    assert results["is_positive"].filter(~is_case).mean() < 0.1
    assert results["drivers"].is_not_null().equals(results["is_positive"])
    assert results["is_simulated"].all()
    assert results["evaluation"][0] == "simulated data, 2 folds at random"
    assert "simulated data, 2 folds at random" in messages


def test_a_raised_marker_is_named_as_the_driver(predict, model, samples):
    controls = samples.filter(diagnosis="control").head(5)
    results, _ = predict(model, with_cells(controls, 0, **{"CA-125 (U/mL)": "90000"}), "--explain", "all")
    assert results["drivers"][0].startswith("CA-125 (+")
    assert results["drivers"].null_count() == 0


def test_risk_is_only_at_a_stated_prevalence(cli, stocked, predict, model, samples):
    results, messages = predict(model, samples)
    assert results["risk"].is_null().all()
    assert "--prevalence" in messages
    cli("export", "plain", "--prevalence", 0.01, "--output", "rare.model")
    rare, common = predict("rare.model", samples)[0], predict("rare.model", samples, "--prevalence", 0.1)[0]
    assert (rare["prevalence"][0], common["prevalence"][0]) == (0.01, 0.1)
    np.testing.assert_allclose(logit(common["risk"]) - logit(rare["risk"]), logit(0.1) - logit(0.01), 1e-5)


def test_a_model_with_its_own_cut_gives_no_risk(stocked, predict, samples):
    oncosift.run("first", name="own", models=["logistic"], cut="own", folds=2, baselines=False)
    oncosift.export("own", "own.model")
    results, messages = predict("own.model", samples, "--prevalence", 0.01)
    assert results["risk"].is_null().all()
    assert "never calibrated" in messages


def test_markers_and_units_are_never_guessed(predict, model, samples):
    assert "new.csv: OPN" in predict(model, samples.drop(OPN), fails=True)
    assert "cannot be converted: CEA" in predict(model, samples.rename({CEA: "CEA (U/mL)"}), fails=True)
    bare, expected = samples.rename({CEA: "CEA"}), predict(model, samples)[0]["score"]
    assert "--unit MARKER=UNIT" in predict(model, bare, fails=True)
    assert predict(model, bare, "--unit", "CEA=ug/L")[0]["score"].equals(expected)
    assert predict(model, bare, "--assume-units")[0]["score"].equals(expected)


def test_one_column_never_stands_for_two_markers(predict):
    cohort = oncosift.simulate("demo").rename({"Leptin (ng/mL)": "Osteopontin (ng/mL)"})
    cohort.write_csv("twins.csv")
    oncosift.ingest("twins.csv", name="twins", outcome="diagnosis", case="cancer")
    oncosift.run("twins", name="s", models=["logistic"], folds=2, baselines=False)
    oncosift.export("s", "s.model")
    assert predict("s.model", cohort)[0]["score"].null_count() == 0
    assert "OPN" in predict("s.model", cohort.drop(OPN), fails=True)


def test_rows_that_cannot_be_scored_get_a_reason(predict, model, samples):
    names = markers(samples)
    frame = with_cells(samples.drop_nulls(names).head(6), 0, **dict.fromkeys(names))
    frame = with_cells(frame, 1, **dict.fromkeys(names[:5]))
    frame = with_cells(with_cells(frame, 2, **{CEA: "haemolysed"}), 3, **{CEA: "1e200"})
    results, messages = predict(model, with_cells(frame, 4, **{CEA: "QNS", OPN: None}))
    assert results["reason"].to_list() == [
        "No marker has a result",
        "5 of 8 markers have no result",
        f"{CEA} is 'haemolysed': not a number",
        "A result is beyond 1e+30",
        None,
        None,
    ]
    assert results["score"].is_null().to_list() == results["is_positive"].is_null().to_list()
    assert results["score"].is_null().to_list() == [True] * 4 + [False] * 2
    assert results["filled"].to_list()[4:] == ["CEA; OPN", None]
    assert "Scored 2 of 6" in messages
    assert predict(model, frame, "--most-missing", 0.7)[0]["score"][1] is not None
    assert predict(model, frame.head(1))[0]["reason"].to_list() == ["No marker has a result"]


def test_an_unseen_category_gets_no_result(predict):
    cohort = oncosift.simulate("demo").with_columns(smoker=pl.Series(["Never", "Current"] * 200))
    cohort.write_csv("smokers.csv")
    oncosift.ingest("smokers.csv", name="smokers", outcome="diagnosis", case="cancer")
    oncosift.run("smokers", name="s", models=["logistic"], covariates=["smoker"], folds=2, baselines=False)
    oncosift.export("s", "s.model")
    frame = cohort.drop_nulls()[[0] * 4].with_columns(smoker=pl.Series(["Never", "NEVER", "Former", None]))
    results, _ = predict("s.model", frame)
    assert results["score"][0] == results["score"][1]
    assert results["reason"].to_list() == [None, None, "smoker is 'Former': not seen in training", None]
    assert results["filled"][3] == "smoker"
    assert "needs each sample's smoker" in predict("s.model", frame.drop("smoker"), fails=True)


def test_a_result_does_not_depend_on_the_other_rows(model, samples, monkeypatch):
    whole = oncosift.predict(model, samples).drop("moved")
    assert whole["filled"].count() > 20
    monkeypatch.setattr(scoring, "_CHUNK_ROWS", 37)
    chunked = oncosift.predict(model, samples.reverse()).drop("moved").reverse()
    np.testing.assert_allclose(chunked["score"], whole["score"], 1e-12, 1e-12)
    assert chunked.drop("score").equals(whole.drop("score"))


def test_a_new_limit_changes_no_score_and_is_reported(predict, model, samples):
    plain, messages = predict(model, samples)
    assert "limit rose" not in messages
    is_new = (pl.col("plate") == "P01") & pl.col(CEA).str.starts_with("<")
    results, messages = predict(
        model, samples.with_columns(pl.when(is_new).then(pl.lit("<4")).otherwise(CEA).alias(CEA))
    )
    assert results["score"].equals(plain["score"])
    assert "CEA lower limit rose (batch P01)" in messages


def test_a_shifted_plate_is_reported(predict, model, samples):
    tripled = (pl.col(OPN).cast(pl.Float64, strict=False) * 3).cast(pl.String)
    results, messages = predict(
        model, samples.with_columns(pl.when(plate="P02").then(tripled).otherwise(OPN))
    )
    assert "OPN range rose (batch P02)" in messages
    assert results["moved"].str.contains("OPN range rose").fill_null(False).equals(samples["plate"] == "P02")


def test_each_row_goes_to_its_group(cli, stocked, predict, samples):
    cli("export", "sexes", "--output", "sexes.model")
    results, _ = predict("sexes.model", with_cells(with_cells(samples, 0, sex=None), 1, sex="other"))
    assert results["reason"][:2].to_list() == ["No sex is given", "The model has no fit for sex=other"]
    assert results["group"][2:].equals("sex=" + samples["sex"][2:])
    assert results[2:].drop_nulls("score").select("group", "threshold").n_unique() == 2
    women, _ = predict("sexes.model", samples[2:].filter(sex="female").drop("AFP (ng/mL)"))
    np.testing.assert_allclose(women["score"], results[2:].filter(group="sex=female")["score"])
    assert "new.csv: AFP" in predict("sexes.model", samples.drop("AFP (ng/mL)"), fails=True)
    assert "needs each sample's sex" in predict("sexes.model", samples.drop("sex"), fails=True)


def test_positive_calls_get_their_likeliest_types(cli, stocked, predict, samples):
    cli("export", "plain", "--origin", "origin", "--output", "both.model")
    cli("export", "origin", "--output", "origin.model")
    both, alone = predict("both.model", samples)[0], predict("origin.model", samples)[0]
    is_positive = both["is_positive"]
    assert both["cancer_type"].is_not_null().equals(is_positive)
    assert both["cancer_type"].filter(is_positive).equals(alone["cancer_type"].filter(is_positive))
    assert (alone["cancer_type"] == samples["cancer_type"]).mean() > 0.6
    assert (alone["probability"] >= alone["second_probability"]).all()
    assert "Ovary" not in alone["cancer_type"].filter(samples["sex"] == "male")
    assert predict("both.model", samples.filter(~is_positive))[0]["cancer_type"].is_null().all()


def test_text_stays_text_and_numbers_stay_numbers(cli, predict, model, samples):
    frame = with_cells(with_cells(samples, 0, sample_id="=1+1"), 1, sample_id="00123")
    results, _ = predict(model, frame)
    assert results["sample_id"][:2].to_list() == ["'=1+1", "00123"]
    assert results["score"].min() < 0
    assert cli("predict", model, "new.csv").stdout == Path("scores.csv").read_text()


@pytest.mark.parametrize("output", ["new.csv", "link.csv", "model.csv", "store.csv"])
def test_output_never_overwrites_what_matters(cli, lab, model, samples, output):
    samples.write_csv("new.csv")
    Path("link.csv").symlink_to("new.csv")
    shutil.copy(model, "model.csv")
    shutil.copy(lab / "lab.duckdb", "store.csv")
    before = Path(output).read_bytes()
    result = cli("predict", "model.csv", "new.csv", "--output", output, "--db", "store.csv", fails=True)
    assert "would be overwritten" in result.stderr
    assert Path(output).read_bytes() == before


def test_the_cohorts_codes_keep_their_meaning_unless_given_another(lab, samples, predict):
    oncosift.ingest(
        lab / "first.csv", name="c", outcome="diagnosis", case="cancer", missing="9999", below="ND"
    )
    oncosift.run("c", name="s", model="logistic", folds=2, baselines=False, hold_out="people")
    oncosift.export("s", "coded.model")
    coded = samples.head(2).with_columns(pl.Series("CEA (ng/mL)", ["9999", "ND"]))
    results, _ = predict("coded.model", coded)
    assert results["reason"].is_null().all()
    assert results["filled"].str.contains("CEA").fill_null(False).to_list() == [True, False]
    assert (
        predict("coded.model", coded, "--missing", "nd")[0]["filled"]
        .str.contains("CEA")
        .all(ignore_nulls=False)
    )


def test_a_driver_that_was_blank_says_so(model, samples, predict):
    blank = samples.with_columns(pl.lit(None, pl.String).alias("CEA (ng/mL)"))
    drivers = predict(model, blank, "--explain", "all")[0]["drivers"].str.split("; ").explode().drop_nulls()
    assert drivers.str.starts_with("CEA").any()
    assert drivers.filter(drivers.str.starts_with("CEA")).str.ends_with("filled in)").all()


@pytest.mark.parametrize("name", ["precious.csv", "precious.parquet"])
def test_results_replace_earlier_results_and_no_other_table(lab, model, samples, cli, name):
    arguments = "predict", model, lab / "first.csv", "--output", name
    cli(*arguments)
    cli(*arguments)
    (samples.write_csv if name.endswith("csv") else samples.write_parquet)(name)
    before = Path(name).read_bytes()
    assert "is not an earlier file of results" in cli(*arguments, fails=True).stderr
    assert Path(name).read_bytes() == before
