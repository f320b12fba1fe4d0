"""One model's held-out results in one repeat."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl
from scipy.special import logit

from oncosift.arrays import Bools, Floats, Ints
from oncosift.stats.calibration import log_odds
from oncosift.stats.groups import numbered
from oncosift.stats.influence import Smooth
from oncosift.stats.roc import Ranking
from oncosift.study.summary.subjects import Subjects


@dataclass(frozen=True)
class Run:
    ranking: Ranking
    is_positive: Bools
    logits: Floats
    """The log-odds of each risk at the scored samples' share of cases. NaN where there is no risk."""

    @property
    def rows(self) -> Ints:
        return self.ranking.rows

    @property
    def is_case(self) -> Bools:
        return self.ranking.is_case

    @property
    def classes(self) -> tuple[Ints, Ints]:
        return self.rows[self.is_case], self.rows[~self.is_case]

    @cached_property
    def auc(self) -> Smooth:
        return self.ranking.auc()

    @cached_property
    def rates(self) -> tuple[Smooth, Smooth]:
        """Sensitivity and specificity."""
        cases, controls = self.classes
        is_right = self.is_positive == self.is_case
        return Smooth.mean(cases, is_right[self.is_case]), Smooth.mean(controls, is_right[~self.is_case])

    def within(self, holds: Bools) -> Run:
        """The part of it among these of the study's samples."""
        keep = holds[self.rows]
        return (
            self if keep.all() else Run(self.ranking.where(keep), self.is_positive[keep], self.logits[keep])
        )


def read_runs(predictions: pl.DataFrame, subjects: Subjects, prevalence: float | None) -> dict[int, Run]:
    """One model's numbered predictions, by repeat."""
    rows = predictions["row"].to_numpy().astype(np.intp)
    is_case, scores = subjects.is_case[rows], predictions["score"].to_numpy()
    is_positive = predictions["is_positive"].to_numpy()
    logits = log_odds(predictions["risk"].cast(pl.Float64).to_numpy())
    if prevalence is not None:
        groups = numbered(subjects.samples["subgroup"])[rows]
        shares = np.bincount(groups, is_case) / np.bincount(groups).clip(1)
        logits += log_odds(shares)[groups] - logit(prevalence)
    repeats, starts = np.unique(predictions["repeat"].to_numpy(), return_index=True)
    parts = (slice(start, stop) for start, stop in pairwise([*starts, len(rows)]))
    return {
        int(repeat): Run(Ranking.of(is_case[part], scores[part], rows[part]), is_positive[part], logits[part])
        for repeat, part in zip(repeats, parts, strict=True)
    }
