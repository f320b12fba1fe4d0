"""Find the best panel at each point of the curves, from one fold's training rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, islice
from math import comb
from typing import NamedTuple

import numpy as np

from oncosift.errors import OncosiftError
from oncosift.panels.judges import Judge, ModelJudge, input_places
from oncosift.panels.surrogate import Surrogate, strengths
from oncosift.panels.terms import Menu, Panel, Point
from oncosift.plugin import Training, subsample
from oncosift.study.plan import Plan
from oncosift.study.preparation import Preparation
from oncosift.study.splits import Fold

MOST_CANDIDATES = 60
MOST_ROWS = 20_000
# Trying this many panels with the model takes about as long as fitting it along the curves.
_FEW_PANELS = 15


class Search(NamedTuple):
    plan: Plan
    menu: Menu
    uses_model: bool


class Found(NamedTuple):
    panels: dict[Point, tuple[str, ...]]
    tried: int
    is_exhaustive: bool


def is_small(menu: Menu) -> bool:
    extras = range(not menu.forced, menu.size - len(menu.forced) + 1)
    return sum(comb(len(menu.markers) - len(menu.forced), count) for count in extras) <= _FEW_PANELS


def search_fold(search: Search, fold: Fold) -> Found:
    plan, menu = search.plan, search.menu
    training = _training(plan, menu, fold)
    if len(menu.free) > MOST_CANDIDATES:
        places = _screened(training, menu)
        inputs = input_places(training, [tuple(places)])[0]
        training = replace(training, features=training.features.select(list(inputs)))
        menu = menu.narrowed(places)
    model = plan.contenders[0].model
    trials = Trials(
        ModelJudge(model, training, plan.design) if search.uses_model else Surrogate(training), menu
    )
    points = search.menu.points
    is_exhaustive = trials.explore(points) and menu is search.menu
    ranked = trials.ranked(trials.merits)
    panels = {point: menu.names(next(trials.within(ranked, point))) for point in points}
    return Found(panels, len(trials.merits), is_exhaustive)


def _training(plan: Plan, menu: Menu, fold: Fold) -> Training:
    group, design = plan.groups[fold.subgroup], plan.design
    contender = plan.contenders[0].variant("", menu.markers)
    preparation = Preparation.learn(group, fold.train, contender.inputs(group.cohort, design), design)
    features = preparation.features(group.cohort.take(fold.kept), True, contender.model.sees_measured)
    training, _ = subsample(group.training(features, fold.kept, design, fold.seed(design.seed)), MOST_ROWS)
    if not training.folds:
        raise OncosiftError("A training part has too few people to compare panels on. Use more --folds.")
    return training


def _screened(training: Training, menu: Menu) -> list[int]:
    """The markers that fewest others beat for no more money, so that cheap ones get their chance too."""
    free = np.array(menu.free)
    free = free[np.argsort(-strengths(training)[free], kind="stable")]
    prices = menu.prices[free]
    beaten = np.array([np.count_nonzero(prices[:rank] <= price) for rank, price in enumerate(prices)])
    kept = free[np.lexsort((beaten, prices > menu.budget - menu.cost(menu.forced) + 1e-9))[:MOST_CANDIDATES]]
    return sorted({*menu.cheapest, *kept.tolist()})


@dataclass
class Trials:
    """Every panel judged so far. All the points draw on them, so each gains from the others' search."""

    judge: Judge
    menu: Menu
    merits: dict[Panel, float] = field(default_factory=dict)
    costs: dict[Panel, float] = field(default_factory=dict)

    def explore(self, points: Sequence[Point]) -> bool:
        """Go size by size, and return whether every panel was tried.

        Where a size has too many panels, the leaders of the size below gain each marker in turn. The new
        leaders then lose each of theirs, which frees them from an early choice that others made redundant.
        """
        forced, free = self.menu.forced, self.menu.free
        leaders, is_exhaustive = [forced], True
        for extras in range(not forced, min(self.menu.size - len(forced), len(free)) + 1):
            if comb(len(free), extras) <= self.judge.most_panels:
                leaders = self._leaders(((*forced, *it) for it in combinations(free, extras)), points)
                continue
            is_exhaustive = False
            grown = self._leaders(((*it, new) for it in leaders for new in free if new not in it), points)
            shrunk = (set(it) - {old} for it in grown for old in it if old not in forced)
            floated = self._leaders([*leaders, *shrunk], points)
            leaders = self._leaders(((*it, new) for it in floated for new in free if new not in it), points)
            leaders = self._leaders([*grown, *leaders], points)
        return is_exhaustive

    def _leaders(self, panels: Iterable[Iterable[int]], points: Sequence[Point]) -> list[Panel]:
        """Judge these panels of one size. The best few within each price lead."""
        distinct = dict.fromkeys(tuple(sorted(panel)) for panel in panels)
        self.costs |= {panel: self.menu.cost(panel) for panel in distinct if panel not in self.costs}
        affordable = [panel for panel in distinct if self.costs[panel] <= self.menu.budget]
        if new := [panel for panel in affordable if panel not in self.merits]:
            self.merits |= zip(new, self.judge.merits(new).tolist(), strict=True)
        ranked = self.ranked(affordable)
        best = (panel for point in points for panel in islice(self.within(ranked, point), self.judge.beam))
        return list(dict.fromkeys(best))

    def ranked(self, panels: Iterable[Panel]) -> list[Panel]:
        """The best first. Of equals, the smaller and then the cheaper."""
        return sorted(panels, key=lambda it: (-round(self.merits[it], 12), len(it), self.costs[it], it))

    def within(self, panels: Iterable[Panel], point: Point) -> Iterator[Panel]:
        return (panel for panel in panels if len(panel) <= point.size and self.costs[panel] <= point.price)
