from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.special import ndtr, ndtri

import oncosift
from oncosift.cohort import Cohort
from oncosift.study.audit import audit_cohort

# The shift of a standard normal that gives an AUC of 0.65.
SHIFT = np.sqrt(2) * ndtri(0.65)


def clean(seed, people=500):
    """Real biology, plates with their own limits, gaps and demographics: none of them tied to the outcome."""
    rng = np.random.default_rng(seed)
    case = rng.random(people) < 0.5
    if seed % 2:
        case.sort()
    plates = rng.integers(10, size=people)
    values = np.exp(rng.normal(size=(people, 8)) + np.outer(case, np.linspace(0, 1.5, 8)))
    limits = np.exp(rng.uniform(-1.5, 0, (10, 8)))[plates]
    is_missing = rng.random(values.shape) < 0.03
    censoring = -((values < limits) & ~is_missing).astype(np.int8)
    ids = [f"S{row}" for row in range(people)]
    samples = pl.DataFrame(
        {
            "sample_id": ids,
            "person_id": ids,
            "is_case": case,
            "sex": rng.choice(["female", "male"], people),
            "age": rng.normal(60, 10, people).round(),
            "batch": plates.astype(str),
            "batch_is_inferred": False,
            "row_number": np.arange(people) + 1,
        }
    )
    attributes = pl.DataFrame(
        {"Race": rng.choice(list("abc"), people), "LabNo": np.arange(people).astype(str)}
    )
    values = np.where(is_missing, np.nan, np.maximum(values, limits))
    return Cohort("c", samples, tuple("ABCDEFGH"), (None,) * 8, values, censoring, attributes)


def with_facts(cohort, **facts):
    return replace(cohort, samples=cohort.samples.with_columns(**facts))


def planted(source, seed):
    cohort, rng = clean(seed), np.random.default_rng(1000 + seed)
    case = cohort.samples["is_case"].to_numpy()
    leaning = rng.normal(size=500) + SHIFT * case
    tenth = (10 * ndtr(leaning - SHIFT / 2)).astype(int)
    if source == "demographics":
        return with_facts(cohort, age=60 + 10 * leaning)
    if source == "batch":
        return with_facts(cohort, batch=tenth.astype(str))
    if source == "row_order":
        return with_facts(cohort, row_number=leaning.argsort().argsort() + 1)
    if source == "identifiers":
        return replace(
            cohort, attributes=pl.DataFrame({"tube": [f"T{it}" for it in leaning.argsort().argsort()]})
        )
    if source == "missingness":
        is_missing = rng.random(500) < np.where(case, 0.2, 0.5)
        cohort.values[:, 0], cohort.censoring[:, 0] = np.where(is_missing, np.nan, rng.lognormal(size=500)), 0
        return cohort
    cohort.censoring[:] = 0
    limits = np.exp(tenth / 10 - 1)
    values = rng.lognormal(size=500)
    cohort.values[:, 0], cohort.censoring[:, 0] = np.maximum(values, limits), -(values < limits).astype(int)
    return with_facts(cohort, batch=tenth.astype(str))


def findings(cohort):
    return {row["source"]: row for row in audit_cohort(cohort).iter_rows(named=True)}


def flags(cohort):
    return {source for source, row in findings(cohort).items() if row["is_shortcut"]}


def test_clean_cohorts_are_seldom_flagged():
    assert sum(bool(flags(clean(seed))) for seed in range(100)) <= 10


@pytest.mark.parametrize(
    "source", ["limits", "batch", "missingness", "demographics", "identifiers", "row_order"]
)
def test_a_planted_shortcut_is_found(source):
    assert sum(source in flags(planted(source, seed)) for seed in range(20)) >= 18


def test_censoring_that_biology_explains_is_no_shortcut():
    cohort = clean(0, 20_000)
    case = cohort.samples["is_case"].to_numpy()
    assert (cohort.censoring[~case, -1] != 0).mean() > 5 * (cohort.censoring[case, -1] != 0).mean()
    assert findings(cohort)["limits"]["auc"] == pytest.approx(0.5, abs=0.02)


def test_a_sorted_file_is_flagged_only_if_its_controls_drift():
    cohort = with_facts(clean(1), batch=None)
    assert findings(cohort)["row_order"]["auc"] > 0.95
    assert not flags(cohort) & {"row_order", "identifiers"}
    cohort.values[:, 2] *= np.exp(np.arange(500) / 100)
    found = findings(cohort)["row_order"]
    assert (found["is_shortcut"], found["subject"]) == (True, "C")


def test_an_id_range_for_each_outcome_is_flagged_in_a_shuffled_file():
    cohort = clean(0)
    numbers = np.arange(500) + 5000 * cohort.samples["is_case"].to_numpy()
    found = findings(replace(cohort, attributes=pl.DataFrame({"accession": numbers.astype(str)})))
    assert (found["identifiers"]["is_shortcut"], found["identifiers"]["subject"]) == (True, "accession")


def test_a_persons_samples_do_not_vouch_for_each_other():
    cohort = clean(0, 60).take(np.arange(60).repeat(10))
    cohort = with_facts(cohort, batch="person_id")
    assert not flags(cohort)
    assert findings(cohort)["duplicates"]["count"] > 400


def test_duplicates_and_a_marker_that_is_too_good():
    cohort = clean(0)
    case = cohort.samples["is_case"].to_numpy()
    cohort.values[:, 1], cohort.censoring[:, 1] = np.arange(500) - 1000.0 * case, 0
    cohort.values[case.argmax()], cohort.censoring[case.argmax()] = np.arange(8) + 0.5, 0
    cohort.values[case.argmin()], cohort.censoring[case.argmin()] = np.arange(8) + 0.5, 0
    found = findings(cohort)
    assert (found["separation"]["is_shortcut"], found["separation"]["subject"]) == (True, "B")
    assert (found["duplicates"]["is_shortcut"], found["duplicates"]["count"]) == (True, 1)
    assert "both a case and a control: 1" in found["duplicates"]["finding"]


def test_batches_of_one_class_cannot_be_evaluated():
    cohort = with_facts(clean(0), batch=pl.col("is_case").cast(pl.String))
    assert "no evaluation" in findings(cohort)["batch"]["action"]


def test_tiny_and_one_class_cohorts():
    cohort = clean(1)
    assert not flags(cohort.take(np.array([0, 499])))
    with pytest.raises(oncosift.OncosiftError, match="cases and controls"):
        audit_cohort(cohort.take(np.arange(10)))


def test_the_command_stores_its_findings(cli):
    cli("simulate", "limits", "--output", "limits.csv")
    cli("ingest", "limits.csv", "--name", "sim", "--outcome", "diagnosis", "--case", "cancer")
    output = cli("audit", "sim").stdout
    assert "Simulated" in output
    assert "clamped" in output
    again = oncosift.audit("sim")
    assert oncosift.sql("FROM audit_findings").equals(again)
    assert again.filter("is_shortcut")["source"].to_list() == ["limits", "batch"]
    assert "Did you mean 'sim'" in cli("audit", "sin", fails=True).stderr


def test_cohens_limits_and_demographics(cli, data):
    cli("ingest", data / "cohen2018/cohen2018.xlsx", "--preset", "cohen2018", "--name", "cohen")
    found = dict(oncosift.audit("cohen").filter("is_shortcut")["source", "auc"].rows())
    assert found["limits"] > 0.98
    assert found["demographics"] > 0.8
    assert not found.keys() & {"separation", "missingness"}
