"""Who is in a study: exclusions, classes, groups, and the batches that can be compared."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from oncosift.arrays import Bools
from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError, unknown
from oncosift.lists import listing
from oncosift.stats.duplicates import duplicate_groups
from oncosift.stats.groups import joined, numbered
from oncosift.study.design import Design
from oncosift.study.inputs import fact, find_markers

CONFOUNDED = (
    "Batch and outcome cannot be told apart in this cohort, so no evaluation can separate them: "
    "these figures may measure the batches and not the disease."
)
FEWEST_PEOPLE = 4
_MOST_GROUPS = 50


@dataclass
class Population:
    """Each group is a cohort whose samples also have `subgroup`, `label` and `in_batch`."""

    groups: dict[str, Cohort] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    verdict: str | None = None

    def keep(self, cohort: Cohort, wanted: pl.Series | Bools, reason: str) -> Cohort:
        rows = np.flatnonzero(np.asarray(wanted))
        if len(rows) == len(wanted):
            return cohort
        self.notes.append(f"Left out {len(wanted) - len(rows):,} samples {reason}.")
        return cohort.take(rows)


def gather(cohort: Cohort, design: Design) -> Population:
    if cohort.samples.is_empty():
        raise OncosiftError("There are no samples to study.")
    population = Population()
    cohort = _join_duplicates(population, cohort)
    if design.markers:
        cohort = cohort.select(find_markers(cohort, design.markers))
    for name, unwanted in design.exclude.items():
        values = fact(cohort, name).cast(pl.String)
        known = values.drop_nulls().unique().sort()
        for value in unwanted:
            if value.casefold() not in map(str.casefold, known):
                raise unknown(f"value of {name}", value, known)
        matches = values.is_in([text for text in known if text.casefold() in map(str.casefold, unwanted)])
        cohort = population.keep(cohort, ~matches.fill_null(False), f"whose {name} is {listing(unwanted)}")
    groups = _grouped(population, _labelled(population, cohort, design), design.by)
    for name, markers in design.group_markers.items():
        if name not in groups:
            raise unknown("group", name, groups)
        groups[name] = groups[name].select(find_markers(groups[name], markers))
    for name, group in groups.items():
        where = "" if name == "all" else f" in {name}"
        group = _measured(population, group.with_columns(subgroup=pl.lit(name)), where)
        if design.task == "origin":
            is_common = pl.col("person_id").n_unique().over("label") >= FEWEST_PEOPLE
            rare = listing(group.samples.filter(~is_common)["label"].unique().sort())
            reason = f"of types with under {FEWEST_PEOPLE} people{where} ({rare})"
            group = population.keep(group, group.samples.select(is_common).to_series(), reason)
        _check_classes(group, design, where)
        population.groups[name] = _comparable(population, group, design, where)
    return population


def _join_duplicates(population: Population, cohort: Cohort) -> Cohort:
    """Samples with identical results are one person's, whatever their IDs say."""
    persons = numbered(cohort.samples["person_id"])
    together = joined(persons, duplicate_groups(cohort.values, cohort.censoring))
    if (merged := persons.max() + 1 - len(np.unique(together))) == 0:
        return cohort
    population.notes.append(
        f"{merged:,} samples repeat another person's results, and are held out with them."
    )
    return cohort.with_columns(pl.col("person_id").min().over(pl.Series(together)))


def _labelled(population: Population, cohort: Cohort, design: Design) -> Cohort:
    if design.task == "origin" or design.case_type:
        cohort = cohort.take(np.flatnonzero(cohort.samples["is_case"]))
        types = cohort.samples["cancer_type"]
        if types.drop_nulls().n_unique() < 2:
            raise OncosiftError(
                f"Telling types apart needs cases of two or more, and {cohort.name!r} has fewer."
            )
        cohort = population.keep(cohort, types.is_not_null(), "with no cancer type")
        if design.task == "origin":
            return cohort.with_columns(label=pl.col("cancer_type"))
        if design.case_type not in types:
            raise unknown("cancer type", str(design.case_type), types.drop_nulls().unique().sort())
        cohort = cohort.with_columns(is_case=pl.col("cancer_type") == design.case_type)
    return cohort.with_columns(label=pl.when("is_case").then(pl.lit("case")).otherwise(pl.lit("control")))


