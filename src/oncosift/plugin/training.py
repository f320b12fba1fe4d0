"""The rows that a model may learn from, and the host's inner folds over them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from oncosift.arrays import Floats, Ints
from oncosift.plugin.features import Features

INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Training:
    features: Features
    labels: Ints
    """Each row's place in `classes`. For detection, 0 is a control and 1 a case."""
    classes: tuple[str, ...]
    """Every class has at least one row."""
    persons: Ints
    """A number per person. The numbers follow the study's stratified dealing order."""
    batches: Ints
    """A number per batch, in dealing order too. All equal unless the study holds batches out."""
    cancer_types: Ints
    """A number per cancer type, and -1 for controls and for cases of unknown type."""
    seed: int = 0
    specificity: float = 0.99
    """The operating point that the study aims at."""
    task: str = "detection"
    is_balanced: bool = True
    wants_out_of_fold: bool = True
    """False where the host would not use `Fitted.out_of_fold`, so a model can save the work."""

    @classmethod
    def of(cls, features: Features, labels: Ints, seed: int = 0, task: str = "detection") -> Training:
        """Independent rows from one batch, as for a test."""
        count = len(labels)
        kinds = range(int(labels.max()) + 1)
        classes = ("control", "case") if task == "detection" else tuple(f"type {kind}" for kind in kinds)
        persons = np.lexsort((np.random.default_rng(seed).random(count), labels)).argsort()
        batches, types = np.zeros(count, int), np.full(count, -1)
        return cls(features, labels, classes, persons, batches, types, seed, task=task)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def weights(self) -> Floats:
        """Row weights with mean 1. By default every class weighs the same, whatever its share of the fold."""
        if not self.is_balanced:
            return np.ones(len(self))
        sizes = np.bincount(self.labels)
        weights: Floats = len(self) / (np.count_nonzero(sizes) * sizes[self.labels])
        return weights

    @cached_property
    def folds(self) -> list[tuple[Ints, Ints]]:
        """The inner folds, as (training rows, held-out rows)."""
        return self.deal(INNER_FOLDS)

    def deal(self, count: int) -> list[tuple[Ints, Ints]]:
        """Up to `count` folds that keep people whole, and batches too where they can.

        Each row is held out once, and every training part has every class. The list is empty where that
        cannot be done, because a class has one person.
        """
        # A fit on one batch of two is too unlike the fit on both to set its scale and threshold.
        has_batches = ((self.batches > self.batches.min()) & (self.batches < self.batches.max())).any()
        for groups in (self.batches, self.persons) if has_batches else (self.persons,):
            dealt = np.unique(groups, return_inverse=True)[1] % count
            folds: list[tuple[Ints, Ints]] = [
                (
                    np.flatnonzero(~np.isin(self.persons, self.persons[dealt == fold])),
                    np.flatnonzero(dealt == fold),
                )
                for fold in range(dealt.max() + 1)
            ]
            # A fold that keeps only a sliver of a class would say little about the model fitted on all of it.
            least = np.maximum(1, np.bincount(self.labels) // 10)
            if all(
                (np.bincount(self.labels[rows], minlength=len(least)) >= least).all() for rows, _ in folds
            ):
                return folds
        return []

    def take(self, rows: Ints) -> Training:
        return replace(
            self,
            features=self.features.take(rows),
            labels=self.labels[rows],
            persons=self.persons[rows],
            batches=self.batches[rows],
            cancer_types=self.cancer_types[rows],
        )
