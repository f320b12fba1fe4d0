"""Test a study's models, or a locked file, on a cohort that they never saw."""

from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

import polars as pl

from oncosift.errors import OncosiftError, unknown
from oncosift.files import user_path
from oncosift.locked.binding import in_units
from oncosift.locked.estimator import LockedModel, load
from oncosift.locked.pairing import narrow_contender, narrow_study
from oncosift.locked.refitting import StoredStudy
from oncosift.locked.scoring import Scoring
from oncosift.locked.trial import Trial
from oncosift.study.audit import audit_rows, has_findings
from oncosift.study.execution import execute
from oncosift.study.inputs import Inputs
from oncosift.study.results import failures, fit_diagnostics
from oncosift.study.rows import Rows, merge
from oncosift.study.workers import workers
from oncosift.warehouse.changes import Change
from oncosift.warehouse.cohorts import load_cohort
from oncosift.warehouse.commit import check_free, commit
from oncosift.warehouse.connection import Database
from oncosift.warehouse.query import sql


def validate(
    source: str | Path | LockedModel,
    *,
    on: str,
    markers: str | Sequence[str] = (),
    models: str | Sequence[str] = (),
    marker: str | Sequence[str] = (),
    model: str | Sequence[str] = (),
    name: str | None = None,
    assume_units: bool = False,
    jobs: int | None = None,
    replace: bool = False,
    db: Database = None,
) -> pl.DataFrame:
    """Score the cohort `on`, store that as a study, and return its leaderboard.

    A study's `models` are refitted on the markers that both cohorts share, or on `markers`, which may include
    `age` and `sex`. A locked model, or its file, is used as it is.
    As in `run`, `marker` and `model` are other names for `markers` and `models`.
    """
    markers, models = (
        [each] if isinstance(each, str) else list(each) for each in (markers or marker, models or model)
    )
    kinds = _kinds(db)
    if name is not None:
        check_free("study", name, replace, db)
        if kinds.get(name, "validation") != "validation":
            raise OncosiftError(
                f"{name!r} is not a validation, so one cannot replace it. Choose another --name."
            )
    scoring = Scoring(explain="none", most_missing=None, assume_units=assume_units, jobs=jobs)
    outside, is_audited = load_cohort(on, db), has_findings(on, db)
    trial = Trial(outside, scoring)
    fingerprints = {on: trial.cohort.fingerprint}
    parent = protocol = trained_on = None
    if isinstance(source, str) and source in kinds:
        study = StoredStudy.read(source, db)
        parent, stem, trained_on, protocol = source, source, study.cohort.name, study.row["protocol"]
        tables = _of_study(study, trial, markers, models)
        fingerprints[study.cohort.name] = study.cohort.fingerprint
    else:
        if isinstance(source, str) and not user_path(source).exists():
            raise unknown("study or model file", source, kinds)
        if markers or models:
            raise OncosiftError(
                "A locked model is never refitted, so --marker and --model need a study's name."
            )
        locked = source if isinstance(source, LockedModel) else load(source)
        stem = locked.path.stem if locked.path else locked.record.study
        tables, trained_on = _of_file(locked, trial, db)

    name = _free_name(f"{stem}/on-{on}", replace, db) if name is None else name
    place = {"parent": parent, "trained_on": trained_on, "protocol": protocol}
    tables["studies"] = tables["studies"].with_columns(
        pl.lit(it, pl.String).alias(key) for key, it in place.items()
    )
    tables = {table: rows.with_columns(study=pl.lit(name)) for table, rows in tables.items()}
    tables |= {} if is_audited else audit_rows(outside)
    commit(Change("study", name, tables, replace, fingerprints), db)
    return sql("FROM leaderboard WHERE study = ?", [name], db=db)


def _kinds(db: Database) -> dict[str, str]:
    return dict(sql("SELECT study, kind FROM studies ORDER BY study", db=db).iter_rows())


def _free_name(usual: str, replace: bool, db: Database) -> str:
    kinds = _kinds(db)
    names = chain([usual], (f"{usual}-{number}" for number in count(2)))
    return next(name for name in names if name not in kinds or (replace and kinds[name] == "validation"))


def _refuse_training_cohort(trial: Trial, fingerprint: str) -> None:
    if trial.cohort.fingerprint == fingerprint:
        raise OncosiftError(
            f"{trial.cohort.name!r} is the cohort that the model was trained on, so its figures would be "
            "flattered. Validate on a cohort of other people."
        )


def _of_study(whole: StoredStudy, trial: Trial, markers: list[str], names: list[str]) -> Rows:
    _refuse_training_cohort(trial, whole.cohort.fingerprint)
    study = narrow_study(whole, trial.cohort, markers, trial.notes)
    inputs = Inputs.of(study.cohort, study.design.markers)
    # Units that cannot be matched are refused before any fitting.
    in_units(trial.cohort, dict(zip(inputs.markers, inputs.units, strict=True)), trial.scoring.assume_units)
    trial.admit(study.design, whole.cohort)
    plan = study.plan(
        [narrow_contender(study, name, trial.notes) for name in dict.fromkeys(names or study.sound_models)]
    )
    with workers(trial.scoring.jobs, None) as pool:
        (fits,) = execute([plan], pool, keep_models=True)
    errors = failures(plan, fits)
    failed = [f"{name} could not be refitted: {error.rstrip('.')}." for name, error in sorted(errors.items())]
    asked = [each for each in plan.contenders if not each.is_baseline] or plan.contenders
    if all(each.name in errors for each in asked):
        raise OncosiftError("\n".join(["No model gave results, so nothing was stored.", *failed]))
    trial.notes.extend(
        [*failed, f"The models are those of the study {study.name!r} ({study.row['evaluation']})."]
    )
    fits = [fit for fit in fits if fit.contender.name not in errors]
    frozen = [
        study.freeze(plan, [fit for fit in fits if fit.contender is contender])
        for contender in plan.contenders
        if contender.name not in errors
    ]
    return merge([trial.rows(frozen), *map(fit_diagnostics, fits)])


def _of_file(locked: LockedModel, trial: Trial, db: Database) -> tuple[Rows, str | None]:
    """The study's rows, and the training cohort's name if the warehouse has that cohort."""
    record = locked.record
    _refuse_training_cohort(trial, record.fingerprint)
    locked.main.announce()
    known = sql("SELECT cohort FROM cohorts WHERE fingerprint = ? ORDER BY 1", [record.fingerprint], db=db)
    trained_on = next(iter(known["cohort"]), None)
    trial.notes.append(f"The model and its threshold are as they were locked. {record.provenance}")
    if trained_on is None:
        trial.notes.append(
            f"The training cohort {record.cohort!r} is not in this warehouse, so samples that were also in "
            "training could not be looked for."
        )
    trial.admit(record.design, load_cohort(trained_on, db) if trained_on else None)
    return trial.rows([locked.main]), trained_on
