"""How well the models detect cancer: overall, in subgroups, against each other, and in other cohorts."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from oncosift.reporting import charts
from oncosift.reporting.curves import roc_figure
from oncosift.reporting.evidence import Evidence
from oncosift.reporting.page import Block, Figure, Plot, Row, Table, Text, marks_of, under
from oncosift.reporting.phrases import Estimate, number, p_value, sentences, share, when
from oncosift.reporting.sections import cohort, methods
from oncosift.reporting.study import FEWEST_SHOWN, Query, Study
from oncosift.study.design import USUAL_SPECIFICITY

Columns = Mapping[str, tuple[str, str]]
"""By metric, its heading and its format."""

RATES: Columns = {
    "auc": ("AUC", ".3f"),
    "sensitivity": ("Sensitivity", ".1%"),
    "specificity": ("Specificity", ".1%"),
}
TOPS: Columns = {
    "top1": ("Type ranked first", ".1%"),
    "top2": ("First or second", ".1%"),
    "balanced_accuracy": ("Balanced accuracy", ".1%"),
}
_DETAILS: Columns = {
    "sensitivity_at_specificity": ("Sensitivity at {target} specificity, read off the curve", ".1%"),
    "auc_within_batches": ("AUC within batches", ".3f"),
    "auc_within_age_sex": ("AUC within sex and five-year age band", ".3f"),
    "calibration_slope": ("Calibration slope (ideal 1)", ".2f"),
    "calibration_intercept": ("Calibration intercept (ideal 0)", ".2f"),
    "brier": ("Brier score", ".3f"),
}
_KINDS = {"cancer_type": "by cancer type", "stage": "by stage"}
_MOST_SUBGROUPS = 25
_CASES = "SELECT subgroup, tp + fn FROM confusion WHERE study = ? AND model = ?"
_TYPED = """
    SELECT subgroup, count(*) / count(DISTINCT repeat)
    FROM subgroups JOIN fold_assignments USING (study, sample_id)
    WHERE study = ? AND fold IS NOT NULL GROUP BY subgroup"""


def blocks(evidence: Evidence) -> Iterator[Block]:
    if studies := evidence.detections:
        yield leaderboard(studies, RATES, "performance", "Performance on held-out samples")
        yield roc_figure(evidence.query, studies)
        yield by_subgroup(evidence.query, studies, "sensitivity", "Sensitivity")
        yield _details(studies)
        yield _comparisons(evidence.query, studies)


def external(evidence: Evidence) -> Iterator[Block]:
    for study in evidence.validations:
        yield Text(sentences(methods.testing(study), *study.notes), f"{study.title}.")
        yield cohort.characteristics(evidence.query, study, study.marks, "external-cohort")
        yield leaderboard(
            [study], TOPS if study.is_origin else RATES, "external", f"Performance in {study.cohort}"
        )
        if not study.is_origin:
            yield roc_figure(evidence.query, [study], "external")


def leaderboard(studies: Sequence[Study], columns: Columns, key: str, title: str) -> Table:
    rows, notes = [], []
    for part in (part for study in studies for part in study.parts):
        own = [
            [part.study.label(model), *(part.get(it, model).text(form) for it, (_, form) in columns.items())]
            for model in part.models
        ]
        rows += under(part.title, own)
        notes += [part.get(metric, model).note for metric in columns for model in part.models]
    cuts = {row["cut"] for study in studies for row in study.models.values()}
    failed = (
        f"{model} has no results in {study.name}: {row['error'].rstrip('.')}."
        for study in studies
        for model, row in study.models.items()
        if row["error"]
    )
    caption = sentences(
        "Brackets give 95% confidence intervals.",
        when("locked" in cuts, "Sensitivity and specificity are at a threshold locked on training controls."),
        when("own" in cuts, "A model marked “own cut” keeps its own rule, whatever specificity that gives."),
        *notes,
        *failed,
    )
    headings = ["Model", *(heading for heading, _ in columns.values())]
    return Table(key, title, caption, headings, rows, marks_of(studies))


def by_subgroup(query: Query, studies: Sequence[Study], metric: str, label: str) -> Figure:
    plots, is_cut = [], False
    for study in studies:
        counts = query(_TYPED, study.name) if study.is_origin else query(_CASES, study.name, study.lead)
        cases = dict(counts.iter_rows())
        for part, (fact, topic) in product(study.parts, _KINDS.items()):
            found = {
                name: (it, cases.get(subgroup, 0)) for name, (subgroup, it) in part.by(fact, metric).items()
            }
            commonest = sorted(found, key=lambda name: -found[name][1])[:_MOST_SUBGROUPS]
            dots = [
                charts.Dot(name, estimate, f"{number(estimate.value, '.0%')} of {count:,.0f}")
                for name, (estimate, count) in found.items()
                if name in commonest and count >= FEWEST_SHOWN
            ]
            if fact == "cancer_type":
                dots.sort(key=lambda dot: -(dot.estimate.value or 0))
            if dots and len(found) > 1:
                is_cut |= len(dots) < len(found)
                chart = charts.forest(dots, f"{label}, %", part.get(metric).value)
                plots.append(Plot(part.titled(topic, is_of_lead=True), study.marks, chart))
    caption = sentences(
        "Bars give 95% confidence intervals, and the dotted line is for all cases.",
        when(is_cut, f"Only kinds with {FEWEST_SHOWN} or more cases are shown, up to {_MOST_SUBGROUPS}."),
    )
    return Figure("subgroups", f"{label} by kind of case", caption, plots)


def _details(studies: Sequence[Study]) -> Table:
    rows: list[Row] = []
    notes = []
    for part in (part for study in studies for part in study.parts):
        if note := part.get("sensitivity_at_specificity").note:
            notes.append(when(part.title, f"{part.title}. ") + note)
        study, target = part.study, share(part.study.record["specificity"] or USUAL_SPECIFICITY)
        own = [
            [name.format(target=target), part.get(metric).text(form)]
            for metric, (name, form) in _DETAILS.items()
            if part.get(metric).value is not None
        ]
        sexes = part.by("sex", "auc")
        for sex, (subgroup, _) in sexes.items() if len(sexes) > 1 else ():
            own += [
                [f"{name}, {sex}", study.get(it, subgroup).text(form)] for it, (name, form) in RATES.items()
            ]
        rows += under(part.lead_title, own)
    caption = sentences(
        "A figure read off the curve uses a cut-off chosen on the held-out scores: it ranks models, and no "
        "locked threshold is promised to reach it. An AUC within a stratum compares only cases and controls "
        "who share that stratum, so the stratum itself cannot raise it.",
        *notes,
    )
    columns = ["", "Estimate (95% CI)"]
    return Table("details", "The lead model in detail", caption, columns, rows, marks_of(studies))


def _comparisons(query: Query, studies: Sequence[Study]) -> Table:
    rows: list[Row] = []
    for study in studies:
        differences = {}
        for row in query(
            "FROM comparisons WHERE study = $1 AND $2 IN (model, versus)", study.name, study.lead
        ).to_dicts():
            value, low, high = row["difference"], row["low"], row["high"]
            if row["versus"] == study.lead:
                value, low, high = (None if it is None else -it for it in (value, high, low))
            other = row["model" if row["versus"] == study.lead else "versus"]
            differences[row["subgroup"], other, row["metric"]] = Estimate(value, low, high), row["p_value"]
        for part in study.parts:
            own = []
            for other in part.models:
                if (part.group, other, "auc") in differences:
                    area, p = differences[part.group, other, "auc"]
                    rates = (differences[part.group, other, it][0] for it in ("sensitivity", "specificity"))
                    points = (it.text(".1%").replace("%", "") for it in rates)
                    own.append([f"{study.lead} less {other}", area.text(".3f"), p_value(p), *points])
            rows += under(part.title, own)
    caption = (
        "Differences on the same held-out samples, with 95% confidence intervals. The p-values are for the "
        "AUC, two-sided, and not corrected for the number of comparisons."
    )
    columns = ["", "AUC", "p", "Sensitivity, points", "Specificity, points"]
    return Table("comparisons", "Paired comparisons", caption, columns, rows, marks_of(studies))
