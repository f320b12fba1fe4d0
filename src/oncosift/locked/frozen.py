"""A refitted model with its record: where it came from, and how well it did on held-out samples."""

import logging
from dataclasses import dataclass
from typing import Any

from oncosift.locked.scorer import Scorer
from oncosift.study.design import Design

log = logging.getLogger(__name__)

_HEADLINES = {
    "auc": "AUC {:.3f}",
    "sensitivity": "sensitivity {:.1%}",
    "specificity": "specificity {:.1%}",
    "top1": "top-1 {:.1%}",
    "top2": "top-2 {:.1%}",
}


@dataclass(frozen=True)
class Record:
    """It names no sample and no person."""

    study: str
    model: str
    plugin: str
    package: str
    options: dict[str, Any]
    is_baseline: bool
    cohort: str
    fingerprint: str
    codes: dict[str, list[str]]
    """The cohort's own spellings of `missing`, `below` and `above`, which new files are read with too."""
    samples: int
    design: Design
    evaluation: str
    verdict: str | None
    is_published: bool
    is_simulated: bool
    prevalence: float | None
    performance: list[dict[str, Any]]
    """The study's rows of `metrics` for this model."""
    notes: list[str]
    versions: dict[str, str]
    created_at: str

    @property
    def provenance(self) -> str:
        figures = {row["metric"]: row["value"] for row in self.performance if row["subgroup"] == "all"}
        held_out = ", ".join(
            form.format(figures[name]) for name, form in _HEADLINES.items() if name in figures
        )
        return f"{self.model} comes from the study {self.study!r} ({self.evaluation}): {held_out}."


@dataclass(frozen=True, eq=False)
class Frozen:
    record: Record
    scorers: dict[str, Scorer]
    """By the study's groups: `all`, or names such as `sex=female`."""

    @property
    def is_origin(self) -> bool:
        return self.record.design.task == "origin"

    @property
    def by(self) -> str | None:
        return self.record.design.by

    @property
    def units(self) -> dict[str, str | None]:
        """Each marker that some group needs, with its unit."""
        inputs = [scorer.inputs for scorer in self.scorers.values()]
        return {
            marker: unit for each in inputs for marker, unit in zip(each.markers, each.units, strict=True)
        }

    @property
    def facts(self) -> list[str]:
        """What a sample must bring besides its markers."""
        covariates = [each.name for scorer in self.scorers.values() for each in scorer.inputs.covariates]
        return list(dict.fromkeys([*covariates, *([self.by] if self.by else [])]))

    @property
    def classes(self) -> list[str]:
        return sorted({kind for scorer in self.scorers.values() for kind in scorer.lock.classes})

    def why_no_risk(self, prevalence: float | None) -> str | None:
        if any(scorer.lock.calibration is None for scorer in self.scorers.values()):
            return "its study kept the model's own cut, so its scores were never calibrated"
        if prevalence is None:
            return "a risk depends on how common cancer is among those tested. State that with --prevalence"
        return None

    def announce(self) -> None:
        record = self.record
        log.info("%s", record.provenance)
        if record.design.case_type:
            log.info("A positive call means %s, as against the other cancers.", record.design.case_type)
        if record.is_simulated:
            log.warning("%s was trained on simulated data. It says nothing about real people.", record.model)
        if record.verdict:
            log.warning("VERDICT on %s: %s", record.study, record.verdict)
