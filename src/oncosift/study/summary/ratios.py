"""Bootstrap intervals for the ratios of counts, where rows are not independent.

The `count_ratios` view owns the values and the closed-form intervals. Only the resampling happens here.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import polars as pl

from oncosift.arrays import Floats, Ints
from oncosift.stats.intervals import Interval, hull
from oncosift.stats.resampling import Draws, percentile, ratio
from oncosift.study.summary.figures import shared_out
from oncosift.study.summary.runs import Run
from oncosift.study.summary.subjects import Scheme, Subjects
from oncosift.warehouse.query import rehearse

_CELLS = ("tp", "fn", "fp", "tn")
_RECIPROCALS = {"nnt": "arr", "nnh": "ari"}


def _from_rates(counts: Floats, prevalence: float) -> dict[str, Floats]:
    """The ratios that the share of cases does not move."""
    tp, fn, fp, tn = counts
    sensitivity, specificity = ratio(tp, tp + fn), ratio(tn, fp + tn)
    found, cleared = sensitivity * prevalence, specificity * (1 - prevalence)
    return dict.fromkeys(("sensitivity", "recall", "rrr"), sensitivity) | {
        "specificity": specificity,
        "youden": sensitivity + specificity - 1,
        "balanced_accuracy": (sensitivity + specificity) / 2,
        "ppv_at_prevalence": ratio(found, found + (1 - prevalence - cleared)),
        "npv_at_prevalence": ratio(cleared, cleared + (prevalence - found)),
    }


def _from_counts(counts: Floats) -> dict[str, Floats]:
    tp, fn, fp, tn = counts
    total = counts.sum(axis=0)
    return dict.fromkeys(("ppv", "precision"), ratio(tp, tp + fp)) | {
        "npv": ratio(tn, fn + tn),
        "accuracy": ratio(tp + tn, total),
        "f1": ratio(2 * tp, 2 * tp + fp + fn),
        "arr": ratio(tp, total),
        "ari": ratio(fp, total),
    }


class ResampledRatios:
    """Collects each model's subgroups, so that the view is asked for all their intervals at once."""

    def __init__(self, subjects: Subjects, prevalence: float | None) -> None:
        self._subjects, self._prevalence = subjects, prevalence
        self._confusion: list[tuple[object, ...]] = []
        self._schemes: dict[tuple[str, str], Scheme] = {}
        self._moves: dict[tuple[str, str, str], dict[str, Interval]] = {}

    def add(self, model: str, subgroup: str, runs: Sequence[Run], repeats: int) -> None:
        scheme = self._subjects.scheme(*runs[0].classes)
        if scheme.is_independent and not scheme.note:
            return
        self._schemes[model, subgroup] = scheme
        counts = np.sum([[len(rows) for rows in _cells(run)] for run in runs], axis=0) / repeats
        people = (
            np.sum([list(map(self._subjects.count_people, run.classes)) for run in runs], axis=0) / repeats
        )
        # The closed-form interval counts people, not samples: in each class for a rate, and else overall.
        in_class = (people / counts.reshape(2, 2).sum(axis=1).clip(1e-9)).repeat(2)
        self._confusion.append(("rates", model, subgroup, *(counts * in_class).tolist()))
        self._confusion.append(("counts", model, subgroup, *(counts * people.sum() / counts.sum()).tolist()))

        def deviations(run: Run, draws: Draws) -> Floats:
            cells = _cells(run)
            seen = np.array([[float(len(rows))] for rows in cells])
            drawn = seen
            if not scheme.is_independent:
                drawn = np.array([scheme.resampling.total(rows, None, draws) for rows in cells])
            values: Floats = np.array(list(self._ratios(np.hstack([seen, drawn])).values())).T
            return scheme.stretch * (values[1:] - values[:1])

        moved = shared_out(runs, deviations).T
        for (kind, metric), column in zip(self._ratios(np.ones((4, 1))), moved, strict=True):
            if counts.reshape(2, 2).any(axis=1).all() or metric in ("sensitivity", "specificity"):
                self._moves.setdefault((kind, model, subgroup), {})[metric] = percentile(0.0, column)

    def _ratios(self, counts: Floats) -> dict[tuple[str, str], Floats]:
        kinds = {"rates": _from_rates(counts, self._prevalence or 0.0), "counts": _from_counts(counts)}
        return {(kind, metric): values for kind, ratios in kinds.items() for metric, values in ratios.items()}

    def rows(self) -> Iterator[tuple[object, ...]]:
        """Rows of `estimates` that give only an interval."""
        if not self._confusion:
            return
        closed = rehearse(
            "count_ratios",
            confusion=pl.DataFrame(self._confusion, ["study", "model", "subgroup", *_CELLS], orient="row"),
            studies=pl.DataFrame({"study": ["rates"]}).with_columns(
                prevalence=pl.lit(self._prevalence, pl.Float64)
            ),
        )
        keys = ["model", "subgroup", "metric"]
        known = closed.drop_nulls("value").sort(keys).select("study", *keys, "value", "low", "high", "method")
        for kind, model, subgroup, metric, value, low, high, method in known.iter_rows():
            if not (
                moves := self._moves.get((kind, model, subgroup), {}).get(_RECIPROCALS.get(metric, metric))
            ):
                continue
            scheme = self._schemes[model, subgroup]
            if metric in _RECIPROCALS:
                least, most = hull([(1 / high, 1 / low), (1 / value + moves.low, 1 / value + moves.high)])
                low, high = max(1 / most, 1.0), 1 / least if least > 0 else None
            else:
                wide = hull([(low, high), (value + moves.low, value + moves.high)])
                low, high = wide.clipped(-1 if metric == "youden" else 0, 1)
            method = method if scheme.is_independent else scheme.method
            yield model, subgroup, metric, None, low, high, method, scheme.note


def _cells(run: Run) -> list[Ints]:
    """The rows behind tp, fn, fp and tn."""
    return [
        run.rows[(run.is_case == is_case) & (run.is_positive == is_positive)]
        for is_case, is_positive in product((True, False), repeat=2)
    ]
