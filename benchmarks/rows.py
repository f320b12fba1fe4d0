"""Each piece of work that is compared with a peer: its inputs, both sides' runs, and their quality."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
import polars as pl
from cohorts import LABEL_OPTIONS, LABELS, screening_file
from measuring import HERE, Cost, api, cli, in_turns, measure

import oncosift
from oncosift.stats.roc import auc, sensitivity_at_specificity
from oncosift.stats.subsets import resplits
from oncosift.warehouse.cohorts import load_cohort


class Skipped(Exception):
    """Why a row cannot run here."""


class Row(NamedTuple):
    work: str
    peer_name: str
    process: list[Cost]
    call: list[Cost]
    peer: list[Cost]
    quality: str


@dataclass
class Setting:
    folder: Path
    python: str
    autogluon: str | None
    seeds: int
    folds: int
    repeats: int

    def __post_init__(self) -> None:
        self._numbers = count()

    def peer(self, script: str, *words: object) -> Cost:
        return measure(self.python, HERE / "peers" / script, *words)

    def new(self, suffix: str) -> Path:
        return self.folder / f"{next(self._numbers)}{suffix}"

    @cached_property
    def cohen(self) -> Path:
        """A warehouse that holds Cohen's cohort, audited."""
        workbook = Path(os.environ.get("ONCOSIFT_TEST_DATA", "")) / "cohen2018" / "cohen2018.xlsx"
        if not workbook.exists():
            raise Skipped("set ONCOSIFT_TEST_DATA to a folder that holds cohen2018/cohen2018.xlsx")
        db = self.new(".duckdb")
        oncosift.ingest(workbook, name="cohen", preset="cohen2018", db=db)
        oncosift.audit("cohen", db=db)
        return db


def subsets(setting: Setting) -> Iterator[Row]:
    file, db, arrays = setting.new(".csv"), setting.new(".duckdb"), setting.new(".npz")
    women = oncosift.simulate("wang2016", file).filter(sex="female")
    oncosift.ingest(file, name="wang", preset="wang2016", db=db)
    x = women.select(pl.col(r"^.*\)$")).drop("PSA (ng/mL)").cast(pl.Float64).to_numpy()
    is_case = (women["diagnosis"] == "cancer").to_numpy()
    train, test = zip(*resplits(is_case, 100, seed=0), strict=True)
    np.savez(arrays, x=x, is_case=is_case, train=train, test=test)
    process = cli("run", "wang", "--name", "s", "--protocol", "wang2016", "--published-only", "--db", db)
    (call,), peer = (
        in_turns(setting.repeats, lambda: api("subsets", arrays)),
        setting.peer("subsets.py", arrays),
    )
    gaps = np.abs(np.subtract(call.result["value"], peer.result["value"]))
    quality = f"{(gaps < 1e-9).sum():,} of {gaps.size:,} Youden values equal, largest gap {gaps.max():.1g}"
    work = "Subset search, 127 x 100 (simulated); the command runs the whole protocol"
    yield Row(work, "scikit-learn loop", [process], [call], [peer], quality)


def stages(setting: Setting) -> Iterator[Row]:
    db, runs, accuracies = setting.cohen, [], []
    cohort = load_cohort("cohen", db)
    people = pl.DataFrame(cohort.values, list(cohort.markers)).with_columns(
        *cohort.samples.select("is_case", "cancer_type", "age", "sex"), cohort.attributes["Race"]
    )
    for seed in range(setting.seeds):
        name, file = f"stages-{seed}", setting.new(".parquet")
        options = ["--protocol", "eledkawy2024", "--published-only", "--seed", seed, "--db", db]
        process = cli("run", "cohen", "--name", name, *options)
        call = api(
            "run", "cohen", name=f"{name}-api", protocol="eledkawy2024", published_only=True, seed=seed, db=db
        )
        tested = oncosift.sql("SELECT sample_id FROM splits WHERE study = ? AND role = 'test'", [name], db=db)
        is_test = cohort.samples["sample_id"].is_in(tested["sample_id"].implode())
        people.with_columns(is_test=is_test).write_parquet(file)
        runs.append((process, call, setting.peer("stages.py", file, seed)))
        query = "SELECT avg(accuracy) FROM cascade_stages WHERE study = ?"
        accuracies.append(oncosift.sql(query, [name], db=db).item())
    processes, calls, peers = map(list, zip(*runs, strict=True))
    quality = f"Mean accuracy {mean(accuracies):.4f} / {mean(peer.result['value'] for peer in peers):.4f}"
    work = f"Eledkawy's seven stages, mean of {setting.seeds} seeds"
    yield Row(work, "`RandomizedSearchCV`", processes, calls, peers, quality)


