"""Test a model against the contract."""

from collections.abc import Sequence
from inspect import getdoc
from pathlib import Path
from traceback import extract_tb
from typing import NamedTuple

from oncosift.errors import OncosiftError
from oncosift.plugin import check_rules
from oncosift.plugin.check_bench import COLUMNS, Bench, Fault
from oncosift.plugin.features import Column
from oncosift.plugin.model import Model


class CheckResult(NamedTuple):
    check: str
    fault: str | None = None
    """What went wrong. None for a pass."""
    cure: str | None = None

    def __str__(self) -> str:
        return f"FAILED {self.check}: {self.fault}. {self.cure}" if self.fault else f"passed {self.check}"


def check_model(model: Model | str, columns: Sequence[Column] = ()) -> list[CheckResult]:
    """Run every check that applies to a model, or to the installed model of that name.

    `columns` names the simulated cohorts' markers, for a model that needs particular ones.
    """
    from oncosift.plugin.registry import Registry

    subject = Registry.discover().model(model) if isinstance(model, str) else model
    inputs = tuple(columns or COLUMNS)
    task = "detection" if "detection" in subject.tasks else "origin"
    if reason := subject.unsuited(inputs, task):
        raise OncosiftError(
            f"{subject.name} does not suit the simulated cohort: {reason}. "
            "Name the markers that it needs with --marker, or with `columns` in Python."
        )
    bench = Bench(subject, inputs, task)
    results = []
    for rule in check_rules.RULES:
        if rule is check_rules.many_classes and "origin" not in subject.tasks:
            continue
        name = rule.__name__.replace("_", " ")
        try:
            rule(bench)
            results.append(CheckResult(name))
        except Exception as error:
            results.append(CheckResult(name, _describe(error), getdoc(rule)))
            if rule is check_rules.finite_scores:
                break  # Every later check would fail for the same cause.
    return results


def assert_conforms(model: Model | str, columns: Sequence[Column] = ()) -> None:
    """For a test: fail, with each fault and its cure, unless the model passes every check."""
    if faults := [str(result) for result in check_model(model, columns) if result.fault]:
        raise AssertionError("\n".join(faults))


def _describe(error: Exception) -> str:
    """A crash is placed at the deepest line in the file that the checks called."""
    if isinstance(error, Fault):
        return str(error)
    frames = [
        frame
        for frame in extract_tb(error.__traceback__)
        if Path(frame.filename).parent != Path(__file__).parent
    ]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}{place}: {str(error).rstrip('.')}"
