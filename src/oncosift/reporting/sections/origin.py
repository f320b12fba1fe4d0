"""How well the cancer's type is named."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from oncosift.reporting import charts
from oncosift.reporting.evidence import Evidence
from oncosift.reporting.page import Block, Figure, Plot, Text
from oncosift.reporting.phrases import sentences, when
from oncosift.reporting.sections import methods, performance
from oncosift.reporting.study import Query, Study
from oncosift.warehouse.query import rehearse

_MOST_TYPES = 20
# The view gives one matrix per model, so each group takes the place of a model.
_PREDICTIONS = """
    SELECT study, subgroup AS model, repeat, sample_id, cancer_type, probability
    FROM origin_predictions JOIN study_samples USING (study, sample_id)
    WHERE study = ? AND origin_predictions.model = ?"""


def blocks(evidence: Evidence) -> Iterator[Block]:
    studies = evidence.origins
    for study in studies:
        if study is not evidence.main:
            is_part = study.record["parent"] == evidence.main.name
            source = "a part of this one" if is_part else "the newest of the cancer type on this cohort"
            text = f"These results are from the study {study.name}, {source}."
            yield Text(sentences(text, methods.testing(study), *study.notes))
    yield performance.leaderboard(studies, performance.TOPS, "origin", "Naming the type of held-out cancers")
    plots = [plot for study in studies for plot in _confusion(evidence.query, study)]
    caption = sentences(
        "Each cell counts held-out cases, and is shaded by its share of the row.",
        when(
            any(study.record["repeats"] > 1 for study in studies),
            "Counts are means over the repeats, rounded.",
        ),
        when(
            any(study.sizes["all"]["classes"] > _MOST_TYPES for study in studies),
            f"Only the {_MOST_TYPES} commonest types are shown.",
        ),
    )
    yield Figure("origin", "True against predicted cancer type", caption, plots)
    if evidence.main.is_origin:
        yield performance.by_subgroup(evidence.query, studies, "top1", "Top-1 accuracy")


def _confusion(query: Query, study: Study) -> Iterator[Plot]:
    calls = rehearse(
        "origin_confusion",
        origin_predictions=query(_PREDICTIONS, study.name, study.lead),
        study_samples=query("SELECT study, sample_id, label FROM study_samples WHERE study = ?", study.name),
    )
    for part in study.parts:
        own = calls.filter(model=part.group).select("true_type", "predicted_type", "samples")
        totals = dict(own.group_by("true_type").agg(pl.sum("samples")).iter_rows())
        every = sorted({*own["true_type"], *own["predicted_type"]})
        if types := sorted(sorted(every, key=lambda kind: -totals.get(kind, 0))[:_MOST_TYPES]):
            counts = charts.matrix(own, types, types)
            shares = counts / np.array([[totals.get(kind, 1)] for kind in types])
            chart = charts.grid(shares, counts, types, types, ("Ranked first", "True type"))
            yield Plot(part.lead_title, study.marks, chart)
