"""Print results to standard output and messages to standard error. Users' text always stays text."""

import logging
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, TextIO

import click

if TYPE_CHECKING:
    import polars as pl

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PIPE_WIDTH = 100_000
_GAP = 2
_KEYS = ("study", "model", "subgroup")


def printable(text: str) -> str:
    """Text with any terminal control characters spelt out."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def for_screen(text: str, stream: TextIO, indent: int = 2) -> str:
    """Printable text, which in a terminal is wrapped between its words."""
    if not stream.isatty():
        return printable(text)
    wrapper = textwrap.TextWrapper(
        shutil.get_terminal_size().columns,
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(map(wrapper.fill, printable(text).split("\n")))


class MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        colour = "yellow" if record.levelno >= logging.WARNING else None
        click.secho(for_screen(record.getMessage(), sys.stderr), err=True, fg=colour)


def say(text: str, indent: int = 2) -> None:
    """A line of the result. In a terminal, what runs over starts `indent` columns in."""
    click.echo(for_screen(text, sys.stdout, indent))


def say_exactly(text: str) -> None:
    """Text to be copied, such as a command, which is never wrapped."""
    click.echo(printable(text))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.1f}"
    return "" if value is None else printable(str(value))


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """A table that wraps in a terminal, and keeps each row on one line in a pipe."""
    from rich.cells import cell_len
    from rich.console import Console
    from rich.text import Text

    console = Console()
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    body = list(rows)
    texts = [[printable(name), *(_cell(row[place]) for row in body)] for place, name in enumerate(columns)]
    full = [max(map(cell_len, column)) for column in texts]
    least = [
        min(max(map(cell_len, " ".join(column).split()), default=1), console.width // 3) for column in texts
    ]
    is_number = [any(isinstance(row[place], int | float) for row in body) for place in range(len(columns))]

    def lines(text: str, width: int, is_right: bool) -> list[str]:
        parts = [text]
        if cell_len(text) > width or not text.isprintable():
            parts = [line.plain.rstrip() for line in Text(text).wrap(console, width, overflow="fold")]
        gaps = ((part, " " * (width - cell_len(part))) for part in parts)
        return [gap + part if is_right else part + gap for part, gap in gaps]

    if title:
        console.print(Text(f"\n{printable(title)}", style="bold"))
    # Rich's own tables take seconds over a thousand rows.
    for number, places in enumerate(_pages(columns, least, console.width)):
        widths = _widths([least[place] for place in places], [full[place] for place in places], console.width)
        cells = (
            [lines(text, width, is_number[place]) for text in texts[place]]
            for place, width in zip(places, widths, strict=True)
        )
        head, *rest = (_side_by_side(row, widths) for row in zip(*cells, strict=True))
        rule = ("-" if console.options.ascii_only else "─") * (sum(widths) + _GAP * (len(widths) - 1))
        console.out("\n" * bool(number) + head, style="bold", highlight=False)
        click.echo("\n".join([rule, *rest]))


def _side_by_side(cells: Sequence[list[str]], widths: list[int]) -> str:
    """One row of a table, from each cell's lines."""
    return "\n".join(
        (" " * _GAP).join(part or " " * width for part, width in zip(line, widths, strict=True)).rstrip()
        for line in zip_longest(*cells)
    )


def _pages(columns: Sequence[str], least: list[int], room: int) -> list[list[int]]:
    """The columns of each part of a table that is too wide. Every part repeats those that name the rows."""
    keys = [place for place, name in enumerate(columns[:3]) if place == 0 or name in _KEYS]
    keys = keys if sum(least[place] + _GAP for place in keys) <= 2 * room // 3 else keys[:1]
    pages: list[list[int]] = [[]]
    for place in range(len(columns)):
        if pages[-1] and sum(least[each] + _GAP for each in pages[-1]) + least[place] > room:
            pages.append([key for key in keys if key < place])
        pages[-1].append(place)
    return pages


def _widths(least: list[int], full: list[int], room: int) -> list[int]:
    """No word is broken. The room that is left goes first to the columns that need little of it."""
    widths, spare = list(least), room - sum(least) - _GAP * (len(least) - 1)
    for done, place in enumerate(sorted(range(len(least)), key=lambda each: full[each] - least[each])):
        more = max(0, min(full[place] - least[place], spare // (len(least) - done)))
        widths[place], spare = widths[place] + more, spare - more
    return widths


def print_frame(frame: pl.DataFrame, title: str | None = None) -> None:
    print_rows(frame.columns, frame.iter_rows(), title)
