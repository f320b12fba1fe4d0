import shutil

import polars as pl
import pytest

import oncosift


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """Two simulated cohorts, with quick studies and a locked model of the first."""
    folder = tmp_path_factory.mktemp("lab")
    db = folder / "lab.duckdb"
    for seed, name in enumerate(("first", "second")):
        oncosift.simulate("demo", folder / f"{name}.csv", seed=seed)
        oncosift.ingest(folder / f"{name}.csv", name=name, outcome="diagnosis", case="cancer", db=db)
    quick = {"folds": 2, "specificity": 0.95, "hold_out": "people", "db": db}
    oncosift.run("first", name="plain", models=["logistic"], **quick)
    oncosift.run("first", name="origin", models=["logistic"], task="origin", folds=2, baselines=False, db=db)
    panels = {"sex=female": ["CEA", "CA-125", "OPN"], "sex=male": ["CEA", "AFP", "OPN"]}
    oncosift.run(
        "first",
        name="sexes",
        models=["logistic"],
        by="sex",
        covariates=["age"],
        group_markers=panels,
        **quick,
    )
    oncosift.export("plain", folder / "plain.model", db=db)
    return folder


@pytest.fixture
def stocked(lab, db):
    """The test's own warehouse starts as a copy of the lab's."""
    shutil.copy(lab / "lab.duckdb", db)


@pytest.fixture
def model(lab):
    return shutil.copy(lab / "plain.model", "plain.model")


@pytest.fixture
def samples(lab):
    """The second cohort's cells, as text."""
    return pl.read_csv(lab / "second.csv", infer_schema=False)


@pytest.fixture
def predict(cli):
    """Score a frame by way of CSV files. Returns the results and the messages, or else the refusal."""

    def run(model, frame, *options, fails=False):
        frame.write_csv("new.csv")
        result = cli("predict", model, "new.csv", "--output", "scores.csv", *options, fails=fails)
        if fails:
            return result.stderr
        return pl.read_csv("scores.csv", schema_overrides={"sample_id": pl.String}), result.stderr

    return run


@pytest.fixture
def retyped():
    """The same samples from another lab: columns reversed, two markers respelt and in other units."""

    def times(column, factor):
        number = pl.col(column).str.strip_prefix("<").cast(pl.Float64) * factor
        return pl.col(column).str.extract("^(<)").fill_null("") + number.round(9).cast(pl.String)

    def retype(frame):
        frame = frame.with_columns(times("CEA (ng/mL)", 1000), times("CA-125 (U/mL)", 1000))
        names = {"CEA (ng/mL)": "carcinoembryonic antigen [pg/ml]", "CA-125 (U/mL)": "ca125 (U/L)"}
        return frame.select(reversed(frame.columns)).rename(names)

    return retype
