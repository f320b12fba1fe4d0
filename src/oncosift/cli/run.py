"""The `run` command."""

from typing import Any

import click

import oncosift
from oncosift.cli.design import design_options
from oncosift.cli.shared import db_option, jobs_option, replace_option, scheduler_option


@click.command()
@click.argument("cohort")
@click.option("--name", required=True, help="The study's name.")
@click.option(
    "--model", "models", multiple=True, metavar="NAME", help="Default: the usual models that suit the cohort."
)
@click.option(
    "--task",
    type=click.Choice(["detection", "origin"]),
    help="Find cancer, or name its type. Default: detection.",
)
@click.option("--by", metavar="COLUMN", help="Run the study within each group, such as each sex.")
@click.option(
    "--cut",
    type=click.Choice(["auto", "locked", "own"]),
    help="Lock a threshold, or keep each model's own cut. Default: auto.",
)
@design_options
@click.option("--protocol", metavar="NAME", help="Follow a paper: cohen2018, eledkawy2024 or wang2016.")
@click.option(
    "--published-only", is_flag=True, help="Skip the protocol's rerun under the default evaluation."
)
@click.option(
    "--with", "extras", multiple=True, metavar="EXTRA", help="Add eledkawy2024's sweep or comparators."
)
@click.option("--prices", metavar="FILE.toml", help="A price list for eledkawy2024's cost table.")
@jobs_option
@scheduler_option
@replace_option
@db_option
def run(cohort: str, name: str, db: str | None, **options: Any) -> None:
    """Fit models on a cohort and test them on held-out samples."""
    from oncosift.cli.leaderboard import print_study

    oncosift.run(cohort, name=name, db=db, **options)
    print_study(name, db)
