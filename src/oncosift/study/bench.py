"""A study from start to finish: read the cohort, fit with the warehouse closed, commit once."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import polars as pl

from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.plugin.registry import Registry
from oncosift.study.audit import audit_rows, has_findings
from oncosift.study.design import Design
from oncosift.study.execution import Fit, execute
from oncosift.study.plan import Plan, Role, make_plan
from oncosift.study.results import study_rows
from oncosift.study.rows import Rows, merge
from oncosift.study.workers import Workers, workers
from oncosift.warehouse.changes import Change
from oncosift.warehouse.cohorts import load_cohort
from oncosift.warehouse.commit import check_free, commit
from oncosift.warehouse.connection import Database

log = logging.getLogger(__name__)


@dataclass
class Bench:
    """Where a study and its parts are worked out. What is added to `rows` commits together."""

    cohort: Cohort
    pool: Workers
    registry: Registry = field(default_factory=Registry.discover)
    rows: list[Rows] = field(default_factory=list)

    def plan(self, design: Design, role: Role, like: Plan | None = None) -> Plan:
        return make_plan(self.cohort, design, role, self.registry, like)

    def run(self, plans: Sequence[Plan], keep_models: bool = False) -> list[list[Fit]]:
        """Fit these plans and add their results."""
        shuffled = [plan.shuffled for plan in plans if plan.shuffled]
        fits = execute([*plans, *shuffled], self.pool, keep_models)
        on_random_folds = iter(fits[len(plans) :])
        for plan, its_fits in zip(plans, fits, strict=False):
            self.rows.append(study_rows(plan, its_fits, next(on_random_folds) if plan.shuffled else ()))
        return fits[: len(plans)]


@contextmanager
def study_bench(
    cohort: str, name: str, *, jobs: int | None, scheduler: str | None, replace: bool, db: Database
) -> Iterator[Bench]:
    """A bench for the study `name`, committed whole when the block ends."""
    check_free("study", name, replace, db)
    data = load_cohort(cohort, db)
    is_audited = has_findings(cohort, db)
    with workers(jobs, scheduler) as pool:
        bench = Bench(data, pool)
        yield bench
        if not is_audited:
            bench.rows.append(audit_rows(data))
    tables = merge(bench.rows)
    _report_failures(tables["study_models"], name)
    commit(Change("study", name, tables, replace, {cohort: data.fingerprint}), db)


def _report_failures(models: pl.DataFrame, name: str) -> None:
    failed = [
        f"{model} failed in {study}: {error}"
        for study, model, error in models.drop_nulls("error").select("study", "model", "error").iter_rows()
    ]
    asked = models.filter(study=name)
    asked = asked if asked["is_baseline"].all() else asked.filter(~pl.col("is_baseline"))
    if asked.height and not asked["error"].has_nulls():
        raise OncosiftError("\n".join(["No model gave results, so nothing was stored.", *failed]))
    for failure in failed:
        log.warning("%s", failure)
