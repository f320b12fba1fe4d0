"""Commands that read lab files."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

import click

import oncosift
from oncosift.cli.output import print_frame, say, say_exactly
from oncosift.cli.shared import db_option, replace_option

log = logging.getLogger(__name__)

Command = TypeVar("Command", bound=Callable[..., Any])


def _pairs(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, Any]:
    """`A=B` options as a mapping. Those that filter rows collect all their values for a column."""
    pairs: dict[str, Any] = {}
    for text in texts:
        name, sign, value = text.partition("=")
        if not (name and sign):
            raise click.BadParameter(f"{text!r} does not have the form {option.metavar}.")
        pairs[name] = [*pairs.get(name, []), value] if option.name in ("keep", "drop") else value
    return pairs


def _one(name: str, metavar: str, text: str) -> Callable[[Command], Command]:
    return click.option(name, metavar=metavar, help=text)


def _many(names: str, metavar: str, text: str) -> Callable[[Command], Command]:
    callback = _pairs if "=" in metavar else None
    return click.option(
        *names.split(), metavar=metavar, multiple=True, callback=callback, help=f"{text} Repeats."
    )


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def reading_options(command: Command) -> Command:
    """Add the options that say how to read a file.

    Take them as `**options`, and pass them on unchanged to `ingest` or `read_samples`.
    """
    return _together(
        _one(
            "--preset", "NAME", "A shipped spec: cohen2018, hinestrosa2022, hinestrosa2022-550 or wang2016."
        ),
        _one("--spec", "FILE.toml", "A file of these settings. Options override it."),
        _many("--id", "COLUMN", "The sample's ID. Several columns make one ID."),
        _one("--person", "COLUMN", "Who gave the sample."),
        _one("--batch", "COLUMN", "The plate, run or site."),
        _one("--age", "COLUMN", "Age in years, or in bands."),
        _one("--sex", "COLUMN", "Sex."),
        _many("--female", "CODE", "A code for female."),
        _many("--male", "CODE", "A code for male."),
        _many("--ignore", "COLUMN", "Do not read this column."),
        _many("--rename", "OLD=NEW", "Give a column another name."),
        _many("--unit units", "MARKER=UNIT", "A marker's unit, where the file gives none."),
        _many("--keep", "COLUMN=VALUE", "Read only such rows."),
        _many("--drop", "COLUMN=VALUE", "Leave out such rows."),
        _many("--sheet", "NAME", "The sheet to read. Several are joined by ID."),
        click.option(
            "--header-row", type=click.IntRange(min=1), metavar="N", help="The header's row, from 1."
        ),
        _one("--encoding", "NAME", "For text that is not UTF-8, UTF-16 or Windows-1252."),
        _one("--delimiter", "CHAR", "What separates the cells, such as ';' or tab."),
        click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark."),
        click.option(
            "--pad-rows", is_flag=True, default=None, help="Take the end of a short row for blanks."
        ),
        _many("--missing", "TEXT", "A cell that means no result."),
        _many("--below", "MARK", "A mark or word for a result below the limit."),
        _many("--above", "MARK", "A mark or word for a result above the limit."),
        _many("--as-marker", "COLUMN", "A marker, whatever it looks like."),
        _many("--marker-column", "COLUMN", "Long form: the marker's name."),
        _one("--value-column", "COLUMN", "Long form: the result."),
        _one("--unit-column", "COLUMN", "Long form: the unit."),
        _one("--limit-column", "COLUMN", "Long form: the lower limit of detection."),
        _one("--upper-limit-column", "COLUMN", "Long form: the upper limit."),
        _many("--flag-column", "COLUMN", "Long form: a quality flag."),
        _many("--good-flag", "TEXT", "A flag that leaves the result as it is."),
        _many("--bad-flag", "TEXT", "A flag that makes the result missing."),
        click.option("--replicates", type=click.Choice(["mean"]), help="Average the rows of one sample."),
    )(command)


def outcome_options(command: Command) -> Command:
    """Add the options that only a labelled cohort has. They too go on to `ingest` unchanged."""
    return _together(
        _one("--outcome", "COLUMN", "The column that says who is a case."),
        _many("--case", "VALUE", "A label of cases."),
        _many("--control", "VALUE", "A label of controls. Default: every other label."),
        _one("--cancer-type", "COLUMN", "A case's type of cancer."),
        _one("--stage", "COLUMN", "A case's stage."),
        _many("--attribute attributes", "COLUMN", "Keep this column as text, not as a marker or a fact."),
        click.option(
            "--infer-plates/--no-infer-plates",
            default=None,
            help="Infer plates from the limits where there is no batch. Default: yes.",
        ),
        click.option("--simulated", is_flag=True, default=None, help="Label the cohort as simulated."),
    )(command)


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
@db_option
def inspect(files: tuple[str, ...], spec_only: bool, db: str | None, **options: Any) -> None:
    """Show what ingest sees in a file, and print a spec to start from. Nothing is stored."""
    seen = oncosift.inspect(files, **options)
    if not spec_only:
        for (table,), columns in seen.columns.group_by("table", maintain_order=True):
            print_frame(columns.drop("table"), str(table))
        say("\n".join(["", *seen.notes, "", "# A spec to start from. Save it, and pass it with --spec."]))
    say_exactly(seen.spec.rstrip())
    for problem in seen.problems:
        log.warning("%s", problem)
