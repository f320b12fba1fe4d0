import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf

import numpy as np

from oncosift.plugin import (
    BELOW,
    Column,
    Features,
    Fitted,
    Floats,
    Model,
    OncosiftError,
    State,
    Training,
    convert,
    match_markers,
    unit_factor,
)

# Wang et al. 2016, PLoS ONE 11(6):e0158285.
_WANG: dict[str, str | float] = {
    "AFP": "15 ng/mL",
    "CEA": "5 ng/mL",
    "CA19-9": "37 U/mL",
    "CYFRA21-1": "3.3 ng/mL",
    "SCC": "2.5 ng/mL",
    "PSA": "4 ng/mL",
    "CA125": "35 U/mL",
    "CA15-3": "30 U/mL",
}
_QUANTITY = re.compile(r"\s*(\d*\.?\d+(?:[eE][-+]?\d+)?)\s*([^\d\s.,].*?)?\s*")
_LEAST_RATIO = 1e-6


@dataclass(frozen=True)
class CombinedThreshold(Model):
    """Positive when any marker exceeds its clinical cut-off."""

    name = "combined-threshold"
    runs_by_default = True
    keeps_own_cut = True
    sees_measured = True

    cutoffs: dict[str, str | float] = field(default_factory=_WANG.copy)
    """By marker, as in `{CEA = "5 ng/mL"}`. A bare number is in the unit that the cohort uses."""

    def __post_init__(self) -> None:
        for marker, cutoff in self.cutoffs.items():
            _parse(marker, cutoff)

    def unsuited(self, columns: Sequence[Column], task: str = "detection") -> str | None:
        used, skipped = self._bind(columns)
        if used:
            return None
        return f"no cut-off applies ({'; '.join(skipped)}). Give your own with the option `cutoffs`"

    def fit(self, training: Training) -> Fitted:
        columns = training.features.columns
        if reason := self.unsuited(columns):
            raise OncosiftError(f"{self.name} cannot run: {reason}.")
        used, skipped = self._bind(columns)
        rules = [
            f"{columns[place].name} > {cutoff:g} {columns[place].unit or ''}".strip()
            for place, cutoff in used
        ]
        notes = [f"Positive when {' or '.join(rules)}."]
        if skipped:
            notes.append(f"Cut-offs skipped: {'; '.join(skipped)}.")
        places, cutoffs = zip(*used, strict=True)
        return Fitted({"places": list(places), "cutoffs": np.array(cutoffs)}, notes=notes)

    def score(self, state: State, features: Features) -> Floats:
        """The log of the largest ratio of a marker to its cut-off."""
        highest: Floats = _log_ratios(state, features).max(axis=1)
        return highest

    def explain(self, state: State, features: Features) -> Floats:
        """The marker furthest over its cut-off, or nearest to it, carries the whole score."""
        ratios = _log_ratios(state, features)
        shares = np.zeros(features.matrix.shape)
        shares[np.arange(len(shares)), np.array(state["places"])[ratios.argmax(axis=1)]] = ratios.max(axis=1)
        return shares

    def cut(self, state: State) -> float:
        return 0.0

    def _bind(self, columns: Sequence[Column]) -> tuple[list[tuple[int, float]], list[str]]:
        """The cut-offs that apply, as (column, value in its unit), and why the others do not."""
        names = [column.name for column in columns]
        matches = match_markers(self.cutoffs, names)
        absent = [marker for marker in self.cutoffs if marker not in matches]
        used, skipped = [], [f"the inputs have no {', '.join(absent)}"] if absent else []
        for marker, name in matches.items():
            value, unit = _parse(marker, self.cutoffs[marker])
            target = columns[names.index(name)].unit
            if factor := unit_factor(unit or target, target):
                used.append((names.index(name), float(convert(np.array([value]), factor)[0])))
            elif target:
                skipped.append(f"{name} is in {target}, which does not convert to {unit}")
            else:
                skipped.append(f"{name} has no unit, and its cut-off is in {unit}")
        return used, skipped


def _parse(marker: str, cutoff: str | float) -> tuple[float, str | None]:
    found = _QUANTITY.fullmatch(str(cutoff))
    if not found or not 0 < float(found[1]) < inf:
        raise ValueError(f"the cut-off of {marker} is {cutoff!r}: write a positive number, as in '5 ng/mL'")
    return float(found[1]), found[2]


def _log_ratios(state: State, features: Features) -> Floats:
    used = features.select(state["places"])
    shown = np.where(used.censoring == BELOW, 0, used.matrix / state["cutoffs"])
    measured = shown if used.measured is None else used.measured / state["cutoffs"]
    # The lab's result alone makes the call. Under the cut-off the host's value ranks the samples, since a gap
    # or a limit would reveal who was tested, and on which plate.
    high = np.where(np.isfinite(measured), measured, np.maximum(shown, 1 + _LEAST_RATIO))
    ratios = np.where(measured > 1, high, np.minimum(shown, 1))
    logs: Floats = np.log(np.maximum(ratios, _LEAST_RATIO))
    return logs
