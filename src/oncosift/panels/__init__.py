"""Which markers to pay for: the best panel at each size and each price, tested on held-out samples."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.lists import listing
from oncosift.options import build
from oncosift.panels.curves import panel_rows
from oncosift.panels.terms import Terms
from oncosift.study.bench import study_bench
from oncosift.study.contenders import AGE_SEX, BEST_MARKER
from oncosift.study.design import USUAL_MODEL, Design, gather_settings
from oncosift.study.inputs import find_markers
from oncosift.study.plan import Role
from oncosift.study.prices import PriceList
from oncosift.warehouse.connection import Database
from oncosift.warehouse.query import sql

__all__ = ["panel"]

_NOT_FOR_PANELS = {
    "task": "A panel is chosen for detection.",
    "by": "Search one group at a time, with --exclude.",
    "group_markers": "Name the candidates with --marker.",
    "select": "The search itself selects the markers.",
}


def panel(
    cohort: str,
    *,
    name: str,
    model: str = USUAL_MODEL,
    budget: float | None = None,
    size: int | None = None,
    include: str | Sequence[str] = (),
    leave_out: str | Sequence[str] = (),
    prices: str | Path | None = None,
    margin: float = 0.03,
    search: str = "auto",
    config: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    replace: bool = False,
    db: Database = None,
    **design: Any,
) -> pl.DataFrame:
    """Search for panels, store the study `name`, and return its rows of `panel_curve`.

    `search` says what compares panels: the `model` itself, a fast `surrogate`, or with `auto` the model where
    there are few panels. `design` and `config` are as for `run`.
    """
    lists = {"include": include, "leave_out": leave_out}
    given = {key: (names,) if isinstance(names, str) else names for key, names in lists.items()}
    terms = build(
        Terms, {**given, "budget": budget, "size": size, "margin": margin, "search": search}, "panel"
    )
    checked = _checked_design(build(Design, gather_settings(config, design), "study"), model)
    with study_bench(cohort, name, jobs=jobs, scheduler=scheduler, replace=replace, db=db) as bench:
        price_list = PriceList.read(prices, bench.cohort.markers)
        plan = bench.plan(_with_candidates(checked, terms, bench.cohort), Role(name, kind="panel"))
        bench.rows.append(panel_rows(plan, terms, price_list, bench.pool))
    return sql("FROM panel_curve WHERE study = ?", [name], db=db)


def _checked_design(design: Design, model: str) -> Design:
    usual = Design()
    for option, cure in _NOT_FOR_PANELS.items():
        if getattr(design, option) != getattr(usual, option):
            raise OncosiftError(f"The option {option} does not apply to a panel search. {cure}")
    if design.models not in ((), (model,)):
        raise OncosiftError("A panel search runs one model. Name it with --model, and leave out `models`.")
    if model in (BEST_MARKER, AGE_SEX):
        raise OncosiftError(f"{model} is a baseline, which takes no panel. Choose another --model.")
    return dataclasses.replace(design, models=(model,))


def _with_candidates(design: Design, terms: Terms, cohort: Cohort) -> Design:
    """A marker that is left out is in no model of the study, the baselines included."""
    unwanted = set(find_markers(cohort, terms.leave_out))
    included = find_markers(cohort, terms.include)
    if both := [marker for marker in included if marker in unwanted]:
        raise OncosiftError(f"--include and --leave-out both name {listing(both)}. Choose one of the two.")
    if not (unwanted or design.markers):
        return design
    named = find_markers(cohort, [*design.markers, *included]) if design.markers else cohort.markers
    if not (markers := tuple(marker for marker in named if marker not in unwanted)):
        raise OncosiftError("--leave-out leaves no marker to choose from. Leave out fewer.")
    return dataclasses.replace(design, markers=markers)
