"""The statistics of a study that predicts the cancer type."""

from collections.abc import Iterator, Mapping
from math import hypot
from statistics import fmean

import numpy as np
import polars as pl

from oncosift.arrays import Bools, Ints
from oncosift.stats.groups import numbered
from oncosift.stats.influence import Smooth, Term
from oncosift.stats.intervals import Interval, wilson
from oncosift.study.summary import figures
from oncosift.study.summary.comparisons import pairs_of, share_difference
from oncosift.study.summary.figures import COMPARISONS, ESTIMATES, Figure, table
from oncosift.study.summary.subjects import Subgroup, Subjects
from oncosift.warehouse.query import rehearse

type Places = Mapping[int, Ints]
"""By repeat, where each sample's true type was ranked: from 1, or 0 if it was not scored."""

_TOPS = {"top1": 1, "top2": 2}
_UNRANKED = 2**31 - 1


def summarise_origin(
    origin_predictions: pl.DataFrame, samples: pl.DataFrame, *, by_batch: bool, seed: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows of `estimates` and `comparisons`, less `study`. A sample's `label` is its true type."""
    if origin_predictions.is_empty():
        return table([], ESTIMATES), table([], COMPARISONS)
    subjects = Subjects(samples, origin_predictions["sample_id"], by_batch, seed)
    models = dict(_places(origin_predictions, subjects))
    types = numbered(subjects.samples["label"])
    estimates = [
        (model, group.name, metric, *figure)
        for model, places in models.items()
        for group in subjects.subgroups.values()
        for metric, figure in _figures(places, group, types, subjects)
    ]
    return table(estimates, ESTIMATES), table(_comparisons(models, subjects), COMPARISONS)


def _places(predictions: pl.DataFrame, subjects: Subjects) -> Iterator[tuple[str, Places]]:
    keys = ["model", "repeat", "sample_id"]
    ranks = rehearse("origin_ranks", origin_predictions=predictions.with_columns(study=0))
    found = (
        predictions.select(keys)
        .unique(maintain_order=True)
        .cast({key: ranks.schema[key] for key in keys})
        .join(subjects.samples.select("sample_id", cancer_type="label"), "sample_id", maintain_order="left")
        .join(ranks.cast({"cancer_type": pl.String}), [*keys, "cancer_type"], "left", maintain_order="left")
        .select(*keys, pl.col("place").fill_null(_UNRANKED))
    )
    for model, own in subjects.numbering(found):
        places = {}
        for (repeat,), part in own.partition_by("repeat", as_dict=True).items():
            places[repeat] = np.zeros(len(subjects.is_case), np.int64)
            places[repeat][part["row"].to_numpy()] = part["place"].to_numpy()
        yield model, places


def _hits(places: Ints, holds: Bools, top: int) -> Smooth:
    return Smooth.mean(np.flatnonzero(holds), places[holds] <= top)


def _figures(
    places: Places, group: Subgroup, types: Ints, subjects: Subjects
) -> Iterator[tuple[str, Figure]]:
    repeats = [(it, holds) for it in places.values() if (holds := group.holds & (it > 0)).any()]
    if not repeats:
        return
    tops = {name: figures.share([_hits(*it, top) for it in repeats], subjects) for name, top in _TOPS.items()}
    yield from tops.items()
    if not group.controls_from:
        yield "accuracy", tops["top1"]
        yield "balanced_accuracy", _balanced([_hits(*it, 1).terms[0] for it in repeats], types, subjects)


def _balanced(hits: list[Term], types: Ints, subjects: Subjects) -> Figure:
    """The mean of the types' top-1 rates. Its closed-form interval combines their Wilson intervals."""
    repeats, spreads = [], []
    for term in hits:
        own = np.unique(types[term.rows], return_inverse=True)[1]
        sizes = np.bincount(own)
        rates = np.bincount(own, term.values) / sizes
        repeats.append(
            Smooth(float(rates.mean()), (Term(term.rows, term.values - rates[own], 1 / sizes[own]),))
        )
        bounds = [wilson(rate, subjects.count_people(term.rows[own == it])) for it, rate in enumerate(rates)]
        spreads.append([hypot(*(side - rates)) / len(rates) for side in np.transpose(bounds)])
    value, scheme = fmean(it.value for it in repeats), subjects.scheme(hits[0].rows)
    down, up = np.mean(spreads, axis=0).tolist()
    closed = Interval(value - down, value + up)
    return figures.bounded(
        value, closed, "Newcombe", scheme, lambda: figures.resampled(repeats, scheme), (0, 1)
    )


def _comparisons(models: Mapping[str, Places], subjects: Subjects) -> Iterator[tuple[object, ...]]:
    for group in (it for it in subjects.subgroups.values() if it.is_fitted):
        for model, versus in pairs_of(None, models):
            both = [
                (it, models[versus][repeat])
                for repeat, it in models[model].items()
                if repeat in models[versus]
            ]
            shared = [(a, b, holds) for a, b in both if (holds := group.holds & (a > 0) & (b > 0)).any()]
            for metric, top in _TOPS.items() if shared else ():
                gaps = [_hits(ours, holds, top) - _hits(theirs, holds, top) for ours, theirs, holds in shared]
                yield group.name, model, versus, metric, *share_difference(gaps, subjects)
