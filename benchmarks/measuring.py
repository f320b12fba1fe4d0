"""Time whole processes, and print what was measured."""

import json
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).parent
ONCOSIFT = Path(sys.executable).with_name("oncosift")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: float
    """Of the largest single process."""
    output: str

    @property
    def result(self) -> dict[str, Any]:
        """The JSON that a script printed last. Its `seconds` leave out start-up and imports."""
        return json.loads(self.output.splitlines()[-1])


def measure(*command: object) -> Cost:
    words = list(map(str, command))
    with tempfile.NamedTemporaryFile("r") as report:
        meter = [sys.executable, "-S", HERE / "meter.py", report.name]
        done = subprocess.run([*meter, *words], capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{' '.join(words)} failed:\n{done.stderr[-3000:]}")
        seconds, cpu_seconds, mebibytes = map(float, report.read().split())
    return Cost(seconds, cpu_seconds, mebibytes, done.stdout)


def cli(*words: object) -> Cost:
    return measure(ONCOSIFT, *words)


def api(verb: str, *arguments: object, **options: object) -> Cost:
    return measure(sys.executable, HERE / "call.py", verb, json.dumps([arguments, options], default=str))


def in_turns(times: int, *sides: Callable[[], Cost]) -> list[Cost]:
    """Each side's median run. They take turns, so that a busy moment does not fall on one alone."""
    rounds = [[side() for side in sides] for _ in range(times)]
    return [sorted(costs)[times // 2] for costs in zip(*rounds, strict=True)]


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds:.0f} s"


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Markdown, a row as soon as it is known."""
    print("|", " | ".join(columns), "|\n|", " | ".join(["---"] * len(columns)), "|")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
    print()


def print_machine() -> None:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    print(
        f"{platform.system()} {platform.machine()}, {cores} cores, Python {platform.python_version()}, "
        f"load average {os.getloadavg()[0]:.1f} at the start.\n"
    )
