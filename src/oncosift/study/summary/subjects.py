"""The scored samples of a study: their subgroups, and the unit that makes them independent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Literal

import numpy as np
import polars as pl

from oncosift.arrays import Bools, Floats, Ints
from oncosift.stats.groups import joined, numbered
from oncosift.stats.resampling import Resampling, effective_count, stretch
from oncosift.warehouse.query import rehearse

FEWEST_BATCHES = 5
_AGE_BAND = 5


@dataclass(frozen=True)
class Subgroup:
    name: str
    holds: Bools
    controls_from: str | None
    """For a subgroup of cases alone, where its controls come from."""
    is_fitted: bool
    """Whether it is `all` or a group of `--by`."""


@dataclass(frozen=True)
class Scheme:
    """What one figure's interval resamples."""

    subjects: Subjects
    unit: Literal["batch", "person", "sample"]
    stretch: float
    note: str | None

    @property
    def is_independent(self) -> bool:
        return self.unit == "sample"

    @property
    def method(self) -> str:
        return f"bootstrap by {self.unit}"

    @property
    def resampling(self) -> Resampling:
        return self.subjects.by_batch if self.unit == "batch" else self.subjects.by_person


class Subjects:
    """The samples that some model scored, numbered in the order of their IDs."""

    def __init__(self, samples: pl.DataFrame, scored: pl.Series, by_batch: bool, seed: int) -> None:
        kept = samples.filter(pl.col("sample_id").is_in(scored.unique().implode()))
        self.samples = kept.sort("sample_id").with_row_index("row")
        self.is_case: Bools = (self.samples["label"] != "control").to_numpy()
        self.people = numbered(self.samples["person_id"])
        self.has_repeat_samples = self.people.max(initial=-1) + 1 < len(self.people)
        self._holds_out_batches, self._seed = by_batch, seed

    def numbering(self, predictions: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
        """Each model's predictions with the samples' `row`, ordered by repeat and row."""
        rows = self.samples.select("sample_id", "row")
        for model in predictions["model"].unique(maintain_order=True):
            own = predictions.lazy().filter(pl.col("model") == model).join(rows.lazy(), "sample_id")
            yield model, own.drop("sample_id", "model").sort("repeat", "row").collect()

    @cached_property
    def subgroups(self) -> dict[str, Subgroup]:
        facts = pl.col("sex", "cancer_type", "stage", "subgroup", "label").cast(pl.String)
        samples = self.samples.select(facts, sample_id="row", study=0, cohort=0)
        members = rehearse(
            "subgroups",
            studies=samples.select("study", "cohort").head(1),
            study_samples=samples.select("study", "sample_id", "subgroup", "label"),
            samples=samples.drop("study", "subgroup", "label"),
        )
        fitted, found = {"all", *samples["subgroup"].unique()}, {}
        groups = members.group_by("subgroup").agg("sample_id", pl.first("controls_from")).sort("subgroup")
        for name, rows, controls_from in zip(*groups.iter_columns(), strict=True):
            holds = np.zeros(len(self.is_case), np.bool_)
            holds[rows.to_numpy()] = True
            found[name] = Subgroup(name, holds, controls_from, name in fitted)
        return found

    @cached_property
    def batches(self) -> Ints:
        return numbered(self.samples["batch"])

    @cached_property
    def age_and_sex(self) -> Ints:
        """Strata of one sex and one band of ages. An unknown age or sex is a value of its own."""
        bands = numbered(self.samples["age"].cast(pl.Float64) // _AGE_BAND)
        return numbered(self.samples["sex"]) * (int(bands.max()) + 1) + bands

    @cached_property
    def _batch_units(self) -> Ints:
        return joined(self.batches, self.people) if self.has_repeat_samples else self.batches

    @cached_property
    def by_batch(self) -> Resampling:
        return Resampling(self.is_case, self._batch_units, stratify=False, seed=self._seed)

    @cached_property
    def by_person(self) -> Resampling:
        return Resampling(self.is_case, self.people, seed=self._seed)

    def count_people(self, rows: Ints) -> int:
        return int(np.count_nonzero(np.bincount(self.people[rows]))) if self.has_repeat_samples else len(rows)

    def scheme(self, *parts: Ints, weights: Sequence[Floats | None] = ()) -> Scheme:
        """How to resample a figure that rests on each of these sets of rows, such as cases and controls."""

        def worth(units: Ints) -> float:
            return min(
                effective_count(units[rows], it) for rows, it in zip_longest(parts, weights) if len(rows)
            )

        note = None
        if self._holds_out_batches:
            batches = worth(self._batch_units)
            if round(batches) >= FEWEST_BATCHES:
                return Scheme(self, "batch", stretch(batches), None)
            note = "Too few batches to resample: the interval holds for these batches only."
        if not self.has_repeat_samples:
            return Scheme(self, "sample", 1.0, note)
        return Scheme(self, "person", stretch(worth(self.people)), note)
