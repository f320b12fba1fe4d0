"""Score a labelled outside cohort with frozen models, and turn that into the rows of a study."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.lists import listing
from oncosift.locked.binding import bind, for_groups_in, in_units, respelt
from oncosift.locked.drift import drift_notes, find_drift
from oncosift.locked.frozen import Frozen
from oncosift.locked.pairing import seen_in_training
from oncosift.locked.scoring import Scoring, score
from oncosift.study.design import Design
from oncosift.study.population import Population, gather
from oncosift.study.record import design_row
from oncosift.study.rows import Rows
from oncosift.study.summary import summary_rows
from oncosift.study.wording import departures, labelled


@dataclass
class Trial:
    """The outside cohort's samples that count, with what was said on the way."""

    cohort: Cohort
    scoring: Scoring
    population: Population = field(default_factory=Population)

    @property
    def notes(self) -> list[str]:
        return self.population.notes

    def admit(self, design: Design, training: Cohort | None) -> None:
        """Label the samples as the study did, less those that it trained on."""
        if training is not None:
            is_seen = seen_in_training(training, self.cohort)
            if 2 * is_seen.sum() > len(is_seen):
                raise OncosiftError(
                    f"{is_seen.sum():,} of the {len(is_seen):,} samples in {self.cohort.name!r} repeat "
                    f"people of the training cohort {training.name!r}. Validate on a cohort of other people."
                )
            self.cohort = self.population.keep(
                self.cohort, ~is_seen, "of people who are in the training cohort"
            )
            if (
                shared := self.cohort.samples["person_id"]
                .is_in(training.samples["person_id"].implode())
                .sum()
            ):
                self.notes.append(
                    f"{shared:,} samples have a person ID that is also in {training.name!r}. Their results "
                    "show no likeness, so they count as other people's. Leave them out if they are not."
                )
        found = gather(self.cohort, Design(task=design.task, case_type=design.case_type, hold_out="people"))
        self.cohort, self.population.verdict = found.groups["all"], found.verdict
        self.notes.extend(found.notes)

    def rows(self, models: Sequence[Frozen]) -> Rows:
        """Every table of the study, less its name and its place among others."""
        models = [for_groups_in(model, self.cohort) for model in models]
        self._keep_scorable(models)
        design, ids = models[0].record.design, self.cohort.samples.select("sample_id", "label")
        scored = [self._score(model) for model in models]
        groups = pl.concat(each.select("sample_id", subgroup="group") for each in scored).unique()
        samples = self.cohort.samples.drop("subgroup").join(groups, "sample_id", maintain_order="left")
        if samples["label"].n_unique() < 2:
            raise OncosiftError(
                " ".join([f"{self.cohort.name!r} has no two classes left to score.", *self.notes])
            )
        by_batch = samples["batch"].fill_null("").n_unique() > 1
        predictions = pl.concat(
            _predictions(model, each.join(ids, "sample_id", maintain_order="left"))
            for model, each in zip(models, scored, strict=True)
        )
        stated = replace(design, prevalence=models[0].record.prevalence)
        return {
            "studies": self._record(models[0]),
            "study_models": pl.concat(map(_model_row, models)),
            "study_samples": samples.select(
                "sample_id", "person_id", "subgroup", "label", stratum="label", unit="person_id"
            ),
            "fold_assignments": samples.select("sample_id", repeat=1, fold=1),
            **summary_rows(predictions, samples, stated, by_batch),
        }

    def _keep_scorable(self, models: Sequence[Frozen]) -> None:
        """As in a study, one result is enough, so that the tests that a doctor ordered select nobody."""
        units = {marker: unit for model in models for marker, unit in model.units.items()}
        cohort = in_units(self.cohort, units, self.scoring.assume_units)
        has_result = np.any(cohort.has_result, axis=1) | (not units)
        cohort = self.population.keep(cohort, has_result, "with no result for these markers")
        if models[0].is_origin:
            types = respelt(cohort.samples["label"], models[0].classes)
            is_known = types.is_in(models[0].classes)
            reason = f"of types that training lacks ({listing(types.filter(~is_known).unique().sort())})"
            cohort = self.population.keep(cohort.with_columns(label=pl.lit(types)), is_known, reason)
        self.cohort = cohort

    def _score(self, model: Frozen) -> pl.DataFrame:
        cohort = bind(model, self.cohort, self.scoring.assume_units)
        results = score(model, cohort, self.scoring).with_columns(cohort.samples["sample_id"])
        said = []
        if len(reasons := results["reason"].drop_nulls()):
            why = listing(reasons.unique().sort(), 3)
            said.append(f"{model.record.model} gives {len(reasons):,} samples no result: {why}.")
        if not (model.is_origin or model.record.is_baseline):
            said += drift_notes(find_drift(model, cohort, results, ~cohort.samples["is_case"].to_numpy()))
        self.notes.extend(note for note in said if note not in self.notes)
        return results.filter(pl.col("reason").is_null())

    def _record(self, model: Frozen) -> pl.DataFrame:
        record, design = model.record, model.record.design
        is_simulated = record.is_simulated or self.cohort.is_simulated
        text = ", ".join([f"trained on {record.cohort}, tested on {self.cohort.name}", *departures(design)])
        verdicts = {
            f"On {self.cohort.name!r}": self.population.verdict,
            "On the training study": record.verdict,
        }
        return design_row(
            design,
            self.notes,
            kind="validation",
            cohort=self.cohort.name,
            is_published=record.is_published,
            is_simulated=is_simulated,
            evaluation=labelled(text, record.is_published, is_simulated),
            verdict=" ".join(f"{where}: {verdict}" for where, verdict in verdicts.items() if verdict) or None,
            held_out="cohort",
            folds=1,
            repeats=1,
            seed=design.seed,
            prevalence=record.prevalence,
        )


def _predictions(model: Frozen, results: pl.DataFrame) -> pl.DataFrame:
    keys: dict[str, pl.Expr | int] = {"model": pl.lit(model.record.model), "repeat": 1, "fold": 1}
    if model.is_origin:
        return pl.concat(
            results.select(
                "sample_id",
                probability=pl.col("probabilities").arr.get(place),
                cancer_type=pl.lit(kind),
                **keys,
            )
            for place, kind in enumerate(model.classes)
        )
    risks = np.full(results.height, np.nan)
    for name, scorer in model.scorers.items():
        if len(rows := np.flatnonzero(results["group"] == name)):
            share = float((results["label"] == "case").to_numpy()[rows].mean())
            risks[rows] = scorer.lock.risks(
                results["score"].to_numpy()[rows], model.record.prevalence or share
            )
    risk = pl.Series(risks, nan_to_null=True)
    return results.select("sample_id", "score", "threshold", "is_positive", risk=risk, **keys)


def _model_row(model: Frozen) -> pl.DataFrame:
    record = model.record
    cut = "own" if any(scorer.lock.has_own_cut for scorer in model.scorers.values()) else "locked"
    row = {
        **{key: getattr(record, key) for key in ("model", "plugin", "package", "is_baseline", "notes")},
        "markers": list(model.units) if tuple(model.units) != record.design.markers else None,
        "options": json.dumps(record.options),
        "cut": None if model.is_origin else cut,
    }
    texts = pl.List(pl.String)
    return pl.DataFrame([row], schema_overrides={"markers": texts, "notes": texts, "cut": pl.String})
