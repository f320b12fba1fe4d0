"""Turn a plan's fits into rows of the warehouse's tables."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from oncosift.errors import listing
from oncosift.provenance import versions
from oncosift.stats.roc import auc
from oncosift.study.execution import Fit
from oncosift.study.plan import Plan
from oncosift.study.summary import summarise, summarise_origin
from oncosift.study.summary.comparisons import Pairs
from oncosift.study.wording import batch_verdict, evaluation

Rows = dict[str, pl.DataFrame]
"""Rows to store, by table."""


def merge(parts: Iterable[Rows]) -> Rows:
    tables: dict[str, list[pl.DataFrame]] = {}
    for part in parts:
        for name, rows in part.items():
            tables.setdefault(name, []).append(rows)
    return {name: pl.concat(frames, how="diagonal_relaxed") for name, frames in tables.items()}


def diagnostic_rows(name: str, rows: Iterable[Mapping[str, Any]], **keys: str | int | None) -> Rows:
    """A table for `diagnostics`. `keys` are its study, model, subgroup, repeat and fold."""

    def plain(value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        return None if isinstance(value, float) and not np.isfinite(value) else value

    contents = [json.dumps({key: plain(value) for key, value in row.items()}, default=str) for row in rows]
    frame = pl.DataFrame({"content": contents}, {"content": pl.String}).with_row_index("position", 1)
    return {
        "diagnostics": frame.with_columns(
            pl.lit(value).alias(key) for key, value in {**keys, "name": name}.items()
        )
    }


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


def study_rows(
    plan: Plan, fits: Sequence[Fit], shuffled_fits: Sequence[Fit] = (), pairs: Pairs = None
) -> Rows:
    """Everything that a study stores. `pairs` are the models to compare, by default all of them."""
    errors, design = failures(plan, fits), plan.design
    fits = [fit for fit in fits if fit.contender.name not in errors]
    tables = merge(
        diagnostic_rows(
            name,
            rows,
            model=fit.contender.name,
            subgroup=fit.fold.subgroup,
            repeat=fit.fold.repeat,
            fold=fit.fold.number,
        )
        for fit in fits
        for name, rows in {**fit.outcome.diagnostics, **_chosen(plan, fit)}.items()
    )
    verdict = plan.verdict
    if fits:
        predictions = pl.concat(prediction_rows(plan, fit) for fit in fits)
        tables |= summary_rows(plan, predictions, pairs)
        verdict = verdict or batch_verdict(
            tables["estimates"], [each.name for each in plan.contenders if not each.is_baseline]
        )
    if fits and plan.shuffled:
        tables = merge([tables, _optimism(plan.shuffled, shuffled_fits, errors)])
    clamped = sorted({marker for fit in fits for marker in fit.preparation.clamped})
    notes = list(plan.notes)
    if clamped and design.limits == "auto":
        notes.append(f"Clamped in some folds, because their limits track the outcome: {listing(clamped)}.")
    tables |= {
        "studies": record(plan, notes, verdict),
        "study_models": _models(plan, fits, errors),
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


def summary_rows(plan: Plan, predictions: pl.DataFrame, pairs: Pairs = None) -> Rows:
    design, by_batch = plan.design, plan.deal.by_batch
    if design.task == "origin":
        estimates, comparisons = summarise_origin(
            predictions, plan.samples, by_batch=by_batch, seed=design.seed
        )
        return {"origin_predictions": predictions, "estimates": estimates, "comparisons": comparisons}
    estimates, comparisons = summarise(
        predictions,
        plan.samples,
        specificity=design.specificity or 0.99,
        prevalence=design.prevalence,
        by_batch=by_batch,
        seed=design.seed,
        pairs=pairs,
    )
    return {"predictions": predictions, "estimates": estimates, "comparisons": comparisons}


def record(plan: Plan, notes: Sequence[str], verdict: str | None) -> pl.DataFrame:
    """The study's row of `studies`."""
    design = plan.design
    facts = {
        **asdict(plan.role),
        "cohort": plan.cohort.name,
        "task": design.task,
        "is_simulated": plan.cohort.is_simulated,
        "evaluation": evaluation(plan),
        "verdict": verdict,
        "specificity": design.specificity,
        "prevalence": design.prevalence,
        "design": json.dumps(asdict(design)),
        "versions": versions(),
        "created_at": datetime.now(UTC).replace(tzinfo=None, microsecond=0),
    }
    noted = pl.Series("notes", [list(notes)], pl.List(pl.String))
    return plan.deal.record.drop("study").hstack(pl.DataFrame([facts])).with_columns(noted)


def _chosen(plan: Plan, fit: Fit) -> dict[str, list[dict[str, str]]]:
    if plan.design.select == "all" or not fit.contender.is_selectable:
        return {}
    return {"selected_markers": [{"marker": marker} for marker in fit.preparation.inputs.markers]}


def _models(plan: Plan, fits: Sequence[Fit], errors: Mapping[str, str]) -> pl.DataFrame:
    rows = []
    for contender in plan.contenders:
        outcomes = [fit.outcome for fit in fits if fit.contender is contender]
        cut = "own" if any(outcome.lock.has_own_cut for outcome in outcomes) else "locked"
        rows.append(
            {
                "model": contender.name,
                "plugin": contender.model.name,
                "markers": contender.markers,
                "package": contender.package,
                "options": json.dumps(asdict(contender.model), default=str),
                "is_baseline": contender.is_baseline,
                "is_selectable": contender.is_selectable,
                "cut": cut if plan.design.task == "detection" and outcomes else None,
                "notes": _distinct_notes(note for outcome in outcomes for note in outcome.notes),
                "error": errors.get(contender.name),
            }
        )
    texts = {"markers": pl.List(pl.String), "notes": pl.List(pl.String)}
    return pl.DataFrame(rows, schema_overrides=texts, infer_schema_length=None)


def _distinct_notes(notes: Iterable[str]) -> list[str]:
    """One of each kind: folds repeat a note with slightly different counts."""
    kinds: dict[str, str] = {}
    for note in notes:
        kinds.setdefault("".join(filter(str.isalpha, note)), note)
    return list(kinds.values())


def _optimism(shuffled: Plan, fits: Sequence[Fit], errors: Mapping[str, str]) -> Rows:
    """Each model's AUC on random folds, in all and in each group."""
    failed = {*errors, *failures(shuffled, fits)}
    note = "The AUC on random folds only measures optimism: such folds let a model learn the batches."
    rows = []
    for contender, subgroup in product(shuffled.contenders, dict.fromkeys(["all", *shuffled.groups])):
        own = [fit for fit in fits if fit.contender is contender and subgroup in ("all", fit.fold.subgroup)]
        if own and contender.name not in failed:
            labels = np.concatenate([shuffled.groups[fit.fold.subgroup].labels[fit.fold.test] for fit in own])
            value = auc(labels == 1, np.concatenate([fit.outcome.scores for fit in own]))
            rows.append({"model": contender.name, "subgroup": subgroup, "value": value, "note": note})
    return {"estimates": pl.DataFrame(rows).with_columns(metric=pl.lit("auc_random_folds"))} if rows else {}
