"""Commands that freeze a model, score with it and test it on another cohort."""

from typing import Any

import click

import oncosift
from oncosift.cli.reading import reading_options
from oncosift.cli.shared import db_option, jobs_option, prevalence_option, replace_option
from oncosift.files import for_spreadsheets

_assume_units_option = click.option(
    "--assume-units", is_flag=True, help="Where one side gives no unit, take it to be the other's."
)


@click.command()
@click.argument("study")
@click.option("--model", metavar="NAME", help="Default: sift, or else the study's only model.")
@click.option("--output", required=True, metavar="FILE", help="The model file to write.")
@click.option("--origin", metavar="STUDY", help="Include this origin study's model, to name likely types.")
@click.option("--origin-model", metavar="NAME", help="Which of the origin study's models to include.")
@prevalence_option
@jobs_option
@db_option
def export(study: str, output: str, **options: Any) -> None:
    """Refit a study's model on all of its samples, and lock it in one file."""
    oncosift.export(study, output, **options)


@click.command()
@click.argument("model_file")
@click.argument("files", nargs=-1, required=True, metavar="DATA_FILE...")
@click.option(
    "--output", metavar="FILE", help="A .csv, .tsv or .parquet file. Default: CSV on standard output."
)
@prevalence_option
@click.option(
    "--explain",
    type=click.Choice(["positives", "all", "none"]),
    help="Which samples get the markers that drove their score. Default: positives.",
)
@click.option(
    "--most-missing",
    type=float,
    metavar="SHARE",
    help="Give no result where a larger share of the markers is blank. Default: 0.5.",
)
@_assume_units_option
@reading_options
@jobs_option
@db_option
def predict(model_file: str, files: tuple[str, ...], output: str | None, **options: Any) -> None:
    """Score new samples with a locked model. It needs no warehouse and no outcome."""
    results = oncosift.predict(model_file, files, output, **options)
    if output is None:
        click.echo(for_spreadsheets(results).collect().write_csv(), nl=False)


@click.command()
@click.argument("source", metavar="STUDY|MODEL_FILE")
@click.option("--on", required=True, metavar="COHORT", help="The cohort to test on.")
@click.option(
    "--marker",
    "markers",
    multiple=True,
    metavar="NAME",
    help="A marker, age or sex. Default: all that are shared.",
)
@click.option("--model", "models", multiple=True, metavar="NAME", help="Default: all of the study's models.")
@click.option(
    "--name", help="The name to store it under. Default: STUDY/on-COHORT, numbered if that is taken."
)
@_assume_units_option
@jobs_option
@replace_option
@db_option
def validate(source: str, db: str | None, **options: Any) -> None:
    """Test a study's models, or a locked model, on another cohort."""
    from oncosift.cli.leaderboard import print_study

    print_study(oncosift.validate(source, db=db, **options)["study"][0], db)
