"""One stored study, as the report reads it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from oncosift.lists import listing
from oncosift.reporting.phrases import Estimate, capital, when
from oncosift.study.contenders import ALL_MARKERS
from oncosift.study.design import USUAL_MODEL
from oncosift.study.wording import model_label

type Query = Callable[..., pl.DataFrame]
"""Takes SQL, then its parameters."""
type Record = dict[str, Any]

SIMULATED = "Simulated data"
PUBLISHED = "As published"
FEWEST_SHOWN = 5
"""A point that stood for fewer people would show little but their own results."""

_SIZES = """
    SELECT
        coalesce(subgroup, 'all') AS subgroup,
        count(*) AS samples,
        count(DISTINCT person_id) AS people,
        count(*) FILTER (label <> 'control') AS cases,
        count(*) FILTER (label = 'control') AS controls,
        count(DISTINCT label) AS classes,
        count(DISTINCT unit) FILTER (unit <> person_id) AS held_out_batches
    FROM study_samples WHERE study = ? GROUP BY ROLLUP (subgroup) ORDER BY 1"""
_PERSONAL = """
    SELECT 1 FROM sample_attributes JOIN samples USING (cohort, sample_id)
    WHERE cohort = $1 AND lower(attribute) = lower($2) AND list_contains($3, lower(value))
    GROUP BY value HAVING count(DISTINCT person_id) = 1"""


@dataclass(frozen=True, eq=False)
class Study:
    record: Record
    """Its row of `studies`."""
    design: Record
    notes: list[str]
    models: dict[str, Record]
    """Its rows of `study_models`, less the lesser points of a panel curve."""
    ranked: list[str]
    """The models with results, best first."""
    lead: str
    metrics: dict[tuple[str, str, str], Estimate]
    sizes: dict[str, Record]
    """The counts of `all`, and of each group of `--by`."""
    title: str
    """What tells it from the studies shown beside it."""

    @classmethod
    def read(cls, query: Query, record: Record, wanted: str | None, title: str = "") -> Study:
        name, design = record["study"], json.loads(record["design"] or "{}")
        rows = query(
            "SELECT model, subgroup, metric, value, low, high, method, note FROM metrics WHERE study = ?",
            name,
        )
        metrics = {row[:3]: Estimate(*row[3:]) for row in rows.iter_rows()}
        models = {row["model"]: row for row in query("FROM study_models WHERE study = ?", name).to_dicts()}
        preferred = [wanted, USUAL_MODEL]
        if record["kind"] == "panel":
            # The recommended panel goes by its model's plain name. The other points have their own section.
            preferred += [
                model for model, row in models.items() if model == row["plugin"] and not row["is_baseline"]
            ]
            points = set(query("SELECT model FROM panel_curve WHERE study = ?", name)["model"])
            for point in points - {*preferred, ALL_MARKERS}:
                del models[point]
        merit = "top1" if record["task"] == "origin" else "auc"
        ranked = sorted(
            (model for model in models if (model, "all", merit) in metrics),
            key=lambda model: (-(metrics[model, "all", merit].value or 0), model),
        )
        choices = [*preferred, *sorted(ranked, key=lambda model: bool(models[model]["is_baseline"]))]
        lead = next((model for model in choices if model and model in ranked), "")
        sizes = {row["subgroup"]: row for row in query(_SIZES, name).to_dicts()}
        notes = list(record["notes"] or ())
        for column, values in design.get("exclude", {}).items():
            # A value that one person alone has, such as a record number, would identify them.
            if query(_PERSONAL, record["cohort"], column, [value.lower() for value in values]).height:
                design["exclude"][column] = ["a value withheld here"]
                hidden = f"{column} is a value withheld here"
                notes = [note.replace(f"{column} is {listing(values)}", hidden) for note in notes]
        title = title or when(record["is_published"], PUBLISHED)
        return cls(record, design, notes, models, ranked, lead, metrics, sizes, title)

    @property
    def name(self) -> str:
        return str(self.record["study"])

    @property
    def cohort(self) -> str:
        return str(self.record["cohort"])

    @property
    def is_origin(self) -> bool:
        return bool(self.record["task"] == "origin")

    @property
    def is_external(self) -> bool:
        return bool(self.record["kind"] == "validation")

    @property
    def groups(self) -> list[str]:
        """Those of `--by`, else `all`."""
        return [group for group in self.sizes if group != "all"] or ["all"]

    @property
    def classes(self) -> tuple[str, str]:
        """What its cases and its controls are."""
        kind = self.design.get("case_type")
        return (f"{kind} cases", "other cancers") if kind else ("cases", "controls")

    @property
    def marks(self) -> list[str]:
        """What must be said wherever its figures show."""
        labels = {SIMULATED: self.record["is_simulated"], PUBLISHED: self.record["is_published"]}
        verdict = [self.record["verdict"]] if self.record["verdict"] else []
        return [label for label, applies in labels.items() if applies] + verdict

    @property
    def parts(self) -> list[Part]:
        return [Part(self, group) for group in self.groups]

    def label(self, model: str) -> str:
        row = self.models[model]
        return model_label(model, row["is_baseline"], row["cut"])

    def get(self, metric: str, subgroup: str = "all", model: str | None = None) -> Estimate:
        """The lead model's figure, unless another is named."""
        return self.metrics.get((model or self.lead, subgroup, metric), Estimate())


class Part(NamedTuple):
    """The samples that were fitted together: a study, or one of its groups."""

    study: Study
    group: str

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.study.title, when(self.group != "all", self.group))))

    @property
    def lead_title(self) -> str:
        return ", ".join(filter(None, (self.title, self.study.lead)))

    @property
    def models(self) -> list[str]:
        """Those with results here, best first."""
        merit = "top1" if self.study.is_origin else "auc"
        found = [model for model in self.study.ranked if self.get(merit, model).value is not None]
        return sorted(found, key=lambda model: -(self.get(merit, model).value or 0))

    def titled(self, topic: str, is_of_lead: bool = False) -> str:
        if is_of_lead:
            return f"{self.lead_title}: {topic}"
        return f"{self.title}: {topic}" if self.title else capital(topic)

    def get(self, metric: str, model: str | None = None) -> Estimate:
        return self.study.get(metric, self.group, model)

    def by(self, fact: str, metric: str) -> dict[str, tuple[str, Estimate]]:
        """The lead model's subgroup and figure for each value of a fact, such as `stage`."""
        prefix = f"{fact}=" if self.group == "all" else f"{self.group}, {fact}="
        return {
            subgroup.removeprefix(prefix): (subgroup, estimate)
            for (model, subgroup, name), estimate in sorted(self.study.metrics.items())
            if (model, name) == (self.study.lead, metric)
            and subgroup.startswith(prefix)
            and estimate.value is not None
        }
