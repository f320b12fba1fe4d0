"""Bind new samples to a model's inputs by name and unit, and find those that it cannot score."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from oncosift.arrays import LARGEST, Bools, has_result
from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.ingestion.cells import MISSING
from oncosift.ingestion.names import label_key
from oncosift.ingestion.table import mapped
from oncosift.lists import listing
from oncosift.locked.frozen import Frozen
from oncosift.markers import pair_markers
from oncosift.study.inputs import Inputs, fact
from oncosift.units import convert, unit_factor

Units = Mapping[str, str | None]


def has_fact(cohort: Cohort, name: str) -> bool:
    try:
        return fact(cohort, name).count() > 0
    except OncosiftError:
        return False


def respelt(values: pl.Series, levels: list[str] | tuple[str, ...]) -> pl.Series:
    """Labels in the spelling of the level that they match. The others stay as they are."""
    spellings = {label_key(level): level for level in levels}

    def spelling(text: str) -> str:
        return text if text in levels else spellings.get(label_key(text), text)

    return mapped(values.cast(pl.String), spelling, pl.String)


def route(frozen: Frozen, cohort: Cohort) -> pl.Series:
    """Each sample's group, whether or not the model has a fit for it."""
    if frozen.by is None:
        return pl.repeat("all", len(cohort.samples), eager=True)
    prefix = next(iter(frozen.scorers))[: len(frozen.by) + 1]
    return prefix + respelt(fact(cohort, frozen.by), [name.removeprefix(prefix) for name in frozen.scorers])


def for_groups_in(frozen: Frozen, cohort: Cohort) -> Frozen:
    """Less the groups that have no sample here, whose markers are then not needed."""
    if frozen.by is None or not has_fact(cohort, frozen.by):
        return frozen
    present = set(route(frozen, cohort).unique())
    scorers = {name: scorer for name, scorer in frozen.scorers.items() if name in present}
    return replace(frozen, scorers=scorers or frozen.scorers)


def in_units(cohort: Cohort, wanted: Units, assume_units: bool) -> Cohort:
    """The cohort with just these markers, under these names and in these units."""
    matches = pair_markers(wanted, cohort.markers)
    taken = {match: name for name, match in matches.items()}
    if absent := [marker for marker in wanted if marker not in taken.values()]:
        raise OncosiftError(f"{cohort.name!r} lacks these markers: {listing(absent)}.")
    names = tuple(matches[marker] for marker in wanted)
    cohort = cohort if names == cohort.markers else cohort.select(names)
    factors = []
    unknown: list[str] = []
    alien: list[str] = []
    for (marker, unit), given in zip(wanted.items(), cohort.units, strict=True):
        factor, is_blank = unit_factor(given, unit), None in (given, unit)
        if factor is None and not (is_blank and assume_units):
            clash = f"{marker} ({given or 'no unit'} here, {unit or 'no unit'} in training)"
            (unknown if is_blank else alien).append(clash)
        factors.append(factor or 1.0)
    if alien:
        raise OncosiftError(f"These units cannot be converted: {listing(alien)}. Convert the results first.")
    if unknown:
        raise OncosiftError(
            f"It is not known whether these units agree: {listing(unknown)}. Read the file with "
            "--unit MARKER=UNIT where it gives none, or pass --assume-units if they are as in training."
        )
    values = cohort.values.copy("K") if any(factor != 1 for factor in factors) else cohort.values
    for place, factor in enumerate(factors):
        if factor != 1:
            values[:, place] = convert(values[:, place], factor)
    return replace(cohort, markers=tuple(wanted), units=tuple(wanted.values()), values=values)


def bind(frozen: Frozen, cohort: Cohort, assume_units: bool) -> Cohort:
    """The cohort as the model takes it. A marker or a fact that it lacks altogether is refused."""
    if absent := [name for name in frozen.facts if not has_fact(cohort, name)]:
        raise OncosiftError(
            f"{frozen.record.model} needs each sample's {listing(absent)}, and {cohort.name!r} gives none. "
            "Add it, or name its column with --sex, --age or --rename."
        )
    return in_units(cohort, frozen.units, assume_units)


def screen(inputs: Inputs, cohort: Cohort, most_missing: float | None) -> tuple[Cohort, pl.Series, Bools]:
    """The samples with categories spelt as in training, why each gets no result, and the blank cells."""
    reasons: list[pl.Expr] = [pl.lit(cohort.samples.get_column("problem", default=None), pl.String)]
    for covariate in inputs.covariates:
        values = fact(cohort, covariate.name)
        if values.dtype != pl.String:
            continue
        if covariate.levels is None:
            is_strange = ~values.cast(pl.Float64, strict=False).is_finite().fill_null(False)
            is_strange &= ~values.str.to_lowercase().is_in(list(MISSING))
            fault = "not a number"
        else:
            values = respelt(values, covariate.levels).alias(values.name)
            is_strange, fault = ~values.is_in(covariate.levels), "not seen in training"
            part = "samples" if values.name in cohort.samples.columns else "attributes"
            cohort = replace(cohort, **{part: getattr(cohort, part).with_columns(values)})
        reasons.append(pl.when(is_strange).then(pl.lit(f"{covariate.name} is '" + values + f"': {fault}")))
    cells, censoring = inputs.read(cohort)
    is_blank = ~has_result(cells, censoring)
    is_huge = pl.Series(np.asarray((np.abs(cells) > LARGEST).any(axis=1)))
    reasons.append(pl.when(is_huge).then(pl.lit(f"A result is beyond {LARGEST:g}")))
    if most_missing is not None:
        count = len(inputs.markers) or is_blank.shape[1]
        gaps = pl.lit(pl.Series(is_blank[:, :count].sum(axis=1)))
        reasons.append(pl.when(gaps == count).then(pl.lit("No marker has a result")))
        many = pl.format(f"{{}} of {count} markers have no result", gaps)
        reasons.append(pl.when(gaps > most_missing * count).then(many))
    return cohort, pl.select(reason=pl.coalesce(reasons)).to_series(), is_blank
