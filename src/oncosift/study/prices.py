"""What a panel costs, in money and in bench time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import Field

from oncosift.errors import unknown
from oncosift.markers import marker_key, match_markers
from oncosift.options import build, read_toml

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]

# Eledkawy et al. 2024 price six routine markers at $2, and leave the mutation score unpriced.
_ROUTINE = frozenset(map(marker_key, ("AFP", "CA19-9", "CA125", "CEA", "Prolactin", "CA15-3")))
_UNPRICED = marker_key("omega")


@dataclass(frozen=True)
class PriceList:
    prices: dict[str, Amount] = field(default_factory=dict)
    hours: dict[str, Amount] = field(default_factory=dict)
    routine_price: Amount = 2.0
    other_price: Amount = 5.5
    other_hours: Amount = 2.5

    @classmethod
    def read(cls, path: str | Path | None, markers: Iterable[str]) -> PriceList:
        """The list in a TOML file, or the default one. A name that is none of `markers` is refused."""
        prices = build(cls, read_toml(path) if path else {}, "price list")
        named, known = [*prices.prices, *prices.hours], list(markers)
        for name in sorted(set(named) - match_markers(named, known).keys()):
            raise unknown("marker to price named", name, known)
        return prices

    def each(self, markers: Iterable[str]) -> list[float]:
        return self._amounts(markers, self.prices, self.routine_price, self.other_price)

    def cost(self, markers: Iterable[str]) -> float:
        return float(sum(self.each(markers)))

    def time(self, markers: Iterable[str]) -> float:
        """Hours, with the assays run one after another."""
        return float(sum(self._amounts(markers, self.hours, self.other_hours, self.other_hours)))

    @staticmethod
    def _amounts(
        markers: Iterable[str], listed: dict[str, float], routine: float, other: float
    ) -> list[float]:
        amounts = {_UNPRICED: 0.0, **dict.fromkeys(_ROUTINE, routine)}
        amounts |= {marker_key(name): amount for name, amount in listed.items()}
        return [amounts.get(marker_key(marker), other) for marker in markers]
