"""Clean the columns that are neither markers nor facts."""

from collections.abc import Sequence

import polars as pl

from oncosift.ingestion.cells import MISSING, parse
from oncosift.ingestion.labels import present, read_labels
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table, clean

_HEAD = 1000
_MOST_LABELS = 1000


def read_attribute(table: Table, column: str, spec: Spec) -> pl.Series:
    """A column's text, with numbers written plainly and no words for missing.

    Text that the spec asks to keep as an attribute keeps words such as `unknown`.
    """
    text = present(table, column, spec, MISSING)
    head = text.drop_nulls().head(_HEAD)
    if 2 * head.str.contains(r"^[-+]?[\d.,' ]+$").sum() > len(head):
        return _as_numbers(table, text, spec)
    return present(table, column, spec) if column in map(table.find, spec.attributes) else text


def _as_numbers(table: Table, text: pl.Series, spec: Spec) -> pl.Series:
    """Cells such as `25,9` are rewritten, if all are numbers. The others stay, since `007` may be a code."""
    is_odd = text.is_not_null() & text.cast(pl.Float64, strict=False).is_null()
    if not is_odd.any():
        return text
    parsed = parse(table, [text.name], spec)
    if parsed.faults.any() or parsed.censoring.any():
        return text
    numbers = pl.Series(text.name, parsed.values[:, 0], nan_to_null=True)
    return text.zip_with((text.cast(pl.Float64, strict=False) == numbers).fill_null(False), clean(numbers))


def one_spelling(columns: Sequence[pl.Series], spec: Spec) -> list[pl.Series]:
    """One attribute's columns in several tables. IDs, whose values hardly repeat, stay as they are."""
    texts = pl.concat(columns)
    if texts.head(2 * _MOST_LABELS).n_unique() > _MOST_LABELS or texts.n_unique() > _MOST_LABELS:
        return list(columns)
    return read_labels(columns, spec, keeps_missing=True)
