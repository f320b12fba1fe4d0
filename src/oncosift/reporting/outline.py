"""The order of the report's sections."""

from oncosift.reporting.evidence import Evidence
from oncosift.reporting.page import Page
from oncosift.reporting.sections import (
    audit,
    cohort,
    methods,
    origin,
    panel,
    performance,
    protocol,
    risk,
    summary,
    tripod,
)


def compose(evidence: Evidence) -> Page:
    page = summary.opening(evidence)
    page.add("Cohort", cohort.blocks(evidence))
    page.add("Detection", performance.blocks(evidence))
    page.add("Cancer type", origin.blocks(evidence) if evidence.main.is_origin else ())
    page.add("Shortcuts", audit.blocks(evidence))
    page.add("Risk and benefit", risk.blocks(evidence))
    page.add("External validation", performance.external(evidence))
    page.add("Markers", panel.importance(evidence))
    page.add("Panel", panel.blocks(evidence))
    page.add("Cancer type", () if evidence.main.is_origin else origin.blocks(evidence))
    page.add(f"The protocol {evidence.main.record['protocol']}, as published", protocol.blocks(evidence))
    page.add("Methods", methods.blocks(evidence))
    page.add("TRIPOD+AI checklist", tripod.blocks(evidence, page))
    return page
