"""Have the warehouse's views deal a study's folds, and read them as row numbers."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from oncosift.arrays import Ints
from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.lists import listing
from oncosift.study.design import Design
from oncosift.study.population import Population, people_per_class
from oncosift.warehouse.query import rehearse

_STUDY = pl.lit("").alias("study")


@dataclass(frozen=True, eq=False)
class Fold:
    """Row numbers within one group."""

    subgroup: str
    repeat: int
    number: int
    train: Ints
    kept: Ints
    """The training rows that fitting uses: all of them, unless the study undersamples."""
    test: Ints

    def seed(self, study_seed: int) -> int:
        return (study_seed * 1_000_003 + self.repeat * 1009 + self.number) % 2**31


@dataclass(frozen=True, eq=False)
class Deal:
    record: pl.DataFrame
    """The columns of `studies` that the views read."""
    samples: pl.DataFrame
    """The rows of `study_samples`."""
    assignments: pl.DataFrame
    """The rows of `dealt_folds`."""

    @property
    def by_batch(self) -> bool:
        return bool((self.samples["unit"] != self.samples["person_id"]).any())

    def undersample(self, splits: pl.DataFrame) -> pl.DataFrame:
        """The rows of `kept_samples`."""
        if self.record["undersample"].item() is None:
            return splits.drop("role").clear()
        return rehearse("dealt_undersample", splits=splits, study_samples=self.samples, studies=self.record)

    def splits(self) -> pl.DataFrame:
        return rehearse("splits", fold_assignments=self.assignments, study_samples=self.samples)


def deal(population: Population, design: Design, by_person: bool = False) -> Deal:
    samples = pl.concat(group.samples for group in population.groups.values())
    in_batch = pl.col("in_batch") & (not by_person)
    members = samples.select(
        _STUDY,
        "sample_id",
        "person_id",
        "subgroup",
        "label",
        stratum=pl.when(in_batch)
        .then("label")
        .otherwise(pl.format("{} {}", "label", _or_blank("cancer_type"))),
        unit=pl.when(in_batch).then(pl.format("batch {}", _or_blank("batch"))).otherwise("person_id"),
    )
    is_all_batches = samples.select(in_batch.all()).item()
    if is_all_batches:
        most = members["unit"].n_unique()
    elif design.task == "detection":
        most = min(min(people_per_class(group.samples).values()) for group in population.groups.values())
    else:
        most = min(group.samples["person_id"].n_unique() for group in population.groups.values())
    record = pl.select(
        _STUDY,
        held_out=pl.lit("batch" if is_all_batches else "person"),
        folds=1 if design.test_share else min(design.folds, most),
        repeats=design.repeats,
        test_share=pl.lit(design.test_share, pl.Float64),
        undersample=pl.lit(design.undersample, pl.Float64),
        seed=design.seed,
    )
    return Deal(record, members, rehearse("dealt_folds", study_samples=members, studies=record))


def _or_blank(column: str) -> pl.Expr:
    return pl.col(column).fill_null("")


def read_folds(groups: Mapping[str, Cohort], splits: pl.DataFrame, kept: pl.DataFrame) -> list[Fold]:
    places = pl.concat(
        group.samples.select("sample_id", "subgroup").with_row_index() for group in groups.values()
    )
    roles = pl.concat([splits, kept.with_columns(role=pl.lit("kept"))], how="diagonal_relaxed")
    parts = roles.join(places, "sample_id").group_by("subgroup", "repeat", "fold", "role").agg("index")
    rows = {
        key: np.sort(part.to_numpy())
        for key, part in zip(parts.drop("index").iter_rows(), parts["index"], strict=True)
    }
    folds = []
    for key in sorted({key[:3] for key in rows}):
        train, test = (rows.get((*key, role), np.empty(0, int)) for role in ("train", "test"))
        folds.append(Fold(key[0], key[1], key[2], train, rows.get((*key, "kept"), train), test))
    return folds


def check_folds(groups: Mapping[str, Cohort], folds: list[Fold], design: Design) -> None:
    """Refuse a deal that leaves a fit without a class, or a group without held-out samples of two."""
    by_batch = any(group.samples["in_batch"].any() for group in groups.values())
    options = ["--test-share" if design.test_share else "--folds"]
    options += ["--undersample"] * bool(design.undersample) + ["--seed"] * by_batch
    cure = "Whole batches are held out. " * by_batch + f"Change {' or '.join(options)}."
    tested: dict[str, set[str]] = {name: set() for name in groups}
    for fold in folds:
        samples = groups[fold.subgroup].samples.select("label", "person_id")
        tested[fold.subgroup].update(samples["label"][fold.test].unique())
        people = people_per_class(samples[fold.kept])
        if len(people) < 2 or (design.task == "detection" and min(people.values()) < 2):
            left = listing(f"{count:,} of the class {label!r}" for label, count in sorted(people.items()))
            raise OncosiftError(
                f"Fold {fold.number} leaves too few people to train on: {left or 'none'}. {cure}"
            )
    if any(len(labels) < 2 for labels in tested.values()):
        raise OncosiftError(f"The held-out part does not have two classes. {cure}")
