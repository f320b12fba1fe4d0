"""The samples that are fitted together, with what a model may know about them besides their results."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from oncosift.arrays import Ints
from oncosift.cohort import Cohort
from oncosift.plugin import Features, Training
from oncosift.stats.groups import numbered
from oncosift.study.design import Design


@dataclass(frozen=True, eq=False)
class Group:
    cohort: Cohort
    classes: tuple[str, ...]
    labels: Ints
    persons: Ints
    batches: Ints
    """In dealing order where batches are held out, else all 0."""
    plates: Ints
    """The batches, whether or not they are held out."""
    cancer_types: Ints

    @classmethod
    def of(cls, cohort: Cohort, task: str, unit_order: pl.DataFrame, person_order: pl.DataFrame) -> Group:
        """The orders are rows of `dealt_folds`, dealt by the study's unit and by person."""
        samples = cohort.samples

        def positions(order: pl.DataFrame) -> Ints:
            placed = samples.join(order.filter(repeat=1), "sample_id", maintain_order="left")
            return placed["position"].to_numpy()

        is_detection, types = task == "detection", samples["cancer_type"]
        is_typed = samples["is_case"] & types.is_not_null()
        return cls(
            cohort,
            ("control", "case") if is_detection else tuple(samples["label"].unique().sort()),
            samples["is_case"].cast(pl.Int64).to_numpy() if is_detection else numbered(samples["label"]),
            positions(person_order),
            positions(unit_order) * samples["in_batch"].to_numpy(),
            numbered(samples["batch"]),
            np.where(is_typed.to_numpy(), numbered(types) - int(types.has_nulls()), -1),
        )

    def training(self, features: Features, rows: Ints, design: Design, seed: int) -> Training:
        """`features` are those of `rows`."""
        present, labels = np.unique(self.labels[rows], return_inverse=True)
        return Training(
            features,
            labels,
            tuple(self.classes[kind] for kind in present),
            self.persons[rows],
            self.batches[rows],
            self.cancer_types[rows],
            seed,
            design.target,
            design.task,
            design.weights == "balanced",
        )
