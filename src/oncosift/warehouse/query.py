"""Read-only SQL."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import duckdb

from oncosift.errors import OncosiftError
from oncosift.warehouse import schema
from oncosift.warehouse.commit import commit_waiting
from oncosift.warehouse.connection import Database, in_memory, locate, reading

if TYPE_CHECKING:
    import polars as pl

_READS = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)


@contextmanager
def answering(query: str, params: Sequence[object], db: Database) -> Iterator[duckdb.DuckDBPyRelation]:
    """The result of a query, while the warehouse is open for reading it."""
    commit_waiting(db)
    try:
        with reading(db) if locate(db).exists() else closing(in_memory()) as connection:
            connection.execute("SET lock_configuration = true")
            kinds = [statement.type for statement in connection.extract_statements(query)]
            # A PIVOT expands to the creation of a temporary type and then a SELECT.
            if not kinds or kinds[-1] not in _READS:
                raise OncosiftError("oncosift sql is read-only: give it a query, such as 'from leaderboard'.")
            yield connection.sql(query, params=list(params) or None)
    except duckdb.Error as error:
        absent = (
            "" if locate(db).exists() else f"\nThere is no warehouse at {locate(db)}. Ingest a cohort first."
        )
        raise OncosiftError(f"{error}{absent}") from None


def sql(query: str, params: Sequence[object] = (), *, db: Database = None) -> "pl.DataFrame":
    """Run a read-only query. Each `?` takes the next of `params`."""
    with answering(query, params, db) as result:
        return result.pl()


def rehearse(view: str, **tables: "pl.DataFrame") -> "pl.DataFrame":
    """What a view would hold if its tables held these rows. This is how a study uses views before it commits."""
    with closing(in_memory()) as connection:
        for name, rows in tables.items():
            connection.register(name, rows.to_arrow())
        for name in schema.creation_order([view]):
            connection.execute(schema.views()[name])
        return connection.table(view).pl()
