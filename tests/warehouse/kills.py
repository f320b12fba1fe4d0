"""Kill commands at random moments, and check the warehouse after each. Usage: python kills.py COUNT"""

import multiprocessing
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import duckdb

import oncosift
from oncosift.warehouse import connection, schema

MIGRATION = """
    CREATE TABLE later AS FROM cells;
    ALTER TABLE samples ADD COLUMN extra INTEGER;
    DELETE FROM cells WHERE value < 1"""


def work(kind, db, writing):
    """Runs in its own process, and says when it first opens the warehouse to write."""
    connect = connection._connect
    connection._connect = lambda path, read_only, patience: (
        read_only or writing.set(),
        connect(path, read_only, patience),
    )[1]
    if kind == "ingest":
        oncosift.ingest("new.csv", name="c", outcome="diagnosis", case=["cancer"], replace=True, db=db)
    elif kind == "study":
        oncosift.run("c", name="s", model="best-marker", folds=2, repeats=3, replace=True, db=db)
    else:
        schema.migrations().append(MIGRATION)
        oncosift.sql("SELECT 1", db=db)


def contents(db):
    """A checksum of every table, less the times of day, and the number of views."""
    with duckdb.connect(db, read_only=True) as stock:
        tables = [
            name for (name,) in stock.execute("SELECT table_name FROM duckdb_tables() ORDER BY 1").fetchall()
        ]
        checksum = "SELECT count(*), bit_xor(hash(*COLUMNS(lambda c: c NOT LIKE '%ed_at'))) FROM {}"
        views = stock.execute("SELECT count(*) FROM duckdb_views()").fetchall()
        return views, {table: stock.execute(checksum.format(table)).fetchall() for table in tables}


def trial(kills):
    db = os.environ["ONCOSIFT_DB"] = "start.duckdb"
    oncosift.simulate("clean", "old.csv", people=2000, markers=4)
    oncosift.simulate("clean", "new.csv", people=20_000, markers=10, seed=1)
    oncosift.ingest("old.csv", name="c", outcome="diagnosis", case=["cancer"])
    oncosift.run("c", name="s", model="logistic", folds=2)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["oncosift.ingestion", "oncosift.running", "sklearn.linear_model"])

    def attempt(kind, delay=None, how=signal.SIGKILL):
        shutil.rmtree("trial", ignore_errors=True)
        Path("trial").mkdir()
        copy, writing = shutil.copy(db, "trial"), context.Event()
        process = context.Process(target=work, args=(kind, copy, writing))
        process.start()
        assert writing.wait(120)
        began = time.monotonic()
        process.join(delay)
        was_running = process.is_alive()
        if was_running:
            os.kill(process.pid, how)
        process.join()
        return time.monotonic() - began, was_running, contents(copy)

    before, chance, seen = contents(db), random.Random(0), Counter()
    whole = {kind: attempt(kind) for kind in ("ingest", "study", "migration")}
    assert all(after != before for _, _, after in whole.values())
    while seen.total() < kills:
        kind = chance.choice(list(whole))
        seconds, _, after = whole[kind]
        how = chance.choice([signal.SIGKILL] * 3 + [signal.SIGINT])
        _, was_running, found = attempt(kind, chance.uniform(0, seconds), how)
        assert found in (before, after)
        seen[kind, how.name, "before" if found == before else "after"] += was_running
    print(*sorted(seen.items()), sep="\n")
    print(f"{seen.total()} kills, nothing lost")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        trial(int(sys.argv[1]))
