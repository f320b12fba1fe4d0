"""List the installed models, and check one against the contract."""

import click

from oncosift.cli.output import say
from oncosift.cli.shared import unused_db_option


@click.group(invoke_without_command=True)
@unused_db_option
@click.pass_context
def models(ctx: click.Context) -> None:
    """List the installed models, with their packages, tasks and options."""
    if ctx.invoked_subcommand is None:
        from oncosift.plugin import registry

        for row in registry.models().iter_rows(named=True):
            default = "; runs by default" if row["runs_by_default"] else ""
            say(f"{row['model']} (from {row['package']}; {row['tasks']}{default})")
            say(f"    {row['description']}\n    Options: {row['options'] or 'none'}", indent=4)


@models.command()
@click.argument("name")
@click.option(
    "--marker",
    "markers",
    type=(str, str),
    multiple=True,
    metavar="NAME UNIT",
    help="A marker of the simulated cohorts, for a model that needs particular ones. Repeat it.",
)
@unused_db_option
def check(name: str, markers: tuple[tuple[str, str], ...]) -> None:
    """Test the model NAME against the plugin contract."""
    from oncosift.plugin import Column, check_model

    results = check_model(name, [Column(marker, unit or None) for marker, unit in markers])
    for result in results:
        say(str(result))
    if failed := sum(result.fault is not None for result in results):
        raise click.ClickException(f"{name} failed {failed} of {len(results)} checks.")
