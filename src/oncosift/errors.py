"""Errors that a user can mend, and the lists of names that messages give."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


class OncosiftError(Exception):
    """A mistake in a file, an option or a name. The message gives the cause and the cure."""


def unknown(what: str, name: str, known: Iterable[str]) -> OncosiftError:
    """The error for a name that is not among the known ones, with the nearest as a suggestion."""
    choices = {choice.casefold(): choice for choice in known}
    near = get_close_matches(name.casefold(), choices, n=1)
    hint = f" Did you mean {choices[near[0]]!r}?" if near else ""
    return OncosiftError(f"There is no {what} {name!r}.{hint} Known: {listing(choices.values()) or 'none'}.")


def listing(items: Iterable[object], most: int = 20) -> str:
    """Names for a message, cut short where there are many."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def series(items: Iterable[str], most: int = 12) -> str:
    """`a, b and c`."""
    names = list(items)
    if not 1 < len(names) <= most:
        return listing(names, most)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def tally(labels: "pl.Series", most: int = 20) -> str:
    """Each label with its count, the commonest first."""
    counts = (
        labels.drop_nulls().alias("label").value_counts().sort("count", "label", descending=[True, False])
    )
    return listing((f"{label} ({count:,})" for label, count in counts.iter_rows()), most)
