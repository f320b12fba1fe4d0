"""Whatever a release stored must open whole. Never regenerate version1.sql: it stands for users' files."""

import json
from pathlib import Path

import duckdb
import pytest

import oncosift
from oncosift import sql
from oncosift.warehouse import schema

VERSION_1 = Path(__file__).with_name("version1.sql").read_text(encoding="utf-8")


@pytest.fixture
def stored(db):
    """Builds the first format from frozen SQL, and returns each table's columns and rows."""
    with duckdb.connect(db) as connection:
        connection.execute(VERSION_1)
        tables = [name for (name,) in connection.execute("SHOW TABLES").fetchall()]
        return {
            table: (
                connection.table(table).columns,
                connection.execute(f"FROM {table} ORDER BY ALL").fetchall(),
            )
            for table in tables
            if table not in ("migrations", "view_set")
        }


def is_whole(stored, db):
    with duckdb.connect(db, read_only=True) as connection:
        return all(
            connection.execute(
                f"SELECT {', '.join(map(json.dumps, columns))} FROM {table} ORDER BY ALL"
            ).fetchall()
            == rows
            for table, (columns, rows) in stored.items()
        )


def test_a_version_1_warehouse_opens_whole_and_still_works(stored, db, cli):
    assert sql("SELECT count(*) FROM measurements").item() == 24
    assert sql("SELECT model FROM leaderboard WHERE study = 'detection'").item() == "logistic"
    assert is_whole(stored, db)
    for view in schema.views():
        sql(f"FROM {view}")
    cli("report", "detection", "--output", "report.html")
    cli("export", "detection", "--output", "locked.model")


def test_a_later_migration_is_applied_once_and_a_failed_one_not_at_all(stored, db, monkeypatch):
    released = schema.migrations()
    monkeypatch.setattr(schema, "migrations", lambda: [*released, "DELETE FROM samples; SELECT error('no')"])
    with pytest.raises(oncosift.OncosiftError):
        sql("FROM samples")
    monkeypatch.setattr(schema, "migrations", lambda: [*released, "ALTER TABLE samples ADD COLUMN more TEXT"])
    for _ in range(2):
        assert "more" in sql("FROM samples").columns
    assert sql("FROM migrations").height == len(released) + 1
    assert is_whole(stored, db)


@pytest.mark.usefixtures("stored")
@pytest.mark.parametrize("command", [("sql", "from samples"), ("remove", "study", "detection"), ("demo",)])
def test_a_newer_warehouse_is_refused_untouched(db, cli, command):
    with duckdb.connect(db) as connection:
        connection.execute("INSERT INTO migrations VALUES (999, NULL)")
    before = db.read_bytes()
    assert "Upgrade oncosift" in cli(*command, fails=True).stderr
    assert db.read_bytes() == before


def test_another_program_s_database_is_refused_untouched(db, cli):
    with duckdb.connect(db) as connection:
        connection.execute("CREATE TABLE samples AS SELECT 1 AS theirs")
    before = db.read_bytes()
    assert "not an oncosift warehouse" in cli("demo", fails=True).stderr
    assert db.read_bytes() == before
