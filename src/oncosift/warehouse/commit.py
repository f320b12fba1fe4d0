"""Commit a change whole. One that has to wait is first saved beside the warehouse, so it cannot be lost."""

import json
import logging
import os
import shutil
import time
from dataclasses import replace
from pathlib import Path

from oncosift.errors import OncosiftError
from oncosift.warehouse.changes import Change, apply, check_name, column
from oncosift.warehouse.connection import Database, WarehouseBusyError, locate, reading, writing

log = logging.getLogger(__name__)


def check_free(kind: str, name: str, replace: bool, db: Database) -> None:
    """Refuse a cohort's or a study's name before any long work is done."""
    if not name.strip() or not name.isprintable():
        raise OncosiftError(f"A {kind} needs a name of printable characters.")
    commit_waiting(db)
    if locate(db).exists():
        if not all(os.access(path, os.W_OK) for path in (locate(db), locate(db).parent)):
            raise OncosiftError(
                f"{locate(db)} or its folder is read-only. Copy it, and name the copy with --db."
            )
        with reading(db) as connection:
            check_name(connection, kind, name, replace)


def commit(change: Change, db: Database) -> None:
    try:
        with writing(db, wait=False) as connection:
            apply(connection, change)
    except WarehouseBusyError:
        folder = _save(change, _queue(db))
        try:
            _commit_saved(folder, db, wait=True)
        except WarehouseBusyError as error:
            raise WarehouseBusyError(
                f"{error} Nothing is lost: {change.name!r} is saved in {folder.parent}, "
                "and the next oncosift command commits it."
            ) from None


def commit_waiting(db: Database) -> None:
    """Commit what earlier commands had to leave, if the warehouse is free now."""
    for manifest in sorted(_queue(db).glob("*.waiting/change.json")):
        try:
            _commit_saved(manifest.parent, db, wait=False)
        except WarehouseBusyError:
            return
        except OncosiftError as error:
            log.warning("%s", error)


def _queue(db: Database) -> Path:
    return Path(f"{locate(db)}.pending")


def _save(change: Change, queue: Path) -> Path:
    queue.mkdir(mode=0o700, exist_ok=True)
    draft = queue / str(time.time_ns())
    draft.mkdir(mode=0o700)
    for table, rows in change.tables.items():
        rows.write_parquet(draft / table)
    (draft / "change.json").write_text(json.dumps({**vars(change), "tables": list(change.tables)}))
    return draft.rename(draft.with_suffix(".waiting"))


def _commit_saved(folder: Path, db: Database, wait: bool) -> None:
    """Any process may commit a saved change. Its ticket in the warehouse stops a second one from doing so."""
    import polars as pl

    refused = folder.with_suffix(".refused")
    with writing(db, wait) as connection:
        if not column(connection, "FROM commit_tickets WHERE ticket = ?", folder.stem):
            if refused.exists():
                raise OncosiftError(
                    f"The warehouse changed meanwhile, so the results in {refused} were refused."
                )
            change = Change(**json.loads((folder / "change.json").read_text()))
            tables = {table: pl.read_parquet(folder / table, glob=False) for table in change.tables}
            try:
                apply(connection, replace(change, tables=tables))
            except OncosiftError as error:
                folder.rename(refused)
                raise OncosiftError(f"{error} The results are kept as Parquet files in {refused}.") from None
            connection.execute("INSERT INTO commit_tickets VALUES (?)", [folder.stem])
    shutil.rmtree(folder, ignore_errors=True)
