"""Print results to standard output and messages to standard error. Users' text always stays text."""

import logging
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    import polars as pl

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PIPE_WIDTH = 100_000


def printable(text: str) -> str:
    """Text with any terminal control characters spelt out."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


class MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        colour = "yellow" if record.levelno >= logging.WARNING else None
        click.secho(printable(record.getMessage()), err=True, fg=colour)


def say(text: str) -> None:
    """A line of the result."""
    click.echo(printable(text))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.1f}"
    return "" if value is None else printable(str(value))


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """A table that wraps in a terminal, and keeps each row on one line in a pipe."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console()
    body = list(rows)
    cells = [[_cell(value) for value in row] for row in body]
    if title:
        console.print(Text(f"\n{printable(title)}", style="bold"), soft_wrap=True)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(columns):
        is_number = any(isinstance(row[place], int | float) for row in body)
        table.add_column(Text(printable(name)), justify="right" if is_number else "left", overflow="fold")
    for texts in cells:
        table.add_row(*map(Text, texts))
    # Squeezing many columns into a terminal would break every word, so a wide table runs over instead.
    longest = [
        max((cell_len(word) for text in texts for word in text.split()), default=0)
        for texts in zip(columns, *cells, strict=True)
    ]
    if not console.is_terminal or sum(longest) + 2 * len(longest) > console.width:
        console.width = _PIPE_WIDTH
    console.print(table)


def print_frame(frame: "pl.DataFrame", title: str | None = None) -> None:
    print_rows(frame.columns, frame.iter_rows(), title)
