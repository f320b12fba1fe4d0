"""What the user will pay for, and the points of the curves that follow from it."""

from dataclasses import dataclass
from math import ceil, floor, inf, log10
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from oncosift.arrays import Floats
from oncosift.errors import OncosiftError
from oncosift.lists import listing
from oncosift.study.design import Share
from oncosift.study.inputs import Inputs, find_markers
from oncosift.study.plan import Plan
from oncosift.study.prices import Amount, PriceList

type Panel = tuple[int, ...]
"""Places in a list of markers, in rising order."""

USUAL_SIZE = 12
_ROUND_PRICES = (1, 1.5, 2, 3, 5, 7.5)
_MOST_PRICES = 10
_DECIMALS = 9


@dataclass(frozen=True)
class Terms:
    budget: Amount | None = None
    size: Annotated[int, Field(ge=1)] | None = None
    include: tuple[str, ...] = ()
    leave_out: tuple[str, ...] = ()
    margin: Share = 0.03
    search: Literal["auto", "surrogate", "model"] = "auto"

    def allow(self, size: int, cost: float) -> bool:
        return size <= (self.size or inf) and (self.budget is None or round(cost, _DECIMALS) <= self.budget)


class Point(NamedTuple):
    """A point of a curve: the best panel of at most this size and price."""

    kind: Literal["size", "cost"]
    size: int
    price: float

    @property
    def bound(self) -> float:
        return self.size if self.kind == "size" else self.price

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.bound:02.12g}"


@dataclass(frozen=True, eq=False)
class Menu:
    """The markers that a panel may hold. It never depends on an outcome."""

    markers: tuple[str, ...]
    prices: Floats
    forced: Panel
    size: int
    budget: float

    @classmethod
    def of(cls, plan: Plan, terms: Terms, price_list: PriceList) -> Menu:
        cohort, model, task = plan.cohort, plan.contenders[0].model, plan.design.task
        included = find_markers(cohort, terms.include)
        columns = Inputs.of(cohort, cohort.markers).columns
        given = [column for column in columns if column.name in included]
        reasons = {
            column.name: model.unsuited(list(dict.fromkeys([*given, column])), task) for column in columns
        }
        markers = tuple(marker for marker, reason in reasons.items() if marker in included or not reason)
        if reason := model.unsuited(given, task) if given else not markers and reasons[cohort.markers[0]]:
            raise OncosiftError(f"{model.name} cannot run on a small panel: {reason.rstrip('.')}.")
        size = min(terms.size or max(USUAL_SIZE, len(included)), len(markers))
        budget = inf if terms.budget is None else terms.budget
        forced = tuple(map(markers.index, included))
        menu = cls(markers, np.array(price_list.each(markers)), forced, size, budget)
        if len(forced) > size:
            raise OncosiftError(f"--include names {len(forced)} markers, over --size {size}. Raise --size.")
        if (least := menu.cost(menu.cheapest)) > budget:
            raise OncosiftError(
                f"The cheapest panel, {listing(menu.names(menu.cheapest))}, costs {least:g}, "
                f"over --budget {budget:g}. Raise the budget, or give your own --prices."
            )
        return menu

    @property
    def free(self) -> list[int]:
        return [place for place in range(len(self.markers)) if place not in self.forced]

    @property
    def cheapest(self) -> Panel:
        return self.forced or (int(self.prices.argmin()),)

    def names(self, panel: Panel) -> tuple[str, ...]:
        return tuple(self.markers[place] for place in panel)

    def cost(self, panel: Panel) -> float:
        """Rounded, so that prices of 0.1 and 0.2 fit a budget of 0.3."""
        return round(float(self.prices[list(panel)].sum()), _DECIMALS)

    def narrowed(self, places: list[int]) -> Menu:
        """Only these markers, which are in rising order and hold the forced ones."""
        forced = tuple(map(places.index, self.forced))
        return Menu(self.names(tuple(places)), self.prices[places], forced, self.size, self.budget)

    @property
    def points(self) -> list[Point]:
        sizes = range(len(self.cheapest), self.size + 1)
        return [
            *(Point("size", size, self.budget) for size in sizes),
            *(Point("cost", self.size, price) for price in self._price_steps()),
        ]

    def _price_steps(self) -> list[float]:
        """Round prices, from the cheapest panel's up to the budget or else the dearest panel's."""
        extras = sorted(self.free, key=lambda place: -self.prices[place])[: self.size - len(self.forced)]
        top = min(self.budget, self.cost((*self.forced, *extras)))
        if top == 0:
            return [0.0]
        least = max(self.cost(self.cheapest), self.prices[self.prices > 0].min())
        decades = range(floor(log10(least)), ceil(log10(top)) + 1)
        steps = [round(step * 10.0**decade, _DECIMALS) for decade in decades for step in _ROUND_PRICES]
        return [*(step for step in steps if least <= step < top), top][-_MOST_PRICES:]
