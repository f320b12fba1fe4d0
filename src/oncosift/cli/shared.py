"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

type Command = Callable[..., Any]


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several options as one decorator, in this order in the help."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def values_by_name(_: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, list[str]]:
    """The callback of a repeated `NAME=VALUE` option."""
    values: dict[str, list[str]] = {}
    for text in texts:
        name, sign, value = text.partition("=")
        if not (name.strip() and sign):
            raise click.BadParameter(f"{text!r} does not have the form {option.metavar}.")
        values.setdefault(name.strip(), []).append(value.strip())
    return values


db_option = click.option(
    "--db",
    metavar="FILE",
    default=lambda: click.get_current_context().obj,
    help="The warehouse. Default: ONCOSIFT_DB, else warehouse/oncosift.duckdb.",
)
# So that a script can pass --db to every command.
unused_db_option = click.option("--db", hidden=True, expose_value=False)
replace_option = click.option("--replace", is_flag=True, help="Replace what already has this name.")
jobs_option = click.option("--jobs", type=click.IntRange(min=1), help="How many cores to use. Default: all.")
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Send the fits, and the cohort, to this Dask cluster."
)
prevalence_option = click.option(
    "--prevalence",
    type=float,
    metavar="SHARE",
    help="How common cancer is among those tested, such as 0.01. Risks are stated for it.",
)