def _grouped(population: Population, cohort: Cohort, by: str | None) -> dict[str, Cohort]:
    if by is None:
        return {"all": cohort}
    if not 0 < (count := fact(cohort, by).drop_nulls().n_unique()) <= _MOST_GROUPS:
        raise OncosiftError(f"{by} has {count:,} distinct values, and --by needs 1 to {_MOST_GROUPS}.")
    cohort = population.keep(cohort, fact(cohort, by).is_not_null(), f"with no {by}")
    values = fact(cohort, by)
    if cohort.samples.select(pl.col("label").n_unique().over(values).max()).item() < 2:
        raise OncosiftError(f"No group of {by} has two classes to tell apart. Choose another --by.")
    return {
        f"{values.name}={each}": cohort.take(np.flatnonzero(values == each))
        for each in values.unique().sort()
    }


def _measured(population: Population, group: Cohort, where: str) -> Cohort:
    """Drop the markers and the samples that have no result at all, as PSA has none among women."""
    has_result = group.has_result
    absent = [
        marker for marker, seen in zip(group.markers, np.any(has_result, axis=0), strict=True) if not seen
    ]
    if absent:
        population.notes.append(f"Not measured{where}: {listing(absent)}.")
        group = group.select([marker for marker in group.markers if marker not in set(absent)])
    sexes = [group.samples["sex"].eq_missing(sex).to_numpy() for sex in ("female", "male")]
    if min(map(np.count_nonzero, sexes)) >= 2 * FEWEST_PEOPLE and not has_result.all():
        women, men = (group.has_result[rows].any(axis=0) for rows in sexes)
        if one_sided := [
            marker for marker, differs in zip(group.markers, women != men, strict=True) if differs
        ]:
            population.notes.append(
                f"Measured in one sex only, and so made up for the other: {listing(one_sided)}. "
                "--by sex gives each sex a test on its own markers."
            )
    return population.keep(group, np.any(has_result, axis=1), f"with no result{where}")


def people_per_class(samples: pl.DataFrame) -> dict[str, int]:
    return dict(samples.group_by("label").agg(pl.col("person_id").n_unique()).iter_rows())


def _check_classes(group: Cohort, design: Design, where: str) -> None:
    people = people_per_class(group.samples)
    cure = f" Leave that group out with --exclude '{where.removeprefix(' in ')}'." if where else ""
    if design.task == "origin" and len(people) < 2:
        raise OncosiftError(f"Origin needs two types with {FEWEST_PEOPLE} or more people each{where}.{cure}")
    for label in ("case", "control") if design.task == "detection" else ():
        if people.get(label, 0) < FEWEST_PEOPLE:
            raise OncosiftError(
                f"The class {label!r} has {people.get(label, 0)} people{where}, "
                f"and a study needs at least {FEWEST_PEOPLE}.{cure}"
            )


def _comparable(population: Population, group: Cohort, design: Design, where: str) -> Cohort:
    """Decide whether the group's batches can be held out, and mark that in `in_batch`."""
    batch = group.samples["batch"].fill_null("")
    counts = group.samples.group_by(batch, "label").len().sort("batch", "label")
    by_person = group.with_columns(in_batch=False)
    if batch.n_unique() == 1:
        return by_person
    # Only samples that share a batch with another class can tell disease from batch.
    informative = group.samples.height - counts.group_by("batch").agg(pl.max("len"))["len"].sum()
    if informative < 3 and group.samples.height >= 3 * batch.n_unique():
        population.verdict = CONFOUNDED
    if design.hold_out == "people":
        return by_person
    elsewhere = pl.sum("len").over("label") - pl.col("len")
    hoards = counts.filter(elsewhere < pl.max_horizontal(FEWEST_PEOPLE, pl.sum("len").over("label") // 10))
    # Origin can do without one rare type in one fold. Detection cannot do without a class.
    if hoards.height < (1 if design.task == "detection" else counts["label"].n_unique()):
        return group.with_columns(in_batch=True)
    name, label = hoards.row(0)[:2]
    inside = people_per_class(group.samples.filter(batch == name))
    if len(inside) < 2 or min(inside.values()) < FEWEST_PEOPLE:
        population.verdict = CONFOUNDED
        return by_person
    reason = (
        f"outside the batch {name!r}{where}. That batch has nearly all of the class {label!r}, "
        "so it cannot be held out, and only its own samples can be compared fairly"
    )
    return population.keep(by_person, batch == name, reason)
