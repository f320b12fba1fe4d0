"""The rank, bootstrap and fitted statistics of a detection study."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np
import polars as pl

from oncosift.arrays import Floats, Ints
from oncosift.stats import calibration
from oncosift.stats.influence import Smooth
from oncosift.stats.intervals import hull, wilson
from oncosift.stats.resampling import Draws, percentile
from oncosift.study.summary import figures
from oncosift.study.summary.comparisons import Pairs, compare_runs, pairs_of
from oncosift.study.summary.figures import COMPARISONS, ESTIMATES, Figure, table, undefined
from oncosift.study.summary.ratios import ResampledRatios
from oncosift.study.summary.runs import Run, read_runs
from oncosift.study.summary.subjects import Subgroup, Subjects

_PARTIAL_FROM = 0.95


def summarise(
    predictions: pl.DataFrame,
    samples: pl.DataFrame,
    *,
    specificity: float,
    prevalence: float | None,
    by_batch: bool,
    seed: int,
    pairs: Pairs = None,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows of `estimates` and `comparisons`, less `study`.

    `samples` has the columns of that table, and the `subgroup` and `label` of `study_samples`.
    """
    if predictions.is_empty():
        return table([], ESTIMATES), table([], COMPARISONS)
    subjects = Subjects(samples, predictions["sample_id"], by_batch, seed)
    ratios, models, estimates = ResampledRatios(subjects, prevalence), {}, []
    for model, own in subjects.numbering(predictions):
        models[model] = read_runs(own, subjects, prevalence)
        runs = list(models[model].values())
        for group in subjects.subgroups.values():
            members = [part for run in runs if len((part := run.within(group.holds)).rows)]
            if members:
                ratios.add(model, group.name, members, len(runs))
                found = _figures(runs, members, group, subjects, specificity)
                estimates += [(model, group.name, metric, *figure) for metric, figure in found]
    comparisons = compare_runs(models, pairs_of(pairs, models), subjects)
    return table([*estimates, *ratios.rows()], ESTIMATES), table(comparisons, COMPARISONS)


def _figures(
    runs: list[Run], members: list[Run], group: Subgroup, subjects: Subjects, specificity: float
) -> Iterator[tuple[str, Figure]]:
    if group.controls_from:
        holds = group.holds | subjects.subgroups[group.controls_from].holds & ~subjects.is_case
        members = [run.within(holds) for run in runs]
    # A fresh copy lets go of the ranking's working arrays once this subgroup is done.
    members = [replace(run, ranking=replace(run.ranking)) for run in members if run.ranking.has_both]
    if not members:
        yield "auc", undefined("it needs both cases and controls")
        return
    yield "auc", figures.area([run.auc for run in members], subjects).noting(_coverage(runs, group, subjects))
    if group.controls_from:
        return
    start = min(specificity, _PARTIAL_FROM)
    partial = figures.area([run.ranking.partial_auc(start) for run in members], subjects, 1 - start)
    yield "partial_auc", partial.noting(f"From specificity {start:g} to 1, so at most {1 - start:.3g}.")
    yield "sensitivity_at_specificity", _sensitivity(members, subjects, specificity)
    yield "auc_within_batches", _within_batches(members, subjects)
    yield "auc_within_age_sex", _within_age_sex(members, subjects)
    yield from _calibration(members, subjects)


def _coverage(runs: list[Run], group: Subgroup, subjects: Subjects) -> str | None:
    """Says so where a model's `all` leaves out a whole group of `--by`."""
    if group.name != "all":
        return None
    groups = [it for it in subjects.subgroups.values() if it.is_fitted]
    absent = [it.name for it in groups if not any(it.holds[run.rows].any() for run in runs)]
    return f"It has no results for {', '.join(absent)}." if absent else None


def _sensitivity(runs: list[Run], subjects: Subjects, specificity: float) -> Figure:
    values = [run.ranking.sensitivity(specificity) for run in runs]
    value, scheme = fmean(values), subjects.scheme(*runs[0].classes)
    cases, controls = np.mean([[subjects.count_people(rows) for rows in run.classes] for run in runs], axis=0)
    if min(cases, controls) < 2:
        return Figure(value, note=figures.TOO_FEW)

    def deviations(place: int, draws: Draws) -> Floats:
        return (
            runs[place].ranking.resampled_sensitivity(specificity, scheme.resampling, draws) - values[place]
        )

    moved = scheme.stretch * figures.shared_out(range(len(runs)), deviations)
    low, high = hull([wilson(value, float(cases)), percentile(value, moved)]).clipped(0, 1)
    figure = Figure(value, low, high, scheme.method, scheme.note)
    if controls * (1 - specificity) < 1 - 1e-9:
        # The true cut-off may lie above every control seen, and then nothing bounds the loss.
        note = f"Too few controls to place specificity {specificity:g}: read above the highest of them."
        return figure._replace(low=0.0).noting(note)
    return figure


def _within(runs: Sequence[Run], strata: Ints) -> list[Smooth]:
    return [area for run in runs if (area := run.ranking.auc_within(strata))]


def _within_batches(runs: list[Run], subjects: Subjects) -> Figure:
    if subjects.batches.max() == 0:
        return undefined("the samples are not in several batches")
    if not (areas := _within(runs, subjects.batches)):
        return undefined("no batch holds both a case and a control")
    return figures.area(areas, subjects, is_within_batches=True)


def _within_age_sex(runs: list[Run], subjects: Subjects) -> Figure:
    unknown = [fact for fact in ("age", "sex") if subjects.samples[fact].is_null().all()]
    if len(unknown) == 2:
        return undefined("the cohort gives neither age nor sex")
    if not (areas := _within(runs, subjects.age_and_sex)):
        return undefined("no case has a control of the same sex and age band")
    return figures.area(areas, subjects).noting(f"The cohort gives no {unknown[0]}." if unknown else None)


def _calibration(runs: list[Run], subjects: Subjects) -> Iterator[tuple[str, Figure]]:
    is_known = not any(np.isnan(run.logits).any() for run in runs)
    scheme = subjects.scheme(*runs[0].classes)
    for metric, statistic, limits in (
        ("calibration_slope", calibration.slope, (-np.inf, np.inf)),
        ("calibration_intercept", calibration.intercept, (-np.inf, np.inf)),
        ("brier", calibration.brier, (0, 1)),
    ):
        if not is_known:
            yield metric, undefined("the model has no risks")
        elif fits := [fit for run in runs if (fit := statistic(run.rows, run.is_case, run.logits))]:
            yield metric, figures.fitted(fits, scheme, limits)
        else:
            yield metric, undefined("the risks of cases and controls do not overlap, or do not vary")
