"""Measure the accuracy figures that the docs quote. Usage: python benchmarks/accuracy.py [PART...]

The public cohorts are read from the folder ONCOSIFT_TEST_DATA, laid out as CONTRIBUTING.md describes.
"""

import logging
import os
import sys
import tempfile
from pathlib import Path

import polars as pl

import oncosift

FOURTEEN = [
    "age", "sex", "OPN", "prolactin", "CA-125", "CA19-9", "HE4", "sFas", "FGF2", "sPECAM-1", "TIMP-1",
    "myeloperoxidase", "galectin-3", "leptin",
]  # fmt: skip
FIGURES = [
    "auc",
    "sensitivity",
    "specificity",
    "sensitivity_at_specificity",
    "auc_random_folds",
    "top1",
    "top2",
]


def show(title: str, frames: list[pl.DataFrame], *keys: str) -> None:
    """The mean over the seeds, and the first figure's range."""
    rows = pl.concat(frames)
    figures = [column.name for column in rows if column.dtype == pl.Float64 and not column.is_null().all()]
    first = pl.col(figures[0])
    means = rows.group_by(keys, maintain_order=True).agg(
        pl.mean(*figures), least=first.min(), most=first.max()
    )
    print(f"\n{title}\n{means.write_csv(float_precision=4)}", flush=True)


def board(cohort: str = "cohen", **study: object) -> pl.DataFrame:
    return oncosift.run(cohort, name="s", replace=True, **study).select("study", "model", *FIGURES)


def sift(_: Path) -> None:
    models = ["sift", "cancerseek", "logistic"]
    show("Detection", [board(models=models, seed=seed) for seed in range(3)], "model")
    show("Origin", [board(model="sift", task="origin", seed=seed) for seed in range(3)], "model")


def small(data: Path) -> None:
    cohorts = {
        "wieand1989/wiedat2b.csv": {"outcome": "d", "case": "1"},
        "asah/asah.csv": {"outcome": "outcome", "case": "Poor"},
        "gisby2021/*.csv": {"outcome": "Case_Control", "case": "POSITIVE"},
        "hinestrosa2022/MDT3.csv": {"preset": "hinestrosa2022"},
    }
    for files, options in cohorts.items():
        oncosift.ingest(sorted(data.glob(files)), name="small", replace=True, **options)
        boards = [board("small", models=["sift", "logistic"], seed=seed) for seed in range(5)]
        show(files, boards, "model")


def papers(data: Path) -> None:
    oncosift.ingest(data / "hinestrosa2022/MDT3.csv", preset="hinestrosa2022-550", name="hinestrosa")
    figures = []
    for seed in range(5):
        board(protocol="eledkawy2024", published_only=True, seed=seed)
        print(
            seed,
            "removed",
            *oncosift.sql("FROM correlated_pairs WHERE study = 's'")["removed"].unique().sort(),
        )
        figures.append(
            oncosift.sql(
                """SELECT metric, value FROM cascade_summary UNION ALL SELECT metric, value FROM metrics
                WHERE study = 's' AND subgroup = 'all'
                    AND metric IN ('accuracy', 'auc', 'precision', 'recall', 'f1')"""
            )
        )
        for label, markers in (("external, 14 inputs", FOURTEEN), ("external, all shared", [])):
            external = oncosift.validate("s", on="hinestrosa", markers=markers)
            figures.append(external.select(metric=pl.lit(label), value="auc"))
    show("eledkawy2024 as published, seeds 0 to 4", figures, "metric")
    for protocol in ("eledkawy2024", "cohen2018"):
        show(f"{protocol}, seed 0", [board(protocol=protocol)], "study", "model")


def panels(_: Path) -> None:
    figures = ["model", "sensitivity", "locked_sensitivity", "locked_specificity", "cost"]
    curves = [oncosift.panel("cohen", name="s", seed=seed, replace=True) for seed in range(3)]
    show("Panels", [curve.select(figures) for curve in curves], "model")
    print(curves[0].filter(pl.col("model") == "cost-15")["markers"].to_list())


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts = {part.__name__: part for part in (sift, small, papers, panels)}
    folder = Path(os.environ["ONCOSIFT_TEST_DATA"])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ONCOSIFT_DB"] = f"{scratch}/accuracy.duckdb"
        oncosift.ingest(folder / "cohen2018/cohen2018.xlsx", preset="cohen2018", name="cohen")
        for name in sys.argv[1:] or parts:
            parts[name](folder)
