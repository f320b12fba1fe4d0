"""A simulated stand-in for the screening cohort of Wang et al. 2016 (PLoS ONE 11(6):e0158285).

Sizes, medians and cancer types follow the paper's Tables 1 and 2, and each marker's AUC its Tables 5 and 6.
"""

from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import polars as pl

from oncosift.arrays import Floats


class _Marker(NamedTuple):
    median: float
    spread: float
    """The SD of the controls' log values."""
    auc: float
    soars_in: str | None = None
    """The cancer type that gives the marker its far outliers."""


class _Group(NamedTuple):
    eligible: int
    earlier_cancers: int
    control_age: float
    case_age: float
    markers: dict[str, _Marker]
    cancers: dict[str, int]


# Each type's count in men and in women.
_CANCERS = {
    "Lung": (13, 7),
    "Liver": (9, 2),
    "Colorectal": (10, 5),
    "Prostate": (17, 0),
    "Breast": (0, 25),
    "Gynecologic": (0, 20),
    "Thyroid": (6, 13),
    "Gastric": (5, 4),
    "Pancreas": (4, 1),
    "Bile duct": (2, 1),
    "Head and neck": (10, 2),
    "Urinary": (8, 3),
    "Hematopoietic and lymphoid": (6, 1),
    "Skin": (5, 1),
    "CNS": (1, 0),
    "Thymus": (1, 0),
    "Unknown primary": (3, 2),
}
_MEN = {
    "AFP (ng/mL)": _Marker(3.24, 0.5, 0.607, "Liver"),
    "CEA (ng/mL)": _Marker(1.84, 0.58, 0.639, "Colorectal"),
    "CA19-9 (U/mL)": _Marker(5.0, 0.98, 0.599, "Pancreas"),
    "CYFRA21-1 (ng/mL)": _Marker(1.47, 0.48, 0.657),
    "SCC (ng/mL)": _Marker(0.4, 0.72, 0.514),
    "PSA (ng/mL)": _Marker(0.8, 0.92, 0.568, "Prostate"),
}
_WOMEN = {
    "AFP (ng/mL)": _Marker(2.96, 0.58, 0.504, "Liver"),
    "CEA (ng/mL)": _Marker(1.28, 0.62, 0.531, "Colorectal"),
    "CA19-9 (U/mL)": _Marker(6.43, 0.98, 0.572, "Pancreas"),
    "CYFRA21-1 (ng/mL)": _Marker(1.23, 0.5, 0.651),
    "SCC (ng/mL)": _Marker(0.3, 0.86, 0.610),
    "CA125 (U/mL)": _Marker(10.0, 0.74, 0.576),
    "CA15-3 (U/mL)": _Marker(8.5, 0.48, 0.583),
}
_GROUPS = {
    "male": _Group(9292, 418, 50.5, 63, _MEN, {name: men for name, (men, _) in _CANCERS.items()}),
    "female": _Group(11404, 500, 48.2, 54, _WOMEN, {name: women for name, (_, women) in _CANCERS.items()}),
}
_AGE_SD = 12
_SOARING_SDS = 3


def wang_cohort(rng: np.random.Generator) -> pl.DataFrame:
    cohort = pl.concat((_people(sex, group, rng) for sex, group in _GROUPS.items()), how="diagonal")
    return cohort[rng.permutation(cohort.height)]


def _people(sex: str, group: _Group, rng: np.random.Generator) -> pl.DataFrame:
    """One sex, in this order: new cancers, controls, and the people to exclude."""
    types = np.repeat(list(group.cancers), list(group.cancers.values()))
    place = np.arange(group.eligible + group.earlier_cancers)
    is_case = place < len(types)
    ages = rng.normal(np.where(is_case, group.case_age, group.control_age), _AGE_SD)
    columns = {
        "sex": [sex] * len(place),
        "age": ages.clip(20, 93).round().astype(int),
        "earlier_cancer": np.where(place < group.eligible, "no", "yes"),
        "diagnosis": np.where(is_case, "cancer", "control"),
        "cancer_type": pl.Series(types).extend_constant(None, len(place) - len(types)),
    }
    for header, marker in group.markers.items():
        levels = rng.standard_normal(len(place))
        levels[is_case] = _case_levels(marker, types.tolist(), rng)
        columns[header] = (marker.median * np.exp(marker.spread * levels)).round(2).clip(0.01)
    return pl.DataFrame(columns)


def _case_levels(marker: _Marker, types: list[str], rng: np.random.Generator) -> Floats:
    """Levels in control SDs. With so few cases, free draws would miss the paper's AUC by up to 0.08."""
    normal = NormalDist()
    shift = sqrt(2) * normal.inv_cdf(marker.auc)
    ordered = np.array([normal.inv_cdf((rank + 0.5) / len(types)) + shift for rank in range(len(types))])
    # Half of the marker's own type take the highest levels, which then rise further at little gain in AUC.
    soars = np.array([name == marker.soars_in for name in types]) & (rng.random(len(types)) < 0.5)
    levels: Floats = ordered[(rng.random(len(types)) + soars).argsort().argsort()]
    levels[soars] += rng.exponential(_SOARING_SDS, np.count_nonzero(soars)).clip(max=2 * _SOARING_SDS)
    return levels
