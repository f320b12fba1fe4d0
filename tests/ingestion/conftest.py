import shutil
from pathlib import Path

import pytest

import oncosift
from oncosift.warehouse.connection import writing


@pytest.fixture(scope="session")
def empty_warehouse(tmp_path_factory):
    path = tmp_path_factory.mktemp("ingestion") / "empty.duckdb"
    with writing(path):
        pass
    return path


@pytest.fixture(autouse=True)
def _ready_warehouse(db, empty_warehouse):
    """Copying a warehouse is much quicker than creating one."""
    shutil.copy(empty_warehouse, db)


@pytest.fixture
def ingest(cli):
    """Write each text to a file, ingest them as the cohort `c`, and return all that was printed."""

    def run(*texts, options=(), fails=False):
        files = [text if isinstance(text, Path) else Path(f"{n}.csv") for n, text in enumerate(texts)]
        for file, text in zip(files, texts, strict=True):
            if file is not text:
                file.write_bytes(text if isinstance(text, bytes) else text.encode())
        labels = () if {"--outcome", "--spec"} & set(options) else ("--outcome", "dx", "--case", "cancer")
        return cli("ingest", *files, "--name", "c", "--replace", *labels, *options, fails=fails).output

    return run


@pytest.fixture
def rows():
    return lambda query: oncosift.sql(query).rows()


@pytest.fixture
def results(rows):
    """One marker's stored values and censoring, in the order of the IDs."""
    query = "SELECT value, censoring FROM measurements WHERE marker = '{}' ORDER BY sample_id"
    return lambda marker: rows(query.format(marker))
