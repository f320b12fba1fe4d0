"""Recognise one marker under its different spellings."""

import re
import unicodedata
from collections.abc import Iterable

from oncosift.errors import OncosiftError
from oncosift.lists import listing

_GREEK = str.maketrans(
    {"\N{GREEK SMALL LETTER ALPHA}": "a", "β": "b", "\N{GREEK SMALL LETTER GAMMA}": "g", "ω": "omega"}
)
_SYNONYMS = {
    "afp": ("afetoprotein",),
    "ca125": ("cancerantigen125",),
    "ca153": ("cancerantigen153",),
    "ca199": ("cancerantigen199", "carbohydrateantigen199"),
    "cea": ("carcinoembryonicantigen",),
    "axl": ("saxl",),
    "cyfra211": ("cyfra",),
    "il6": ("interleukin6",),
    "il8": ("interleukin8", "cxcl8"),
    "myeloperoxidase": ("mpo",),
    "omega": ("omegascore",),
    "opn": ("osteopontin",),
    "prolactin": ("prl",),
    "psa": ("totalpsa", "tpsa", "prostatespecificantigen"),
    "scc": ("scca", "sccag", "sccantigen"),
    "sher2": ("sher2segfr2serbb2", "serbb2"),
}
_CANONICAL = {synonym: key for key, synonyms in _SYNONYMS.items() for synonym in synonyms}


def marker_key(name: str) -> str:
    """What the spellings of one marker share: `CA125`, `CA-125` and `ca 125` all give `ca125`."""
    plain = unicodedata.normalize("NFKC", name).casefold().translate(_GREEK)
    key = re.sub(r"[^\w+]|_", "", plain.replace("alpha", "a").replace("beta", "b"))
    return _CANONICAL.get(key, key) or plain


def match_markers(wanted: Iterable[str], available: Iterable[str]) -> dict[str, str]:
    """Each wanted name that has a match, with that match. The exact spelling wins."""
    spellings: dict[str, list[str]] = {}
    for name in available:
        spellings.setdefault(marker_key(name), []).append(name)
    matches = {}
    for name in wanted:
        found = spellings.get(marker_key(name), [])
        if name in found:
            matches[name] = name
        elif len(found) == 1:
            matches[name] = found[0]
        elif found:
            raise OncosiftError(f"{name!r} could be any of {listing(found)}. Use one's exact spelling.")
    return matches


def pair_markers(wanted: Iterable[str], available: Iterable[str]) -> dict[str, str]:
    """As `match_markers`, but a name that is wanted in its exact spelling stands for no other."""
    matches = match_markers(wanted, available)
    return {name: match for name, match in matches.items() if name == match or match not in matches}
