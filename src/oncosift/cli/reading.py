"""The options that say how to read a lab file, shared by `inspect`, `ingest` and `predict`."""

from collections.abc import Callable

import click

from oncosift.cli.shared import Command, together, values_by_name


def _last_by_name(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    return {name: values[-1] for name, values in values_by_name(context, option, texts).items()}


def _one(name: str, metavar: str, text: str) -> Callable[[Command], Command]:
    return click.option(name, metavar=metavar, help=text)


def _many(
    names: str, metavar: str, text: str, callback: Callable[..., object] | None = None
) -> Callable[[Command], Command]:
    return click.option(
        *names.split(), metavar=metavar, multiple=True, callback=callback, help=f"{text} Repeats."
    )


def reading_options(command: Command) -> Command:
    """Add the options that say how to read a file.

    Take them as `**options`, and pass them on unchanged to `ingest` or `read_samples`.
    """
    return together(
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
        _many("--rename", "OLD=NEW", "Give a column another name.", _last_by_name),
        _many("--unit units", "MARKER=UNIT", "A marker's unit, where the file gives none.", _last_by_name),
        _many("--keep", "COLUMN=VALUE", "Read only such rows.", values_by_name),
        _many("--drop", "COLUMN=VALUE", "Leave out such rows.", values_by_name),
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
    return together(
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
