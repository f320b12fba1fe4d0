"""Cohen et al. 2018 (CancerSEEK): a regression detects cancer, then a forest names its type."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from oncosift.errors import OncosiftError
from oncosift.protocols.protocol import Protocol, Request
from oncosift.study.bench import Bench
from oncosift.study.execution import Fit
from oncosift.study.plan import Plan, make_plan
from oncosift.study.results import prediction_rows
from oncosift.study.rows import merge

log = logging.getLogger(__name__)

_MODELS = ("cancerseek",)
_PUBLISHED: dict[str, Any] = {
    "models": _MODELS, "hold_out": "people", "limits": "clamp", "missing": "zero", "baselines": False,
}  # fmt: skip


def _run(bench: Bench, request: Request) -> None:
    role = request.role
    detections = [bench.plan(request.design(**_PUBLISHED, repeats=10, weights="equal"), role)]
    origins = [(request.design(**_PUBLISHED, task="origin"), role.child("origin", "origin"))]
    if not request.published_only:
        detections.append(bench.plan(request.design(models=_MODELS), role.child("default", "default", False)))
        origins.append(
            (request.design(models=_MODELS, task="origin"), role.child("default-origin", "origin", False))
        )
    plans = []
    for detection, fits, (design, part) in zip(detections, bench.run(detections), origins, strict=True):
        detected = bench.cohort.take(
            np.flatnonzero(bench.cohort.samples["sample_id"].is_in(_detected(detection, fits)))
        )
        try:
            plans.append(make_plan(detected, design, part, bench.registry))
        except OncosiftError as error:
            log.warning("There is no %s among the detected cancers. %s", part.study, error)
        else:
            plans[-1].notes.append(f"Only the cancers that {detection.role.study} detected are included.")
    bench.run(plans)
    typed = merge(bench.rows)["estimates"].filter(
        pl.col("metric").is_in(["top1", "top2"]), study=f"{role.study}/origin", subgroup="all"
    )
    bench.rows.append(
        {
            "estimates": typed.with_columns(
                study=pl.lit(role.study), note=pl.lit("Among the detected cancers.")
            )
        }
    )


def _detected(plan: Plan, fits: Sequence[Fit]) -> list[str]:
    """The samples that were called positive in at least half of the repeats."""
    calls = [
        prediction_rows(plan, fit) for fit in fits if fit.contender.name in _MODELS and not fit.outcome.error
    ]
    if not calls:
        return []
    return (
        pl.concat(calls)
        .filter(pl.mean("is_positive").over("sample_id") >= 0.5)["sample_id"]
        .unique()
        .to_list()
    )


PROTOCOL = Protocol(
    _run,
    _MODELS,
    {
        "Cancers and controls called positive, as a mean over the repeats": """
            SELECT tp AS cancers_detected, tp + fn AS cancers, fp AS controls_positive, fp + tn AS controls
            FROM confusion WHERE study = $1 AND subgroup = 'all'""",
        "Sensitivity by cancer type and stage": """
            SELECT subgroup, value AS sensitivity, low, high FROM metrics
            WHERE study = $1 AND metric = 'sensitivity' AND regexp_matches(subgroup, '^(cancer_type|stage)=')
            ORDER BY subgroup""",
        "Type predicted rightly among the detected cancers": """
            SELECT subgroup, metric, value, low, high FROM metrics
            WHERE study = $1 || '/origin' AND metric IN ('top1', 'top2') ORDER BY subgroup, metric""",
    },
)
