"""Read-only SQL."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import duckdb

from oncosift.errors import OncosiftError
from oncosift.warehouse import schema
from oncosift.warehouse.commit import commit_waiting
from oncosift.warehouse.connection import Connection, Database, in_memory, locate, reading

if TYPE_CHECKING:
    import polars as pl

# The connection is what forbids writing. This list only gives a clearer refusal. MULTI is a PIVOT.
_READS = ("SELECT", "EXPLAIN", "MULTI", "PRAGMA", "CALL")


@contextmanager
def answering(query: str, db: Database) -> Iterator[Connection]:
    """A connection to run this query on. DuckDB's complaints about it become the user's errors."""
    commit_waiting(db)
    try:
        with reading(db) if locate(db).exists() else closing(in_memory()) as connection:
            connection.execute("SET lock_configuration = true")
            kinds = [statement.type.name for statement in connection.extract_statements(query)]
            if not kinds or kinds[-1] not in _READS:
                raise OncosiftError("oncosift sql is read-only: give it a query, such as 'from leaderboard'.")
            yield connection
    except duckdb.Error as error:
        if isinstance(error, duckdb.CatalogException) and not locate(db).exists():
            raise OncosiftError(
                f"There is no warehouse at {locate(db)}. Ingest a cohort first, or name another with --db."
            ) from None
        raise OncosiftError(str(error)) from None


def sql(query: str, params: Sequence[object] = (), *, db: Database = None) -> "pl.DataFrame":
    """Run a read-only query. Each `?` takes the next of `params`."""
    with answering(query, db) as connection:
        return _frame(connection.sql(query, params=list(params) or None))


def _frame(result: duckdb.DuckDBPyRelation) -> pl.DataFrame:
    frame: pl.DataFrame = result.pl()
    return frame


def rehearse(view: str, **tables: pl.DataFrame) -> pl.DataFrame:
    """What a view would hold if its tables held these rows: how a study uses views before it commits."""
    with closing(in_memory()) as connection:
        for name, rows in tables.items():
            connection.register(name, rows.to_arrow())
        for name in schema.creation_order([view], given=tables):
            connection.execute(schema.views()[name])
        return _frame(connection.table(view))
