"""What a study stores about itself: its design, its models and the software that ran it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime

import polars as pl

from oncosift.provenance import versions
from oncosift.study.design import Design
from oncosift.study.execution import Fit
from oncosift.study.plan import Plan
from oncosift.study.wording import evaluation


def design_row(design: Design, notes: Sequence[str], **facts: object) -> pl.DataFrame:
    """The columns of `studies` that follow from a design, with these others, which take precedence."""
    row = {
        "task": design.task,
        "specificity": design.specificity,
        "prevalence": design.prevalence,
        "notes": list(notes),
        "design": json.dumps(asdict(design)),
        "versions": versions(),
        "created_at": datetime.now(UTC).replace(tzinfo=None, microsecond=0),
    }
    return pl.DataFrame([row | facts], schema_overrides={"notes": pl.List(pl.String)})


def study_row(plan: Plan, notes: Sequence[str], verdict: str | None) -> pl.DataFrame:
    """The study's row of `studies`."""
    return design_row(
        plan.design,
        notes,
        **asdict(plan.role),
        cohort=plan.cohort.name,
        is_simulated=plan.cohort.is_simulated,
        evaluation=evaluation(plan),
        verdict=verdict,
    ).hstack(plan.deal.record.drop("study"))


def model_rows(plan: Plan, fits: Sequence[Fit], errors: Mapping[str, str]) -> pl.DataFrame:
    """The study's rows of `study_models`."""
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
