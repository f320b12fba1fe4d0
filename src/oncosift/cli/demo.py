"""The `demo` command."""

import click

import oncosift
from oncosift.cli.output import say_exactly
from oncosift.cli.shared import db_option, jobs_option


@click.command()
@jobs_option
@db_option
def demo(jobs: int | None, db: str | None) -> None:
    """Simulate a small cohort, run a study on it and write its report."""
    import shlex

    from oncosift.cli.leaderboard import print_study
    from oncosift.tour import NAME

    oncosift.demo(jobs=jobs, db=db)
    print_study(NAME, db)
    query = (
        "select subgroup, value, low, high from metrics "
        f"where study = '{NAME}' and model = 'sift' and metric = 'sensitivity' order by 1"
    )
    say_exactly(f'\nTry next:\n  oncosift sql "{query}"' + (f" --db {shlex.quote(db)}" if db else ""))
