"""The kinds of chart that the sections share. Colours are Okabe and Ito's, and never the only cue."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import QuadMesh
from matplotlib.ticker import FuncFormatter

from oncosift.arrays import Floats
from oncosift.reporting.page import Chart
from oncosift.reporting.phrases import Estimate, number, share

BLUE, VERMILION, GREEN, PURPLE, ORANGE = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"
GREY, PALE = "#6e7781", "#c9ced4"
GUIDE: dict[str, Any] = {"color": PALE, "linewidth": 0.8, "zorder": 0}

_ROW = 0.21


class Dot(NamedTuple):
    name: str
    estimate: Estimate
    remark: str = ""
    """Written to the right of the plot."""


def short(name: str, most: int = 26) -> str:
    """A user's name for something, cut in the middle so that it cannot crowd a plot out."""
    name = " ".join(name.split())
    return name if len(name) <= most else f"{name[: most - 7]}…{name[-6:]}"


def as_percent(*axes: Axis) -> None:
    for axis in axes:
        axis.set_major_formatter(FuncFormatter(lambda value, _: share(value)))


def legend(axes: Axes, entries: Sequence[tuple[Artist, str]], columns: int = 2) -> None:
    """Under the plot, where it hides nothing."""
    handles, labels = zip(*entries, strict=True)
    axes.figure.legend(handles, labels, loc="outside lower center", ncols=columns)


def rows_height(rows: int, extra: float = 0.6) -> float:
    return _ROW * max(rows, 3) + extra


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """One row per name, the first on top."""
    axes.set_yticks(range(len(names)), [short(name) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0, pad=6)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def forest(dots: Sequence[Dot], label: str, guide: float | None) -> Chart:
    """Shares with their intervals, on an axis in per cent."""

    def draw(axes: Axes) -> None:
        for place, (_, estimate, remark) in enumerate(dots):
            if estimate.low is not None and estimate.high is not None:
                axes.plot([estimate.low, estimate.high], [place, place], color=BLUE, clip_on=False)
            axes.plot(estimate.value or 0, place, "o", color=BLUE, clip_on=False)
            axes.text(1.05, place, remark, transform=axes.get_yaxis_transform(), va="center", size=7.5)
        name_rows(axes, [dot.name for dot in dots])
        if guide is not None:
            axes.axvline(guide, color=GREY, linewidth=0.8, linestyle=":")
        axes.set(xlim=(0, 1), xlabel=label)
        axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "25", "50", "75", "100"])

    return Chart(draw, rows_height(len(dots)))


def bars(values: Mapping[str, float], label: str, lowered: Sequence[str]) -> Chart:
    """The bars of the names in `lowered` are hollow."""

    def draw(axes: Axes) -> None:
        fills = ["white" if name in lowered else BLUE for name in values]
        axes.barh(range(len(values)), list(values.values()), 0.62, color=fills, edgecolor=BLUE, linewidth=0.8)
        name_rows(axes, list(values))
        axes.set_xlabel(label)

    return Chart(draw, rows_height(len(values)))


def shade(
    axes: Axes, shares: Floats, rows: Sequence[str], columns: Sequence[str], colours: str = "Blues"
) -> QuadMesh:
    """A grid of values from 0 to 1, in which NaN stays blank."""
    edges = (np.arange(count + 1) - 0.5 for count in (len(columns), len(rows)))
    mesh = axes.pcolormesh(*edges, shares, cmap=colormaps[colours].resampled(21), vmin=0, vmax=1)
    mesh.set(edgecolor="white", linewidth=0.6)
    size = 8 if max(len(rows), len(columns)) <= 15 else 7
    is_upright = max(map(len, columns)) <= 2
    axes.set_xticks(range(len(columns)), map(short, columns), size=size, rotation=0 if is_upright else 90)
    axes.set_yticks(range(len(rows)), map(short, rows), size=size)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return mesh


def grid(
    shares: Floats,
    values: Floats,
    rows: Sequence[str],
    columns: Sequence[str],
    labels: tuple[str, str],
    form: str = ",.0f",
) -> Chart:
    """Cells shaded by `shares`, each with its value written in."""

    def draw(axes: Axes) -> None:
        shade(axes, shares, rows, columns)
        axes.set(xlabel=labels[0], ylabel=labels[1], facecolor="#f6f8fa")
        for row, column in np.argwhere(~np.isnan(values)).tolist():
            colour = "white" if shares[row, column] > 0.6 else "#1c2128"
            text = number(values[row, column], form)
            axes.text(column, row, text, ha="center", va="center", size=7, color=colour, in_layout=False)

    names = 0.06 * max(len(short(name)) for name in columns)
    return Chart(draw, 0.25 * len(rows) + names + 0.5, is_wide=len(columns) > 9)


def matrix(cells: pl.DataFrame, rows: Sequence[object], columns: Sequence[object]) -> Floats:
    """From a frame of row, column and value. A cell that it does not list is NaN."""
    found = {(row, column): value for row, column, value in cells.iter_rows()}
    return np.array([[found.get((row, column)) for column in columns] for row in rows], float)
