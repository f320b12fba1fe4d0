"""A study as one self-contained web page, for reviewers."""

from pathlib import Path

from oncosift.files import check_output, replacing
from oncosift.reporting.evidence import open_evidence
from oncosift.reporting.outline import compose
from oncosift.reporting.rendering import render
from oncosift.warehouse.connection import Database, locate

__all__ = ["report"]


def report(study: str, output: str | Path, *, model: str | None = None, db: Database = None) -> Path:
    """Write a study's report, and return its path.

    `model` is the one that the report leads with: by default `sift`, else the best that is not a baseline.
    """
    target = check_output(output, (".html", ".htm"), warehouse=locate(db))
    with open_evidence(study, model, db) as evidence:
        page = compose(evidence)
    # Drawing is the slow part, and by now the warehouse is free again.
    text = render(page)
    with replacing(target) as scratch:
        scratch.write_text(text, encoding="utf-8")
    return target
