"""The words that go with a study's figures wherever they show."""

from collections.abc import Sequence

import polars as pl

from oncosift.study.design import Design
from oncosift.study.plan import Plan


def evaluation(plan: Plan) -> str:
    """How the models were tested, naming each choice that differs from the safe default."""
    design = plan.design
    split = (
        f"{design.test_share:.0%} split" if design.test_share else f"{plan.deal.record['folds'].item()} folds"
    )
    split = f"{design.repeats} x {split}" if design.repeats > 1 else split
    held_out = f"{split}, batches held out" if plan.deal.by_batch else f"{split} at random"
    text = ", ".join([held_out, *departures(design)])
    return labelled(text, plan.role.is_published, plan.cohort.is_simulated)


def departures(design: Design) -> list[str]:
    """The design's choices that differ from the safe default, however the models are tested."""
    choices = {
        "limits as recorded": design.limits == "as-recorded",
        "limits only collapsed": design.limits == "collapse",
        f"gaps filled with {design.missing}s": design.missing != "draw",
        f"{' + '.join(design.covariates)} as inputs": bool(design.covariates),
        "markers chosen before the split": design.select == "subsets-before-split",
        "own cut": design.cut == "own",
    }
    return [choice for choice, applies in choices.items() if applies]


def labelled(text: str, is_published: bool, is_simulated: bool) -> str:
    return ("simulated data, " if is_simulated else "") + ("as published: " if is_published else "") + text


def model_label(model: str, is_baseline: bool | None, cut: str | None) -> str:
    remarks = ["baseline"] * bool(is_baseline) + ["own cut"] * (cut == "own")
    return f"{model} ({', '.join(remarks)})" if remarks else model


def batch_verdict(estimates: pl.DataFrame, models: Sequence[str]) -> str | None:
    """A verdict where the pooled AUC reflects differences between batches that no batch shows within it."""
    overall = estimates.filter(pl.col("model").is_in(models), subgroup="all")
    both = overall.filter(metric="auc").join(
        overall.filter(metric="auc_within_batches"), "model", suffix="_within"
    )
    pooled = pl.col("value")
    is_swayed = ((pooled - 0.5).abs() > 0.05) & ~pooled.is_between("low_within", "high_within")
    has_signal = (pl.col("low_within") > 0.5) & (pl.col("value_within") > 0.56)
    if both.select(is_swayed.any() & ~has_signal.any()).item():
        return (
            "No model tells cases from controls within a batch, so these figures come from differences "
            "between batches, and no evaluation can separate those from the disease."
        )
    if both.select((pooled - pl.col("high_within") > 0.05).filter(pooled == pooled.max()).any()).item():
        return (
            "The best model does clearly worse within a batch than overall, so its figures owe something to "
            "differences between batches. Go by the AUC within batches."
        )
    return None
