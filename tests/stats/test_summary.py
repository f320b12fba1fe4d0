import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.special import ndtr
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from oncosift import sql
from oncosift.study.summary import summarise

HERE = Path(__file__).parent
SHOWN = ("auc", "partial_auc", "sensitivity_at_specificity", "sensitivity", "specificity", "youden", "brier")


def width(row):
    return row["high"] - row["low"]


def cohort(count=400):
    rng = np.random.default_rng(0)
    case = np.arange(count) % 2 == 0
    return rng, case, rng.normal(size=count) + 1.5 * case


def test_independent_rows_get_delong_and_mcnemar(study):
    frozen, scores = json.loads((HERE / "frozen.json").read_text()), pl.read_csv(HERE / "simulated.csv")
    samples = study.samples(scores["case"].to_numpy() == 1)
    study.store(samples, pl.concat(study.predictions(samples, scores[it], it) for it in ("smooth", "tied")))
    auc = study.metrics(model="tied")["auc"]
    assert [auc["value"], auc["low"], auc["high"]] == pytest.approx(frozen["tied auc"], abs=1e-9)
    gaps = sql("FROM comparisons")
    found = gaps.filter(metric="auc")["p_value", "low", "high"].row(0)
    assert found == pytest.approx(frozen["smooth test"][1:], abs=1e-9)
    change = scores.filter(case=1).select((pl.col("smooth") > 1).cast(int) - (pl.col("tied") > 1)).to_series()
    expected = change.mean(), binomtest((change > 0).sum(), (change != 0).sum()).pvalue
    assert gaps.filter(metric="sensitivity")["difference", "p_value"].row(0) == pytest.approx(expected)


