import os
import signal
import socket
import threading
import time

import pytest

from oncosift import run, sql

distributed = pytest.importorskip("distributed")

SCORES = "SELECT * EXCLUDE (study) FROM predictions WHERE study = ? ORDER BY model, repeat, sample_id"
STUDY = {"models": ["sift", "svm", "logistic"], "folds": 5, "repeats": 2}


def test_a_cluster_gives_the_local_results_even_when_a_worker_is_killed(store, people):
    store(*people(300))
    run("c", name="local", **STUDY)
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        cluster.get_client() as client,
    ):
        victim = next(iter(client.run(os.getpid).values()))
        unfinished = []

        def kill_in_the_middle():
            deadline = time.monotonic() + 120
            while time.monotonic() < deadline:
                states = [task.state for task in list(cluster.scheduler.tasks.values())]
                # Only the fits are this many: 4 models in 10 folds.
                if len(states) > 40 and states.count("memory") > 10:
                    os.kill(victim, signal.SIGKILL)
                    unfinished.append(len(states) - states.count("memory"))
                    return
                time.sleep(0.01)

        killer = threading.Thread(target=kill_in_the_middle)
        killer.start()
        run("c", name="cluster", scheduler=cluster.scheduler_address, **STUDY)
        killer.join()
    assert unfinished[0] > 0
    assert sql(SCORES, ["cluster"]).equals(sql(SCORES, ["local"]))


def test_a_scheduler_that_is_not_there_is_named(store, people, cli):
    store(*people())
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert "Cannot reach" in cli("run", "c", "--name", "s", "--scheduler", address, fails=True).stderr
