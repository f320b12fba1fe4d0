"""95% intervals in closed form."""

from collections.abc import Iterable
from math import sqrt
from typing import NamedTuple

from scipy.special import betainc, betaincinv, ndtr

Z = 1.959963984540054


class Interval(NamedTuple):
    low: float
    high: float

    def clipped(self, floor: float, ceiling: float) -> Interval:
        return Interval(min(max(self.low, floor), ceiling), max(min(self.high, ceiling), floor))


def hull(intervals: Iterable[tuple[float, float]]) -> Interval:
    """The smallest interval that holds them all."""
    lows, highs = zip(*intervals, strict=True)
    return Interval(min(lows), max(highs))


def normal(value: float, variance: float) -> Interval:
    return Interval(value - Z * sqrt(variance), value + Z * sqrt(variance))


def normal_p(value: float, variance: float) -> float:
    """The two-sided p-value of an estimate against zero."""
    return float(2 * ndtr(-abs(value) / sqrt(variance)))


def wilson(share: float, trials: float) -> Interval:
    centre = (share * trials + Z**2 / 2) / (trials + Z**2)
    width = Z * sqrt(share * (1 - share) * trials + Z**2 / 4) / (trials + Z**2)
    return Interval(centre - width if share > 0 else 0.0, centre + width if share < 1 else 1.0)


def exact(events: float, trials: float) -> Interval:
    """Clopper and Pearson's interval."""
    return Interval(
        float(betaincinv(events, trials - events + 1, 0.025)) if events > 0 else 0.0,
        float(betaincinv(events + 1, trials - events, 0.975)) if events < trials else 1.0,
    )


def paired_variance(gained: float, lost: float, trials: float) -> float:
    """The variance of a difference of paired shares, from the pairs that disagree.

    One of each kind is added, as Bonett and Price do, so that it is never zero.
    """
    up, down = (gained + 1) / (trials + 2), (lost + 1) / (trials + 2)
    return (up + down - (up - down) ** 2) / (trials + 2)


def mcnemar_p(gained: float, lost: float) -> float:
    """The exact two-sided test that the pairs that disagree do so evenly."""
    fewer, more = sorted((gained, lost))
    return min(1.0, 2 * float(betainc(more, fewer + 1, 0.5))) if more > 0 else 1.0