@pytest.mark.parametrize("by_batch", [False, True])
def test_repeats_never_narrow_an_interval(study, by_batch):
    rng, case, _ = cohort()
    samples = study.samples(case, batch=(np.arange(400) // 20).astype(str))
    repeats = [rng.normal(size=400) + 1.5 * case for _ in range(10)]
    predictions = pl.concat(study.predictions(samples, it, repeat=n + 1) for n, it in enumerate(repeats))
    study.store(samples, predictions.filter(repeat=1), "once", by_batch)
    study.store(samples, predictions, "often", by_batch)
    once, often = study.metrics("once"), study.metrics("often")
    assert often["auc"]["value"] == pytest.approx(np.mean([roc_auc_score(case, it) for it in repeats]))
    assert often["sensitivity"]["value"] == pytest.approx(np.mean([it[case] > 1 for it in repeats]))
    for metric in SHOWN:
        assert width(often[metric]) == pytest.approx(width(once[metric]), rel=0.35), metric


def test_repeated_hold_outs_are_as_wide_as_one(study):
    rng, case, scores = cohort(1200)
    samples = study.samples(case)
    parts = [
        study.predictions(samples, scores, repeat=n + 1).filter(rng.random(1200) < 0.25) for n in range(8)
    ]
    study.store(samples, parts[0], "once")
    study.store(samples, pl.concat(parts), "often")
    once, often = study.metrics("once"), study.metrics("often")
    for metric in ("auc", "sensitivity"):
        assert width(often[metric]) == pytest.approx(width(once[metric]), rel=0.25)


def test_copies_of_a_sample_are_not_more_people(study):
    _, case, scores = cohort(200)
    single, copied = study.samples(case), study.samples(case.repeat(9), person_id=np.arange(200).repeat(9))
    study.store(single, study.predictions(single, scores, threshold=9.0), "single")
    study.store(copied, study.predictions(copied, scores.repeat(9), threshold=9.0), "copied")
    single, copied = study.metrics("single"), study.metrics("copied")
    for metric in SHOWN:
        assert copied[metric]["method"] == "bootstrap by person"
        assert width(copied[metric]) == pytest.approx(width(single[metric]), rel=0.25), metric


def test_intervals_cover_the_truth_across_new_batches(study):
    rng, batches, covered = np.random.default_rng(0), np.arange(480) // 40, []
    truth = {"auc": ndtr(1.5 / np.sqrt(2 * 1.49)), "sensitivity": ndtr(0.5 / np.sqrt(1.49))}
    for _ in range(40):
        case = rng.random(480) < np.tile([0.05, 0.95], 6)[batches]
        scores = rng.normal(size=480) + rng.normal(0, 0.7, 12)[batches] + 1.5 * case
        samples = study.samples(case, batch=batches.astype(str))
        options = {"specificity": 0.9, "prevalence": None, "by_batch": True, "seed": 0}
        found = summarise(study.predictions(samples, scores), samples, **options)[0]
        bounds = {metric: found.filter(metric=metric)["low", "high"].row(0) for metric in truth}
        covered.append([low <= truth[metric] <= high for metric, (low, high) in bounds.items()])
    # Intervals that take these samples as independent cover about half the time.
    assert (np.mean(covered, axis=0) >= 0.85).all()


def test_few_batches_are_said_to_be_few(study):
    _, case, scores = cohort()
    three = study.samples(case, batch=(np.arange(400) // 134).astype(str))
    # Twenty batches, but one person links all that follow the second.
    people = np.where((np.arange(400) % 20 == 0) & (np.arange(400) >= 40), -1, np.arange(400))
    linked = study.samples(case, batch=(np.arange(400) // 20).astype(str), person_id=people)
    for name, samples in (("three", three), ("linked", linked)):
        both = [study.predictions(samples, scores), study.predictions(samples, scores.round(), "n")]
        study.store(samples, pl.concat(both), name, by_batch=True)
    for view in ("metrics", "comparisons"):
        assert (
            sql(f"FROM {view} WHERE low IS NOT NULL")["note"]
            .str.contains("these batches only")
            .all(ignore_nulls=False)
        )


def test_stratified_auc_removes_what_batch_and_age_explain(study):
    rng = np.random.default_rng(0)
    age, batches = rng.uniform(30, 80, 3000), np.arange(3000) // 150
    case = rng.random(3000) < ndtr((age - 55) / 15 + (batches - 10) / 8)
    samples = study.samples(case, age=age, batch=batches.astype(str))
    noise = rng.normal(size=3000)
    both = [study.predictions(samples, age / 10 + noise, "age"), study.predictions(samples, batches + noise)]
    study.store(samples, pl.concat(both), by_batch=True)
    for model, metric in (("age", "auc_within_age_sex"), ("m", "auc_within_batches")):
        found = study.metrics(model=model)
        assert found["auc"]["value"] > 0.68
        assert found[metric]["value"] == pytest.approx(0.5, abs=0.04)
        assert 0.04 < width(found[metric]) < 0.08


def test_subgroups_with_a_model_missing_from_one(study):
    rng, case, scores = cohort()
    sex, kind = rng.choice(["female", "male"], 400), rng.choice(["Liver", "Lung"], 400)
    samples = study.samples(case, sex=sex, cancer_type=kind, subgroup=np.char.add("sex=", sex))
    is_man = sex == "male"
    psa = study.predictions(samples, scores + rng.normal(size=400), "PSA").filter(is_man)
    study.store(
        samples, pl.concat([study.predictions(samples, scores), psa]), pairs=[("m", "PSA"), ("m", "x")]
    )
    found = study.metrics(subgroup="sex=male, cancer_type=Lung")
    rows = is_man & (~case | (kind == "Lung"))
    assert set(found) == {"auc", "sensitivity"}
    assert found["auc"]["value"] == pytest.approx(roc_auc_score(case[rows], scores[rows]))
    assert found["sensitivity"]["value"] == pytest.approx((scores[rows & case] > 1).mean())
    assert (
        sql("SELECT tp + fn + fp + tn FROM confusion WHERE subgroup = 'sex=female'").item() == (~is_man).sum()
    )
    assert not study.metrics(model="PSA", subgroup="sex=female")
    assert "sex=female" in sql("FROM leaderboard WHERE model = 'PSA'")["note"].item()
    gaps = sql("FROM comparisons WHERE metric = 'auc' ORDER BY subgroup")
    expected = roc_auc_score(case[is_man], scores[is_man]) - roc_auc_score(case[is_man], psa["score"])
    assert gaps["subgroup"].to_list() == ["all", "sex=male"]
    assert gaps["difference"].to_list() == pytest.approx([expected] * 2)


def test_what_cannot_be_estimated_says_why(study):
    case = np.arange(30) < 1
    samples = study.samples(case, sex=np.where(np.arange(30) < 15, "male", "female"))
    predictions = study.predictions(samples, np.arange(30.0), risk=pl.lit(None, pl.Float64))
    study.store(samples, pl.concat([predictions, predictions.with_columns(model=pl.lit("n"))]))
    assert study.metrics()["auc"]["low"] is None
    assert "no risks" in study.metrics()["brier"]["note"]
    assert "both cases and controls" in study.metrics(subgroup="sex=female")["auc"]["note"]
    for view in ("metrics", "comparisons"):
        assert sql(f"FROM {view} WHERE low IS NULL AND note IS NULL").is_empty()
