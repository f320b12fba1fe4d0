"""A paper's own tables and figures."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from oncosift.reporting import charts
from oncosift.reporting.evidence import Evidence
from oncosift.reporting.page import Block, Chart, Figure, Plot, Row, Table, Text, under
from oncosift.reporting.phrases import ABSENT, capital, number, p_value, sentences, when
from oncosift.reporting.study import Query, Study

_MOST_ROWS, _MOST_INPUTS = 120, 22
_INITIALS = re.compile(r"\b(auc|ppv|npv|rrr|arr|ari|nnt|nnh|sd|f1)\b")
_HEADINGS = {"ppv": "PPV in this cohort", "npv": "NPV in this cohort", "p_value": "p"}
_CASE_MIX = "Predictive values and precision hold only at this cohort's share of cases."


def blocks(evidence: Evidence) -> Iterator[Block]:
    if not evidence.protocol_tables:
        return
    query, study = evidence.query, evidence.main
    yield Text(
        "This section repeats the paper's analysis on this cohort, with the paper's choices in place of the "
        f"safe defaults ({study.record['evaluation']}). Such choices can flatter a model."
    )
    yield _correlations(query, study)
    yield _rounds(query, study)
    yield _subsets(query, study)
    for title, rows in evidence.protocol_tables.items():
        yield _table(title, rows, study)


def _table(title: str, frame: pl.DataFrame, study: Study) -> Table:
    title, _, remark = title.partition(". ")
    caption = [when(remark, f"{remark}.")]
    if source := re.match(r"((?:Table|Figure)s? [\d and]+): (.*)", title):
        title = capital(source[2])
        caption.append(f"After {source[1]} of the paper.")
    if {"ppv", "precision"} & {*frame.columns, *frame.get_column("metric", default=pl.Series())}:
        caption.append(_CASE_MIX)
    if frame.height > _MOST_ROWS:
        caption.append(f"Shown are the first {_MOST_ROWS} of {frame.height:,} rows.")
    frame, groups = frame.head(_MOST_ROWS), {("",): frame.head(_MOST_ROWS)}
    if "subgroup" in frame.columns and frame["subgroup"].is_in(study.groups).all():
        groups = frame.partition_by("subgroup", as_dict=True, include_key=False)
        frame = frame.drop("subgroup")
    rows: list[Row] = []
    for (group,), own in groups.items():
        rows += under(group, [list(map(_cell, own.columns, row)) for row in own.iter_rows()])
    words = [place for place, column in enumerate(frame) if _is_words(column)]
    columns = list(map(_heading, frame.columns))
    return Table("protocol", title, sentences(*caption), columns, rows, study.marks, words)


def _is_words(column: pl.Series) -> bool:
    return column.dtype == pl.String and not column.str.contains(r"^-?\d+\.\d").all()


def _heading(name: str) -> str:
    return _HEADINGS.get(name) or capital(_INITIALS.sub(lambda it: it[0].upper(), name.replace("_", " ")))


def _cell(column: str, value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else ""
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        is_count = column.endswith(("cancers", "controls", "detected", "positive", "cost", "hours"))
        is_plain = 0.01 <= abs(value) <= 1 and not is_count
        return p_value(value) if column == "p_value" else number(value, when(is_plain, ".3f"))
    if value is None:
        return ABSENT
    return _heading(str(value)) if column == "metric" else str(value)


def _correlations(query: Query, study: Study) -> Figure:
    pairs = query(
        "SELECT marker_a, marker_b, correlation FROM correlated_pairs WHERE study = ? "
        "ORDER BY abs(correlation) DESC, marker_a, marker_b",
        study.name,
    )
    every = list(dict.fromkeys(name for pair in pairs.iter_rows() for name in pair[:2]))
    plots = []
    if names := every[:_MOST_INPUTS]:
        values = charts.matrix(pairs, names, names)
        values = np.where(np.isnan(values), values.T, values)
        chart = charts.grid(np.abs(values), values, names, names, ("", ""), ".2f")
        plots.append(Plot("", study.marks, chart._replace(is_wide=len(names) > 6)))
    caption = sentences(
        "Pearson's correlation on the training rows, for the pairs that passed the filter's threshold. Of "
        "each such pair, the input with less mutual information was removed.",
        when(len(every) > len(names), f"Shown are the {len(names)} inputs of the strongest pairs."),
    )
    return Figure("protocol", "Correlated inputs", caption, plots)


def _rounds(query: Query, study: Study) -> Figure:
    places = query(
        "SELECT marker, round, rank FROM selection_rounds WHERE study = ? ORDER BY round DESC, rank",
        study.name,
    )
    plots = []
    if places.height:
        names, rounds = list(dict.fromkeys(places["marker"])), sorted(set(places["round"]))
        ranks = charts.matrix(places, names, rounds)
        shares = 1 - ranks / (np.nanmax(ranks) + 2)
        chart = charts.grid(shares, ranks, names, list(map(str, rounds)), ("Round", ""))
        plots.append(Plot("", study.marks, chart._replace(is_wide=len(rounds) > 12)))
    caption = "Each input's place by gain, in the rounds in which XGBoost put it among the top ones."
    return Figure("protocol", "Selection rounds", caption, plots)


def _subsets(query: Query, study: Study) -> Figure:
    subsets = query("FROM marker_subsets WHERE study = ?", study.name)
    plots = [
        Plot(group, study.marks, Chart(partial(_draw_subsets, subsets=own)))
        for (group,), own in subsets.partition_by("subgroup", as_dict=True).items()
    ]
    caption = (
        "The mean Youden index of a logistic regression on each subset of the markers, over resplits of "
        "everyone, the validation samples included. Bars give one standard deviation."
    )
    return Figure("protocol", "Every subset of the markers", caption, plots)


def _draw_subsets(axes: Axes, subsets: pl.DataFrame) -> None:
    best, chosen = subsets.filter("is_best_of_size").sort("size"), subsets.filter("is_chosen")
    (every,) = axes.plot(subsets["size"] + 0.12, subsets["youden"], ".", color=charts.PALE)
    line = axes.errorbar(best["size"], best["youden"], best["youden_sd"], fmt="o-", color=charts.BLUE)
    (ring,) = axes.plot(chosen["size"], chosen["youden"], "D", color=charts.VERMILION, ms=9, mfc="none")
    axes.set(xlabel="Markers", ylabel="Youden index", xticks=best["size"].to_list())
    charts.legend(axes, [(every, "A subset"), (line.lines[0], "Best of its size"), (ring, "Chosen")], 3)
