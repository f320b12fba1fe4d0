"""Wang et al. 2016: routine tumour markers in people without symptoms, for each sex, with undersampling."""

from dataclasses import replace
from typing import Any

from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.markers import match_markers
from oncosift.protocols import wang2016_tables as tables
from oncosift.protocols.protocol import Protocol, Request
from oncosift.study.bench import Bench
from oncosift.study.contenders import BEST_MARKER, Contender
from oncosift.study.plan import Plan
from oncosift.study.rows import diagnostic_rows

_COMBINED = "combined-threshold"
_MODELS = ("svm", "knn", "logistic", _COMBINED)
_SHARED = ("AFP", "CEA", "CA19-9", "CYFRA21-1", "SCC")
_PANELS = {"male": (*_SHARED, "PSA"), "female": (*_SHARED, "CA125", "CA15-3")}
_PUBLISHED: dict[str, Any] = {
    "hold_out": "people", "test_share": 1 / 3, "select": "subsets-before-split", "limits": "as-recorded",
    "missing": "median", "weights": "equal", "cut": "own", "prevalence": 0.1, "baselines": False,
    "options": {
        "svm": {"tame_skew": False},
        "knn": {"tame_skew": False, "break_ties": False},
        "logistic": {"tame_skew": False, "penalty": 0},
    },
}  # fmt: skip


def _run(bench: Bench, request: Request) -> None:
    if bench.cohort.samples["sex"].is_null().all():
        raise OncosiftError(
            f"wang2016 runs per sex, so {bench.cohort.name!r} must be ingested with a sex column."
        )
    shared: dict[str, Any] = {
        "models": _MODELS,
        "by": "sex",
        "undersample": 1,
        "exclude": _ineligible(bench.cohort),
    }
    if "markers" not in request.settings:
        shared["group_markers"] = _panels(bench.cohort)
    published = _with_references(bench, bench.plan(request.design(**shared, **_PUBLISHED), request.role))
    plans = [published]
    if not request.published_only:
        role = request.role.child("default", "default", False)
        plans.append(bench.plan(request.design(**shared, select="subsets"), role))
    bench.run(plans)
    for fold in published.folds:
        for name, rows in tables.of_group(published.groups[fold.subgroup], fold, published.design).items():
            bench.rows.append(diagnostic_rows(name, rows, study=request.role.study, subgroup=fold.subgroup))


def _ineligible(cohort: Cohort) -> dict[str, tuple[str, ...]]:
    """People with an earlier cancer, if ingest did not leave them out, and those of neither panel."""
    earlier = cohort.attributes.get_column("earlier_cancer", default=None)
    values = () if earlier is None else earlier.drop_nulls().unique().sort()
    yes = tuple(value for value in values if value.casefold() in ("yes", "y", "true", "1"))
    other = ("other",) if "other" in cohort.samples["sex"] else ()
    return {name: unwanted for name, unwanted in (("earlier_cancer", yes), ("sex", other)) if unwanted}


def _panels(cohort: Cohort) -> dict[str, tuple[str, ...]]:
    """Each sex's panel. A cohort with fewer than two of its markers uses all of its own."""
    panels = {
        f"sex={sex}": tuple(match_markers(panel, cohort.markers).values())
        for sex, panel in _PANELS.items()
        if sex in cohort.samples["sex"]
    }
    return {group: panel for group, panel in panels.items() if len(panel) > 1}


def _with_references(bench: Bench, plan: Plan) -> Plan:
    """Add the combined test on the chosen markers alone, and each marker by itself."""
    combined = next(each for each in plan.contenders if each.name == _COMBINED)
    markers = dict.fromkeys(marker for group in plan.groups.values() for marker in group.cohort.markers)
    alone = [
        Contender.of(bench.registry, BEST_MARKER).variant(f"{marker} alone", [marker]) for marker in markers
    ]
    return plan.running(
        [*plan.contenders, replace(combined, name="combined-chosen", is_selectable=True), *alone]
    )


def _metrics(*names: str) -> str:
    figure = "printf('%.3f', value) || coalesce(printf(' (%.3f to %.3f)', low, high), '')"
    cells = ", ".join(f"max({figure}) FILTER (metric = '{name}') AS {name}" for name in names)
    return f"""
        SELECT subgroup, model, {cells} FROM metrics JOIN study_models USING (study, model)
        WHERE study = $1 AND subgroup IN ('sex=female', 'sex=male') AND NOT is_baseline
        GROUP BY subgroup, model ORDER BY subgroup, model"""


_OF_STUDY = "SELECT * EXCLUDE (study) FROM {} WHERE study = $1"
_OVERSTATED = "This overstates the evidence: resplits of one cohort are not independent"

PROTOCOL = Protocol(
    _run,
    _MODELS,
    {
        "Table 1: training against validation, by Welch's test": _OF_STUDY.format("split_characteristics"),
        "Table 2: cancer types, by Fisher's test": _OF_STUDY.format("split_cancer_types"),
        "Tables 3 and 4: multivariate logistic regression": _OF_STUDY.format("regression_terms"),
        "Figure 1: the best subset of each size over 100 splits": """
            SELECT subgroup, size, array_to_string(markers, ', ') AS markers, youden, youden_sd, is_chosen
            FROM marker_subsets WHERE study = $1 AND is_best_of_size ORDER BY subgroup, size""",
        f"ANOVA and Tukey's test against the chosen subset. {_OVERSTATED}": """
            SELECT subgroup, test, size, versus_size, statistic, p_value FROM subset_tests
            WHERE study = $1 AND (test = 'ANOVA' OR involves_chosen)""",
        "Tables 5 and 6: AUC": """
            SELECT subgroup, model, value AS auc, low, high FROM metrics
            WHERE study = $1 AND metric = 'auc' AND subgroup IN ('sex=female', 'sex=male')
            ORDER BY subgroup, value DESC""",
        "Paired comparisons with each marker (AUC) and with the combined test (AUC, Youden)": """
            SELECT subgroup, model, versus, metric, difference, low, high, p_value FROM comparisons
            WHERE study = $1 AND subgroup <> 'all' AND model IN ('svm', 'knn', 'logistic')
                AND (versus LIKE '% alone' AND metric = 'auc'
                    OR versus = 'combined-threshold' AND metric IN ('auc', 'youden'))
            ORDER BY subgroup, model, metric, versus""",
        "Tables 7 and 8: performance": _metrics("sensitivity", "specificity", "ppv", "npv", "youden"),
        "Tables 9 and 10: benefit and harm": _metrics("rrr", "arr", "ari", "nnt", "nnh"),
        "Predictive values at the stated prevalence, 10% unless --prevalence was given": _metrics(
            "ppv_at_prevalence", "npv_at_prevalence"
        ),
    },
    by="sex",
)
