"""Name a cancer's type by a chain of two-class studies, each one type against those that remain."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from oncosift.errors import OncosiftError
from oncosift.stats.intervals import wilson
from oncosift.study.bench import Bench
from oncosift.study.execution import Fit
from oncosift.study.plan import Plan
from oncosift.study.rows import Rows, diagnostic_rows, merge


class Stages(NamedTuple):
    plans: list[Plan]
    last_type: str | None
    """What a patient is called when no stage claims them."""


def plan_stages(bench: Bench, detection: Plan) -> Stages:
    """The stages after detection, by falling class size, all on detection's split."""
    cases = detection.samples.filter("is_case").drop_nulls("cancer_type")
    types = (
        cases["cancer_type"]
        .value_counts()
        .sort("count", "cancer_type", descending=[True, False])["cancer_type"]
    )
    plans: list[Plan] = []
    for place, kind in enumerate(types[:-1]):
        exclude = dict(detection.design.exclude)
        if place:
            exclude["cancer_type"] = (*exclude.get("cancer_type", ()), *types[:place])
        design = replace(detection.design, case_type=kind, exclude=exclude, specificity=None, prevalence=None)
        try:
            plans.append(
                bench.plan(design, detection.role.child(f"stage-{place + 2}", "stage"), like=detection)
            )
        except OncosiftError as error:
            detection.notes.append(
                f"The cascade stops before {kind}, which has too few people for a stage. {error}"
            )
            break
    if len(types) < 2:
        detection.notes.append("There is no cascade: it needs two or more cancer types.")
    return Stages(plans, types[len(plans)] if plans else None)


def cascade_rows(detection: Plan, stages: Stages, fits: Sequence[Fit]) -> Rows:
    """The list of stages, and how often a held-out patient's type is right after the whole chain."""
    held_out = detection.cohort.take(fits[0].fold.test)
    truth = held_out.samples["cancer_type"]
    patients = held_out.take(np.flatnonzero(held_out.samples["is_case"] & truth.is_not_null()))
    calls = [
        fit.outcome.lock.scores(fit.contender.model, fit.preparation.features(patients))
        > fit.outcome.lock.threshold
        for fit in fits
    ]
    types = [str(plan.design.case_type) for plan in stages.plans]
    is_right = (
        np.select(calls[1:], types, str(stages.last_type)) == patients.samples["cancer_type"].to_numpy()
    )
    shares = {
        "end_to_end_accuracy": (
            is_right,
            "Held-out cancer patients whose type is right after the whole chain.",
        ),
        "end_to_end_detected_accuracy": (is_right & calls[0], "The same, counting a missed cancer as wrong."),
    }
    keys = {"study": detection.role.study, "model": fits[0].contender.name, "subgroup": "all"}
    estimates = []
    for metric, (hits, note) in shares.items():
        low, high = wilson(float(hits.mean()), len(hits))
        estimates.append(
            {
                **keys,
                "metric": metric,
                "value": hits.mean(),
                "low": low,
                "high": high,
                "method": "Wilson",
                "note": note,
            }
        )
    listed = [
        {"stage": place, "stage_study": plan.role.study, "target": target}
        for place, (plan, target) in enumerate(
            zip([detection, *stages.plans], ["cancer", *types], strict=True), 1
        )
    ]
    return merge([{"estimates": pl.DataFrame(estimates)}, diagnostic_rows("cascade_stages", listed, **keys)])
