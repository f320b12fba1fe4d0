import os
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import settings

import oncosift
from oncosift.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

DATA = os.environ.get("ONCOSIFT_TEST_DATA") and Path(os.environ["ONCOSIFT_TEST_DATA"]).resolve()


@pytest.fixture(autouse=True)
def db(tmp_path, monkeypatch):
    """Every test gets its own folder and warehouse."""
    path = tmp_path / "test.duckdb"
    monkeypatch.setenv("ONCOSIFT_DB", str(path))
    monkeypatch.chdir(tmp_path)
    return path


@pytest.fixture(scope="session")
def data():
    """The folder of public cohorts."""
    if not DATA:
        pytest.skip("set ONCOSIFT_TEST_DATA to the folder of public cohorts")
    return DATA


@pytest.fixture
def cli():
    """Run the command line. With `fails=True`, expect a clean error in place of success."""

    def invoke(*args, fails=False):
        result = CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return invoke


@pytest.fixture
def store(tmp_path):
    """Ingest made-up people under a name: a matrix of markers m0, m1, ..., and any further columns."""

    def ingest(is_case, markers, name="c", **columns):
        outcome = {
            "sample_id": [f"S{row:05}" for row in range(len(is_case))],
            "diagnosis": np.where(is_case, "cancer", "control"),
        }
        values = {f"m{place}": column for place, column in enumerate(np.transpose(markers))}
        file = tmp_path / f"{len(list(tmp_path.glob('*.csv')))}.csv"
        pl.DataFrame({**outcome, **columns, **values}, nan_to_null=True).write_csv(file)
        oncosift.ingest(file, name=name, outcome="diagnosis", case=["cancer"], replace=True)

    return ingest