def sift(setting: Setting) -> Iterator[Row]:
    if not setting.autogluon:
        raise Skipped("name an interpreter that has AutoGluon with --autogluon")
    db, file, folds = setting.cohen, setting.new(".parquet"), setting.folds
    process = cli("run", "cohen", "--name", "sift", "--model", "sift", "--folds", folds, "--db", db)
    call = api("run", "cohen", name="sift-api", models=["sift"], folds=folds, db=db)
    cohort = load_cohort("cohen", db)
    scored = oncosift.sql("FROM predictions WHERE study = 'sift' AND model = 'sift'", db=db)
    people = cohort.samples.join(scored, "sample_id", maintain_order="left")
    ends = [np.nanmin(cohort.values, axis=0) / 2, np.nanmax(cohort.values, axis=0) * 2]
    collapsed = np.select([cohort.censoring < 0, cohort.censoring > 0], ends, cohort.values)
    pl.DataFrame(collapsed).with_columns(people["is_case"], people["fold"]).write_parquet(file)
    peer = measure(setting.autogluon, HERE / "peers" / "automl.py", file)
    is_case = people["is_case"].to_numpy()
    both = people["score"].to_numpy(), np.array(peer.result["value"])
    areas = " / ".join(f"{auc(is_case, scores):.3f}" for scores in both)
    found = " / ".join(f"{sensitivity_at_specificity(is_case, scores, 0.99).value:.1%}" for scores in both)
    quality = f"AUC {areas}, sensitivity at 99% {found}"
    yield Row(f"`sift` on Cohen's cohort, {folds} folds", "AutoGluon", [process], [call], [peer], quality)


def ingest(setting: Setting) -> Iterator[Row]:
    file = screening_file(setting.new(".csv"), 500_000, 20)
    ours, theirs, floors = (setting.new(".duckdb") for _ in range(3))

    def empty(db: Path) -> Path:
        db.unlink(missing_ok=True)
        return db

    process, call, peer, floor = in_turns(
        setting.repeats,
        lambda: cli("ingest", file, "--name", "c", *LABEL_OPTIONS, "--db", empty(ours)),
        lambda: api("ingest", file, name="c", **LABELS, db=empty(ours)),
        lambda: setting.peer("ingest.py", file, empty(theirs)),
        lambda: setting.peer("unpivot.py", file, empty(floors)),
    )
    for name, cost, db in (("pandas", peer, theirs), ("DuckDB's unchecked `UNPIVOT`", floor, floors)):
        quality = " / ".join(map(_stored, (ours, db)))
        work = "Ingest, 500,000 x 20 (simulated)"
        yield Row(work, name, [process], [call], [cost], f"Cells, censored cells and mean: {quality}")


def _stored(db: Path) -> str:
    import duckdb

    query = "SELECT count(value), count_if(censoring::TEXT <> '0'), avg(value) FROM measurements"
    with duckdb.connect(db, read_only=True) as connection:
        return "{:,}; {:,}; {:.4f}".format(*connection.execute(query).fetchall()[0])


