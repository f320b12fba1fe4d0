"""List and remove cohorts and studies."""

from collections.abc import Callable
from typing import Literal

import polars as pl

from oncosift.errors import unknown
from oncosift.warehouse.changes import column, delete_cohort, delete_studies, family, studies_of
from oncosift.warehouse.commit import commit_waiting
from oncosift.warehouse.connection import Connection, Database, reading, writing
from oncosift.warehouse.query import sql


def cohorts(*, db: Database = None) -> pl.DataFrame:
    """The stored cohorts, with their sizes."""
    return sql("FROM cohort_sizes ORDER BY cohort", db=db)


def studies(*, db: Database = None) -> pl.DataFrame:
    """The stored studies, with how each was evaluated."""
    return sql("SELECT study, cohort, task, evaluation, created_at FROM studies ORDER BY study", db=db)


def study_record(study: str, db: Database) -> pl.DataFrame:
    """A study's row of `studies`."""
    found = sql("FROM studies WHERE study = ?", [study], db=db)
    if found.is_empty():
        raise unknown("study", study, studies(db=db)["study"])
    return found


def remove(
    kind: Literal["cohort", "study"],
    name: str,
    *,
    confirm: Callable[[pl.DataFrame], object] | None = None,
    db: Database = None,
) -> pl.DataFrame:
    """Remove a cohort with its studies, or a study with its parts, and return what went.

    `confirm` sees that list first, and stops the removal by raising.
    """
    if kind not in ("cohort", "study"):
        raise unknown("kind", kind, ("cohort", "study"))
    commit_waiting(db)
    with reading(db) as connection:
        going = _going(connection, kind, name)
    if confirm:
        confirm(going)
    with writing(db) as connection:
        going = _going(connection, kind, name)
        delete_studies(connection, going.filter(kind="study")["name"].to_list())
        if kind == "cohort":
            delete_cohort(connection, name)
    return going


def _going(connection: Connection, kind: str, name: str) -> pl.DataFrame:
    known = column(connection, f"SELECT {kind} FROM {'cohorts' if kind == 'cohort' else 'studies'}")
    if name not in known:
        raise unknown(kind, name, known)
    parts = studies_of(connection, name) if kind == "cohort" else family(connection, [name])[1:]
    return pl.DataFrame({"kind": [kind] + ["study"] * len(parts), "name": [name, *parts]})
