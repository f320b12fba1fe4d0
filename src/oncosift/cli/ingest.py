"""Commands that read lab files."""

import logging
from typing import Any

import click

import oncosift
from oncosift.cli.output import print_frame, say, say_exactly
from oncosift.cli.reading import outcome_options, reading_options
from oncosift.cli.shared import db_option, replace_option, unused_db_option

log = logging.getLogger(__name__)


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--name", required=True, metavar="COHORT", help="The name to store it under.")
@outcome_options
@reading_options
@replace_option
@db_option
def ingest(files: tuple[str, ...], **options: Any) -> None:
    """Read a cohort from CSV, TSV, Excel or Parquet files, check it and store it."""
    for item, count, detail in oncosift.ingest(files, **options).iter_rows():
        say(f"{count:>9,}  {item:<19}  {detail}".rstrip(), indent=32)


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--spec-only", is_flag=True, help="Print the spec alone, to save it as a file.")
@outcome_options
@reading_options
@unused_db_option
def inspect(files: tuple[str, ...], spec_only: bool, **options: Any) -> None:
    """Show what ingest sees in a file, and print a spec to start from. Nothing is stored."""
    seen = oncosift.inspect(files, **options)
    if not spec_only:
        for (table,), columns in seen.columns.group_by("table", maintain_order=True):
            print_frame(columns.drop("table"), str(table))
        say("\n".join(["", *seen.notes, "", "# A spec to start from. Save it, and pass it with --spec."]))
    say_exactly(seen.spec.rstrip())
    for problem in seen.problems:
        log.warning("%s", problem)
