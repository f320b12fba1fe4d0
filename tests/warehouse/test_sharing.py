"""Other programs hold the warehouse, a command is killed, or the disk fills up."""

import os
import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import oncosift
from oncosift import OncosiftError, sql
from oncosift.study.bench import study_bench
from oncosift.study.design import Design
from oncosift.study.plan import Role

pytestmark = pytest.mark.usefixtures("cohort")


def start(name, **more):
    command = [sys.executable, "-m", "oncosift", "run", "c", "--name", name, "--model", "logistic"]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **more)


@contextmanager
def notebook(db):
    script = (
        "import duckdb, sys; held = duckdb.connect(sys.argv[1], True); print(flush=True); sys.stdin.read()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, db], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        yield process


def test_a_study_waits_for_a_notebook_and_names_it(db):
    with notebook(db) as holder:
        study = start("s")
        waiting = next(line for line in study.stderr if "Waiting" in line)
        assert f"PID {holder.pid}" in waiting
    study.communicate()
    assert study.returncode == 0
    assert oncosift.studies()["study"].to_list() == ["s"]


@pytest.mark.parametrize("ending", ["gives up", "is killed"])
def test_results_outlive_a_wait_and_the_next_command_commits_them_once(db, ending):
    with notebook(db):
        study = start("s", env={**os.environ, "ONCOSIFT_WAIT": "0" if ending == "gives up" else "600"})
        next(line for line in study.stderr if "Nothing is lost" in line or "Waiting" in line)
        study.kill()
        study.communicate()
        assert oncosift.studies().is_empty()
    for _ in range(2):
        assert sql("SELECT count(*) FROM predictions WHERE model = 'logistic'").item() == 80


def test_two_commands_at_once_both_succeed():
    both = [start("a"), start("b")]
    assert [(each.communicate(), each.returncode)[1] for each in both] == [0, 0]
    assert oncosift.studies()["study"].to_list() == ["a", "b"]


def test_the_warehouse_is_free_during_the_fits_and_a_replaced_cohort_is_noticed(cohort):
    def study():
        with study_bench("c", "s", jobs=1, scheduler=None, replace=False, db=None) as bench:
            bench.run([bench.plan(Design(models=("logistic",)), Role("s"))])
            subprocess.run(
                [sys.executable, "-m", "oncosift", "sql", "from samples"], check=True, capture_output=True
            )
            cohort(seed=1)

    with pytest.raises(OncosiftError, match="replaced or removed meanwhile"):
        study()
    assert oncosift.studies().is_empty()


def test_a_full_disk_is_a_clear_error_and_leaves_the_warehouse_as_it_was():
    study = start("s", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    message = study.communicate()[1]
    assert study.returncode == 1
    assert "free space" in message
    assert "Traceback" not in message
    assert oncosift.studies().is_empty()
    assert oncosift.cohorts()["samples"].to_list() == [80]


def test_a_kill_leaves_the_warehouse_as_before_or_as_after():
    trial = subprocess.run(
        [sys.executable, Path(__file__).with_name("kills.py"), "8"], capture_output=True, text=True
    )
    assert trial.stdout.endswith("8 kills, nothing lost\n"), trial.stderr
