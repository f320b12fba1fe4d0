"""Errors that a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches

from oncosift.lists import listing


class OncosiftError(Exception):
    """A mistake in a file, an option or a name. The message gives the cause and the cure."""


class ArgumentTypeError(OncosiftError, TypeError):
    """A Python argument of the wrong type."""


def unknown(what: str, name: str, known: Iterable[str]) -> OncosiftError:
    """The error for a name that is not among the known ones, with the nearest as a suggestion."""
    choices = {choice.casefold(): choice for choice in known}
    near = get_close_matches(name.casefold(), choices, n=1)
    hint = f" Did you mean {choices[near[0]]!r}?" if near else ""
    return OncosiftError(f"There is no {what} {name!r}.{hint} Known: {listing(choices.values()) or 'none'}.")
