from itertools import combinations
from math import inf

import numpy as np
import pytest

from oncosift.panels.recommendation import Result, recommend
from oncosift.panels.search import Trials
from oncosift.panels.terms import Menu


class Coverage:
    """Each marker finds a set of cases, and a panel finds their union."""

    beam = 1

    def __init__(self, finds, most_panels):
        self.finds, self.most_panels = finds, most_panels

    def merits(self, panels):
        return np.array(
            [len(set().union(*(self.finds[place] for place in panel))) for panel in panels], float
        )


def best_panels(finds, prices, size, most_panels):
    menu = Menu(tuple(map(str, range(len(finds)))), np.array(prices, float), (), size, inf)
    trials = Trials(Coverage(finds, most_panels), menu)
    is_exhaustive = trials.explore(menu.points)
    ranked = trials.ranked(trials.merits)
    return {point: next(trials.within(ranked, point)) for point in menu.points}, is_exhaustive


def test_an_exhaustive_search_matches_brute_force():
    random = np.random.default_rng(0)
    finds, prices = [set(random.integers(60, size=15)) for _ in range(8)], random.integers(1, 9, 8)
    found, is_exhaustive = best_panels(finds, prices, 5, 70)
    merits = Coverage(finds, 0).merits
    assert is_exhaustive
    for point, panel in found.items():
        every = (it for size in range(1, point.size + 1) for it in combinations(range(8), size))
        assert (
            merits([panel])[0] == merits([it for it in every if prices[list(it)].sum() <= point.price]).max()
        )


def test_the_floating_search_drops_a_marker_that_later_ones_replace():
    finds = [set(range(2, 10)), set(range(6)), set(range(6, 12)), {20}]
    found, is_exhaustive = best_panels(finds, [1] * 4, 3, 0)
    assert not is_exhaustive
    assert [panel for point, panel in found.items() if point.kind == "size"] == [(0,), (1, 2), (1, 2, 3)]


def test_cheap_markers_together_beat_the_best_dear_one():
    finds = [set(range(10)), *({(place, case) for case in range(4)} for place in range(3))]
    found, _ = best_panels(finds, [3, 1, 1, 1], 3, 0)
    assert {point.name: panel for point, panel in found.items()}["cost-03"] == (1, 2, 3)


@pytest.mark.parametrize(("spread", "expected"), [(0.005, "small"), (0.05, "large")])
def test_a_loss_that_is_merely_not_significant_recommends_nothing(spread, expected):
    random = np.random.default_rng(0)
    shared = random.normal(0, 0.1, 2000)
    results = {
        "tiny": Result(0.5, shared, 0.001, 1),
        "small": Result(0.69, shared + random.normal(0, spread, 2000), 0.001, 2),
        "large": Result(0.7, shared, 0.001, 3),
    }
    assert recommend(results, list(results), 0.03)[0] == expected
