"""Open the warehouse briefly: offline, private, and patient with other processes."""

import logging
import os
import re
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import duckdb

from oncosift.errors import OncosiftError
from oncosift.files import user_path
from oncosift.warehouse import schema

log = logging.getLogger(__name__)

type Database = str | Path | None
type Connection = duckdb.DuckDBPyConnection

_OFFLINE: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
# DuckDB allows one process to hold a file in only one mode at a time.
_ONE_AT_A_TIME = threading.RLock()


class WarehouseBusyError(OncosiftError):
    """Another program held the warehouse for as long as we waited."""


def locate(db: Database) -> Path:
    return user_path(db or os.environ.get("ONCOSIFT_DB") or "warehouse/oncosift.duckdb").absolute()


def in_memory() -> Connection:
    return _sealed(duckdb.connect(config=_OFFLINE))


def _sealed(connection: Connection) -> Connection:
    """Cut a connection off from every file but its own, and from the network."""
    return connection.execute("SET enable_external_access = false; SET enable_progress_bar = false")


@contextmanager
def reading(db: Database) -> Iterator[Connection]:
    """A connection that can change neither the warehouse nor any file. With no warehouse, an empty one."""
    path = locate(db)
    if not path.exists():
        with closing(in_memory()) as connection:
            schema.upgrade(connection, path)
            yield connection
        return
    with _opened(path, read_only=True) as connection:
        if schema.is_current(connection, path):
            yield connection
            return
    with writing(path):
        pass
    with _opened(path, read_only=True) as connection:
        yield connection


@contextmanager
def writing(db: Database, wait: bool = True) -> Iterator[Connection]:
    """One transaction, committed if the block ends without an error."""
    path = locate(db)
    try:
        if not path.exists():
            _create(path)
        # A newer format is refused before a writer can touch it.
        with _opened(path, read_only=True, wait=wait) as connection:
            schema.format_version(connection, path)
        with _opened(path, read_only=False, wait=wait) as connection:
            schema.upgrade(connection, path)
            connection.begin()
            yield connection
            connection.commit()
    except (OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise OncosiftError(
            f"Cannot write to {path}: {error}. Check its folder and the free space."
        ) from None


def prepare(db: Database) -> None:
    """Do the slow part of creating a warehouse now, beside other work. Nothing appears at its place."""
    if not locate(db).exists():
        with _ONE_AT_A_TIME:
            _blank()


@cache
def _blank() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "blank.duckdb"
        config = {**_OFFLINE, "storage_compatibility_version": "v1.0.0"}
        with closing(duckdb.connect(path, config=config)) as connection:
            schema.upgrade(connection, path)
            connection.execute("CHECKPOINT")
        return path.read_bytes()


def _create(path: Path) -> None:
    """Write the file aside and link it into place, so that no one sees it half made or world-readable."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f"{path.name}.new") as folder:
        draft = Path(folder) / "draft.duckdb"
        with _ONE_AT_A_TIME, draft.open("wb") as file:
            file.write(_blank())
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(0o600)
        try:
            path.hardlink_to(draft)
        except OSError:
            # Either another process came first, or this is a network share or a stick without hard links.
            if not path.exists():
                draft.rename(path)


@contextmanager
def _opened(path: Path, read_only: bool, wait: bool = True) -> Iterator[Connection]:
    with _ONE_AT_A_TIME:
        # DuckDB creates its write-ahead log with the process's default permissions.
        umask = os.umask(0o077)
        try:
            with closing(_connect(path, read_only, _patience() if wait else 0)) as connection:
                yield connection
        finally:
            os.umask(umask)


def _patience() -> float:
    try:
        return float(os.environ.get("ONCOSIFT_WAIT", "600"))
    except ValueError:
        raise OncosiftError("ONCOSIFT_WAIT must be a number of seconds.") from None


def _connect(path: Path, read_only: bool, patience: float) -> Connection:
    start, is_told = time.monotonic(), False
    while True:
        try:
            # The prefix stops DuckDB from opening a CSV or SQLite file as if it were a database.
            return _sealed(duckdb.connect(f"duckdb:{path}", read_only=read_only, config=_OFFLINE))
        except duckdb.ConnectionException:
            raise WarehouseBusyError(
                f"This Python process has its own connection to {path}. Close that, then try again."
            ) from None
        except duckdb.Error as error:
            if not re.search("Could not set lock|used by another process", str(error)):
                raise OncosiftError(f"Cannot open {path} as a warehouse: {error}") from None
            found = re.search(r"(?:held|already open) in\s+(.+?\(PID \d+\))", str(error))
            holder = found[1] if found else "another program"
        waited = time.monotonic() - start
        if waited >= patience:
            raise WarehouseBusyError(f"{path} is held by {holder}. Close its connection, then try again.")
        if waited > 1 and not is_told:
            log.warning("Waiting for %s to close its connection to %s.", holder, path)
            is_told = True
        time.sleep(0.05)
