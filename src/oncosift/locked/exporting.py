"""Refit a study's model on all of its samples, and write it to a file."""

import logging
from dataclasses import replace
from pathlib import Path

from oncosift.errors import OncosiftError
from oncosift.files import check_output
from oncosift.lists import listing
from oncosift.locked.estimator import LockedModel
from oncosift.locked.frozen import Frozen
from oncosift.locked.refitting import StoredStudy
from oncosift.locked.scoring import Scoring
from oncosift.locked.storage import is_model_file, write_model
from oncosift.options import build
from oncosift.study.execution import execute
from oncosift.study.results import failures
from oncosift.study.workers import workers
from oncosift.warehouse.connection import Database, locate

log = logging.getLogger(__name__)


def export(
    study: str,
    output: str | Path,
    *,
    model: str | None = None,
    origin: str | None = None,
    origin_model: str | None = None,
    prevalence: float | None = None,
    jobs: int | None = None,
    db: Database = None,
) -> LockedModel:
    """Write a locked model to `output`, and return it.

    `model` defaults to `sift`, or else to the study's only model. `origin` names an origin study whose model
    will give the likeliest types of each positive call. `prevalence` overrides the study's.
    """
    target = check_output(output, warehouse=locate(db), replaces=("a model file", is_model_file))
    if origin_model and not origin:
        raise OncosiftError("--origin-model chooses among the models of an origin study. Add --origin STUDY.")
    prevalence = build(Scoring, {"prevalence": prevalence}, "export").prevalence
    first = StoredStudy.read(study, db)
    if first.design.task == "origin" and (origin or prevalence):
        raise OncosiftError(
            f"{study!r} is an origin study. --origin and --prevalence need a detection study."
        )
    wanted = [(first, first.contender(model or first.usual_model("--model")))]
    if origin:
        second = StoredStudy.read(origin, db)
        if second.design.task != "origin":
            raise OncosiftError(
                f"--origin needs a study that ran with --task origin, and {origin!r} did not."
            )
        wanted.append((second, second.contender(origin_model or second.usual_model("--origin-model"))))

    plans, parts = [stored.plan([contender]) for stored, contender in wanted], []
    with workers(jobs, None) as pool:
        for (stored, _), plan, fits in zip(wanted, plans, execute(plans, pool, True), strict=True):
            for name, error in failures(plan, fits).items():
                raise OncosiftError(f"{name} could not be fitted on all of {stored.name!r}: {error}")
            frozen = stored.freeze(plan, fits)
            if not frozen.is_origin:
                scorers = {name: it.narrowed(plan.groups[name].cohort) for name, it in frozen.scorers.items()}
                record = replace(frozen.record, prevalence=prevalence or frozen.record.prevalence)
                frozen = Frozen(record, scorers)
            parts.append(frozen)
    locked = LockedModel(parts[0], parts[1] if origin else None, path=target)
    write_model(target, locked.main, locked.origin)
    for part in parts:
        _describe(part)
    log.info("Wrote %s.", target)
    return locked


def _describe(frozen: Frozen) -> None:
    frozen.announce()
    markers = [f"{marker} ({unit})" if unit else marker for marker, unit in frozen.units.items()]
    needs = listing([*frozen.facts, *markers], 50)
    log.info("Refitted on %s samples. It needs: %s.", f"{frozen.record.samples:,}", needs)
    if not frozen.is_origin and (reason := frozen.why_no_risk(frozen.record.prevalence)):
        log.info("It gives no risk as it stands: %s.", reason)
    if any(scorer.model.keeps_training_rows for scorer in frozen.scorers.values()):
        log.warning(
            "%s keeps training rows: the file holds people's marker values, though no IDs. "
            "Share it only as you would share the cohort.",
            frozen.record.model,
        )
