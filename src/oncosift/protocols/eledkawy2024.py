"""Eledkawy et al. 2024: a LightGBM ensemble detects cancer, then names its type in stages."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.lists import listing
from oncosift.markers import match_markers
from oncosift.protocols.cascade import cascade_rows, plan_stages
from oncosift.protocols.protocol import Protocol, Request
from oncosift.study.bench import Bench
from oncosift.study.contenders import Contender
from oncosift.study.execution import Fit
from oncosift.study.inputs import varying_demographics
from oncosift.study.plan import Plan
from oncosift.study.rows import Rows, diagnostic_rows

_MODEL = "lgbm-ensemble"
_COMPARATORS = ("neural-network", "decision-tree", "naive-bayes", "svm", "knn", "random-forest", "adaboost")
_CANCERSEEK = ("omega", "CA-125", "CA19-9", "CEA", "HGF", "Myeloperoxidase", "OPN", "Prolactin", "TIMP-1")
_PUBLISHED: dict[str, Any] = {
    "models": (_MODEL,), "hold_out": "people", "test_share": 0.1, "limits": "as-recorded",
    "missing": "median", "categories": "codes", "weights": "equal", "cut": "own", "baselines": False,
}  # fmt: skip


def _run(bench: Bench, request: Request) -> None:
    role = request.role
    detection = bench.plan(request.design(**_PUBLISHED, covariates=_demographics(bench.cohort)), role)
    stages = plan_stages(bench, detection)
    others = [
        {"sweep": _sweep, "comparators": _comparators}[extra](bench, detection)
        for extra in dict.fromkeys(request.extras)
    ]
    if not request.published_only:
        others.append(bench.plan(request.design(models=(_MODEL,)), role.child("default", "default", False)))
    cascade = [detection, *stages.plans]
    fits = bench.run([*cascade, *others], keep_models=True)
    for plan, its_fits in zip([*cascade, *others], fits, strict=True):
        bench.rows.extend(
            _cost(plan, fit, request) for fit in its_fits if plan.role.is_published and not fit.outcome.error
        )
    if stages.plans and not any(fit.outcome.error for (fit,) in fits[: len(cascade)]):
        bench.rows.append(cascade_rows(detection, stages, [fit for (fit,) in fits[: len(cascade)]]))


def _demographics(cohort: Cohort) -> list[str]:
    facts = varying_demographics(cohort)
    return facts + [name for name in cohort.attributes.columns if name.casefold() in ("race", "ethnicity")]


def _on_the_same_split(detection: Plan, kind: str, contenders: Sequence[Contender]) -> Plan:
    return replace(detection.running(list(contenders)), role=detection.role.child(kind, kind))


def _sweep(bench: Bench, detection: Plan) -> Plan:
    options = detection.design.options[_MODEL]
    variants = [
        Contender.of(bench.registry, _MODEL, {**options, "top_k": k}).variant(f"top-{k:02}")
        for k in range(5, 16)
    ]
    return _on_the_same_split(detection, "sweep", variants)


def _comparators(bench: Bench, detection: Plan) -> Plan:
    found = match_markers(_CANCERSEEK, detection.cohort.markers)
    if len(found) < len(_CANCERSEEK):
        absent = listing(name for name in _CANCERSEEK if name not in found)
        raise OncosiftError(f"The comparators take CancerSEEK's nine inputs, and this cohort lacks {absent}.")
    contenders = [
        Contender.of(bench.registry, name).variant(name, list(found.values())) for name in _COMPARATORS
    ]
    plan = _on_the_same_split(detection, "comparators", contenders)
    return replace(plan, design=replace(plan.design, covariates=(), models=_COMPARATORS, options={}))


def _cost(plan: Plan, fit: Fit, request: Request) -> Rows:
    inputs = fit.preparation.inputs.markers
    selected = [row["marker"] for row in fit.outcome.diagnostics.get("selected_markers", ())] or inputs
    markers = [marker for marker in selected if marker in inputs]
    row = {"markers": markers, "cost": request.prices.cost(markers), "hours": request.prices.time(markers)}
    return diagnostic_rows(
        "panel_costs", [row], study=plan.role.study, model=fit.contender.name, subgroup="all"
    )


_OF_DETECTION = "SELECT * EXCLUDE (study, model, subgroup, repeat, fold) FROM {} WHERE study = $1"
_OF_PART = """
    SELECT model, max(value) FILTER (metric = 'accuracy') AS accuracy,
        max(value) FILTER (metric = 'auc') AS auc
    FROM metrics WHERE study = $1 || '/{}' AND subgroup = 'all' GROUP BY model ORDER BY model"""

PROTOCOL = Protocol(
    _run,
    (_MODEL,),
    {
        "Correlated pairs and their mutual information": _OF_DETECTION.format("correlated_pairs"),
        "The top inputs of each XGBoost round": """
            SELECT round, string_agg(marker, ', ' ORDER BY rank) AS inputs
            FROM selection_rounds WHERE study = $1 GROUP BY round ORDER BY round""",
        "Search trials": _OF_DETECTION.format("search_trials"),
        "Weights of the ten models": _OF_DETECTION.format("fold_weights"),
        "Confusion matrix": """
            SELECT unnest(['cancer', 'control']) AS truth,
                unnest([tp, fp])::INTEGER AS called_cancer, unnest([fn, tn])::INTEGER AS called_control
            FROM confusion WHERE study = $1 AND subgroup = 'all'""",
        "Detection": """
            SELECT metric, value, low, high FROM metrics WHERE study = $1 AND subgroup = 'all'
                AND metric IN ('accuracy', 'precision', 'recall', 'f1', 'balanced_accuracy', 'auc')
            ORDER BY metric""",
        "The cascade, each stage on the patients who truly belong there": """
            SELECT * EXCLUDE (study, stage_study) FROM cascade_stages WHERE study = $1 ORDER BY stage""",
        "The cascade as a whole": "SELECT metric, value, note FROM cascade_summary WHERE study = $1",
        "Inputs kept in each round, from 5 to 15": _OF_PART.format("sweep"),
        "Comparators on CancerSEEK's nine inputs": _OF_PART.format("comparators"),
        "Panel cost and time": """
            SELECT study, model, len(markers) AS markers, cost, hours
            FROM panel_costs JOIN studies USING (study)
            WHERE $1 IN (study, parent) ORDER BY study, model""",
    },
    extras=("sweep", "comparators"),
    has_costs=True,
)
