import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from oncosift.study.summary import summarise, summarise_origin
from oncosift.warehouse.changes import Change
from oncosift.warehouse.commit import commit
from oncosift.warehouse.query import sql


class Study:
    """Made-up predictions, summarised and committed the way a real study's are."""

    @staticmethod
    def samples(is_case, **facts):
        ids = [f"s{row:05}" for row in range(len(is_case))]
        blank = dict.fromkeys(("cancer_type", "stage", "sex", "batch"), pl.lit(None, pl.String))
        return (
            pl.DataFrame({"sample_id": ids, "person_id": ids, "is_case": is_case})
            .with_row_index("row_number", 1)
            .with_columns(**blank, age=pl.lit(None, pl.Float64), subgroup=pl.lit("all"))
            .with_columns(label=pl.Series(np.where(is_case, "case", "control")))
            .with_columns(pl.Series(name, values) for name, values in facts.items())
        )

    @staticmethod
    def predictions(samples, scores, model="m", repeat=1, threshold=1.0, risk=None):
        scores = np.asarray(scores, float)
        return samples.select(
            "sample_id",
            model=pl.lit(model),
            repeat=repeat,
            fold=1,
            score=scores,
            threshold=threshold,
            is_positive=scores > threshold,
            risk=expit(scores) if risk is None else risk,
        )

    @staticmethod
    def store(samples, predictions, name="s", by_batch=False, prevalence=None, specificity=0.9, pairs=None):
        is_origin = "probability" in predictions.columns
        estimates, comparisons = (
            summarise_origin(predictions, samples, by_batch=by_batch, seed=0)
            if is_origin
            else summarise(
                predictions,
                samples,
                specificity=specificity,
                prevalence=prevalence,
                by_batch=by_batch,
                seed=0,
                pairs=pairs,
            )
        )
        record = {"cohort": name, "prevalence": prevalence, "specificity": specificity, "is_simulated": True}
        tables = {
            "studies": pl.DataFrame([record]),
            "study_models": predictions.select("model").unique(),
            "study_samples": samples.select(
                "sample_id", "person_id", "subgroup", "label", unit="person_id", stratum="label"
            ),
            "origin_predictions" if is_origin else "predictions": predictions,
            "estimates": estimates,
            "comparisons": comparisons,
        }
        tables = {table: rows.with_columns(study=pl.lit(name)) for table, rows in tables.items()}
        tables["samples"] = samples.drop("subgroup", "label").with_columns(cohort=pl.lit(name))
        commit(Change("study", name, tables), None)

    @staticmethod
    def metrics(name="s", model="m", subgroup="all"):
        rows = sql("FROM metrics WHERE study = ? AND model = ? AND subgroup = ?", [name, model, subgroup])
        assert rows["metric"].is_unique().all()
        return {row["metric"]: row for row in rows.iter_rows(named=True)}


@pytest.fixture
def study():
    return Study
