"""Everything about a study that is settled before the first fit."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.plugin.registry import Registry
from oncosift.stats.threshold import controls_needed
from oncosift.study.contenders import Contender, line_up
from oncosift.study.design import Design
from oncosift.study.group import Group
from oncosift.study.population import Population, gather
from oncosift.study.splits import Deal, Fold, check_folds, deal, read_folds

_SPECIFICITIES = (0.99, 0.95, 0.9, 0.8)


@dataclass(frozen=True)
class Role:
    """A study's name, and its place among others."""

    study: str
    parent: str | None = None
    kind: str = "study"
    protocol: str | None = None
    is_published: bool = False

    def child(self, name: str, kind: str, is_published: bool | None = None) -> Role:
        published = self.is_published if is_published is None else is_published
        return Role(f"{self.study}/{name}", self.study, kind, self.protocol, published)


@dataclass(frozen=True, eq=False)
class Plan:
    role: Role
    design: Design
    """With the specificity that the controls support."""
    groups: dict[str, Group]
    deal: Deal
    folds: list[Fold]
    contenders: list[Contender]
    notes: list[str] = field(default_factory=list)
    verdict: str | None = None
    ranks_only: bool = False
    shuffled: Plan | None = None
    """Where batches are held out, the same study on random folds, to measure their optimism."""

    @property
    def cohort(self) -> Cohort:
        """The first group, for the cohort's name, fingerprint and simulated label."""
        return next(iter(self.groups.values())).cohort

    @property
    def samples(self) -> pl.DataFrame:
        return pl.concat(group.cohort.samples for group in self.groups.values())

    def running(self, contenders: list[Contender]) -> Plan:
        shuffled = self.shuffled and replace(self.shuffled, contenders=contenders)
        return replace(self, contenders=contenders, shuffled=shuffled)

    def on_everyone(self) -> Plan:
        """One fit per group on all of its samples, as for an export or an external validation."""
        splits = self.deal.samples.select("study", "sample_id", repeat=1, fold=1, role=pl.lit("train"))
        cohorts = {name: group.cohort for name, group in self.groups.items()}
        return replace(self, folds=read_folds(cohorts, splits, self.deal.undersample(splits)), shuffled=None)


def make_plan(
    cohort: Cohort, design: Design, role: Role, registry: Registry, like: Plan | None = None
) -> Plan:
    """With `like`, the samples keep the folds that they have in that plan."""
    _check_design(design)
    population = gather(cohort, design)
    dealt = deal(population, design)
    by_person = deal(population, design, by_person=True) if dealt.by_batch else dealt
    if like:
        inherited = dealt.assignments.drop("fold").join(
            like.deal.assignments.drop("position"), ["study", "repeat", "sample_id"]
        )
        dealt = replace(dealt, assignments=inherited)
    folds = _folds(population, dealt)
    if dealt.by_batch and any(
        2 * (len(fold.train) + len(fold.test))
        < len(population.groups[fold.subgroup].samples) + len(fold.test)
        for fold in folds
    ):
        population.notes.append("Most people have samples in several batches, so only people are held out.")
        population.groups = {
            name: each.with_columns(in_batch=False) for name, each in population.groups.items()
        }
        dealt, folds = by_person, _folds(population, by_person)
    check_folds(population.groups, folds, design)
    if design.test_share and dealt.by_batch:
        share = dealt.assignments["fold"].count() / dealt.assignments.height
        population.notes.append(f"The batches that are held out have {share:.0%} of the samples.")
    if not design.test_share and (count := dealt.record["folds"].item()) < design.folds:
        reason = "each batch is a fold" if dealt.by_batch else "the smallest class has no more people"
        population.notes.append(f"There are {count} folds in place of {design.folds}: {reason}.")
    groups = _groups(population, design, dealt, by_person)
    if design.task == "detection":
        design = replace(design, specificity=_specificity(design, groups, folds, population.notes))
    contenders = line_up(registry, list(population.groups.values()), design)
    population.notes.extend(_uneven_groups(population, contenders, design, dealt))
    plan = Plan(role, design, groups, dealt, folds, contenders, population.notes, population.verdict)
    if not dealt.by_batch or design.task == "origin":
        return plan
    mixed = {name: replace(group, batches=np.zeros_like(group.batches)) for name, group in groups.items()}
    once = [fold for fold in _folds(population, by_person) if fold.repeat == 1]
    return replace(plan, shuffled=replace(plan, groups=mixed, deal=by_person, folds=once, ranks_only=True))


def _uneven_groups(
    population: Population, contenders: list[Contender], design: Design, dealt: Deal
) -> Iterator[str]:
    """Where a group is tested otherwise than the study's label says, or lacks a model."""
    for name, group in population.groups.items():
        if dealt.by_batch and not group.samples["in_batch"].any():
            yield f"In {name} no batch can be held out, so its folds are at random."
    for contender in contenders:
        reasons = {name: contender.unsuited(group, design) for name, group in population.groups.items()}
        for name, reason in () if all(reasons.values()) else reasons.items():
            if reason:
                yield f"The figures of {contender.name} leave out {name}: {reason.rstrip('.')}."


def _check_design(design: Design) -> None:
    if design.test_share and design.folds != Design.folds:
        raise OncosiftError("--test-share makes one split, so --folds does not apply. Give one of the two.")
    for name in (
        ("specificity", "prevalence", "case_type", "cut", "select") if design.task == "origin" else ()
    ):
        if getattr(design, name) != getattr(Design, name):
            raise OncosiftError(
                f"The option {name} applies to detection, not to --task origin. Leave it out."
            )


def _folds(population: Population, dealt: Deal) -> list[Fold]:
    splits = dealt.splits()
    return read_folds(population.groups, splits, dealt.undersample(splits))


def _groups(population: Population, design: Design, dealt: Deal, by_person: Deal) -> dict[str, Group]:
    return {
        name: Group.of(cohort, design.task, dealt.assignments, by_person.assignments)
        for name, cohort in population.groups.items()
    }


def _specificity(design: Design, groups: dict[str, Group], folds: list[Fold], notes: list[str]) -> float:
    """The target, if every training part has enough controls to lock a threshold for it."""

    def controls(fold: Fold) -> int:
        group = groups[fold.subgroup]
        return int(np.count_nonzero(np.bincount(group.persons[fold.train[group.labels[fold.train] == 0]])))

    fewest = min(map(controls, folds))
    wanted = (design.specificity,) if design.specificity else _SPECIFICITIES
    supported = [target for target in wanted if controls_needed(target) <= fewest]
    if not supported:
        cure = "Choose a lower --specificity" + (", or leave it out." if design.specificity else ".")
        raise OncosiftError(
            f"A specificity of {100 * wanted[-1]:g}% needs {controls_needed(wanted[-1]):,} controls in every "
            f"training part, and the smallest has {fewest:,}. {cure}"
        )
    if supported[0] != wanted[0] and design.cut != "own":
        notes.append(
            f"The target specificity is {supported[0]:.0%}: 99% needs {controls_needed(0.99)} controls "
            f"in every training part, and the smallest has {fewest}."
        )
    return supported[0]
