"""The model contract, one function per rule. A rule's docstring says how to mend a model that breaks it."""

import json
from dataclasses import fields, replace
from inspect import get_annotations

import numpy as np

from oncosift.arrays import BELOW
from oncosift.plugin.check_bench import Bench, auc, require, same, stored, with_cells
from oncosift.plugin.features import Column


def declaration(bench: Bench) -> None:
    """Put `@dataclass(frozen=True)` on the class, and list `detection`, `origin` or both in `tasks`."""
    kind = type(bench.model)
    annotated = {name for name, hint in get_annotations(kind).items() if "ClassVar" not in str(hint)}
    lost = sorted(annotated - {field.name for field in fields(kind)})
    require(not lost, f"{', '.join(lost)} cannot be set as an option")
    require(kind.tasks and set(kind.tasks) <= {"detection", "origin"}, f"`tasks` is {kind.tasks!r}")


def finite_scores(bench: Bench) -> None:
    """Return a finite score for each row from `score`. Copy `features.matrix` before you change it."""
    require(len(bench.scores), "There are no scores")


def direction(bench: Bench) -> None:
    """Give cases (label 1) the higher scores. For origin, put the columns in the order of the labels."""
    scores, labels = bench.scores, bench.unseen.labels
    found = auc(scores if bench.task == "detection" else scores[:, 1], labels)
    require(found > 0.7, f"The AUC is {found:.2f} on a cohort where every marker is strong")


def same_seed(bench: Bench) -> None:
    """Take all randomness from `np.random.default_rng(training.seed)`, and use none in `score`."""
    again = bench.score(bench.fit(bench.cohort()), bench.unseen)
    require(np.array_equal(again, bench.scores), "Two fits with one seed gave different scores")


def storage(bench: Bench) -> None:
    """Return all that `fit` learns, as numbers, text, bytes, numeric arrays, lists and text-keyed dicts."""
    fitted = bench.fit(bench.cohort())
    before, kept = bench.score(fitted, bench.unseen), stored(fitted)
    require(same(bench.score(kept, bench.unseen), before), "The stored state gives other scores")
    bench.fit(bench.cohort(effect=-1, seed=2))
    require(same(bench.score(kept, bench.unseen), before), "Fitting another cohort changed the scores")


def other_rows(bench: Bench) -> None:
    """Learn means, ranks and ranges in `fit`. In `score`, work on each row alone."""
    together = bench.score(bench.fitted, bench.unseen)
    for rows in (np.array([3]), np.flatnonzero(bench.unseen.labels == 1)):
        alone = bench.score(bench.fitted, bench.unseen.take(rows))
        require(same(alone, together[rows]), "A row's score depends on which other rows are scored")


def row_order(bench: Bench) -> None:
    """Return the scores in the order of the rows given, and never use a row's position."""
    rows = np.random.default_rng(0).permutation(len(bench.unseen))
    forward, shuffled = (bench.score(bench.fitted, part) for part in (bench.unseen, bench.unseen.take(rows)))
    require(same(shuffled, forward[rows]), "Shuffling the rows changed their scores")


def missing_values(bench: Bench) -> None:
    """Allow for tied and constant inputs, which filled and censored cells leave. Never score a gap."""
    cohort = bench.cohort()
    values, limits = cohort.features.matrix, np.median(cohort.features.matrix, axis=0)
    censoring = np.where(values < limits, BELOW, 0).astype(np.int8)
    for blank in (np.arange(len(limits)) == 0, np.ones(len(limits), bool)):
        filled = np.broadcast_to(blank, values.shape)
        matrix = np.where(filled, 1.0, np.maximum(values, limits))
        measured = np.select([filled, censoring == BELOW], [np.nan, -np.inf], values)
        bench.try_on(with_cells(cohort, matrix=matrix, censoring=censoring * ~filled, measured=measured))
    if bench.model.sees_measured and bench.task == "detection":
        noise = [bench.cohort((200, 200), effect=0, seed=seed) for seed in (0, 1)]
        gaps = np.random.default_rng(0).random(noise[0].features.matrix.shape) < 0.7
        seen, unseen = (
            with_cells(
                part, measured=np.where(gaps & (part.labels[:, None] == 0), np.nan, part.features.matrix)
            )
            for part in noise
        )
        found = auc(bench.score(bench.fit(seen), unseen), unseen.labels)
        require(abs(found - 0.5) < 0.12, f"The AUC is {found:.2f} from which cells were missing alone")


def negative_values(bench: Bench) -> None:
    """Allow for zero and negative values, as on a log scale: use `learn_scaling`, or arcsinh for log."""
    cohort = bench.cohort()
    bench.try_on(with_cells(cohort, matrix=np.log(cohort.features.matrix).round(1)))


def tiny_cohorts(bench: Bench) -> None:
    """Shrink settings to suit few rows. Use `training.folds`, which is empty where a class has one person."""
    for sizes in ((8, 1), (27, 3)):
        bench.try_on(bench.cohort(sizes))
    scores = bench.score(bench.fit(bench.cohort((15, 15), effect=3)), bench.unseen)
    require(np.ptp(scores, axis=0).any(), "Every score is the same after a fit on 30 rows")


def many_classes(bench: Bench) -> None:
    """For origin, return one probability for each row and each of `training.classes`, or drop the task."""
    origin = replace(bench, task="origin")
    origin.try_on(origin.cohort((20, 20)))
    fitted, unseen = stored(origin.fit(origin.cohort((30, 30, 30, 1), 3))), origin.cohort((30,) * 4, 3, 1)
    right = (origin.score(fitted, unseen).argmax(axis=1) == unseen.labels).mean()
    require(right > 0.35, f"Only {right:.0%} of four well-separated classes came out right")


def out_of_fold(bench: Bench) -> None:
    """Select and fit afresh within each of `training.folds`, or leave `Fitted.out_of_fold` out."""
    if bench.fitted.out_of_fold is None or bench.task != "detection":
        return
    wide = replace(bench, columns=(*bench.columns, *(Column(f"noise {place}") for place in range(300))))
    noise = wide.cohort((80, 80), effect=0)
    scores = np.asarray(wide.fit(noise).out_of_fold, float)
    require(scores.shape == (len(noise),) and np.isfinite(scores).all(), "Not one finite score per row")
    found = auc(scores, noise.labels)
    require(found < 0.7, f"The out-of-fold AUC is {found:.2f} on pure noise")
    found = auc(np.asarray(bench.fitted.out_of_fold), bench.cohort().labels)
    require(found > 0.7, f"The out-of-fold AUC is {found:.2f} where every marker is strong")


def extras(bench: Bench) -> None:
    """`explain` gives finite rows by columns, `cut` a number or None, and `diagnostics` plain values."""
    json.dumps({name: [dict(row) for row in rows] for name, rows in bench.fitted.diagnostics.items()})
    require(not isinstance(bench.fitted.notes, str), "`notes` is one text, not a list of sentences")
    if bench.task == "detection":
        kept, features = stored(bench.fitted).state, bench.unseen.features
        cut, shares = bench.model.cut(kept), bench.model.explain(kept, features)
        require(not bench.model.keeps_own_cut if cut is None else np.isfinite(cut), f"The cut is {cut}")
        is_sound = shares is None or (np.shape(shares) == features.matrix.shape and np.isfinite(shares).all())
        require(is_sound, "The explanation is not a finite number for each row and column")


RULES = (
    declaration,
    finite_scores,
    direction,
    same_seed,
    storage,
    other_rows,
    row_order,
    missing_values,
    negative_values,
    tiny_cohorts,
    many_classes,
    out_of_fold,
    extras,
)
