"""Options that several commands share."""

import click

db_option = click.option(
    "--db",
    metavar="FILE",
    default=lambda: click.get_current_context().obj,
    help="The warehouse. Default: ONCOSIFT_DB, else warehouse/oncosift.duckdb.",
)
# So that a script can pass --db to every command.
unused_db_option = click.option("--db", hidden=True, expose_value=False)
replace_option = click.option("--replace", is_flag=True, help="Replace what already has this name.")
jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), help="Fits at a time. Default: one per core."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Send the fits, and the cohort, to this Dask cluster."
)
