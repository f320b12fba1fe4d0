"""ROC curves, read off at fixed specificities, so that their size does not grow with the cohort's."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import polars as pl
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from oncosift.arrays import Floats
from oncosift.reporting import charts
from oncosift.reporting.page import Chart, Figure, Plot
from oncosift.reporting.phrases import number, sentences, when
from oncosift.reporting.study import Part, Query, Study
from oncosift.stats.roc import Ranking

FALSE_RATES = np.unique(np.concatenate([np.arange(200) / 2000, np.arange(251) / 250]))
_MOST_RIVALS, _MOST_BASELINES = 3, 2
_RIVALS = (
    (charts.VERMILION, (0, (5, 1.5))),
    (charts.GREEN, (0, (5, 1.2, 1, 1.2))),
    (charts.PURPLE, "-"),
    (charts.ORANGE, (0, (2.5, 1))),
)
_BASELINES = ((charts.GREY, (0, (1, 1.3))), (charts.GREY, (0, (3, 2.5))))
_SCORES = """
    SELECT repeat, label = 'case' AS is_case, score
    FROM predictions JOIN study_samples USING (study, sample_id)
    WHERE study = ? AND model = ? AND subgroup = ?"""


def roc_figure(query: Query, studies: Sequence[Study], key: str = "roc") -> Figure:
    parts = [part for study in studies for part in study.parts if part.models]
    plots = []
    for part in parts:
        looks = dict(_looks(part))
        curves = {model: mean_curve(query(_SCORES, part.study.name, model, part.group)) for model in looks}
        height = 3.0 + 0.15 * ((len(looks) + 1) // 2)
        for topic, reach in (("whole curve", 1.0), ("high specificity", _zoom(part))):
            draw = partial(_draw, part=part, curves=curves, looks=looks, reach=reach)
            plots.append(Plot(part.titled(topic), part.study.marks, Chart(draw, height)))
    caption = sentences(
        "Curves pool the held-out scores, and the key gives each AUC. A dot marks the sensitivity and "
        "specificity that a model's threshold achieved, which need not lie on the pooled curve.",
        when(any((study.record["repeats"] or 1) > 1 for study in studies), "Repeats are averaged."),
        when(
            any(len(dict(_looks(part))) < len(part.models) for part in parts),
            "Only the leading models and baselines are drawn.",
        ),
    )
    return Figure(key, "Receiver operating characteristic (ROC) curves", caption, plots)


def mean_curve(scores: pl.DataFrame) -> Floats:
    """The sensitivity at each false-positive rate, as a mean over repeats. Tied scores move together."""
    curves = []
    for repeat in scores.partition_by("repeat"):
        ranking = Ranking.of(repeat["is_case"].to_numpy(), repeat["score"].to_numpy())
        if ranking.has_both:
            false, true = (
                np.bincount(ranking.levels + 1, side).cumsum() / side.sum()
                for side in (~ranking.is_case, ranking.is_case)
            )
            curves.append(np.interp(FALSE_RATES + 1e-12, false, true))
    return np.asarray(np.mean(curves, axis=0))


def _looks(part: Part) -> Iterator[tuple[str, dict[str, Any]]]:
    """The lead model, its nearest rivals and the best baselines, each with its line."""
    study = part.study
    if study.lead in part.models:
        yield study.lead, {"color": charts.BLUE, "linewidth": 1.8, "zorder": 3}
    for is_baseline, most, lines in ((False, _MOST_RIVALS, _RIVALS), (True, _MOST_BASELINES, _BASELINES)):
        kind = [
            it for it in part.models if it != study.lead and study.models[it]["is_baseline"] == is_baseline
        ]
        for model, (colour, dashes) in zip(sorted(kind[:most]), cycle(lines)):
            yield model, {"color": colour, "linestyle": dashes, "linewidth": 1.1}


def _zoom(part: Part) -> float:
    """The highest false-positive rate in the close-up."""
    return float(min(1, max(0.05, 2 * (1 - (part.study.record["specificity"] or 1)))))


def _draw(
    axes: Axes, part: Part, curves: Mapping[str, Floats], looks: Mapping[str, dict[str, Any]], reach: float
) -> None:
    axes.plot([1, 0], [0, 1], **charts.GUIDE)
    entries: list[tuple[Artist, str]] = []
    highest: float = max(curve[reach >= FALSE_RATES].max() for curve in curves.values())
    for model, curve in curves.items():
        (line,) = axes.plot(np.r_[1, 1 - FALSE_RATES], np.r_[0, curve], **looks[model])
        entries.append((line, f"{charts.short(model, 20)} ({number(part.get('auc', model).value, '.3f')})"))
        found, cleared = (part.get(metric, model).value for metric in ("sensitivity", "specificity"))
        if found is not None and cleared is not None and 1 - cleared <= reach:
            highest = max(highest, found)
            colour, layer = line.get_color(), line.get_zorder() + 2
            axes.plot(cleared, found, "o", color=colour, mec="white", ms=6, zorder=layer, clip_on=False)
    top = 1.01 if highest > 0.5 else max(0.2, 1.5 * highest)
    axes.set(xlim=(1 + reach / 100, 1 - reach), ylim=(0, top), xlabel="Specificity", ylabel="Sensitivity")
    axes.set_xticks(np.linspace(1, 1 - reach, 6))
    axes.grid()
    charts.as_percent(axes.xaxis, axes.yaxis)
    charts.legend(axes, entries)
