"""Draw people, their true marker levels, and then what a lab would report of them."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import polars as pl

from oncosift.arrays import Bools, Floats, Ints
from oncosift.simulation.scenario import Scenario


class _Marker(NamedTuple):
    header: str
    median: float
    spread: float
    """The SD of the controls' log values."""
    shifts: tuple[float, ...] = (0, 0, 0, 0, 0)
    """How many SDs each of `_TYPES` moves it at stage II, where types have profiles."""


_TYPES = ("Colorectum", "Lung", "Liver", "Pancreas", "Ovary")  # Only women get the last.
_STAGES = {"I": 0.65, "II": 1.0, "III": 1.45}
_NAMED = (
    _Marker("CEA (ng/mL)", 1.6, 0.55, (2.6, 1.3, 0.3, 0.9, 0.2)),
    _Marker("CA19-9 (U/mL)", 8, 0.7, (0.8, 0.2, 0.7, 3.2, 0.4)),
    _Marker("CA-125 (U/mL)", 10, 0.55, (0.2, 0.5, 0.6, 0.9, 3.6)),
    _Marker("AFP (ng/mL)", 3.1, 0.6, (0, 0, 3.6, 0.1, 0.1)),
    _Marker("CYFRA21-1 (ng/mL)", 1.3, 0.42, (0.6, 2.5, 0.6, 0.6, 0.7)),
    _Marker("OPN (ng/mL)", 45, 0.45, (1.0, 1.0, 1.4, 1.1, 0.9)),
    _Marker("Leptin (ng/mL)", 12, 0.8, (-0.5, -0.6, -0.4, -1.0, -0.5)),
    _Marker("IL-6 (pg/mL)", 2.5, 0.8),
)
_INFORMATIVE = 5
_DIGITS = 4


def general_cohort(scenario: Scenario, rng: np.random.Generator) -> pl.DataFrame:
    count = scenario.people
    cases = min(max(round(count * scenario.prevalence), 1), count - 1)
    is_case = rng.permutation(count) < cases
    # Sex and age are drawn without regard to the outcome, so that neither is a shortcut.
    is_woman = rng.random(count) < 0.5
    types = rng.integers(len(_TYPES) - 1 + is_woman)
    stages = rng.integers(len(_STAGES), size=count)
    facts = pl.select(
        diagnosis=pl.Series(["control", "cancer"]).gather(is_case.astype(int)),
        cancer_type=pl.when(pl.Series(is_case)).then(pl.Series(_TYPES).gather(types)),
        stage=pl.when(pl.Series(is_case)).then(pl.Series(list(_STAGES)).gather(stages)),
        sex=pl.Series(["male", "female"]).gather(is_woman.astype(int)),
        age=rng.normal(61, 9, count).clip(30, 90).round().astype(int),
    )

    plates = _deal_plates(scenario, is_case, rng)
    if scenario.plates:
        names = [f"P{number + 1:02}" for number in rng.permutation(scenario.plates)]
        facts = facts.with_columns(plate=pl.Series(names).gather(plates))

    panel = _panel(scenario.markers, rng)
    levels = rng.standard_normal((len(panel), count))
    if scenario.auc is None:
        shifts = np.array([marker.shifts for marker in panel])
        levels[:, is_case] += shifts[:, types[is_case]] * np.array(list(_STAGES.values()))[stages[is_case]]
    else:
        levels[:, is_case] += _direction(len(panel))[:, None] * scenario.separation
    if scenario.drift:
        levels += rng.normal(0, scenario.drift, (len(panel), scenario.plates))[:, plates]

    blank_shares = np.array(scenario.missing)[is_case.astype(int)]
    reported = []
    for marker, level in zip(panel, levels, strict=True):
        cells = _concentrations(marker, level)
        if scenario.censored:
            limits = _concentrations(marker, _limits(scenario, scenario.censored, rng))
            marks = ("<" + limits.cast(pl.String)).gather(plates)
            cells = cells.cast(pl.String).zip_with(cells >= limits.gather(plates), marks)
        if any(scenario.missing):
            cells = cells.scatter(np.flatnonzero(rng.random(count) < blank_shares), None)
        reported.append(cells)
    return facts.hstack(reported)


def _panel(count: int, rng: np.random.Generator) -> list[_Marker]:
    others = [
        _Marker(f"Protein {place + 1} (pg/mL)", 10 ** rng.uniform(0.5, 3.5), rng.uniform(0.4, 0.9))
        for place in range(len(_NAMED), count)
    ]
    return [*_NAMED[:count], *others]


def _direction(markers: int) -> Floats:
    """A unit vector: the first few markers rise in cancer, each less than the one before."""
    direction = np.zeros(markers)
    direction[:_INFORMATIVE] = 0.8 ** np.arange(min(markers, _INFORMATIVE))
    return direction / float(np.linalg.norm(direction))


def _deal_plates(scenario: Scenario, is_case: Bools, rng: np.random.Generator) -> Ints:
    """Each person's plate. Where plates are lopsided, a higher number means more cases."""
    plates = np.zeros(len(is_case), int)
    if scenario.plates > 1:
        tilt = np.linspace(-scenario.lopsided, scenario.lopsided, scenario.plates)
        for rows, room in ((is_case, 1 + tilt), (~is_case, 1 - tilt)):
            plates[rows] = rng.choice(scenario.plates, np.count_nonzero(rows), p=room / room.sum())
    return plates


def _limits(scenario: Scenario, censored: tuple[float, float], rng: np.random.Generator) -> Floats:
    """One marker's limit of detection on each plate, in SDs from the controls' median."""
    low, high = map(NormalDist().inv_cdf, censored)
    limits = rng.uniform(low, high, scenario.plates)
    return np.sort(limits) if scenario.limits_follow_cases else limits


def _concentrations(marker: _Marker, levels: Floats) -> pl.Series:
    return pl.Series(marker.header, marker.median * np.exp(marker.spread * levels)).round_sig_figs(_DIGITS)
