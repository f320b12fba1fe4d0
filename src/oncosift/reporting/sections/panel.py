"""Which markers matter, and which are worth paying for."""

from collections.abc import Iterator
from functools import partial

import polars as pl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from oncosift.lists import series
from oncosift.reporting import charts
from oncosift.reporting.evidence import Evidence
from oncosift.reporting.page import Block, Chart, Figure, Plot, Row, Table, Text, under
from oncosift.reporting.phrases import Estimate, counted, number, sentences, share, when
from oncosift.reporting.sections import cohort, methods
from oncosift.reporting.study import Query, Study
from oncosift.study.contenders import ALL_MARKERS

_MOST_MARKERS = 15


def importance(evidence: Evidence) -> Iterator[Block]:
    plots, is_any_lowered = [], False
    for part in evidence.parts:
        rows = evidence.query(
            "FROM marker_importance WHERE study = ? AND model = ? AND subgroup = ? AND importance > 0 "
            "ORDER BY importance DESC, marker LIMIT ?",
            *(part.study.name, part.study.lead, part.group, _MOST_MARKERS),
        )
        if rows.height:
            lowered = rows.filter(pl.col("in_cases") < 0)["marker"].to_list()
            is_any_lowered |= bool(lowered)
            chart = charts.bars(
                dict(rows["marker", "importance"].rows()), "Mean absolute contribution to the score", lowered
            )
            plots.append(Plot(part.lead_title, part.study.marks, chart))
    caption = sentences(
        f"How far each of the leading inputs, up to {_MOST_MARKERS}, moves the scores of a sample of "
        "held-out cases and controls. Markers with the same signal share the credit, and none shows cause.",
        when(is_any_lowered, "A hollow bar is an input that on average lowers the scores of cases."),
    )
    yield Figure("importance", "Marker importance", caption, plots)
    yield cohort.marker_levels(evidence.query, evidence.main, evidence.cohort_marks)


def recommendation(query: Query, study: Study) -> str:
    """The recommended panel, in a sentence or two."""
    found = query("FROM panel_curve WHERE study = ? AND is_recommended", study.name).to_dicts()
    if not found:
        return ""
    point = found[0]
    estimate = Estimate(point["sensitivity"], point["low"], point["high"])
    markers = f"{counted(point['size'], 'marker')} ({series(point['markers'])})"
    if point["model"] == ALL_MARKERS:
        markers = f"all {counted(point['size'], 'marker')}, since no smaller panel was shown to do as well"
    return (
        f"The search recommends {markers}. At a list price of {point['cost']:,.2f}, that choice found "
        f"{estimate.prose('.1%')} of held-out cases at {share(study.record['specificity'])} specificity, "
        "read off the curve. The recommendation looked at these figures, so they flatter it a little."
    )


def blocks(evidence: Evidence) -> Iterator[Block]:
    if not (study := evidence.panel):
        return
    query, target = evidence.query, share(study.record["specificity"])
    if study is not evidence.main:
        source = f"These results are from the study {study.name}, the newest panel search on this cohort."
        yield Text(sentences(source, methods.testing(study), *study.notes))
    curve = query("FROM panel_curve WHERE study = ?", study.name)
    plots = [
        Plot(f"By {kind}", study.marks, Chart(partial(_draw_curve, curve=curve, kind=kind, target=target)))
        for kind in ("size", "cost")
        if kind in curve["kind"]
    ]
    caption = (
        "The best panel within each bound. The search was repeated inside every fold, and scored on "
        "samples that it had not seen. Bands give 95% confidence intervals. Prices are the price list's."
    )
    yield Figure("panel", "What a larger or dearer panel buys", caption, plots)
    yield _table(curve, study, target)
    yield _choices(query, curve, study)


def _table(curve: pl.DataFrame, study: Study, target: str) -> Table:
    rows: list[Row] = []
    for (kind,), points in curve.partition_by("kind", as_dict=True).items():
        own = [
            [
                f"{point['bound']:,g}",
                ("All" if point["model"] == ALL_MARKERS else series(point["markers"], _MOST_MARKERS))
                + when(point["is_recommended"], " (recommended)"),
                number(point["cost"], ",.2f"),
                number(point["hours"], ",.1f"),
                Estimate(point["sensitivity"], point["low"], point["high"]).text(".1%"),
                "{} ({})".format(*(number(point[it], ".1%").rstrip("%") for it in ("loss", "loss_high"))),
            ]
            for point in points.to_dicts()
        ]
        rows += under(f"By {kind}", own)
    caption = (
        f"The markers are those chosen on all samples. Sensitivity is at {target} specificity, read off the "
        "held-out curve, with its 95% confidence interval. Loss is in points against the best panel, with "
        "its upper 95% bound."
    )
    columns = ["Up to", "Markers", "Cost", "Hours", "Sensitivity", "Loss"]
    return Table("panel", "Panels", caption, columns, rows, study.marks, words=(0, 1))


def _choices(query: Query, curve: pl.DataFrame, study: Study) -> Figure:
    sizes = curve.filter(pl.col("model") != ALL_MARKERS, kind="size").select("model", "bound")
    choices = query("FROM panel_choices WHERE study = ?", study.name).join(sizes, "model")
    totals = choices.group_by("marker").agg(pl.sum("share")).sort("share", "marker", descending=[True, False])
    plots = []
    if names := totals["marker"].head(_MOST_MARKERS).to_list():
        bounds = sorted(sizes["bound"])
        shares = charts.matrix(choices.select("marker", "bound", "share"), names, bounds)
        columns = [f"{bound:g}" for bound in bounds]
        chart = charts.grid(shares, 100 * shares, names, columns, ("Most markers allowed", ""))
        plots.append(Plot("", study.marks, chart))
    caption = sentences(
        "The percentage of folds whose search chose it. A marker that few folds chose has near substitutes, "
        "or adds little.",
        when(totals.height > len(names), f"Shown are the {len(names)} that were chosen most."),
    )
    return Figure("panel", "How often each marker was chosen", caption, plots)


def _draw_curve(axes: Axes, curve: pl.DataFrame, kind: str, target: str) -> None:
    # All of a large cohort's markers would lie far to the right of every panel, so they are a level line.
    points = curve.filter(pl.col("model") != ALL_MARKERS, kind=kind).sort("bound")
    entries: list[tuple[Artist, str]] = []
    low, high = (points[bound].to_numpy() for bound in ("low", "high"))
    axes.fill_between(points["bound"], low, high, color=charts.BLUE, alpha=0.13, linewidth=0)
    (line,) = axes.plot(points["bound"], points["sensitivity"], "o-", color=charts.BLUE)
    entries.append((line, "Best panel"))
    for point in curve.filter(model=ALL_MARKERS).head(1).to_dicts():
        level = axes.axhline(point["sensitivity"], color=charts.GREY, linestyle=":")
        label = f"All {point['size']:,} markers"
        entries.append((level, f"Recommended: {label.lower()}" if point["is_recommended"] else label))
    for point in points.filter("is_recommended").to_dicts():
        (ring,) = axes.plot(
            point["bound"], point["sensitivity"], "D", color=charts.VERMILION, ms=9, mfc="none"
        )
        entries.append((ring, "Recommended"))
    label = "Most markers allowed" if kind == "size" else "Highest price allowed"
    axes.set(xlabel=label, ylabel=f"Sensitivity at {target} specificity", ylim=(0, 1))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.grid(axis="y")
    charts.as_percent(axes.yaxis)
    charts.legend(axes, entries, columns=3)
