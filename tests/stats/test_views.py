import numpy as np
import polars as pl
import pytest
from scipy.special import expit, logit
from scipy.stats import binomtest
from sklearn import metrics as sk

from oncosift import sql


def calls(study, tp, fn, fp, tn):
    samples = study.samples(np.repeat([True, False], [tp + fn, fp + tn]))
    return samples, study.predictions(samples, np.repeat([2, 0, 2, 0], [tp, fn, fp, tn]))


def test_wangs_worked_figures(study):
    study.store(*calls(study, 25, 8, 745, 2319), prevalence=0.1)
    found = study.metrics()
    published = {"sensitivity": 0.758, "specificity": 0.757, "ppv": 0.032, "npv": 0.997, "youden": 0.514}
    published |= {"rrr": 0.758, "arr": 0.008, "ari": 0.241, "ppv_at_prevalence": 0.257}
    assert {name: round(found[name]["value"], 3) for name in published} == published
    assert (found["nnt"]["value"], found["nnh"]["value"]) == pytest.approx((3097 / 25, 3097 / 745))
    wald = sql("SELECT wald_low, wald_high FROM count_ratios WHERE metric = 'sensitivity'").row(0)
    assert wald == pytest.approx((0.612, 0.904), abs=0.001)
    wilson = tuple(binomtest(25, 33).proportion_ci(method="wilson"))
    assert (found["sensitivity"]["low"], found["sensitivity"]["high"]) == pytest.approx(wilson, abs=1e-12)
    assert "share of cases" in found["ppv"]["note"]
    # The likelihood ratio's score interval is 2.41 to 3.65.
    ratios = [9 * it / (1 - it) for it in (found["ppv_at_prevalence"][side] for side in ("low", "high"))]
    assert ratios == pytest.approx([2.41, 3.65], abs=0.03)
    assert all(row["is_simulated"] for row in found.values())


@pytest.mark.parametrize(
    "counts", [(20, 0, 0, 20), (0, 20, 0, 20), (20, 0, 20, 0), (0, 20, 20, 0), (9, 11, 0, 20)]
)
def test_extreme_calls_give_no_nan_and_no_point_interval(study, counts):
    samples, predictions = calls(study, *counts)
    study.store(samples, predictions, "independent", prevalence=0.01)
    plated = samples.with_columns(batch=(pl.col("row_number") % 10).cast(pl.String))
    study.store(plated, predictions, "plated", by_batch=True, prevalence=0.01)
    for row in sql("FROM metrics").iter_rows(named=True):
        value, low, high = row["value"], row["low"], row["high"]
        assert np.isfinite([it for it in (value, low, high) if it is not None]).all(), row
        if value is None or low is None:
            assert row["note"], row
        else:
            assert low < (np.inf if high is None else high), row
            assert low - 1e-12 <= value <= (np.inf if high is None else high + 1e-12), row


def test_ratios_match_scikit_learn_and_the_leaderboard_ranks_them(study):
    rng = np.random.default_rng(0)
    case = rng.random(300) < 0.4
    samples, scores = study.samples(case), rng.normal(size=300) + 2 * case
    weak = study.predictions(samples, rng.normal(size=300), "a-weak")
    study.store(samples, pl.concat([weak, study.predictions(samples, scores)]))
    found = study.metrics()
    for name in ("accuracy", "balanced_accuracy", "precision", "recall", "f1"):
        assert found[name]["value"] == pytest.approx(getattr(sk, f"{name}_score")(case, scores > 1))
    assert found["auc"]["value"] == pytest.approx(sk.roc_auc_score(case, scores), abs=1e-14)
    assert found["brier"]["value"] == pytest.approx(sk.brier_score_loss(case, expit(scores)))
    board = sql("FROM leaderboard")
    assert board["model"].to_list() == ["m", "a-weak"]
    assert board["specificity_low", "target_specificity"].row(0) == (found["specificity"]["low"], 0.9)
    assert "predictions" not in sql("EXPLAIN FROM leaderboard")["explain_value"][0]


