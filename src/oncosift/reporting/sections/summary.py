"""The top of the page: the answer in plain words."""

from collections.abc import Iterator
from dataclasses import replace

from oncosift.lists import series
from oncosift.reporting.evidence import Evidence
from oncosift.reporting.page import Headline, Page, Text
from oncosift.reporting.phrases import capital, number, sentences, share, when
from oncosift.reporting.sections import audit, methods, panel
from oncosift.reporting.sections.performance import RATES, TOPS
from oncosift.reporting.study import PUBLISHED, SIMULATED, Part, Study
from oncosift.study.contenders import AGE_SEX, BEST_MARKER
from oncosift.study.design import USUAL_MODEL

_MOST_PARTS = 6


def opening(evidence: Evidence) -> Page:
    main = evidence.main
    parts = [part for study in evidence.headliners for part in _leading(study)]
    date = main.record["created_at"]
    byline = f"Study {main.name} · cohort {main.cohort}" + (f" · {date.day} {date:%B %Y}" if date else "")
    summary = [
        Text(sentences(*map(_found, parts), _lead_reason(evidence)), "What was found."),
        Text(_tested(evidence), "How it was tested."),
        Text(_audited(evidence), "What the audit saw."),
        *_besides(evidence),
    ]
    return Page(title(main), byline, list(_warnings(evidence)), list(map(_headline, parts)), summary)


def title(study: Study) -> str:
    kind = study.design.get("case_type")
    aim = f"tells {kind} from other cancers" if kind else "detects cancer"
    work = "External validation" if study.is_external else "Development and internal validation"
    test = "panel" if study.record["kind"] == "panel" else "model"
    return f"{work} of a blood-marker {test} that {'names the type of a cancer' if study.is_origin else aim}"


def _leading(study: Study) -> list[Part]:
    """Each group with results, or everyone where the groups are too many for a summary."""
    parts = [part for part in study.parts if study.lead in part.models]
    return parts if 0 < len(parts) <= _MOST_PARTS else [Part(study, "all")]


def _warnings(evidence: Evidence) -> Iterator[Text]:
    if evidence.main.record["is_simulated"]:
        yield Text("These results are no evidence about any real test.", f"{SIMULATED}.")
    for study in evidence.studies:
        if verdict := study.record["verdict"]:
            yield Text(verdict, "Verdict." if len(evidence.studies) == 1 else f"Verdict on {study.name}.")
    if evidence.main.record["is_published"]:
        text = sentences(
            "Figures with this label follow a paper's choices, not the safe defaults, and can be optimistic.",
            when(
                len(evidence.detections) > 1, "The default evaluation of the same models stands beside them."
            ),
        )
        yield Text(text, f"{PUBLISHED}.")


def _headline(part: Part) -> Headline:
    figures = []
    for metric, (name, form) in (TOPS if part.study.is_origin else RATES).items():
        value, low, high = part.get(metric)[:3]
        bounds = f"95% CI {number(low, form).rstrip('%')} to {number(high, form).rstrip('%')}"
        figures.append((name, number(value, form), when(low is not None, bounds)))
    return Headline(part.lead_title, [SIMULATED] * bool(part.study.record["is_simulated"]), figures)


def _found(part: Part) -> str:
    study, (cases, controls) = part.study, part.study.classes
    who = f"{part.title}: {study.lead}" if part.title else f"The model {study.lead}"
    if study.is_origin:
        return (
            f"{who} ranked the true type first in {part.get('top1').prose('.1%')} of held-out cases, and "
            f"first or second in {part.get('top2').prose('.1%')}, among "
            f"{study.sizes[part.group]['classes']} types."
        )
    found, cleared, area = (part.get(metric) for metric in ("sensitivity", "specificity", "auc"))
    text = (
        f"{who} found {number(found.value, '.1%')} of held-out {cases} and cleared "
        f"{number(cleared.value, '.1%')} of {controls}, with an AUC of {number(area.value, '.3f')}."
    )
    if area.low is not None and area.low <= 0.5:
        text += " That AUC is not clearly better than chance."
    target = study.record["specificity"]
    if study.models[study.lead]["cut"] == "locked" and target and (cleared.high or 1) < target:
        text += f" Its specificity fell clearly short of the target, {share(target)}."
    if baselines := _baselines(part):
        text += f" For comparison, {baselines}."
    return text


