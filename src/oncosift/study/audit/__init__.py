"""Ask of each thing that is not biology how well it alone predicts the outcome."""

from dataclasses import asdict

import polars as pl

from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.study.audit.examiner import Examiner
from oncosift.study.audit.order import identifiers, row_order
from oncosift.study.audit.sources import attributes, batch, demographics, limits, missingness
from oncosift.study.audit.values import duplicates, separation
from oncosift.warehouse.changes import Change
from oncosift.warehouse.cohorts import load_cohort
from oncosift.warehouse.commit import commit
from oncosift.warehouse.connection import Database
from oncosift.warehouse.query import sql

__all__ = ["audit", "audit_cohort", "audit_rows", "has_findings"]

_CHECKS = (
    limits,
    batch,
    missingness,
    demographics,
    attributes,
    identifiers,
    row_order,
    duplicates,
    separation,
)
_COLUMNS = pl.Schema(
    {
        "cohort": pl.String,
        "source": pl.String,
        "auc": pl.Float64,
        "is_shortcut": pl.Boolean,
        "finding": pl.String,
        "action": pl.String,
        "subject": pl.String,
        "p_value": pl.Float64,
        "count": pl.Int64,
    }
)


def audit(cohort: str, *, db: Database = None) -> pl.DataFrame:
    """Audit a stored cohort, and keep the findings in `audit_findings`."""
    loaded = load_cohort(cohort, db)
    findings = audit_cohort(loaded)
    commit(Change("audit", cohort, {"audit_findings": findings}, cohorts={cohort: loaded.fingerprint}), db)
    return findings


def has_findings(cohort: str, db: Database) -> bool:
    return sql("SELECT 1 FROM audit_findings WHERE cohort = ?", [cohort], db=db).height > 0


def audit_rows(cohort: Cohort) -> dict[str, pl.DataFrame]:
    """What a study commits of the audit. A cohort of cases alone, as for origin, has none."""
    return {"audit_findings": audit_cohort(cohort)} if cohort.samples["is_case"].n_unique() > 1 else {}


def audit_cohort(cohort: Cohort) -> pl.DataFrame:
    """The rows of `audit_findings`, one per source. The same cohort always gives the same rows."""
    if cohort.samples["is_case"].n_unique() < 2:
        raise OncosiftError(
            f"An audit needs cases and controls, and {cohort.name!r} has only one of them. "
            "Ingest it again with other --case or --control values."
        )
    examiner = Examiner(cohort)
    rows = [{"cohort": cohort.name, "source": check.__name__, **asdict(check(examiner))} for check in _CHECKS]
    label = "Simulated data. " if cohort.is_simulated else ""
    return pl.DataFrame(rows, _COLUMNS).with_columns(finding=label + pl.col("finding"))
