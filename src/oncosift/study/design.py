"""Every choice that shapes a study. A config file holds the same names."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field

Share = Annotated[float, Field(gt=0, lt=1)]
LimitPolicy = Literal["auto", "collapse", "clamp", "as-recorded"]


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
    exclude: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Leave out the samples that have one of these values of a fact or attribute."""
    by: str | None = None

    hold_out: Literal["batches", "people"] = "batches"
    """People are always held out whole. Batches are too, unless this says `people`."""
    folds: Annotated[int, Field(ge=2)] = 10
    repeats: Annotated[int, Field(ge=1, le=1000)] = 1
    test_share: Share | None = None
    """One hold-out split of this share, in place of folds."""

    limits: LimitPolicy = "auto"
    missing: Literal["draw", "median"] = "draw"
    select: Literal["all", "subsets"] = "all"
    """`subsets` keeps, in each fold, the subset of markers with the best mean Youden index."""
    undersample: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    smote: bool = False
    weights: Literal["balanced", "equal"] = "balanced"

    cut: Literal["locked", "own"] = "locked"
    specificity: Share | None = None
    """Unset means 99%, or the highest of 95%, 90% and 80% that the controls support."""
    prevalence: Share | None = None
    baselines: bool = True
