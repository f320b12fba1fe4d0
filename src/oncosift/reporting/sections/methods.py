"""The methods, written from a study's record. A setting that the record lacks gets no sentence."""

import json
from collections.abc import Iterator

from oncosift.lists import series
from oncosift.plugin.registry import models as installed_models
from oncosift.plugin.training import INNER_FOLDS
from oncosift.reporting.evidence import Evidence
from oncosift.reporting.page import Block, Row, Table, Text, under
from oncosift.reporting.phrases import counted, sentences, share, when
from oncosift.reporting.study import Query, Study
from oncosift.stats.resampling import RESAMPLES
from oncosift.study.design import USUAL_SPECIFICITY

_COLLAPSED = "Results beyond a limit of detection were collapsed to one value per marker and side"
_LIMITS = {
    "auto": f"{_COLLAPSED}, and a marker whose limit tracked the outcome in the training data was clamped to "
    "the usual plate's limit. A result under a higher limit was drawn from the training controls under it.",
    "collapse": f"{_COLLAPSED}.",
    "clamp": "Each marker was clamped to the range that all its limits of detection in training share.",
    "as-recorded": "Results beyond a limit of detection were used as recorded, so models could see limits.",
}
_MISSING = {
    "draw": "Any missing result was drawn from the training {reference}' values, given the other markers.",
    "median": "Any missing result was replaced by the training median.",
    "zero": "Any missing result counted as 0.",
}
_SUBSET = "The subset of markers with the best mean Youden index was chosen"
_SELECTION = {
    "subsets": f"{_SUBSET} within each training part.",
    "subsets-before-split": f"{_SUBSET} on all samples, before the split, which can flatter the results.",
}


def blocks(evidence: Evidence) -> Iterator[Block]:
    for study in evidence.headliners:
        text = sentences(
            data(study),
            testing(study),
            inputs(evidence.query, study),
            *(describe(study) for describe in (limits, missing, balance, fitting, thresholds)),
            statistics(study),
            software(study),
        )
        yield Text(text, when(study.title, f"{study.title}."))
        if notes := sentences(*study.notes):
            yield Text(notes, "Notes of the run.")
    yield _models(evidence)


def data(study: Study) -> str:
    size, (cases, controls) = study.sizes["all"], study.classes
    mix = f"{size['cases']:,} {cases} and {size['controls']:,} {controls}"
    if study.is_origin:
        mix = f"cases of {size['classes']:,} cancer types"
    return (
        f"The study analysed {counted(size['samples'], 'sample')} from "
        f"{counted(size['people'], 'person', 'people')} ({mix}) of the "
        f"{when(study.record['is_cohort_simulated'], 'simulated ')}cohort {study.cohort}."
    )


def testing(study: Study) -> str:
    record, batches = study.record, study.sizes["all"]["held_out_batches"]
    if study.is_external:
        source = f"the cohort {record['trained_on']}" if record["trained_on"] else "another cohort"
        return f"Models were fitted on {source}, and scored {study.cohort} without being adjusted to it."
    split = f"by {record['folds']}-fold cross-validation"
    if record["test_share"]:
        split = f"on a held-out {record['test_share']:.0%} of the {'batches' if batches else 'people'}"
    repeats = when(record["repeats"] > 1, f", repeated {record['repeats']:,} times")
    unit = "People were dealt at random, each with all of their samples, and no batch was held out."
    if batches:
        where = when(record["held_out"] != "batch", ", in the groups whose batches allowed it")
        inferred = (
            when(record["has_inferred_batches"], ", inferred from the limits of detection") or " in all"
        )
        unit = f"Whole batches ({batches:,}{inferred}) were held out{where}, with no person on both sides."
    groups = when(study.groups != ["all"], f"Each group ({series(study.groups)}) was fitted by itself.")
    return sentences(f"Models were tested {split}{repeats}.", unit, groups)


def inputs(query: Query, study: Study) -> str:
    design = study.design
    named = (study.is_external and study.models[study.lead]["markers"]) or design.get("markers")
    count = query("SELECT count(*) FROM markers WHERE cohort = ?", study.cohort).item()
    offered = series(named) if named else f"the cohort's {counted(count, 'marker')}"
    if own := design.get("group_markers"):
        offered = "; ".join(f"in {group}, {series(markers)}" for group, markers in own.items()) + when(
            len(own) < len(study.groups), f"; elsewhere {offered}"
        )
    covariates = series(design.get("covariates", ()))
    return sentences(
        when(named or not study.is_external, f"Candidate inputs: {offered}."),
        when(covariates, f"Further inputs: {covariates}."),
        when(study.is_origin, "Sex, where known, was an input, and ruled out types that cannot occur in it."),
        when(study.record["kind"] == "panel", "The panel search was repeated within each training part."),
        f"{_SUBSET} in the training cohort."
        if study.is_external and design.get("select") in _SELECTION
        else _SELECTION.get(design.get("select", "")),
    )


