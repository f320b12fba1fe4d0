"""The papers' figures of how markers were chosen: correlations, selection rounds and subsets."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from oncosift.arrays import Floats
from oncosift.reporting import charts
from oncosift.reporting.page import Chart, Figure, Plot
from oncosift.reporting.phrases import sentences, when
from oncosift.reporting.study import Query, Study

_MOST_MARKERS, _MOST_SAMPLES = 45, 5000
_MARKERS = """
    SELECT marker FROM markers WHERE cohort = $1 ORDER BY NOT list_contains($2, marker), marker_number"""
_TRAINING = """
    SELECT sample_id, marker, value FROM measurements
    SEMI JOIN (
        SELECT sample_id FROM splits WHERE study = $1 AND role = 'train' ORDER BY md5(sample_id) LIMIT $4
    ) USING (sample_id)
    WHERE cohort = $2 AND list_contains($3, marker) AND value IS NOT NULL"""


def figures(query: Query, study: Study) -> Iterator[Figure]:
    if (rounds := query("FROM selection_rounds WHERE study = ?", study.name)).height:
        yield _correlations(query, study)
        yield _rounds(rounds, study)
    yield _subsets(query, study)


def _correlations(query: Query, study: Study) -> Figure:
    pairs = query("SELECT marker_a, marker_b FROM correlated_pairs WHERE study = ?", study.name).rows()
    every = query(_MARKERS, study.cohort, [name for pair in pairs for name in pair] or [""])["marker"]
    cells = query(_TRAINING, study.name, study.cohort, every[:_MOST_MARKERS].to_list(), _MOST_SAMPLES)
    varying = cells.filter(pl.n_unique("value").over("marker") > 1)
    names, samples = sorted(set(varying["marker"]), key=str.casefold), sorted(set(cells["sample_id"]))
    plots = []
    if len(names) > 1:
        values = charts.matrix(varying, samples, names)
        values = np.where(np.isnan(values), np.nanmedian(values, axis=0), values)
        draw = partial(_draw_correlations, values=np.asarray(np.corrcoef(values.T)), names=names, pairs=pairs)
        is_wide = len(names) > 15
        plots.append(Plot("", study.marks, Chart(draw, 6.6 if is_wide else 3.2, is_wide)))
    caption = sentences(
        "Pearson's correlation of the results as recorded, on the training rows. A frame marks a pair that "
        "passed the filter's threshold, and lost its less informative marker.",
        when(len(every) > _MOST_MARKERS, f"Shown are {len(names)} of the {len(every):,} markers."),
        when(len(samples) == _MOST_SAMPLES, f"It is drawn from {_MOST_SAMPLES:,} of those rows."),
    )
    return Figure("protocol", "Correlations between the markers", caption, plots)


def _draw_correlations(axes: Axes, values: Floats, names: list[str], pairs: list[tuple[str, str]]) -> None:
    lower = np.where(np.tri(len(names), k=-1, dtype=bool), values, np.nan)[1:, :-1]
    mesh = charts.shade(axes, (lower + 1) / 2, names[1:], names[:-1], "RdBu_r")
    for pair in pairs:
        if set(pair) <= set(names):
            column, row = sorted(map(names.index, pair))
            axes.add_patch(Rectangle((column - 0.5, row - 1.5), 1, 1, fill=False, linewidth=1.2))
    key = axes.figure.colorbar(mesh, axes.inset_axes((0.86, 0.62, 0.025, 0.35)))
    key.set_ticks([0, 0.5, 1], labels=["−1", "0", "1"])


def _rounds(places: pl.DataFrame, study: Study) -> Figure:
    places = places.sort("round", "rank", descending=[True, False]).select("marker", "round", "rank")
    names, rounds = list(dict.fromkeys(places["marker"])), sorted(set(places["round"]))
    ranks = charts.matrix(places, names, rounds)
    shares = 1 - ranks / (np.nanmax(ranks) + 2)
    chart = charts.grid(shares, ranks, names, list(map(str, rounds)), ("Round", ""))
    caption = "Each input's place by gain, in the rounds in which XGBoost put it among the top ones."
    return Figure("protocol", "Selection rounds", caption, [Plot("", study.marks, chart)])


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
