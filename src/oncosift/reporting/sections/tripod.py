"""The TRIPOD+AI checklist (Collins et al., BMJ 2024;385:e078378), filled in as far as the record goes."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files

from oncosift.lists import series
from oncosift.reporting.evidence import Evidence
from oncosift.reporting.page import Block, Checklist, Item, Page, Text
from oncosift.reporting.phrases import counted, sentences, when
from oncosift.reporting.sections import methods


def blocks(evidence: Evidence, page: Page) -> Iterator[Block]:
    answers = _answers(evidence, page)
    listed = tomllib.loads((files("oncosift.reporting") / "templates" / "tripod.toml").read_text("utf-8"))
    parts = {
        heading: [
            Item(number, item["topic"], answers.get(number, ""), item.get("rest", ""))
            for number, item in items.items()
        ]
        for heading, items in listed.items()
    }
    filled = counted(sum(map(bool, answers.values())), "entry", "entries")
    name = evidence.main.name + when(evidence.main.record["is_published"], ", as published,")
    yield Text(
        "Items are numbered as in TRIPOD+AI (Collins et al., BMJ 2024;385:e078378), whose own wording is "
        f"the one to check against. The record of the study {name} answers {filled} in whole or in part. "
        "The rest are the author's to supply."
    )
    yield Checklist(parts)


def _answers(evidence: Evidence, page: Page) -> dict[str, str]:
    study, query, cite = evidence.main, evidence.query, page.cite
    sources = query("SELECT file, sha256 FROM cohort_files WHERE cohort = ?", study.cohort)
    origin = series(f"{file} (SHA-256 {digest[:12]}…)" for file, digest in sources.iter_rows())
    outcomes = query(
        "SELECT DISTINCT outcome FROM samples WHERE cohort = ? AND is_case ORDER BY 1",
        study.cohort,
    ).drop_nulls()
    outcome = when(outcomes.height, f"Cases are the samples labelled {series(outcomes['outcome'])}.")
    if study.is_origin or study.design.get("case_type"):
        outcome = "The cancer type recorded for each case."
    excluded = [f"{name} is {series(values)}" for name, values in study.design.get("exclude", {}).items()]
    is_external = study.is_external or bool(evidence.validations)
    unchanged = (
        "No model was updated." if is_external else "Does not apply: there was no external evaluation."
    )
    batches, has_sexes = study.sizes["all"]["held_out_batches"], len(study.parts[0].by("sex", "auc")) > 1
    measures = (
        "Top-1, top-2 and balanced accuracy." if study.is_origin else "AUC, sensitivity and specificity."
    )
    return {
        "1": f"{page.title}.",
        "2": "The summary at the top of this report gives the design and the main results.",
        "4": "External evaluation of fitted models."
        if study.is_external
        else f"Development, with internal {when(is_external, 'and external ')}evaluation.",
        "5a": sentences(
            when(study.record["is_simulated"], "Simulated data."), when(origin, f"Read from {origin}.")
        ),
        "6b": when(excluded, f"Samples were left out where {'; '.join(excluded)}. {cite('flow')}"),
        "7": sentences(methods.limits(study), cite("audit")),
        "8a": outcome,
        "9a": methods.inputs(query, study),
        "9b": cite("markers"),
        "10": methods.data(study),
        "11": sentences(methods.missing(study), cite("flow", "markers")),
        "12a": methods.testing(study),
        "12b": sentences(methods.limits(study), cite("models")),
        "12c": sentences(methods.fitting(study), cite("models")),
        "12d": when(
            batches, "Whole batches were held out, so the figures are for batches not seen in training."
        ),
        "12e": sentences(measures, methods.statistics(study), cite("roc", "risk", "comparisons")),
        "12f": unchanged,
        "12g": f"Oncosift scored each sample with a model fitted without it. {methods.software(study)}",
        "13": methods.balance(study),
        "14": when(has_sexes, f"Performance is reported by sex. {cite('details')}"),
        "15": methods.thresholds(study),
        "16": "" if is_external else "Training and held-out samples came from one cohort.",
        "18f": methods.software(study),
        "20a": cite("flow"),
        "20b": cite("characteristics", "markers"),
        "20c": cite("characteristics", "external-cohort")
        if evidence.validations
        else when(not is_external, unchanged),
        "21": sentences(methods.data(study), cite("flow")),
        "23a": cite("performance", "details", "subgroups", "origin", "external"),
        "23b": when(cite("optimism"), cite("details", "optimism")),
        "24": unchanged,
        "26": sentences(study.record["verdict"], cite("audit")),
    }