def _baselines(part: Part) -> str:
    names = {BEST_MARKER: "the best single marker", AGE_SEX: "age and sex alone"}
    return series(
        f"{name} had an AUC of {number(part.get('auc', model).value, '.3f')}"
        for model, name in names.items()
        if model in part.models and model != part.study.lead
    )


def _lead_reason(evidence: Evidence) -> str:
    study = evidence.main
    rivals = [model for model in study.ranked if not study.models[model]["is_baseline"]]
    if evidence.is_lead_named:
        return f"The report leads with {study.lead} by the author's choice."
    if study.record["kind"] == "panel":
        return f"Here {study.lead} uses the recommended panel only."
    if study.lead == USUAL_MODEL:
        return when(
            len(rivals) > 1, f"The report leads with {USUAL_MODEL}, the default model, whatever its rank."
        )
    if not rivals:
        return "Only baselines have results, so the report leads with the best of them."
    return when(
        len(rivals) > 1,
        f"The report leads with {study.lead}, the best of {len(rivals)} models on the held-out samples"
        f"{when(study.record['is_published'], ' as published')}, a choice that flatters it a little.",
    )


def _tested(evidence: Evidence) -> str:
    first, *others = evidence.headliners
    testing = methods.testing(first)
    return sentences(
        methods.data(first),
        f"{first.title}: {testing[0].lower()}{testing[1:]}" if first.title else testing,
        _scope(first),
        *(f"{capital(study.record['evaluation'].removeprefix('simulated data, '))}." for study in others),
    )


def _scope(study: Study) -> str:
    """What changes the meaning of a study's figures: whom it was confined to, or that it was refitted."""
    is_refitted = study.is_external and study.record["parent"]
    return sentences(
        *(note for note in study.notes if note.startswith("Only ")),
        when(is_refitted, "The models were refitted for this, on markers that both cohorts have."),
    )


def _audited(evidence: Evidence) -> str:
    if evidence.findings.is_empty():
        return f"The cohort has not been audited. Run: oncosift audit {evidence.main.cohort}"
    shortcuts = evidence.findings.filter("is_shortcut")["finding"]
    if shortcuts.is_empty():
        return "It looked for things other than biology that predict the outcome, and found no shortcut."
    study = evidence.headliners[0]
    mixed, held = (study.get(metric).value for metric in ("auc_random_folds", "auc"))
    optimism = (
        f"On random folds, which let a model learn the batches, {study.lead} would have shown an AUC of "
        f"{number(mixed, '.3f')} in place of {number(held, '.3f')}."
    )
    is_of_types = study.is_origin or study.design.get("case_type")
    return sentences(
        when(is_of_types, "Its outcome is case or control, not the type."),
        *map(audit.finding, shortcuts),
        when(mixed is not None, optimism),
    )


def _besides(evidence: Evidence) -> Iterator[Text]:
    def lead(topic: str, study: Study) -> str:
        labels = [mark.lower() for mark in study.marks if mark in (SIMULATED, PUBLISHED)]
        return f"{topic} ({', '.join([f'study {study.name}', *labels])})."

    for study in evidence.validations:
        yield Text(sentences(*map(_found, _leading(study)), _scope(study)), lead("In another cohort", study))
    if evidence.panel and (text := panel.recommendation(evidence.query, evidence.panel)):
        yield Text(text, lead("Which markers to pay for", evidence.panel))
    for study in evidence.origins:
        if study is not evidence.main:
            untitled = (Part(replace(study, title=""), part.group) for part in _leading(study))
            yield Text(sentences(*map(_found, untitled), _scope(study)), lead("Which cancer", study))
