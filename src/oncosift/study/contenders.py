"""The models that a study runs, each with its inputs."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.markers import match_markers
from oncosift.plugin import Model
from oncosift.plugin.registry import Registry
from oncosift.study.design import Design
from oncosift.study.inputs import Covariate, Inputs, varying_demographics

log = logging.getLogger(__name__)

BEST_MARKER = "best-marker"
AGE_SEX = "age-sex"
ALL_MARKERS = "all-markers"
"""In a panel search, the model on every candidate."""


@dataclass(frozen=True, eq=False)
class Contender:
    name: str
    model: Model
    package: str
    markers: tuple[str, ...] | None = None
    """Its only markers, where they are not the study's."""
    is_baseline: bool = False
    is_selectable: bool = True
    """Whether a study's choice of markers applies to it. Baselines and fixed rules keep their own."""

    @classmethod
    def of(cls, registry: Registry, name: str, options: Mapping[str, Any] | None = None) -> Contender:
        entry = registry.entry(name)
        is_baseline = name in (BEST_MARKER, AGE_SEX)
        model, package = registry.model(name, options), f"{entry.package} {entry.version}"
        return cls(name, model, package, None, is_baseline, not (is_baseline or model.keeps_own_cut))

    def variant(self, name: str, markers: Sequence[str] | None = None) -> Contender:
        return replace(self, name=name, markers=None if markers is None else tuple(markers))

    def inputs(self, cohort: Cohort, design: Design) -> Inputs:
        markers = cohort.markers
        if self.markers is not None:
            markers = tuple(match_markers(self.markers, markers).values())
        if self.model.name == BEST_MARKER or not markers:
            return Inputs.of(cohort, markers)
        varying = varying_demographics(cohort)
        if self.model.name == AGE_SEX:
            return Inputs.of(cohort, (), [Covariate.of(cohort, name) for name in varying])
        implied = ["sex"] if design.task == "origin" and "sex" in varying else []
        covariates = (
            Covariate.of(cohort, name, design.categories == "codes")
            for name in (*design.covariates, *implied)
        )
        return Inputs.of(cohort, markers, list(dict.fromkeys(covariates)))

    def unsuited(self, cohort: Cohort, design: Design) -> str | None:
        if design.task not in self.model.tasks:
            return f"it does not do {design.task}"
        columns = self.inputs(cohort, design).columns
        return self.model.unsuited(columns, design.task) if columns else "the cohort has none of its inputs"


def line_up(registry: Registry, groups: Sequence[Cohort], design: Design) -> list[Contender]:
    """The models named, or else the defaults that suit the cohort, and then the baselines."""
    defaults = [entry.kind.name for entry in registry.entries if entry.kind.runs_by_default]
    baselines = [BEST_MARKER, AGE_SEX] if design.baselines else []
    contenders = []
    for name in dict.fromkeys([*(design.models or defaults), *baselines]):
        contender = Contender.of(registry, name, design.options.get(name))
        reasons = [contender.unsuited(group, design) for group in groups]
        if not all(reasons):
            contenders.append(contender)
        elif name in design.models and len(design.models) == 1:
            raise OncosiftError(f"{name} cannot run here: {str(reasons[0]).rstrip('.')}.")
        elif name in design.models:
            contenders.append(contender)  # The study records it as failed, with the reason.
        elif design.task in contender.model.tasks:
            log.info("Skipping %s: %s.", name, str(reasons[0]).rstrip("."))
    for name in design.options.keys() - {contender.name for contender in contenders}:
        registry.entry(name)
        raise OncosiftError(
            f"Options were given for {name}, which this study does not run. Add --model {name}."
        )
    return contenders
