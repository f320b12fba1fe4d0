"""The changes that a warehouse accepts, each applied inside one transaction."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, Literal

from oncosift.errors import OncosiftError
from oncosift.lists import listing
from oncosift.warehouse.connection import Connection

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger(__name__)

COHORT_TABLES = (
    "cohorts", "cohort_files", "cohort_notes", "samples", "sample_attributes", "markers", "audit_findings",
)  # fmt: skip
STUDY_TABLES = (
    "studies", "study_models", "study_samples", "fold_assignments", "kept_samples", "predictions",
    "origin_predictions", "confusion", "estimates", "comparisons", "diagnostics",
)  # fmt: skip
CELLS_OF_COHORT = "cohort_number = (SELECT cohort_number FROM cohorts WHERE cohort = ?)"


@dataclass(frozen=True)
class Change:
    kind: Literal["cohort", "study", "audit"]
    name: str
    """The cohort, or the study whose child studies come with it."""
    tables: Mapping[str, pl.DataFrame]
    """Rows to add, by table. Columns bind by name, and one that is left out is null."""
    replace: bool = False
    cohorts: Mapping[str, str] = field(default_factory=dict)
    """The fingerprint of each cohort that the rows were computed from."""


def column(connection: Connection, query: str, *values: object) -> list[str]:
    return [row[0] for row in connection.execute(query, values).fetchall()]


def check_name(connection: Connection, kind: str, name: str, replace: bool) -> bool:
    """Return whether a name is taken, and refuse it if it is and may not be replaced."""
    table = "cohorts" if kind == "cohort" else "studies"
    is_taken = name in column(connection, f"SELECT {kind} FROM {table}")
    if is_taken and not replace:
        raise OncosiftError(f"A {kind} named {name!r} exists. Choose another name, or pass --replace.")
    return is_taken


def family(connection: Connection, studies: list[str]) -> list[str]:
    """These studies and all their descendants."""
    children = connection.execute("SELECT study, parent FROM studies ORDER BY study").fetchall()
    found = list(studies)
    for parent in found:
        found.extend(study for study, its_parent in children if its_parent == parent and study not in found)
    return found


def studies_of(connection: Connection, cohort: str) -> list[str]:
    query = "SELECT study FROM studies WHERE $1 IN (cohort, trained_on) ORDER BY study"
    return family(connection, column(connection, query, cohort))


def delete_studies(connection: Connection, studies: list[str]) -> None:
    for table in STUDY_TABLES:
        connection.execute(f"DELETE FROM {table} WHERE study IN (SELECT unnest(?::VARCHAR[]))", [studies])


def delete_cohort(connection: Connection, cohort: str) -> None:
    connection.execute(f"DELETE FROM cells WHERE {CELLS_OF_COHORT}", [cohort])
    for table in COHORT_TABLES:
        connection.execute(f"DELETE FROM {table} WHERE cohort = ?", [cohort])


def apply(connection: Connection, change: Change) -> None:
    for cohort, fingerprint in change.cohorts.items():
        if column(connection, "SELECT fingerprint FROM cohorts WHERE cohort = ?", cohort) != [fingerprint]:
            raise OncosiftError(f"The cohort {cohort!r} was replaced or removed meanwhile. Run this again.")
    studies = change.tables["studies"]["study"].to_list() if change.kind == "study" else []
    if change.kind == "cohort" and check_name(connection, "cohort", change.name, change.replace):
        _retire_cohort(connection, change.name)
    if change.kind == "study" and check_name(connection, "study", change.name, change.replace):
        going = family(connection, [change.name])
        delete_studies(connection, going)
        if parts := [study for study in going if study not in studies]:
            log.warning("These parts of the earlier %r went with it: %s.", change.name, listing(parts))
    for study in studies:
        check_name(connection, "study", study, replace=False)
    for cohort in change.tables["audit_findings"]["cohort"] if "audit_findings" in change.tables else ():
        connection.execute("DELETE FROM audit_findings WHERE cohort = ?", [cohort])
    (number,) = column(connection, "SELECT coalesce(max(cohort_number), 0) + 1 FROM cohorts")
    for table, rows in change.tables.items():
        if rows.height:
            key = f", {number} AS cohort_number" if table in ("cohorts", "cells") else ""
            connection.register("incoming", rows.to_arrow())
            connection.execute(f"INSERT INTO {table} BY NAME SELECT *{key} FROM incoming")
    for study in studies:
        connection.execute("INSERT INTO confusion BY NAME FROM prediction_counts WHERE study = ?", [study])


def _retire_cohort(connection: Connection, cohort: str) -> None:
    """Free a cohort's name. Data that studies describe stays, with those studies, under a new name."""
    studies = studies_of(connection, cohort)
    if not studies:
        delete_cohort(connection, cohort)
        return
    taken = column(connection, "SELECT cohort FROM cohorts")
    kept = next(name for number in count(1) if (name := f"{cohort}@{number}") not in taken)
    places = [(table, "cohort") for table in (*COHORT_TABLES, "studies")] + [("studies", "trained_on")]
    for table, key in places:
        connection.execute(f"UPDATE {table} SET {key} = ? WHERE {key} = ?", [kept, cohort])
    note = f"It describes an earlier version of {cohort!r}, since replaced and kept as {kept!r}."
    connection.execute(
        "UPDATE studies SET verdict = concat_ws(' ', verdict, $1) WHERE $2 IN (cohort, trained_on)",
        [note, kept],
    )
    log.warning(
        "The old data is kept as the cohort %r, because these studies describe it: %s.",
        kept,
        listing(studies),
    )
