"""Bring a warehouse's tables and views up to this release."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files
from pathlib import Path

import duckdb

from oncosift.errors import OncosiftError

# Key columns mean the same in every view, so a view's file comments only on its own columns.
_KEY_COMMENTS = {
    "cohort": "The cohort's name.",
    "study": "The study's name.",
    "model": "The model's name.",
    "subgroup": "`all`, or a part of the samples such as `sex=female` or `stage=I`.",
    "repeat": "The repeat, from 1.",
    "fold": "The fold, from 1.",
    "sample_id": "The sample's ID, always text.",
    "marker": "The file's name for the marker, less the unit.",
}


def _scripts(folder: str) -> dict[str, str]:
    found = {file.name: file for file in (files("oncosift_sql") / folder).iterdir()}
    names = sorted(name for name in found if name.endswith(".sql"))
    return {name.removesuffix(".sql"): found[name].read_text("utf-8") for name in names}


@cache
def migrations() -> list[str]:
    return list(_scripts("migrations").values())


@cache
def views() -> dict[str, str]:
    return _scripts("views")


def creation_order(names: list[str], given: Iterable[str] = ()) -> list[str]:
    """These views and the views that they read, each after those that it needs."""
    needs: dict[str, set[str]] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        needs[name] = set(re.findall(r"(?:FROM|JOIN)\s+(\w+)", views()[name])) & views().keys() - {
            name,
            *given,
        }
        waiting.extend(needs[name] - needs.keys())
    return list(TopologicalSorter(needs).static_order())


def _fingerprint() -> str:
    return hashlib.sha256("".join(views().values()).encode()).hexdigest()


def format_version(connection: duckdb.DuckDBPyConnection, path: Path) -> int:
    """0 for an empty database. A newer format, or another program's database, is refused."""
    try:
        connection.execute("SELECT fingerprint FROM view_set")
        version: int = connection.execute("SELECT max(version) FROM migrations").fetchall()[0][0]
    except duckdb.CatalogException, duckdb.BinderException:
        if connection.execute("SHOW TABLES").fetchall():
            raise OncosiftError(
                f"{path} is not an oncosift warehouse. Name another file with --db."
            ) from None
        return 0
    if version > len(migrations()):
        raise OncosiftError(
            f"{path} has format version {version}, newer than the {len(migrations())} that this release "
            "reads. Upgrade oncosift. The file was not changed."
        )
    return version


def is_current(connection: duckdb.DuckDBPyConnection, path: Path) -> bool:
    if format_version(connection, path) < len(migrations()):
        return False
    return connection.execute("FROM view_set").fetchall() == [(_fingerprint(),)]


def upgrade(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    """Apply the missing migrations and rebuild the views, in one transaction."""
    if is_current(connection, path):
        return
    applied = format_version(connection, path)
    connection.begin()
    for version, script in enumerate(migrations()[applied:], applied + 1):
        connection.execute(script)
        connection.execute(f"INSERT INTO migrations VALUES ({version}, make_timestamp(epoch_us(now())))")
    for name in creation_order(list(views())):
        connection.execute(f"DROP VIEW IF EXISTS {name}; {views()[name]}")
        for column in _KEY_COMMENTS.keys() & connection.table(name).columns:
            if f"COLUMN {name}.{column} IS" not in views()[name]:
                comment = _KEY_COMMENTS[column].replace("'", "''")
                connection.execute(f"COMMENT ON COLUMN {name}.{column} IS '{comment}'")
    connection.execute(f"DELETE FROM view_set; INSERT INTO view_set VALUES ('{_fingerprint()}')")
    connection.commit()
