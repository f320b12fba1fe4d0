"""A study's results in the terminal."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from oncosift.cli.output import print_frame, print_rows, say
from oncosift.lists import listing
from oncosift.protocols import protocol_tables
from oncosift.study.contenders import AGE_SEX
from oncosift.study.wording import labelled, model_label
from oncosift.warehouse.query import sql

Record = dict[str, Any]

# Each metric shown, with its heading.
_WITH_INTERVALS = {
    "auc": "AUC",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "top1": "top-1",
    "top2": "top-2",
}
_BARE = {
    "auc_within_batches": "AUC within batches",
    "auc_within_age_sex": "AUC within age, sex",
    "auc_random_folds": "AUC on random folds",
}


def print_study(name: str, db: str | None) -> None:
    """A protocol's tables, then the leaderboards, then what bears on them."""
    parts = "kind IN ('default', 'origin') AND parent = $1"
    records = sql(
        f"FROM studies WHERE study = $1 OR {parts} ORDER BY task, NOT is_published, study", [name], db=db
    ).to_dicts()
    own = next(record for record in records if record["study"] == name)
    for title, rows in protocol_tables(name, db=db).items():
        print_frame(rows, labelled(title, True, own["is_simulated"]))
    for record in records:
        _print_leaderboard(record, db)
    print_findings(own, db)


def _print_leaderboard(record: Record, db: str | None) -> None:
    study = record["study"]
    models = sql("FROM study_models WHERE study = ?", [study], db=db)
    groups = sql("SELECT DISTINCT subgroup FROM study_samples WHERE study = ? ORDER BY 1", [study], db=db)[
        "subgroup"
    ]
    metrics = sql("FROM metrics WHERE study = ? AND value IS NOT NULL", [study], db=db).join(models, "model")
    # Within one age and sex, nothing is left for the age and sex baseline to rank.
    metrics = metrics.remove(plugin=AGE_SEX, metric="auc_within_age_sex")
    remarks: list[str] = []
    for group in groups:
        shown = metrics.filter(pl.col("metric").is_in([*_WITH_INTERVALS, *_BARE]), subgroup=group)
        title = f"{study}{'' if group == 'all' else f', {group}'}: {record['evaluation']}"
        _print_metrics(shown, title)
        noted = shown.filter(pl.col("metric").is_in(["auc", "top1", "auc_random_folds"]))
        remarks.extend(noted["note"].drop_nulls().sort())
    if "locked" in models["cut"]:
        target = f"{100 * record['specificity']:g}%"
        remarks.insert(0, f"Thresholds were locked on training controls for {target} specificity.")
    print_notes(record, models, remarks)


def print_notes(record: Record, models: pl.DataFrame, remarks: Sequence[str] = ()) -> None:
    """What a study, and these rows of its `study_models`, have to say about their figures."""
    if record["verdict"]:
        say(f"\nVERDICT: {record['verdict']}")
    speakers: dict[str, list[str]] = {}
    for model, notes, error in models.select("model", "notes", "error").iter_rows():
        for note in [f"failed. {error}"] if error else notes:
            speakers.setdefault(note, []).append(model)
    of_models = (f"{listing(names)}: {note}" for note, names in speakers.items())
    if lines := dict.fromkeys([*remarks, *record["notes"], *of_models]):
        say("".join(f"\n- {line}" for line in lines))


def _print_metrics(metrics: pl.DataFrame, title: str) -> None:
    headings = {
        metric: heading
        for metric, heading in (_WITH_INTERVALS | _BARE).items()
        if metric in metrics["metric"]
    }
    rank = pl.col("value").filter(pl.col("metric").is_in(["auc", "top1"])).max().over("model")
    rows = []
    for own in metrics.sort(rank, "model", descending=[True, False], nulls_last=True).partition_by("model"):
        cells = {row["metric"]: _figure(row) for row in own.to_dicts()}
        label = model_label(*own.select("model", "is_baseline", "cut").row(0))
        rows.append([label, *(cells.get(metric) for metric in headings)])
    print_rows(["model", *headings.values()], rows, title)


def _figure(row: Record) -> str:
    form = "{:.3f}" if row["metric"].startswith("auc") else "{:.1%}"
    value = form.format(row["value"])
    if row["metric"] in _BARE or row["low"] is None:
        return value
    return f"{value} ({form.format(row['low']).rstrip('%')}-{form.format(row['high']).rstrip('%')})"


def print_findings(record: Record, db: str | None) -> None:
    findings = sql("FROM audit_findings WHERE cohort = ? AND is_shortcut", [record["cohort"]], db=db)
    if findings.height:
        say("\nThe audit found shortcuts in this cohort:")
    for source, finding, action in findings.select("source", "finding", "action").iter_rows():
        say(f"- {source}: {finding} {action}")
