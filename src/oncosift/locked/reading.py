"""Read the samples that a locked model is to score, from files or from a data frame."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.ingestion import as_frame, read_samples
from oncosift.ingestion.names import label_key
from oncosift.ingestion.spec import resolve
from oncosift.lists import listing
from oncosift.locked.binding import for_groups_in
from oncosift.locked.frozen import Frozen
from oncosift.markers import match_markers

_FACTS = ("age", "sex", "stage", "cancer_type", "batch")


def files_in(data: object) -> list[str | Path]:
    items: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    return list(items) if all(isinstance(item, str | Path) for item in items) else []


def read(parts: Sequence[Frozen], data: Any, options: Mapping[str, Any]) -> tuple[list[Frozen], Cohort]:
    """The samples, and the models less any group whose markers are absent along with its samples."""
    source, options = files_in(data) or as_frame(data), _with_codes(parts[0], options)
    try:
        return list(parts), _read(source, parts, _markers(parts), options)
    except OncosiftError as error:
        if not any(part.by for part in parts):
            raise
        # A file of women need not have the men's markers.
        everyone = [{*scorer.inputs.markers} for scorer in parts[0].scorers.values()]
        try:
            facts = _read(source, parts, sorted(set.intersection(*everyone)), options)
        except OncosiftError:
            raise error from None
    present = [for_groups_in(part, facts) for part in parts]
    return present, _read(source, present, _markers(present), options)


def _with_codes(frozen: Frozen, options: Mapping[str, Any]) -> dict[str, Any]:
    """A code such as 9999 keeps the meaning that it had in training, unless it is given another."""
    typed = {key: options.get(key) for key in frozen.record.codes}
    spec = resolve(options.get("preset"), options.get("spec"), typed)
    taken = {label_key(code) for key in frozen.record.codes for code in spec.named(key)}
    inherited = {
        key: [*spec.named(key), *(code for code in codes if label_key(code) not in taken)]
        for key, codes in frozen.record.codes.items()
    }
    return {**options, **inherited}


def _markers(parts: Sequence[Frozen]) -> list[str]:
    markers: list[str] = []
    for part in parts:
        known = match_markers(part.units, markers)
        markers += [marker for marker in part.units if marker not in known]
    return markers


def _read(
    source: list[str | Path] | pl.DataFrame,
    parts: Sequence[Frozen],
    markers: list[str],
    options: Mapping[str, Any],
) -> Cohort:
    # Sex rules some cancer types out, even where it is no input.
    names = dict.fromkeys(name for part in parts for name in [*part.facts, *["sex"] * part.is_origin])
    cohort = read_samples(
        source,
        markers,
        facts=[name.casefold() for name in names if name.casefold() in _FACTS],
        attributes=[name for name in names if name.casefold() not in _FACTS],
        problems="by_row",
        **options,
    )
    return replace(cohort, name="the data frame" if isinstance(source, pl.DataFrame) else listing(source))
