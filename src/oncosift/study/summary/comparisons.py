"""Paired comparisons of two models, on the samples that both scored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from statistics import fmean

import numpy as np

from oncosift.stats.influence import Smooth
from oncosift.stats.intervals import mcnemar_p, normal, normal_p, paired_variance
from oncosift.stats.resampling import percentile_p
from oncosift.study.summary import figures
from oncosift.study.summary.runs import Run
from oncosift.study.summary.subjects import Subjects

type Pairs = Sequence[tuple[str, str]] | None
type Difference = tuple[float, float | None, float | None, float | None, str | None, str | None]
"""The difference, its bounds, its p-value, the method and a note."""


def pairs_of(pairs: Pairs, models: Iterable[str]) -> list[tuple[str, str]]:
    """The pairs asked for whose models both have results, or else every pair."""
    names = list(models)
    return list(combinations(names, 2)) if pairs is None else [it for it in pairs if set(it) <= set(names)]


def compare_runs(
    models: Mapping[str, Mapping[int, Run]], pairs: list[tuple[str, str]], subjects: Subjects
) -> Iterator[tuple[object, ...]]:
    for group in subjects.subgroups.values():
        if not group.is_fitted:
            continue
        parts = {
            model: {repeat: run.within(group.holds) for repeat, run in models[model].items()}
            for model in {name for pair in pairs for name in pair}
        }
        for model, versus in pairs:
            ours, theirs = parts[model], parts[versus]
            shared = [_shared(ours[repeat], theirs[repeat], subjects) for repeat in ours if repeat in theirs]
            if shared := [pair for pair in shared if pair[0].ranking.has_both]:
                for metric, difference in _differences(shared, subjects).items():
                    yield group.name, model, versus, metric, *difference


def _shared(ours: Run, theirs: Run, subjects: Subjects) -> tuple[Run, Run]:
    if np.array_equal(ours.rows, theirs.rows):
        return ours, theirs
    holds = np.bincount(np.concatenate([ours.rows, theirs.rows]), minlength=len(subjects.is_case)) == 2
    return ours.within(holds), theirs.within(holds)


def _differences(shared: list[tuple[Run, Run]], subjects: Subjects) -> dict[str, Difference]:
    found, cleared = ([ours.rates[it] - theirs.rates[it] for ours, theirs in shared] for it in (0, 1))
    youden = [Smooth(a.value + b.value, a.terms + b.terms) for a, b in zip(found, cleared, strict=True)]
    return {
        "auc": _area_difference([ours.auc - theirs.auc for ours, theirs in shared], subjects),
        "sensitivity": share_difference(found, subjects),
        "specificity": share_difference(cleared, subjects),
        "youden": share_difference(youden, subjects),
    }


def _area_difference(repeats: Sequence[Smooth], subjects: Subjects) -> Difference:
    value, variance = fmean(it.value for it in repeats), figures.mean_variance(repeats)
    if figures.fewest_people(repeats, subjects) < 2:
        return value, None, None, None, None, figures.TOO_FEW
    if variance < 1e-24:
        return value, None, None, None, None, "No interval: the difference is the same for every sample."
    return _tested(repeats, subjects, variance, normal_p(value, variance), "DeLong")


def share_difference(repeats: Sequence[Smooth], subjects: Subjects) -> Difference:
    """For a difference of shares, or a sum of several, from each row's gain (1) or loss (-1)."""
    counts = []
    for terms in zip(*(it.terms for it in repeats), strict=True):
        people = fmean(subjects.count_people(term.rows) for term in terms)
        gained = fmean(np.count_nonzero(term.values > 0) / len(term.rows) for term in terms)
        lost = fmean(np.count_nonzero(term.values < 0) / len(term.rows) for term in terms)
        counts.append((gained * people, lost * people, people))
    variance = sum(paired_variance(*it) for it in counts)
    if len(counts) == 1:
        return _tested(repeats, subjects, variance, mcnemar_p(*counts[0][:2]), "Wald, exact McNemar")
    p_value = normal_p(fmean(it.value for it in repeats), variance)
    return _tested(repeats, subjects, variance, p_value, "Wald", reach=len(counts))


def _tested(
    repeats: Sequence[Smooth],
    subjects: Subjects,
    variance: float,
    p_value: float,
    method: str,
    reach: int = 1,
) -> Difference:
    value, scheme = fmean(it.value for it in repeats), figures.scheme_of(repeats, subjects)
    moved = np.empty(0) if scheme.is_independent else figures.resampled(repeats, scheme)
    figure = figures.bounded(value, normal(value, variance), method, scheme, lambda: moved, (-reach, reach))
    if not scheme.is_independent:
        p_value = max(p_value, percentile_p(value, moved))
    return value, figure.low, figure.high, p_value, figure.method, figure.note
