"""Run oncosift and its peers side by side, and print a Markdown table. docs/performance.md has the method."""

import logging
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

import click
from measuring import duration, print_machine, print_table
from rows import ROWS, Row, Setting, Skipped

_COLUMNS = (
    "Work", "Peer", "Process, ours / peer", "Times faster", "API call, ours / peer", "Times faster",
    "CPU time, ours / peer", "Peak MiB, ours / peer", "Quality, ours / peer",
)  # fmt: skip


def _compared(ours: float, theirs: float) -> tuple[str, str]:
    return f"{duration(ours)} / {duration(theirs)}", f"{theirs / ours:.{1 + (theirs < ours)}f}"


def _cells(row: Row) -> list[str]:
    sides = row.process, row.peer
    process = _compared(*(mean(cost.seconds for cost in side) for side in sides))
    call = ("", "")
    if row.call:
        call = _compared(*(mean(cost.result["seconds"] for cost in side) for side in (row.call, row.peer)))
    cpu = " / ".join(duration(mean(cost.cpu_seconds for cost in side)) for side in sides)
    memory = " / ".join(f"{max(cost.mebibytes for cost in side):,.0f}" for side in sides)
    return [row.work, row.peer_name, *process, *call, cpu, memory, row.quality]


def _run(names: Sequence[str], setting: Setting) -> Iterator[list[str]]:
    for name in names:
        try:
            yield from map(_cells, ROWS[name](setting))
        except Skipped as reason:
            yield [name, *[""] * (len(_COLUMNS) - 2), f"Skipped: {reason}."]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("names", nargs=-1, type=click.Choice(list(ROWS)))
@click.option("--python", default=sys.executable, help="An interpreter with benchmarks/requirements.txt.")
@click.option("--autogluon", help="An interpreter with benchmarks/requirements-autogluon.txt.")
@click.option("--seeds", default=5, type=click.IntRange(1), help="Seeds of the seven stages.")
@click.option("--folds", default=10, type=click.IntRange(2), help="Folds of the sift study.")
@click.option("--repeats", default=3, type=click.IntRange(1), help="Runs of each quick piece of work.")
def main(
    names: Sequence[str], python: str, autogluon: str | None, seeds: int, folds: int, repeats: int
) -> None:
    logging.disable(logging.WARNING)
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        setting = Setting(Path(folder), python, autogluon, seeds, folds, repeats)
        print_table(_COLUMNS, _run(names or list(ROWS), setting))


if __name__ == "__main__":
    main()
