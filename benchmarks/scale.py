"""Time every command and view on simulated cohorts of several sizes, and a local cluster against threads."""

import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import duckdb
from cohorts import LABEL_OPTIONS, LABELS, screening_file, screening_options
from measuring import Cost, cli, duration, print_machine, print_table

import oncosift

SIZES = ("100x8", "50000x20", "500000x20", "2000x300", "2000x3000")
_STUDIES = 200
_COMMANDS = (
    "simulate", "inspect", "ingest", "audit", "run", "panel", "report", "export", "predict", "validate",
    "sql", "remove",
)  # fmt: skip


def _shown(cost: Cost) -> str:
    return f"{duration(cost.seconds)}, {cost.mebibytes:,.0f} MiB"


def _views(db: Path) -> dict[str, float]:
    """The seconds to work out every cell of each view."""
    seconds = {}
    with duckdb.connect(db, read_only=True) as connection:
        for (view,) in connection.execute("SELECT view_name FROM duckdb_views WHERE NOT internal").fetchall():
            start = time.perf_counter()
            connection.execute(f"SELECT max(hash(COLUMNS(*))) FROM {view}").fetchall()
            seconds[view] = time.perf_counter() - start
    return seconds


def _slowest(seconds: dict[str, float]) -> str:
    view = max(seconds, key=seconds.__getitem__)
    return f"{duration(sum(seconds.values()))} for all {len(seconds)}; `{view}` {duration(seconds[view])}"


def _commands(folder: Path, size: str, folds: int) -> list[str]:
    people, markers = map(int, size.split("x"))
    file, db, model = (folder / f"{size}.{suffix}" for suffix in ("csv", "duckdb", "model"))
    shape = [f"--{name}={value}" for name, value in screening_options(people, markers).items()]
    costs = {"simulate": cli("simulate", "plates", *shape, "--output", file), "inspect": cli("inspect", file)}

    def run(command: str, *words: object) -> None:
        costs[command] = cli(command, *words, "--db", db)

    run("ingest", file, "--name", "c", *LABEL_OPTIONS)
    run("audit", "c")
    run("run", "c", "--name", "s", "--folds", folds)
    run("panel", "c", "--name", "p", "--folds", folds)
    run("report", "s", "--output", folder / "report.html")
    run("export", "s", "--output", model)
    run("predict", model, file, "--output", folder / "results.csv")
    cli("simulate", "plates", *shape, "--seed=1", "--output", file)
    cli("ingest", file, "--name", "other", *LABEL_OPTIONS, "--db", db)
    run("validate", model, "--on", "other")
    run("sql", "from leaderboard")
    views = _slowest(_views(db))
    run("remove", "study", "s", "--yes")
    return [f"{people:,} x {markers:,}", *(_shown(costs[command]) for command in _COMMANDS), views]


def _copy_study(db: Path, copies: int) -> None:
    """Store the study `s` again under other names, which fills the tables as that many runs would."""
    with duckdb.connect(db) as connection:
        tables = connection.execute("""
            SELECT table_name FROM duckdb_columns JOIN duckdb_tables USING (table_name)
            WHERE column_name = 'study'""").fetchall()
        for (table,) in tables:
            connection.execute(f"""
                INSERT INTO {table} SELECT {table}.* REPLACE ('s' || copy AS study)
                FROM {table}, range({copies}) AS copies(copy) WHERE study = 's' ORDER BY copy""")


def _piled(folder: Path) -> Iterator[list[str]]:
    one, many = folder / "one.duckdb", folder / "many.duckdb"
    oncosift.ingest(screening_file(folder / "piled.csv", 2000, 20), name="c", **LABELS, db=one)
    oncosift.run("c", name="s", db=one)
    shutil.copy(one, many)
    _copy_study(many, _STUDIES - 1)
    views = [_slowest(_views(db)) for db in (one, many)]
    for words in (
        ["sql", "from leaderboard"],
        ["studies"],
        ["cohorts"],
        ["report", "s", "--output", folder / "report.html"],
        ["run", "c", "--name", "next", "--model", "logistic"],
        ["remove", "study", "next", "--yes"],
    ):
        yield [f"`{words[0]}`", *(_shown(cli(*words, "--db", db)) for db in (one, many))]
    yield ["Views", *views]


def _clustered(folder: Path) -> Iterator[list[str]]:
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": folder}
    with LocalCluster(threads_per_worker=1, **local) as cluster:
        for people in (200, 2000, 20_000):
            db = folder / f"cluster-{people}.duckdb"
            oncosift.ingest(screening_file(folder / "cluster.csv", people, 20), name="c", **LABELS, db=db)
            oncosift.audit("c", db=db)
            study = ["run", "c", "--model", "sift", "--db", db, "--name"]
            remote = ["--scheduler", cluster.scheduler_address]
            if people == 200:
                cli(*study, "loads the libraries on the workers", *remote)
            costs = cli(*study, "threads"), cli(*study, "cluster", *remote)
            query = "SELECT * EXCLUDE (study) FROM predictions WHERE study = ? ORDER BY ALL"
            here, there = (oncosift.sql(query, [name], db=db) for name in ("threads", "cluster"))
            yield [f"{people:,} x 20", *(duration(cost.seconds) for cost in costs), str(here.equals(there))]


@click.command(help=f"{__doc__}\n\nA part is PEOPLExMARKERS, such as 2000x300, or studies, or cluster.")
@click.argument("parts", nargs=-1)
@click.option("--folds", default=2, show_default=True, help="Folds of `run` and `panel` at each size.")
def main(parts: Sequence[str], folds: int) -> None:
    parts = parts or (*SIZES, "studies", "cluster")
    print_machine()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if sizes := [part for part in parts if part not in ("studies", "cluster")]:
            labels = ["Command", *(f"`{command}`" for command in _COMMANDS), "Views"]
            head, *rows = zip(labels, *(_commands(folder, size, folds) for size in sizes), strict=True)
            print_table(head, rows)
        if "studies" in parts:
            print_table(["Command", "1 study", f"{_STUDIES} studies"], _piled(folder))
        if "cluster" in parts:
            print_table(["`sift` study", "Threads", "Local cluster", "Same predictions"], _clustered(folder))


if __name__ == "__main__":
    main()
