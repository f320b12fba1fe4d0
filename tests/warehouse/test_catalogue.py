import stat

import pytest

import oncosift
from oncosift import sql
from oncosift.warehouse.changes import COHORT_TABLES, STUDY_TABLES

pytestmark = pytest.mark.usefixtures("study")


def test_a_name_in_use_needs_replace(cli):
    again = ("run", "c", "--name", "s", "--model", "knn", "--folds", 3)
    assert "--replace" in cli(*again, fails=True).stderr
    cli(*again, "--replace")
    assert set(sql("FROM predictions")["model"]) == {"knn", "best-marker"}


def test_replacing_a_cohort_keeps_its_studies_with_the_old_data_and_says_so(cohort):
    old = sql("SELECT value FROM measurements ORDER BY sample_id, marker")
    cohort(seed=1)
    assert sql("SELECT cohort FROM studies").item() == "c@1"
    assert sql("SELECT value FROM measurements WHERE cohort = 'c@1' ORDER BY sample_id, marker").equals(old)
    assert "earlier version" in sql("FROM leaderboard")["verdict"][0]
    assert sql("FROM audit_findings WHERE cohort = 'c'").is_empty()


def test_removing_a_cohort_names_its_studies_first_and_leaves_no_row(cli):
    assert "study" in cli("remove", "cohort", "c", fails=True).stdout
    assert oncosift.studies().height == 1
    cli("remove", "cohort", "c", "--yes")
    owned = sql(
        "SELECT DISTINCT table_name FROM duckdb_columns() JOIN duckdb_tables() USING (table_name) "
        "WHERE column_name IN ('cohort', 'study')"
    )
    assert set(owned.to_series()) == {*COHORT_TABLES, *STUDY_TABLES}
    assert all(sql(f"FROM {table}").is_empty() for table in (*owned.to_series(), "cells"))


def test_names_are_only_text(cli):
    name = "x'); DROP TABLE samples; -- [bold]"
    assert name in cli("run", "c", "--name", name, "--model", "logistic", "--folds", 3).stdout
    assert name in cli("studies").stdout
    cli("remove", "study", name)
    assert oncosift.studies()["study"].to_list() == ["s"]
    assert oncosift.cohorts()["samples"].to_list() == [80]


def test_only_the_owner_can_read_the_warehouse(db):
    assert stat.S_IMODE(db.stat().st_mode) == 0o600


@pytest.mark.parametrize("command", ["cohorts", "audit c", "run c --name s", "report s --output r.html"])
def test_a_missing_warehouse_is_named_with_the_option_that_finds_it(cli, command):
    refusal = cli(*command.split(), "--db", "~$odd.duckdb", fails=True).stderr
    assert "~$odd.duckdb" in refusal
    assert "--db" in refusal


def test_a_warehouse_is_made_where_there_are_no_hard_links(monkeypatch, store, tmp_path):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr("pathlib.Path.hardlink_to", refuse)
    monkeypatch.setenv("ONCOSIFT_DB", str(tmp_path / "share.duckdb"))
    store([True, False], [[1.5], [2.5]])
    assert oncosift.cohorts()["samples"].to_list() == [2]
