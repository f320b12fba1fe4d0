"""The kinds of simulated cohort, as settings of one generator."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from math import hypot, sqrt
from statistics import NormalDist
from typing import Annotated

from pydantic import Field

from oncosift.errors import OncosiftError, unknown
from oncosift.options import build

WANG = "wang2016"


@dataclass(frozen=True)
class Scenario:
    people: Annotated[int, Field(ge=2)] = 500
    markers: Annotated[int, Field(ge=1)] = 8
    prevalence: Annotated[float, Field(gt=0, lt=1)] = 0.5
    plates: Annotated[int, Field(ge=0)] = 0
    """0 leaves out the plate column."""
    drift: Annotated[float, Field(ge=0, le=10)] = 0
    auc: Annotated[float, Field(ge=0.5, lt=1)] | None = 0.5
    """The best AUC on true levels. None gives each cancer type and stage its own profile instead."""

    lopsided: float = 0
    """From 0, where every plate has the same case mix, to 1, where the outermost hold one class."""
    censored: tuple[float, float] | None = None
    """The range, over plates, of the share of controls that lie under a marker's limit."""
    limits_follow_cases: bool = False
    missing: tuple[float, float] = (0, 0)
    """The share of blank cells in controls and in cases."""

    @property
    def separation(self) -> float:
        """The Mahalanobis distance between cases and controls that gives `auc`."""
        return sqrt(2) * NormalDist().inv_cdf(self.auc or 0.5)

    @property
    def best_auc(self) -> float | None:
        """On an unseen plate, drift is more noise. Limits and blank cells can only lower the figure."""
        if self.auc is None:
            return None
        return NormalDist().cdf(self.separation / hypot(1, self.drift) / sqrt(2))


_SCENARIOS = {
    "demo": Scenario(
        people=400,
        prevalence=0.45,
        plates=8,
        drift=0.15,
        auc=None,
        lopsided=0.3,
        censored=(0.04, 0.15),
        missing=(0.02, 0.02),
    ),
    "clean": Scenario(auc=0.85),
    "plates": Scenario(people=1000, plates=12, drift=0.3, auc=0.85, lopsided=0.5, censored=(0.05, 0.3)),
    "limits": Scenario(people=1000, plates=20, lopsided=0.9, censored=(0.1, 0.7), limits_follow_cases=True),
    "batches": Scenario(people=1000, plates=20, drift=1, lopsided=0.9),
    "missing": Scenario(missing=(0.5, 0.05)),
    "noise": Scenario(),
}
KINDS = (*_SCENARIOS, WANG)


def scenario_for(kind: str, options: Mapping[str, float]) -> Scenario:
    if kind not in _SCENARIOS:
        raise unknown("kind of simulation", kind, KINDS)
    usual = _SCENARIOS[kind]
    scenario = build(Scenario, asdict(usual) | dict(options), "simulation")
    if "auc" in options and (usual.auc is None or kind == "noise"):
        raise OncosiftError(f"The signal in {kind} is fixed. Leave out auc, or simulate clean or plates.")
    if usual.plates and not scenario.plates:
        raise OncosiftError(f"{kind} needs plates. Ask for 1 or more, or simulate clean.")
    if scenario.drift and not scenario.plates:
        raise OncosiftError("Drift is a difference between plates. Give the number of plates too.")
    if scenario.plates > scenario.people:
        raise OncosiftError(f"{scenario.people} people cannot fill {scenario.plates} plates. Ask for fewer.")
    return scenario
