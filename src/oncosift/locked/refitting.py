"""Fit a stored study's models again, on all of its samples, by the code that the study used."""

import json
import tomllib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import polars as pl

from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError, unknown
from oncosift.lists import listing
from oncosift.locked.frozen import Frozen, Record
from oncosift.locked.scorer import Scorer
from oncosift.options import build
from oncosift.plugin.registry import Registry
from oncosift.provenance import versions
from oncosift.study.contenders import BEST_MARKER, Contender
from oncosift.study.design import USUAL_MODEL, Design
from oncosift.study.execution import Fit
from oncosift.study.plan import Plan, Role, make_plan
from oncosift.warehouse.catalogue import study_record
from oncosift.warehouse.cohorts import load_cohort
from oncosift.warehouse.connection import Database
from oncosift.warehouse.query import sql

_MODELS = "FROM study_models WHERE study = $1 ORDER BY is_baseline, model"
_PERFORMANCE = """
    SELECT model, subgroup, metric, value, low, high FROM metrics WHERE study = $1 AND value IS NOT NULL
        AND (subgroup = 'all' OR metric IN ('auc', 'sensitivity', 'specificity', 'top1', 'top2'))
    ORDER BY subgroup <> 'all', subgroup, metric"""


@dataclass(frozen=True, eq=False)
class StoredStudy:
    row: dict[str, Any]
    """Its row of `studies`."""
    models: dict[str, dict[str, Any]]
    performance: pl.DataFrame
    cohort: Cohort
    """Only the samples that the study used."""
    codes: dict[str, list[str]]
    design: Design
    registry: Registry

    @classmethod
    def read(cls, study: str, db: Database) -> StoredStudy:
        row = study_record(study, db).row(0, named=True)
        if row["held_out"] == "cohort":
            source = f" Name its study, {row['parent']!r}." if row["parent"] else ""
            raise OncosiftError(
                f"{study!r} is a validation, which has no training samples of its own.{source}"
            )
        cohort = load_cohort(row["cohort"], db)
        members = sql("SELECT sample_id, person_id FROM study_samples WHERE study = ?", [study], db=db)
        person = cohort.samples.select("sample_id").join(members, "sample_id", "left", maintain_order="left")
        cohort = cohort.with_columns(pl.lit(person["person_id"]))
        spec = tomllib.loads(sql("SELECT spec FROM cohorts WHERE cohort = ?", [cohort.name], db=db).item())
        return cls(
            row,
            {model["model"]: model for model in sql(_MODELS, [study], db=db).to_dicts()},
            sql(_PERFORMANCE, [study], db=db),
            cohort.take(np.flatnonzero(person["person_id"].is_not_null())),
            {key: spec.get(key, []) for key in ("missing", "below", "above")},
            # Those whom the study excluded are gone already, and the values that named them may be IDs.
            replace(build(Design, json.loads(row["design"]), "study"), exclude={}),
            Registry.discover(),
        )

    @property
    def name(self) -> str:
        return str(self.row["study"])

    @property
    def sound_models(self) -> list[str]:
        return [name for name, model in self.models.items() if not model["error"]]

    def usual_model(self, option: str) -> str:
        choices = [name for name in self.sound_models if not self.models[name]["is_baseline"]]
        # A panel search stores the panel that it recommends under its model's name.
        preferred = self.design.models[0] if self.row["kind"] == "panel" else USUAL_MODEL
        choices = [preferred] if preferred in choices else choices or self.sound_models
        if len(choices) != 1:
            raise OncosiftError(f"Choose a model of {self.name!r} with {option}: {listing(choices)}.")
        return choices[0]

    def contender(self, name: str) -> Contender:
        if name not in self.models:
            raise unknown(f"model in {self.name!r} named", name, self.models)
        row = self.models[name]
        if row["error"]:
            raise OncosiftError(f"{name} failed in {self.name!r}, so choose another model. {row['error']}")
        usual = Contender.of(self.registry, row["plugin"], json.loads(row["options"]))
        usual = replace(usual, is_baseline=row["is_baseline"], is_selectable=row["is_selectable"])
        return usual.variant(name, row["markers"])

    def plan(self, contenders: Sequence[Contender]) -> Plan:
        """One fit of each contender per group, with nobody held out."""
        # The baseline suits any cohort, so the study's other models need not be installed.
        bare = replace(self.design, models=(BEST_MARKER,), options={}, baselines=False)
        plan = make_plan(self.cohort, bare, Role(self.name), self.registry)
        return plan.running(list(contenders)).on_everyone()

    def freeze(self, plan: Plan, fits: Sequence[Fit]) -> Frozen:
        """`fits` are those of one contender."""
        contender = fits[0].contender
        record = Record(
            study=self.name,
            model=contender.name,
            plugin=contender.model.name,
            package=contender.package,
            options=json.loads(json.dumps(asdict(contender.model), default=str)),
            is_baseline=contender.is_baseline,
            cohort=self.cohort.name,
            fingerprint=self.cohort.fingerprint,
            codes=self.codes,
            samples=sum(len(fit.fold.train) for fit in fits),
            design=self.design,
            **{key: self.row[key] for key in ("evaluation", "verdict", "prevalence")},
            is_published=bool(self.row["is_published"]),
            is_simulated=bool(self.row["is_simulated"]),
            performance=self.performance.filter(model=contender.name).drop("model").to_dicts(),
            notes=list(dict.fromkeys(note for fit in fits for note in fit.outcome.notes)),
            versions=json.loads(versions()),
            created_at=datetime.now(UTC).isoformat(timespec="seconds"),
        )
        return Frozen(record, {fit.fold.subgroup: Scorer.of(plan, fit) for fit in fits})
