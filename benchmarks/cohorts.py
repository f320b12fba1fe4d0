"""The simulated cohorts that the benchmarks use."""

from pathlib import Path

import oncosift

LABELS = {"outcome": "diagnosis", "case": "cancer"}
LABEL_OPTIONS = [word for name, value in LABELS.items() for word in (f"--{name}", value)]


def screening_options(people: int, markers: int) -> dict[str, float]:
    """For the kind `plates`, which has drift and censored cells: 100 people a plate, 1% cases if large."""
    prevalence = 0.01 if people >= 50_000 else 0.4
    return {"people": people, "markers": markers, "prevalence": prevalence, "plates": max(4, people // 100)}


def screening_file(path: Path, people: int, markers: int) -> Path:
    oncosift.simulate("plates", path, **screening_options(people, markers))
    return path
