"""Which markers and covariates a model takes, and how they become numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from oncosift.arrays import Censoring, Floats
from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError, unknown
from oncosift.markers import match_markers
from oncosift.plugin import Column

DEMOGRAPHICS = ("age", "sex")
_FACTS = ("sex", "age", "stage", "cancer_type", "batch", "outcome")
_KNOWN_ONLY_AFTER_DIAGNOSIS = ("stage", "cancer_type", "outcome")
_MOST_LEVELS = 30


def fact(cohort: Cohort, name: str) -> pl.Series:
    """A sample fact or an attribute, whatever the letter case of its name."""
    columns = {column.name.casefold(): column for column in cohort.attributes}
    columns |= {known: cohort.samples[known] for known in _FACTS if known in cohort.samples.columns}
    if name.casefold() not in columns:
        raise unknown("sample fact or attribute", name, (column.name for column in columns.values()))
    return columns[name.casefold()]


def varying_demographics(cohort: Cohort) -> list[str]:
    return [name for name in DEMOGRAPHICS if cohort.samples[name].drop_nulls().n_unique() > 1]


def find_markers(cohort: Cohort, names: Sequence[str]) -> tuple[str, ...]:
    """The cohort's spellings of these markers, in its own order."""
    matches = match_markers(names, cohort.markers)
    for name in names:
        if name not in matches:
            raise unknown(f"marker of {cohort.name!r} named", name, cohort.markers)
    wanted = set(matches.values())
    return tuple(marker for marker in cohort.markers if marker in wanted)


@dataclass(frozen=True)
class Covariate:
    name: str
    levels: tuple[str, ...] | None = None
    """None for a number."""
    as_codes: bool = False

    @classmethod
    def of(cls, cohort: Cohort, name: str, as_codes: bool = False) -> Covariate:
        values = fact(cohort, name).drop_nulls()
        if values.name in _KNOWN_ONLY_AFTER_DIAGNOSIS:
            raise OncosiftError(f"{values.name} is known only after the diagnosis, so it cannot be an input.")
        if values.is_empty():
            raise OncosiftError(f"{cohort.name!r} has no values of {values.name}, so it cannot be an input.")
        if not values.cast(pl.Float64, strict=False).has_nulls():
            return cls(values.name)
        if values.n_unique() > _MOST_LEVELS:
            raise OncosiftError(
                f"{values.name} has over {_MOST_LEVELS} distinct texts, too many for an input."
            )
        return cls(values.name, tuple(values.unique().sort()), as_codes)

    @property
    def columns(self) -> list[str]:
        if self.levels is None or self.as_codes:
            return [self.name]
        return [f"{self.name}={level}" for level in self.levels[1:]]

    def encode(self, cohort: Cohort) -> Floats:
        """Samples by columns. A blank or an unseen level is NaN."""
        values = fact(cohort, self.name)
        if self.levels is None:
            numbers = values.cast(pl.Float64, strict=False).to_numpy()[:, None]
            return np.where(np.isfinite(numbers), numbers, np.nan)
        places = {level: float(place) for place, level in enumerate(self.levels)}
        codes = (
            values.cast(pl.String).replace_strict(places, default=None, return_dtype=pl.Float64).to_numpy()
        )
        if self.as_codes:
            return codes[:, None]
        indicators: Floats = (codes[:, None] == np.arange(1, len(self.levels))).astype(np.float64)
        indicators[np.isnan(codes)] = np.nan
        return indicators


@dataclass(frozen=True)
class Inputs:
    markers: tuple[str, ...]
    units: tuple[str | None, ...]
    covariates: tuple[Covariate, ...] = ()

    @classmethod
    def of(cls, cohort: Cohort, markers: Sequence[str], covariates: Sequence[Covariate] = ()) -> Inputs:
        units = dict(zip(cohort.markers, cohort.units, strict=True))
        return cls(tuple(markers), tuple(units[marker] for marker in markers), tuple(covariates))

    @property
    def columns(self) -> tuple[Column, ...]:
        extra = (Column(name, None, False) for covariate in self.covariates for name in covariate.columns)
        return (*map(Column, self.markers, self.units, strict=True), *extra)

    def read(self, cohort: Cohort) -> tuple[Floats, Censoring]:
        """The raw values and their censoring, from a cohort that has these markers in these units."""
        if self.markers != cohort.markers:
            cohort = cohort.select(self.markers)
        if not self.covariates:
            return cohort.values, cohort.censoring
        values = np.hstack([cohort.values, *(covariate.encode(cohort) for covariate in self.covariates)])
        return values, np.pad(cohort.censoring, ((0, 0), (0, values.shape[1] - len(self.markers))))

    def measured(self, cohort: Cohort) -> Floats:
        """What `Features.measured` holds."""
        values, censoring = self.read(cohort)
        return np.where(censoring == 0, values, np.copysign(np.inf, censoring))
