"""Every choice that shapes a study. A config file holds the same names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from oncosift.options import build, given, read_toml

USUAL_SPECIFICITY = 0.99
USUAL_MODEL = "sift"
"""The one that a command takes when none is named."""

Share = Annotated[float, Field(gt=0, lt=1)]
LimitPolicy = Literal["auto", "collapse", "clamp", "as-recorded"]

# The command line repeats a singular option, and Python and config files take that name too.
_PLURALS = {"model": "models", "marker": "markers", "covariate": "covariates"}


@dataclass(frozen=True)
class Design:
    models: tuple[str, ...] = ()
    """None named means every default model that suits the cohort."""
    options: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Each model's options, by its name."""
    task: Literal["detection", "origin"] = "detection"
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0

    markers: tuple[str, ...] = ()
    """None named means all."""
    covariates: tuple[str, ...] = ()
    """`age`, `sex` or attributes, as inputs beside the markers."""
    categories: Literal["indicators", "codes"] = "indicators"
    """A text covariate becomes a column per level, or one column of level numbers."""
    case_type: str | None = None
    """Tell this cancer type from the other cases, in place of cases from controls."""
    exclude: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Leave out the samples that have one of these values of a fact or attribute."""
    by: str | None = None
    group_markers: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """A group's own markers, by its name, such as `sex=male`."""

    hold_out: Literal["batches", "people"] = "batches"
    """People are always held out whole. Batches are too, unless this says `people`."""
    folds: Annotated[int, Field(ge=2)] = 10
    repeats: Annotated[int, Field(ge=1, le=1000)] = 1
    test_share: Share | None = None
    """One hold-out split of this share, in place of folds."""

    limits: LimitPolicy = "auto"
    missing: Literal["draw", "median", "zero"] = "draw"
    select: Literal["all", "subsets", "subsets-before-split"] = "all"
    """`subsets` keeps, in each fold, the markers with the best mean Youden index on its training rows."""
    undersample: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    smote: bool = False
    weights: Literal["balanced", "equal"] = "balanced"

    cut: Literal["auto", "locked", "own"] = "auto"
    """`auto` locks a threshold for every model but a fixed rule, which keeps its own cut."""
    specificity: Share | None = None
    """Unset means 99%, or the highest of 95%, 90% and 80% that the controls support."""
    prevalence: Share | None = None
    baselines: bool = True

    @property
    def target(self) -> float:
        """The specificity to aim at."""
        return self.specificity or USUAL_SPECIFICITY


def gather_settings(config: str | Path | None, passed: Mapping[str, Any]) -> dict[str, Any]:
    """A config file's settings, overridden by those passed. One name may stand for a list of one."""
    settings = _spelt_out(read_toml(config)) if config else {}
    filed = build(Design, {"options": settings.get("options", {})}, "study").options
    overrides = _spelt_out(passed)
    typed = build(Design, {"options": overrides.get("options", {})}, "study").options
    options = {model: filed.get(model, {}) | typed.get(model, {}) for model in filed | typed}
    return settings | overrides | ({"options": options} if options else {})


def _spelt_out(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that say something, under the names and in the shapes of `Design`."""
    full = {}
    for key, value in given(settings).items():
        name = _PLURALS.get(key, key)
        if name in _PLURALS.values():
            value = _listed(value)
        elif name in ("exclude", "group_markers") and isinstance(value, Mapping):
            value = {column: _listed(values) for column, values in value.items()}
        full[name] = value
    return full


def _listed(value: object) -> object:
    return (value,) if isinstance(value, str) else value
