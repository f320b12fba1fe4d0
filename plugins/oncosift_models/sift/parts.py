"""The detectors that `sift` blends, fitted side by side on one set of rows."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from oncosift.plugin import Floats, Ints, Scaling, State, Training, in_blocks, learn_scaling
from oncosift_models.linear import Line, line_scores
from oncosift_models.sift.clouds import Clouds, cloud_logits, cloud_shares, fit_clouds
from oncosift_models.sift.evidence import shortlist
from oncosift_models.sift.lines import bounded, fit_broad, fit_focused, fit_free
from oncosift_models.sift.tails import Tails, fit_tails, tail_logits, tail_shares
from oncosift_models.sift.trees import fit_deep_trees, fit_smooth_trees, tree_logits
from oncosift_models.stored_trees import path_shares

_LINES = {"free line": fit_free, "broad line": fit_broad, "focused line": fit_focused}
_TAILS = "tails"
_TREES = {"smooth trees": fit_smooth_trees, "deep trees": fit_deep_trees}
_CLOUDS = "clouds"
NAMES = (*_LINES, _TAILS, *_TREES, _CLOUDS)


@dataclass(frozen=True, eq=False)
class Parts:
    scaling: Scaling
    shortlist: Ints
    """The columns that all parts but the lines see."""
    lines: dict[str, Line]
    tails: dict[str, Tails]
    trees: dict[str, str]
    clouds: dict[str, Clouds]

    @classmethod
    def fit(cls, training: Training, wanted: Collection[str] = NAMES) -> Parts:
        scaling = learn_scaling(training)
        inputs = bounded(scaling, training.features.matrix)
        columns = shortlist(inputs, training.labels)
        narrow = training.features.matrix[:, columns]
        return cls(
            scaling,
            columns,
            lines={name: fit(inputs, training) for name, fit in _LINES.items() if name in wanted},
            tails={_TAILS: fit_tails(narrow, training)} if _TAILS in wanted else {},
            trees={name: fit(narrow, training) for name, fit in _TREES.items() if name in wanted},
            clouds={_CLOUDS: fit_clouds(inputs[:, columns], training)} if _CLOUDS in wanted else {},
        )

    @classmethod
    def load(cls, state: State) -> Parts:
        return cls(**state)

    def state(self) -> State:
        return vars(self)

    @property
    def names(self) -> list[str]:
        return [*self.lines, *self.tails, *self.trees, *self.clouds]

    def logits(self, matrix: Floats) -> Floats:
        """Rows by parts, in the order of `names`."""

        def work(block: Floats) -> Floats:
            inputs, narrow = bounded(self.scaling, block), block[:, self.shortlist]
            return np.column_stack(
                [line_scores(line, inputs, "detection") for line in self.lines.values()]
                + [tail_logits(tails, narrow) for tails in self.tails.values()]
                + [tree_logits(trees, narrow) for trees in self.trees.values()]
                + [cloud_logits(clouds, inputs[:, self.shortlist]) for clouds in self.clouds.values()]
            )

        return in_blocks(work, matrix, matrix.shape[1])

    def shares(self, matrix: Floats, weights: dict[str, float]) -> Floats:
        """Rows by columns. A row adds up to its blended score, less a constant."""
        slopes = sum(weights[name] * line["slopes"][:, 1] for name, line in self.lines.items())

        def work(block: Floats) -> Floats:
            inputs, narrow = bounded(self.scaling, block), block[:, self.shortlist]
            shares = inputs * slopes
            for name, tails in self.tails.items():
                shares[:, self.shortlist] += weights[name] * tail_shares(tails, narrow)
            for name, trees in self.trees.items():
                shares[:, self.shortlist] += weights[name] * path_shares(trees, narrow)
            for name, clouds in self.clouds.items():
                shares[:, self.shortlist] += weights[name] * cloud_shares(clouds, inputs[:, self.shortlist])
            return shares

        return in_blocks(work, matrix, matrix.shape[1])
