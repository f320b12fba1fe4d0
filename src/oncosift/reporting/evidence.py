"""A study with everything that its report draws on: its parts, and its cohort's other studies."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import polars as pl

from oncosift.errors import OncosiftError, unknown
from oncosift.protocols import protocol_tables
from oncosift.reporting.phrases import when
from oncosift.reporting.study import PUBLISHED, Part, Query, Record, Study
from oncosift.warehouse.connection import Database
from oncosift.warehouse.query import answering

_STUDIES = """
    SELECT
        *,
        cohort IN (SELECT cohort FROM cohorts WHERE cohorts.is_simulated) AS is_cohort_simulated,
        cohort IN (SELECT cohort FROM samples WHERE batch_is_inferred) AS has_inferred_batches
    FROM studies ORDER BY created_at DESC, study"""
_DEFAULT = "Default evaluation"


@dataclass(frozen=True, eq=False)
class Evidence:
    query: Query
    main: Study
    is_lead_named: bool
    detections: list[Study]
    """The study itself if it detects, after a protocol's rerun under the default evaluation."""
    origins: list[Study]
    validations: list[Study]
    panel: Study | None
    protocol_tables: dict[str, pl.DataFrame]
    findings: pl.DataFrame

    @property
    def headliners(self) -> list[Study]:
        return self.detections or [self.main]

    @property
    def parts(self) -> list[Part]:
        return [part for study in self.detections for part in study.parts]

    @property
    def studies(self) -> list[Study]:
        shown = [*self.headliners, *self.validations, self.panel, *self.origins]
        return list(dict.fromkeys(study for study in shown if study))

    @property
    def cohort_marks(self) -> list[str]:
        """For a figure of the cohort, which no paper's choices shape."""
        marks = dict.fromkeys(mark for study in self.headliners for mark in study.marks)
        return [mark for mark in marks if mark != PUBLISHED]


@contextmanager
def open_evidence(name: str, model: str | None, db: Database) -> Iterator[Evidence]:
    """The evidence, whose `query` works until the block ends."""
    tables = protocol_tables(name, db=db)
    with answering(_STUDIES, db) as connection:

        def query(text: str, *params: object) -> pl.DataFrame:
            rows: pl.DataFrame = connection.sql(text, params=list(params) or None).pl()
            return rows

        records = {record["study"]: record for record in query(_STUDIES).to_dicts()}
        if name not in records:
            raise unknown("study", name, sorted(records))
        main = Study.read(query, records[name], model)
        _check_lead(main, model)
        yield _gather(query, main, model, list(records.values()), tables)


def _check_lead(study: Study, wanted: str | None) -> None:
    if wanted is not None and wanted not in study.models:
        raise unknown(f"model in {study.name!r} named", wanted, study.ranked)
    if wanted is not None and wanted != study.lead:
        reason = study.models[wanted]["error"] or ""
        raise OncosiftError(f"{wanted} has no results in {study.name!r}, so choose another --model. {reason}")
    if not study.lead:
        raise OncosiftError(f"No model has results in {study.name!r}. See `error` in study_models.")


def _gather(
    query: Query, main: Study, model: str | None, records: list[Record], tables: dict[str, pl.DataFrame]
) -> Evidence:
    def read(titled: list[tuple[Record, str]], wanted: str | None = main.lead) -> list[Study]:
        studies = (Study.read(query, record, wanted, title) for record, title in titled)
        return [study for study in studies if study.lead]

    def children(kind: str) -> list[Record]:
        found = (record for record in records if (record["parent"], record["kind"]) == (main.name, kind))
        return sorted(found, key=lambda record: (bool(record["is_published"]), record["study"]))

    def newest(kind: str, task: str) -> list[Study]:
        wanted = (main.cohort, kind, task)
        found = [record for record in records if (record["cohort"], record["kind"], record["task"]) == wanted]
        return read([(record, f"Study {record['study']}") for record in found[:1]], model)

    def side(record: Record) -> tuple[Record, str]:
        return record, PUBLISHED if record["is_published"] else _DEFAULT

    def external(record: Record) -> tuple[Record, str]:
        return record, f"Validation on {record['cohort']}" + when(record["is_published"], ", as published")

    detections, origins, panels = [], [main], []
    if not main.is_origin:
        detections = [*read(list(map(side, children("default")))), main]
        origins = read(list(map(side, children("origin"))))
        if not main.is_external and not main.design.get("case_type"):
            origins += newest("study", "origin")
            panels = [main] if main.record["kind"] == "panel" else newest("panel", "detection")
    return Evidence(
        query,
        main,
        model is not None,
        detections,
        origins,
        read(list(map(external, children("validation")))),
        next(iter(panels), None),
        tables,
        query("FROM audit_findings WHERE cohort = ?", main.cohort),
    )
