"""Print results to standard output and messages to standard error. Users' text always stays text."""

import logging
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, TextIO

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
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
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
    if title:
        console.print(Text(f"\n{printable(title)}", style="bold"))
    for number, places in enumerate(_pages(columns, least, console.width)):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        widths = _widths([least[place] for place in places], [full[place] for place in places], console.width)
        for place, width in zip(places, widths, strict=True):
            is_number = any(isinstance(row[place], int | float) for row in body)
            justify: Literal["right", "left"] = "right" if is_number else "left"
            table.add_column(Text(texts[place][0]), justify=justify, overflow="fold", width=width)
        for cells in zip(*(texts[place][1:] for place in places), strict=True):
            table.add_row(*map(Text, cells))
        console.print(*[""] * bool(number), table)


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


def print_frame(frame: "pl.DataFrame", title: str | None = None) -> None:
    print_rows(frame.columns, frame.iter_rows(), title)
