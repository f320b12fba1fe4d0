"""Turn a plan's fits into rows of the warehouse's tables."""

from collections.abc import Sequence

import polars as pl

from oncosift.lists import listing
from oncosift.study.execution import Fit, Tables
from oncosift.study.optimism import optimism_rows
from oncosift.study.plan import Plan
from oncosift.study.record import model_rows, study_row
from oncosift.study.rows import Rows, diagnostic_rows, merge
from oncosift.study.summary import summary_rows
from oncosift.study.summary.comparisons import Pairs
from oncosift.study.wording import batch_verdict


def failures(plan: Plan, fits: Sequence[Fit]) -> dict[str, str]:
    """Why each model without results has none. One failed fold fails a model: the rest would flatter it."""
    errors = {fit.contender.name: fit.outcome.error for fit in reversed(fits) if fit.outcome.error}
    for contender in set(plan.contenders) - {fit.contender for fit in fits}:
        errors[contender.name] = str(contender.unsuited(plan.cohort, plan.design))
    return errors


def prediction_rows(plan: Plan, fit: Fit) -> pl.DataFrame:
    group, lock, scores = plan.groups[fit.fold.subgroup], fit.outcome.lock, fit.outcome.scores
    ids = group.cohort.samples["sample_id"][fit.fold.test]
    keys: dict[str, pl.Expr | int] = {
        "model": pl.lit(fit.contender.name),
        "repeat": fit.fold.repeat,
        "fold": fit.fold.number,
    }
    if plan.design.task == "origin":
        return pl.concat(
            pl.DataFrame({"sample_id": ids, "probability": column}).with_columns(
                cancer_type=pl.lit(kind), **keys
            )
            for kind, column in zip(group.classes, scores.T, strict=True)
        )
    risks = lock.risks(scores, plan.design.prevalence or float(group.labels.mean()))
    rows = pl.DataFrame({"sample_id": ids, "score": scores, "risk": risks}, nan_to_null=True)
    return rows.with_columns(threshold=lock.threshold, is_positive=pl.col("score") > lock.threshold, **keys)


def fit_diagnostics(fit: Fit, more: Tables | None = None) -> Rows:
    """The model's own tables, and `more`, under the fit's keys."""
    fold = fit.fold
    return merge(
        diagnostic_rows(
            name, rows, model=fit.contender.name, subgroup=fold.subgroup, repeat=fold.repeat, fold=fold.number
        )
        for name, rows in {**fit.outcome.diagnostics, **(more or {})}.items()
    )


def study_rows(
    plan: Plan, fits: Sequence[Fit], shuffled_fits: Sequence[Fit] = (), pairs: Pairs = None
) -> Rows:
    """Everything that a study stores. `pairs` are the models to compare, by default all of them."""
    errors, design = failures(plan, fits), plan.design
    fits = [fit for fit in fits if fit.contender.name not in errors]
    tables = merge(fit_diagnostics(fit, _chosen(plan, fit)) for fit in fits)
    verdict = plan.verdict
    if fits:
        predictions = pl.concat(prediction_rows(plan, fit) for fit in fits)
        tables |= summary_rows(predictions, plan.samples, design, plan.deal.by_batch, pairs)
        verdict = verdict or batch_verdict(
            tables["estimates"], [each.name for each in plan.contenders if not each.is_baseline]
        )
    if fits and plan.shuffled:
        failed = {*errors, *failures(plan.shuffled, shuffled_fits)}
        tables = merge([tables, optimism_rows(plan.shuffled, shuffled_fits, failed)])
    clamped = sorted({marker for fit in fits for marker in fit.preparation.clamped})
    notes = list(plan.notes)
    if clamped and design.limits == "auto":
        notes.append(f"Clamped in some folds, because their limits track the outcome: {listing(clamped)}.")
    tables |= {
        "studies": study_row(plan, notes, verdict),
        "study_models": model_rows(plan, fits, errors),
        "study_samples": plan.deal.samples,
        "fold_assignments": plan.deal.assignments.drop("position"),
    }
    if design.undersample:
        tables["kept_samples"] = pl.concat(
            plan.groups[fold.subgroup]
            .cohort.samples[fold.kept]
            .select("sample_id", repeat=fold.repeat, fold=fold.number)
            for fold in plan.folds
        )
    return {name: rows.with_columns(study=pl.lit(plan.role.study)) for name, rows in tables.items()}


def _chosen(plan: Plan, fit: Fit) -> dict[str, list[dict[str, str]]]:
    if plan.design.select == "all" or not fit.contender.is_selectable:
        return {}
    return {"selected_markers": [{"marker": marker} for marker in fit.preparation.inputs.markers]}
