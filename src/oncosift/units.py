"""Convert between concentration units. A unit that is not understood is never guessed."""

import re
import unicodedata

import numpy as np

from oncosift.arrays import Floats

_POWERS = {"f": -15, "p": -12, "n": -9, "u": -6, "m": -3, "c": -2, "d": -1, "": 0, "k": 3}
_PER_VOLUME = re.compile(r"([fpnumk]?)(g|mol|iu|u)/([umcd]?)l")
_MOLAR = re.compile(r"([fpnum])M")


def _spelling(unit: str) -> str:
    return "".join(unicodedata.normalize("NFKC", unit).split()).replace("\N{GREEK SMALL LETTER MU}", "u")


def _magnitude(unit: str) -> tuple[str, int] | None:
    """The quantity that a unit measures, and its power of ten per litre."""
    if molar := _MOLAR.fullmatch(_spelling(unit)):
        return "mol", _POWERS[molar[1]]
    if found := _PER_VOLUME.fullmatch(_spelling(unit.casefold()).replace("mcg", "ug")):
        return found[2].replace("iu", "u"), _POWERS[found[1]] - _POWERS[found[3]]
    return None


def is_concentration(unit: str) -> bool:
    return _magnitude(unit) is not None


def unit_factor(source: str | None, target: str | None) -> float | None:
    """What to multiply by to go from one unit to the other, or None where that cannot be known."""
    if source is None or target is None:
        return 1.0 if source == target else None
    start, end = _magnitude(source), _magnitude(target)
    if start and end:
        return 10.0 ** (start[1] - end[1]) if start[0] == end[0] else None
    return 1.0 if _spelling(source.casefold()) == _spelling(target.casefold()) else None


def convert(values: Floats, factor: float) -> Floats:
    """Rescale to 14 significant digits, so that 0.0033 * 1000 is the same number as a typed 3.3."""
    if factor == 1:
        return values
    scaled = values * factor
    with np.errstate(divide="ignore", invalid="ignore"):
        exponent = np.nan_to_num(np.floor(np.log10(np.abs(scaled))), neginf=0)
    shift = 10.0 ** np.clip(13 - exponent, 0, 22)
    rounded: Floats = np.round(scaled * shift) / shift
    return rounded
