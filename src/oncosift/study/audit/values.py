"""Results that are too alike, or too good, to be real."""

import numpy as np

from oncosift.stats.duplicates import duplicate_groups
from oncosift.stats.encoding import chance_of_auc
from oncosift.stats.roc import auc
from oncosift.study.audit.examiner import SIGNIFICANCE, Examiner, Finding, naming

_TOO_GOOD = 0.99


def duplicates(examiner: Examiner) -> Finding:
    action = "Samples with identical results are dealt as one person, so none is tested on its own copy."
    groups = duplicate_groups(examiner.cohort.values, examiner.cohort.censoring)
    sizes, cases = np.bincount(groups), np.bincount(groups, examiner.is_case)
    copies = len(groups) - len(sizes)
    if not copies:
        return Finding("No two samples agree more closely than chance explains.", action, count=0)
    text = f"Samples that repeat another's results exactly: {copies:,}."
    if conflicts := int(((cases > 0) & (cases < sizes)).sum()):
        text += f" Sets of copies that hold both a case and a control: {conflicts:,}."
    one_person = np.empty(len(sizes), np.intp)
    one_person[groups] = examiner.people
    spans_people = bool((one_person[groups] != examiner.people).any())
    if not spans_people:
        text += " Each copy is the same person's."
    return Finding(text, action, spans_people, count=copies)


def separation(examiner: Examiner) -> Finding:
    action = (
        "A marker stays an input however well it does. If one records the diagnosis or was measured "
        "differently in cases, ingest again with --ignore."
    )
    cohort, areas, suspects = examiner.cohort, {}, {}
    for marker, values, censoring in zip(cohort.markers, cohort.values.T, cohort.censoring.T, strict=True):
        collapsed = np.where(censoring == 0, values, np.copysign(np.inf, censoring))
        is_known = ~np.isnan(collapsed)
        area = auc(examiner.is_case[is_known], collapsed[is_known])
        if np.isnan(area):
            continue
        areas[marker] = area = max(area, 1 - area)
        if area >= _TOO_GOOD:
            # Every marker had its chance, in both directions.
            chance = chance_of_auc(area, *examiner.count_people(is_known), is_cross_validated=False)
            if (p_value := 2 * len(cohort.markers) * chance) < SIGNIFICANCE:
                suspects[marker] = p_value
    if not areas:
        return Finding("No marker was measured in both cases and controls.", action, count=0)
    ranked = sorted(suspects or areas, key=areas.__getitem__, reverse=True)
    best, area = ranked[0], areas[ranked[0]]
    if not suspects:
        text = f"No marker is clearly too good to be real. The best is {best} (AUC {area:.3f})."
        return Finding(text, action, auc=area, subject=best, count=0)
    text = f"Cases and controls are all but fully separated by {naming(ranked)} (AUC {area:.3f})."
    return Finding(text, action, True, area, suspects[best], naming(ranked), len(ranked))
