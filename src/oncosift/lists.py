"""Lists of names, as messages and reports write them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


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


def tally(labels: pl.Series, most: int = 20) -> str:
    """Each label with its count, the commonest first."""
    counts = (
        labels.drop_nulls().alias("label").value_counts().sort("count", "label", descending=[True, False])
    )
    return listing((f"{label} ({count:,})" for label, count in counts.iter_rows()), most)