def test_net_benefit_matches_dcurves(study, data):
    cohort = pl.read_csv(data / "dcurves/df_binary.csv")
    samples, risk = study.samples(cohort["cancer"].to_numpy()), cohort["famhistory"].cast(float).to_numpy()
    study.store(samples, study.predictions(samples, risk, risk=risk))
    theirs = pl.read_csv(data / "dcurves/r_dca_famhistory.csv", infer_schema_length=None)
    ours = sql("FROM net_benefit")
    for variable, column in (("famhistory", "net_benefit"), ("all", "treat_all")):
        curve = theirs.filter(variable=variable).select(pl.col("threshold").round(3), theirs="net_benefit")
        both = curve.join(ours, "threshold")
        assert both.height == 100
        assert both[column].to_list() == pytest.approx(both["theirs"].to_list(), abs=1e-12)


def test_a_stated_prevalence_moves_net_benefit_but_not_calibration(study):
    rng = np.random.default_rng(0)
    case = np.arange(4000) < 2000
    samples, logits = study.samples(case), 2 * (rng.normal(size=4000) + 2 * case - 1)
    risk = expit(logits + logit(0.01))
    study.store(samples, study.predictions(samples, logits), "cohort")
    study.store(samples, study.predictions(samples, logits, risk=risk), "stated", prevalence=0.01)
    for metric, ideal in (("calibration_slope", 1), ("calibration_intercept", 0)):
        stated = study.metrics("stated")[metric]
        assert stated["value"] == pytest.approx(study.metrics("cohort")[metric]["value"])
        assert stated["value"] == pytest.approx(ideal, abs=0.1)
    bins = sql("FROM calibration WHERE study = 'stated'")
    assert bins["samples"].to_list() == [400] * 10
    assert bins["predicted"].to_list() == pytest.approx(expit(np.sort(logits)).reshape(10, -1).mean(axis=1))
    assert bins["observed"].to_list() == pytest.approx(case[logits.argsort()].reshape(10, -1).mean(axis=1))
    expected = 0.01 * (risk[case] >= 0.03).mean() - 0.99 * (risk[~case] >= 0.03).mean() * 3 / 97
    query = "SELECT net_benefit, treat_all FROM net_benefit WHERE study = 'stated' AND threshold = 0.03"
    assert sql(query).row(0) == pytest.approx((expected, 0.01 - 0.99 * 3 / 97))


@pytest.mark.parametrize("by_batch", [False, True])
def test_origin_matches_scikit_learn(study, by_batch):
    rng = np.random.default_rng(0)
    names, truth = np.array(["Breast", "Liver", "Lung", "Ovary"]), rng.choice(4, 200, p=[0.5, 0.1, 0.2, 0.2])
    batch = (np.arange(200) % 10).astype(str)
    samples = study.samples(np.ones(200, bool), cancer_type=names[truth], label=names[truth], batch=batch)
    chances = {
        model: rng.random((200, 4)) + gain * np.eye(4)[truth] for model, gain in (("m", 0.4), ("n", 0))
    }
    chances = {model: it / it.sum(axis=1, keepdims=True) for model, it in chances.items()}
    keys = {"repeat": 1, "fold": 1, "sample_id": samples["sample_id"]}
    predictions = pl.concat(
        pl.DataFrame({"model": model, **keys, "cancer_type": str(name), "probability": it[:, place]})
        for model, it in chances.items()
        for place, name in enumerate(names)
    )
    study.store(samples, predictions, by_batch=by_batch)
    found, guess = study.metrics(), chances["m"].argmax(axis=1)
    assert found["top1"]["value"] == found["accuracy"]["value"] == pytest.approx((guess == truth).mean())
    assert found["top2"]["value"] == pytest.approx(sk.top_k_accuracy_score(truth, chances["m"], k=2))
    assert found["balanced_accuracy"]["value"] == pytest.approx(sk.balanced_accuracy_score(truth, guess))
    assert all(row["low"] < row["value"] < row["high"] for row in found.values())
    assert found["top1"]["method"] == ("bootstrap by batch" if by_batch else "Wilson")
    lung = study.metrics(subgroup="cancer_type=Lung")["top1"]["value"]
    assert lung == pytest.approx((guess[truth == 2] == 2).mean())
    matrix = sk.confusion_matrix(truth, guess)
    assert sql("FROM origin_confusion WHERE model = 'm'")["samples"].to_list() == matrix[matrix > 0].tolist()
    assert sql("FROM leaderboard")["model", "top1"].row(0) == ("m", found["top1"]["value"])
    assert sql("FROM comparisons WHERE metric = 'top1'")["low"].item() > 0
