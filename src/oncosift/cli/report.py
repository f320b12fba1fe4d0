"""The `report` command."""

import logging

import click

import oncosift
from oncosift.cli.shared import db_option

log = logging.getLogger(__name__)


@click.command()
@click.argument("study")
@click.option("--output", required=True, metavar="FILE.html", help="The page to write.")
@click.option(
    "--model",
    metavar="NAME",
    help="The model to lead with. Default: sift, else the best that is not a baseline.",
)
@db_option
def report(study: str, output: str, model: str | None, db: str | None) -> None:
    """Write a study as one web page that works offline and prints well."""
    log.info("The report is in %s.", oncosift.report(study, output, model=model, db=db))
