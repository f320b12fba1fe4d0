"""Commands that query and tidy the warehouse."""

import csv
import json
import logging
import math
import re
import sys
from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal

import click

import oncosift
from oncosift.cli.output import print_frame, print_rows
from oncosift.cli.shared import db_option

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger(__name__)

_TABLE_ROWS = 2000


@click.command()
@click.argument("query")
@click.option(
    "--format", "form", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True
)
@db_option
def sql(query: str, form: str, db: str | None) -> None:
    """Run a read-only SQL query on the warehouse."""
    from oncosift.warehouse.query import answering

    with answering(query, db) as connection:
        result = connection.execute(query)
        columns = [column[0] for column in result.description]
        batches = iter(lambda: result.fetchmany(_TABLE_ROWS), [])
        rows = (row for batch in batches for row in batch)
        {"table": _table, "csv": _csv, "json": _json}[form](columns, rows)


def _table(columns: list[str], rows: Iterator[tuple[Any, ...]]) -> None:
    print_rows(columns, [row for _, row in zip(range(_TABLE_ROWS), rows, strict=False)])
    if next(rows, None):
        log.warning("These are the first %d rows. Use --format csv for all of them.", _TABLE_ROWS)


def _csv(columns: list[str], rows: Iterator[tuple[Any, ...]]) -> None:
    from oncosift.files import FORMULA

    is_formula = re.compile(FORMULA).match

    def guarded(row: Any) -> list[Any]:
        return [f"'{cell}" if isinstance(cell, str) and is_formula(cell) else cell for cell in row]

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(guarded(columns))
    writer.writerows(map(guarded, rows))


def _json(columns: list[str], rows: Iterator[tuple[Any, ...]]) -> None:
    def plain(value: Any) -> Any:
        """JSON has no NaN, no infinity and only text for keys, at any depth."""
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        if isinstance(value, dict):
            return {str(key): plain(each) for key, each in value.items()}
        return None if isinstance(value, float) and not math.isfinite(value) else value

    def spelt(value: object) -> object:
        return float(value) if isinstance(value, Decimal) else str(value)

    # An object cannot hold one name twice, so a repeated column takes its place as a suffix.
    keys = [f"{name}_{place + 1}" if name in columns[:place] else name for place, name in enumerate(columns)]
    sys.stdout.write("[")
    for place, row in enumerate(rows):
        record = dict(zip(keys, map(plain, row), strict=True))
        sys.stdout.write((",\n " if place else "") + json.dumps(record, default=spelt))
    sys.stdout.write("]\n")


@click.command()
@db_option
def cohorts(db: str | None) -> None:
    """List the stored cohorts."""
    print_frame(oncosift.cohorts(db=db))


@click.command()
@db_option
def studies(db: str | None) -> None:
    """List the stored studies."""
    print_frame(oncosift.studies(db=db))


@click.command()
@click.argument("kind", type=click.Choice(["cohort", "study"]))
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask when other studies go with it.")
@db_option
def remove(kind: Literal["cohort", "study"], name: str, yes: bool, db: str | None) -> None:
    """Remove a cohort with its studies, or a study with its parts."""

    def confirm(going: pl.DataFrame) -> None:
        if going.height > 1 and not yes:
            print_frame(going, "This would remove")
            click.confirm("Remove them all (--yes skips this question)?", abort=True, err=True)

    print_frame(oncosift.remove(kind, name, confirm=confirm, db=db), "Removed")
