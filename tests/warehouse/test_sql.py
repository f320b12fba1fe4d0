import csv
import io
import json
import runpy
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest


@pytest.mark.usefixtures("study")
def test_stock_duckdb_reads_every_relation_and_each_has_comments(db):
    with duckdb.connect(db, read_only=True) as connection:
        relations = connection.execute(
            "SELECT table_name, comment FROM duckdb_tables() "
            "UNION SELECT view_name, comment FROM duckdb_views() WHERE NOT internal"
        ).fetchall()
        sizes = {name: len(connection.execute(f"FROM {name}").fetchall()) for name, _ in relations}
        bare = "SELECT table_name, column_name FROM duckdb_columns() WHERE NOT internal AND comment IS NULL"
        assert connection.execute(bare).fetchall() == []
    assert [name for name, comment in relations if not comment] == []
    public = ("samples", "measurements", "splits", "undersampled", "predictions", "metrics", "leaderboard")
    assert all(sizes[name] for name in (*public, "audit_findings"))


@pytest.mark.usefixtures("cohort")
@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM samples",
        "DELETE FROM samples; SELECT 1",
        "COPY samples TO 'out.csv'",
        "COPY samples TO 'out.csv'; SELECT 1",
        "EXPLAIN ANALYZE COPY samples TO 'out.csv'",
        "SET enable_external_access = true; COPY samples TO 'out.csv'; SELECT 1",
        "ATTACH 'out.csv' AS other; SELECT 1",
        "EXPORT DATABASE 'out.csv'; SELECT 1",
        "FROM '0.csv'",
        "SELEC 1",
        "",
    ],
)
def test_sql_changes_nothing_and_touches_no_file(cli, db, query):
    before = db.read_bytes()
    cli("sql", query, fails=True)
    assert db.read_bytes() == before
    assert not Path("out.csv").exists()


def test_text_stays_text_and_numbers_stay_numbers(cli):
    query = """SELECT '=1+1' AS "@a", -1.5::DOUBLE AS b, '[red]x[/red]' || chr(27) AS c,
        'nan'::DOUBLE AS d, 2.5 AS e"""
    header, row = csv.reader(io.StringIO(cli("sql", query, "--format", "csv").stdout))
    assert (header[0], row[0], row[1]) == ("'@a", "'=1+1", "-1.5")
    record = {"@a": "=1+1", "b": -1.5, "c": "[red]x[/red]\x1b", "d": None, "e": 2.5}
    assert json.loads(cli("sql", query, "--format", "json").stdout) == [record]
    assert "[red]x[/red]\\x1b" in cli("sql", query).stdout


def test_nested_values_are_valid_json(cli):
    query = "SELECT ['nan'::DOUBLE, 1] AS a, {'x': 'inf'::DOUBLE} AS b, MAP {DATE '2024-03-01': 2} AS c"
    printed = cli("sql", query, "--format", "json").stdout
    assert json.loads(printed) == [{"a": [None, 1], "b": {"x": None}, "c": {"2024-03-01": 2}}]


@pytest.mark.usefixtures("cohort")
def test_sql_and_help_load_no_heavy_library():
    script = (
        "import sys; from oncosift.cli import main\n"
        "for args in (['sql', 'from samples'], ['--help']): main(args, standalone_mode=False)\n"
        "print('heavy:', *{'polars', 'numpy', 'pyarrow', 'sklearn'} & sys.modules.keys())"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert printed.endswith("heavy:\n")


def test_a_query_never_creates_a_warehouse(cli, db):
    assert "no warehouse" in cli("sql", "from leaderboard", fails=True).stderr
    assert not db.exists()


def test_the_dictionary_matches_the_comments():
    script = runpy.run_path(str(Path(__file__).with_name("dictionary.py")))
    assert script["PAGE"].read_text(encoding="utf-8") == script["current_page"](), "run dictionary.py"