def limits(study: Study) -> str:
    return _LIMITS.get(study.design.get("limits", ""), "")


def missing(study: Study) -> str:
    reference = "cases" if study.is_origin or study.design.get("case_type") else "controls"
    return _MISSING.get(study.design.get("missing", ""), "").format(reference=reference)


def balance(study: Study) -> str:
    ratio, design = study.record["undersample"], study.design
    return sentences(
        ratio and f"Training rows were undersampled to at most {ratio:g} per row of the smallest class.",
        when(design.get("smote"), "Smaller classes were oversampled by SMOTE, in training rows only."),
        {
            "balanced": "Models that take weights weighted the classes equally.",
            "equal": "Classes were not reweighted.",
        }.get(design.get("weights", "")),
    )


def fitting(study: Study) -> str:
    models, baselines = (
        series(name for name, row in study.models.items() if bool(row["is_baseline"]) == side)
        for side in (False, True)
    )
    return sentences(
        when(models, f"Models: {models}."),
        when(baselines, f"Baselines: {baselines}."),
        "Each was scaled and tuned on training rows alone.",
    )


def thresholds(study: Study) -> str:
    if study.is_origin:
        return "Each model gave a probability for each cancer type, and the types were ranked by it."
    locked, own = ([it for it in study.ranked if study.models[it]["cut"] == cut] for cut in ("locked", "own"))
    target, stated = share(study.record["specificity"] or USUAL_SPECIFICITY), study.record["prevalence"]
    has_risks = any(study.get("brier", model=model).value is not None for model in study.ranked)
    return sentences(
        when(
            locked,
            f"A sample was positive above a threshold locked for {target} specificity on the training "
            f"controls' scores from up to {INNER_FOLDS} inner folds.",
        ),
        when(
            own,
            f"Models that kept their own cut: {series(own)}." if locked else "Each model kept its own cut.",
        ),
        when(
            has_risks,
            "Risks came from Platt's calibration of out-of-fold training scores, at "
            + (f"a prevalence of {share(stated)}." if stated else "the study's share of cases."),
        ),
    )


def statistics(study: Study) -> str:
    names = {"top1": "top-1 accuracy"} if study.is_origin else {"auc": "AUC", "sensitivity": "sensitivity"}
    methods: dict[str, list[str]] = {}
    for metric, name in names.items():
        for method in filter(None, dict.fromkeys(part.get(metric).method for part in study.parts)):
            is_resampled = method.startswith("bootstrap")
            described = f"a {method} ({RESAMPLES:,} resamples)" if is_resampled else f"{method}'s method"
            methods.setdefault(described, []).append(name)
    found = series(f"{method} for {series(metrics)}" for method, metrics in methods.items())
    return sentences(
        when(found, f"The 95% intervals came from {found}."),
        when("bootstrap" in found, "A bootstrap interval was widened to hold the closed-form one."),
        when(
            (study.record["repeats"] or 1) > 1,
            "Figures are means over repeats, which do not narrow intervals.",
        ),
    )


def software(study: Study) -> str:
    versions = json.loads(study.record["versions"] or "{}")
    names = ("oncosift", "python", "scikit-learn", "lightgbm", "duckdb")
    found = series(f"{name} {versions[name]}" for name in names if name in versions)
    seed = when(study.record["seed"] is not None, f", with seed {study.record['seed']}")
    return when(found, f"The analysis ran on {found}{seed}.")


def _models(evidence: Evidence) -> Table:
    descriptions = dict(installed_models()["model", "description"].rows())
    rows: list[Row] = []
    for study in evidence.headliners:
        own = []
        for name, row in study.models.items():
            options = json.loads(row["options"] or "{}")
            settings = ", ".join(
                f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in options.items()
            )
            text = sentences(
                descriptions.get(row["plugin"]),
                when(row["markers"], f"Inputs: {series(row['markers'] or ())}."),
                when(settings, f"Options: {settings}."),
                *(row["notes"] or ()),
                when(row["error"], f"It failed: {row['error']}"),
            )
            own.append([name, text, row["package"] or ""])
        rows += under(study.title, own)
    return Table("models", "Models", "", ["Model", "Method and settings", "Package"], rows, words=(0, 1, 2))
