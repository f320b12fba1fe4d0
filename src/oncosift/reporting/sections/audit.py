"""What besides biology predicts the outcome, and what that does to a careless evaluation."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from oncosift.arrays import Floats
from oncosift.reporting import charts
from oncosift.reporting.evidence import Evidence
from oncosift.reporting.page import Block, Chart, Figure, Plot, Table
from oncosift.reporting.phrases import capital, number, sentences, when
from oncosift.reporting.study import FEWEST_SHOWN, SIMULATED, Part

_MOST_BATCHES, _MOST_MARKERS = 48, 10
_BATCHES = """
    SELECT batch, count(*) FILTER (is_case) AS cases, count(*) FILTER (NOT is_case) AS controls,
        count(DISTINCT person_id) AS people, bool_or(batch_is_inferred) AS is_inferred
    FROM samples WHERE cohort = ? AND batch IS NOT NULL GROUP BY batch ORDER BY count(*) DESC, batch"""
_LIMITS = """
    SELECT marker, batch, median(value) AS level
    FROM cells JOIN cohorts USING (cohort_number)
    JOIN samples USING (cohort, row_number) JOIN markers USING (cohort, marker_number)
    WHERE cohort = ? AND censoring = -1 AND value IS NOT NULL AND list_contains(?, batch) GROUP BY ALL"""


def blocks(evidence: Evidence) -> Iterator[Block]:
    rows = [
        [
            capital(row["source"].replace("_", " ")),
            number(row["auc"], ".3f"),
            "Yes" if row["is_shortcut"] else "No",
            sentences(finding(row["finding"]), row["action"] if row["is_shortcut"] else None),
        ]
        for row in evidence.findings.to_dicts()
    ]
    caption = sentences(
        "Each source was tested alone as a predictor of the outcome, in the whole cohort. An AUC of 0.5 is "
        "chance. The remedies named are those of a default study; the methods say which this one applied.",
    )
    columns = ["Source", "AUC", "Shortcut", "Finding"]
    yield Table("audit", "The audit", caption, columns, rows, evidence.cohort_marks, words=(0, 2, 3))
    yield _plates(evidence)
    yield _optimism(evidence)


def finding(text: str) -> str:
    """The page has its own simulated label."""
    return text.removeprefix(f"{SIMULATED}. ")


def _plates(evidence: Evidence) -> Figure:
    every = evidence.query(_BATCHES, evidence.main.cohort)
    batches = (
        every.filter(pl.col("people") >= FEWEST_SHOWN)
        .head(_MOST_BATCHES)
        .with_columns(share=pl.col("cases") / (pl.col("cases") + pl.col("controls")))
        .sort("share", "batch")
    )
    if batches.height < 2:
        return Figure("plates", "", "", [])
    names = batches["batch"].to_list()
    limits = evidence.query(_LIMITS, evidence.main.cohort, names).filter(
        pl.n_unique("level").over("marker") > 1
    )
    markers = (
        limits.group_by("marker").len().sort("len", "marker", descending=[True, False])["marker"].to_list()
    )[:_MOST_MARKERS]
    rank = pl.col("level").rank("dense")
    ranks = limits.with_columns(level=((rank - 1) / (rank.max() - 1)).over("marker"))
    levels = charts.matrix(ranks.select("marker", "batch", "level"), markers, names)
    height = 1.7 + 0.17 * len(markers) + 0.055 * max(len(charts.short(name)) for name in names)
    draw = partial(_draw_plates, batches=batches, markers=markers, levels=levels)
    caption = sentences(
        "Batches are ordered by their share of cases.",
        when(
            markers,
            "The grid ranks each batch's lower limit of detection, for the markers censored in most "
            "batches; a blank cell had no result under the limit.",
        ),
        when(
            markers and evidence.findings.filter("is_shortcut", source="limits").height,
            "Where batches differ in both their limits and their case mix, the limits alone give the outcome "
            "away.",
        ),
        when(every["is_inferred"].any(), "These batches were inferred from the limits, not recorded."),
        when(batches.height < every.height, f"Shown are the largest {batches.height} of {every.height:,}."),
    )
    plot = Plot(
        "",
        evidence.cohort_marks,
        Chart(draw, height, is_wide=len(names) + max(map(len, markers), default=0) / 2 > 16),
    )
    return Figure("plates", "Cases and controls in each batch", caption, [plot])


def _draw_plates(axes: Axes, batches: pl.DataFrame, markers: list[str], levels: Floats) -> None:
    names, places = batches["batch"].to_list(), np.arange(batches.height)
    if markers:
        figure = axes.figure
        axes.remove()
        axes, below = figure.subplots(2, sharex=True, height_ratios=[1.2, 0.17 * len(markers)])
        mesh = charts.shade(below, levels, markers, names, "cividis")
        key = figure.colorbar(mesh, ax=below, aspect=14, pad=0.02, label="Limit")
        key.set_ticks([0, 1], labels=["lowest", "highest"], size=7)
    else:
        axes.set_xticks(places, map(charts.short, names), rotation=90, size=7)
    cases = axes.bar(places, batches["cases"], color=charts.VERMILION)
    controls = axes.bar(places, batches["controls"], bottom=batches["cases"], color=charts.PALE)
    axes.set(ylabel="Samples", xlim=(-0.5, len(names) - 0.5))
    axes.tick_params(axis="x", length=0)
    charts.legend(axes, [(cases[0], "Cases"), (controls[0], "Controls")])


def _optimism(evidence: Evidence) -> Figure:
    plots = []
    for part in evidence.parts:
        if models := [
            model for model in part.models if part.get("auc_random_folds", model).value is not None
        ]:
            chart = Chart(
                partial(_draw_optimism, part=part, models=models), charts.rows_height(len(models), 1.1)
            )
            plots.append(Plot(part.title, part.study.marks, chart))
    caption = (
        "Random folds put samples of one batch on both sides, which lets a model learn the batch. Their AUC "
        "measures that optimism, and is no estimate of performance. Bars give 95% confidence intervals."
    )
    return Figure("optimism", "Held-out batches against random folds", caption, plots)


def _draw_optimism(axes: Axes, part: Part, models: list[str]) -> None:
    def values(metric: str, field: str = "value") -> Floats:
        return np.array([getattr(part.get(metric, model), field) for model in models], float)

    places = np.arange(len(models))
    axes.hlines(places, values("auc", "low"), values("auc", "high"), charts.BLUE)
    (held,) = axes.plot(values("auc"), places, "o", color=charts.BLUE)
    (mixed,) = axes.plot(values("auc_random_folds"), places, "D", color=charts.VERMILION, mfc="none")
    charts.name_rows(axes, models)
    axes.set_xlim(right=1.01)
    axes.set_xlabel("AUC")
    charts.legend(axes, [(held, "Batches held out"), (mixed, "Random folds")])
