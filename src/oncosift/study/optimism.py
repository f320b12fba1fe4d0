"""What a study would have shown had it not held its batches out."""

from collections.abc import Collection, Sequence
from itertools import product

import numpy as np
import polars as pl

from oncosift.stats.roc import auc
from oncosift.study.execution import Fit
from oncosift.study.plan import Plan
from oncosift.study.rows import Rows


def optimism_rows(shuffled: Plan, fits: Sequence[Fit], failed: Collection[str]) -> Rows:
    """Each model's AUC on random folds, in all and in each group."""
    note = "The AUC on random folds only measures optimism: such folds let a model learn the batches."
    rows = []
    for contender, subgroup in product(shuffled.contenders, dict.fromkeys(["all", *shuffled.groups])):
        own = [fit for fit in fits if fit.contender is contender and subgroup in ("all", fit.fold.subgroup)]
        if own and contender.name not in failed:
            labels = np.concatenate([shuffled.groups[fit.fold.subgroup].labels[fit.fold.test] for fit in own])
            value = auc(labels == 1, np.concatenate([fit.outcome.scores for fit in own]))
            rows.append({"model": contender.name, "subgroup": subgroup, "value": value, "note": note})
    return {"estimates": pl.DataFrame(rows).with_columns(metric=pl.lit("auc_random_folds"))} if rows else {}
