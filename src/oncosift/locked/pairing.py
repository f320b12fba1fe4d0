"""What a training cohort and an outside cohort have in common: markers, facts, and any samples."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
import polars as pl

from oncosift.arrays import BELOW, Bools
from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.lists import listing
from oncosift.locked.binding import has_fact, in_units
from oncosift.locked.refitting import StoredStudy
from oncosift.markers import match_markers, pair_markers
from oncosift.stats.duplicates import duplicate_groups
from oncosift.study.contenders import Contender
from oncosift.study.inputs import DEMOGRAPHICS, find_markers
from oncosift.units import unit_factor

_FEWEST_PAIRS = 8
_LEAST_LIKENESS = 0.1


def shared_markers(training: Cohort, other: Cohort) -> tuple[list[str], list[str]]:
    """In training's spelling: the markers of both cohorts, and apart those whose units cannot convert."""
    ours, theirs = (dict(zip(each.markers, each.units, strict=True)) for each in (training, other))
    matches = pair_markers(ours, theirs)
    alien = [
        name
        for name, match in matches.items()
        if ours[name] and theirs[match] and unit_factor(theirs[match], ours[name]) is None
    ]
    return [name for name in matches if name not in alien], alien


def narrow_study(study: StoredStudy, other: Cohort, named: Sequence[str], notes: list[str]) -> StoredStudy:
    """The study on the inputs named, or else on all of its own that the other cohort has."""
    training, design = study.cohort, study.design
    is_fact = {name: name.casefold() in DEMOGRAPHICS and name not in training.markers for name in named}
    facts = [name.casefold() for name in named if is_fact[name]]
    if asked := [name for name in named if not is_fact[name]]:
        markers = list(find_markers(training, asked))
        find_markers(other, markers)
    elif facts:
        raise OncosiftError("--marker names no marker. Name at least one besides age and sex.")
    else:
        own = training.select(find_markers(training, design.markers)) if design.markers else training
        markers, alien = shared_markers(own, other)
        notes += [f"Left out, because the units cannot be converted: {listing(alien)}."] * bool(alien)
        if not markers:
            raise OncosiftError(
                f"{study.name!r} and {other.name!r} share no marker in units that convert. The study has "
                f"{listing(own.markers)}, and the cohort has {listing(other.markers)}. Ingest with --rename."
            )

    for name in [*facts, *filter(None, [design.by])]:
        if not has_fact(other, name):
            raise OncosiftError(f"This validation needs each sample's {name}, and {other.name!r} gives none.")
    wanted = dict.fromkeys(facts or design.covariates)
    covariates = tuple(name for name in wanted if has_fact(other, name))
    if dropped := [name for name in wanted if name not in covariates]:
        notes.append(f"Dropped from the inputs, because {other.name!r} lacks it: {listing(dropped)}.")
    # A baseline or an origin model takes age and sex unasked, wherever its cohort has them.
    blanks = [pl.when(False).then(name).alias(name) for name in DEMOGRAPHICS if not has_fact(other, name)]
    panels = {group: tuple(match_markers(panel, markers)) for group, panel in design.group_markers.items()}
    if empty := [group for group, panel in panels.items() if not panel]:
        raise OncosiftError(f"None of the markers of {listing(empty)} is among {listing(markers)}.")
    notes.append(f"Refitted on {listing([*markers, *covariates], 50)}.")
    design = replace(design, markers=tuple(markers), covariates=covariates, group_markers=panels)
    return replace(study, cohort=training.with_columns(*blanks), design=design)


def narrow_contender(study: StoredStudy, name: str, notes: list[str]) -> Contender:
    """A model that has a panel of its own, in the study or as its option `markers`, keeps what is shared."""
    contender = study.contender(name)
    options = asdict(contender.model)
    panel = options.get("markers") if contender.markers is None else contender.markers
    if not isinstance(panel, list | tuple):
        return contender
    kept = list(match_markers(panel, [*study.design.markers, *study.design.covariates]))
    if not kept or len(kept) == len(panel):
        return contender
    notes.append(f"{name} goes without {listing(marker for marker in panel if marker not in kept)}.")
    if contender.markers is not None:
        return contender.variant(name, kept)
    return replace(contender, model=study.registry.model(contender.model.name, options | {"markers": kept}))


def seen_in_training(training: Cohort, other: Cohort) -> Bools:
    """The other cohort's samples whose person was in training, as their results or their ID show."""
    markers = shared_markers(training, other)[0]
    ours = training.select(markers)
    theirs = in_units(other, dict(zip(markers, ours.units, strict=True)), assume_units=True)
    censoring = np.vstack([ours.censoring, theirs.censoring])
    # Neither a copy's last digits nor its way of writing a limit makes it another sample.
    values = np.where(censoring == 0, np.vstack([ours.values, theirs.values]), np.nan).astype(np.float32)
    count = len(ours.samples)
    twins = duplicate_groups(values.astype(float), censoring)
    is_seen = np.isin(twins[count:], twins[:count])
    # With few markers equal results may be chance, but not under an equal ID as well.
    ids = [each.samples.select("sample_id").with_row_index() for each in (ours, theirs)]
    first, second = ids[0].join(ids[1], "sample_id").select("index", "index_right").to_numpy().T
    left, right = values[first], values[count + second]
    is_equal = (left == right) | (np.isnan(left) & np.isnan(right))
    is_seen[second[is_equal.all(axis=1) & ~np.isnan(left).all(axis=1)]] = True
    people = other.samples["person_id"]
    firsts = [each.samples.with_row_index().unique("person_id", keep="first") for each in (ours, theirs)]
    pairs = firsts[0].join(firsts[1], "person_id").sort("index")
    first, second = pairs.select("index", "index_right").to_numpy().T
    if _resemble(ours.take(first), theirs.take(second)):
        is_seen[second] = True
    return people.is_in(people.filter(is_seen).implode()).to_numpy()


def _resemble(left: Cohort, right: Cohort) -> bool:
    """Whether paired samples are alike beyond their outcomes. Equal IDs alone may be chance."""
    if len(left.samples) < _FEWEST_PAIRS:
        return False
    ranks = []
    for cohort in (left, right):
        results = pl.DataFrame(np.where(cohort.censoring == BELOW, -np.inf, cohort.values)).fill_nan(None)
        centred = (pl.all().rank() - (pl.all().count() + 1) / 2) / pl.all().count()
        ranks.append(results.select(centred.over(cohort.samples["is_case"]).fill_null(0)).to_numpy())
    # Ranks spread evenly over a width of 1 have the variance 1 / 12, so the mean of this is a correlation.
    likeness = 12 * (ranks[0] * ranks[1]).mean(axis=1)
    return bool(likeness.mean() > max(_LEAST_LIKENESS, 3.5 * likeness.std(ddof=1) / len(likeness) ** 0.5))
