"""The four detectors that `sift` blends, fitted side by side on one set of rows."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from oncosift.plugin import Floats, Ints, Scaling, State, Training, in_blocks, learn_scaling
from oncosift_models.linear import Line, line_scores
from oncosift_models.sift.evidence import shortlist
from oncosift_models.sift.lines import bounded, fit_broad, fit_focused
from oncosift_models.sift.tails import Tails, fit_tails, tail_logits, tail_shares
from oncosift_models.sift.trees import fit_trees, load_trees, tree_logits, tree_shares

if TYPE_CHECKING:
    from lightgbm import Booster

NAMES = ("broad line", "focused line", "tails", "trees")


@dataclass(frozen=True, eq=False)
class Parts:
    scaling: Scaling
    lines: list[Line]
    shortlist: Ints
    """The columns that the tails and the trees see."""
    tails: Tails
    trees: "Booster | None"
    """None where the blend has no use for them, since they take most of the time to score."""

    @classmethod
    def fit(cls, training: Training, with_trees: bool = True) -> "Parts":
        scaling = learn_scaling(training)
        inputs = bounded(scaling, training.features.matrix)
        columns = shortlist(inputs, training.labels)
        narrow = training.features.matrix[:, columns]
        lines = [fit_broad(inputs, training), fit_focused(inputs, training)]
        trees = fit_trees(narrow, training) if with_trees else None
        return cls(scaling, lines, columns, fit_tails(narrow, training), trees)

    @classmethod
    def load(cls, state: State) -> "Parts":
        parts = cls(**state)
        return replace(parts, trees=load_trees(state["trees"])) if state["trees"] else parts

    def state(self) -> State:
        return vars(self) | {"trees": self.trees and self.trees.model_to_string()}

    def logits(self, matrix: Floats) -> Floats:
        """Rows by parts, in the order of `NAMES`."""

        def work(block: Floats) -> Floats:
            inputs, narrow = bounded(self.scaling, block), block[:, self.shortlist]
            lines = [line_scores(line, inputs, "detection") for line in self.lines]
            trees = tree_logits(self.trees, narrow) if self.trees else np.zeros(len(block))
            return np.column_stack([*lines, tail_logits(self.tails, narrow), trees])

        return in_blocks(work, matrix, matrix.shape[1])

    def shares(self, matrix: Floats, weights: Floats) -> Floats:
        """Rows by columns. A row adds up to its blended score, less a constant."""
        *of_lines, of_tails, of_trees = weights
        slopes = np.array(of_lines) @ np.array([line["slopes"][:, 1] for line in self.lines])
        narrow = matrix[:, self.shortlist]
        shares: Floats = bounded(self.scaling, matrix) * slopes
        shares[:, self.shortlist] += of_tails * tail_shares(self.tails, narrow)
        if self.trees:
            shares[:, self.shortlist] += of_trees * tree_shares(self.trees, narrow)
        return shares
