"""Bring cells that hold a label or an ID to one spelling."""

from collections.abc import Collection, Sequence

import polars as pl

from oncosift.ingestion.cells import BLANKS, MISSING
from oncosift.ingestion.names import label_key, tidy
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table, mapped


def is_missing(text: str, spec: Spec) -> bool:
    return label_key(text) in MISSING or label_key(text) in map(label_key, spec.missing)


def present(table: Table, column: str, spec: Spec, blanks: Collection[str] = BLANKS) -> pl.Series:
    """A column's text, null where it is blank. Fast on columns of distinct IDs."""
    text = table.text(column)
    is_blank = text.str.to_lowercase().is_in([*blanks, *map(label_key, spec.missing)])
    return text.set(is_blank.fill_null(False), None)


def read_labels(
    columns: Sequence[pl.Series], spec: Spec, named: Collection[str] = (), *, keeps_missing: bool = False
) -> list[pl.Series]:
    """These columns less their words for missing. A label is spelt as `named`, else as most of its cells."""
    texts = pl.concat(columns)
    counts = texts.drop_nulls().alias("label").value_counts().sort("count", "label")
    known = [label for label in counts["label"] if keeps_missing or not is_missing(label, spec)]
    spellings = {label_key(label): tidy(label) for label in (*known, *named)}
    spellings = {key: key if key.isdigit() else label for key, label in spellings.items()}
    if all(spellings.get(label_key(label)) == label for label in counts["label"]):
        return list(columns)
    return _cut(mapped(texts, lambda label: spellings.get(label_key(label)), pl.String), columns)


def same_ids(columns: Sequence[pl.Series]) -> list[pl.Series]:
    """`P001` and `p001`, or `7` and `7.0`, take the spelling that comes first. Fast on distinct IDs."""
    ids = pl.concat(columns)
    has_cases = ids.str.contains(r"\p{Ll}").any() and ids.str.contains(r"\p{Lu}").any()
    if not (has_cases or ids.str.contains_any([".0", ",0"]).any()):
        return list(columns)
    key = pl.first().str.to_lowercase().str.replace(r"^(\d+)[.,]0+$", "$1")
    return _cut(ids.to_frame("id").select(pl.first().first().over(key)).to_series(), columns)


def _cut(whole: pl.Series, columns: Sequence[pl.Series]) -> list[pl.Series]:
    parts = []
    for column in columns:
        parts.append(whole.head(len(column)).alias(column.name))
        whole = whole.slice(len(column))
    return parts