def bootstrap(setting: Setting) -> Iterator[Row]:
    if not shutil.which("Rscript"):
        raise Skipped("install R and its package pROC")
    cohort, file = load_cohort("cohen", setting.cohen), setting.new(".csv")
    score = cohort.attributes["CancerSEEK Logistic Regression Score"].cast(pl.Float64)
    cohort.samples.select(pl.col("is_case").cast(int), score=score).write_csv(file)
    call, peer = in_turns(
        setting.repeats,
        lambda: api("bootstrap", file),
        lambda: measure("Rscript", HERE / "peers" / "bootstrap.R", file),
    )
    quality = " / ".join("{:.3f} ({:.3f} to {:.3f})".format(*cost.result["value"]) for cost in (call, peer))
    work = "Sensitivity at 99%, 2,000 resamples; the process is a Python script"
    yield Row(work, "pROC's `ci.se`", [call], [call], [peer], quality)


def startup(setting: Setting) -> Iterator[Row]:
    file, db = screening_file(setting.new(".csv"), 2000, 20), setting.new(".duckdb")
    oncosift.ingest(file, name="c", **LABELS, db=db)
    commands = {
        '`sql "select 1"`, no warehouse': ("sql", "select 1", "--db", setting.new(".duckdb")),
        '`sql "select 1"`, on a warehouse': ("sql", "select 1", "--db", db),
        "`--help`": ("--help",),
    }
    for work, words in commands.items():
        process, peer = in_turns(
            3 * setting.repeats,
            lambda words=words: cli(*words),
            lambda: measure(sys.executable, "-c", "import duckdb"),
        )
        yield Row(work, "`import duckdb`", [process], [], [peer], "")


def predict(setting: Setting) -> Iterator[Row]:
    file, db = screening_file(setting.new(".csv"), 1_000_000, 20), setting.new(".duckdb")
    training, model, parts = setting.new(".csv"), setting.new(".model"), setting.new(".json")
    people = pl.read_csv(file, n_rows=100_000, infer_schema=False)
    people.group_by("diagnosis", maintain_order=True).head(1000).drop("plate").write_csv(training)
    oncosift.ingest(training, name="c", **LABELS, db=db)
    oncosift.run(
        "c", name="s", models=["lgbm-ensemble"], folds=2, limits="collapse", hold_out="people", db=db
    )
    oncosift.export("s", model, db=db)
    parts.write_text(json.dumps(_boosters(model)))
    ours, theirs = setting.new(".csv"), setting.new(".csv")
    process = cli("predict", model, file, "--output", ours)
    call, peer = api("predict", model, file, ours), setting.peer("predict.py", parts, file, theirs)
    both = pl.read_csv(ours, infer_schema_length=None).join(pl.read_csv(theirs), "sample_id")
    gap = (both["score"] - both["score_right"]).abs().max()
    quality = (
        f"{(both['is_positive'] == both['is_positive_right']).sum():,} calls equal, largest gap {gap:.0e}"
    )
    yield Row(
        "`predict`, 1,000,000 rows (simulated)", "pandas and LightGBM", [process], [call], [peer], quality
    )


def _boosters(model: Path) -> dict[str, object]:
    """What a script needs to score as this `lgbm-ensemble` does."""
    scorer = oncosift.load(model).main.scorers["all"]
    lock, inputs, limits = scorer.lock, scorer.inputs, scorer.preparation.limits
    markers = {
        marker: (f"{marker} ({unit})", low, high)
        for marker, unit, low, high in zip(inputs.markers, inputs.units, limits.low, limits.high, strict=True)
    }
    return {
        "markers": [markers[scorer.columns[place].name] for place in lock.state["places"]],
        "boosters": lock.state["boosters"],
        "weights": lock.state["accuracies"],
        "shift": lock.state["offset"] - lock.centre,
        "spread": lock.spread,
        "threshold": lock.threshold,
    }


ROWS = {row.__name__: row for row in (subsets, stages, sift, ingest, bootstrap, startup, predict)}
