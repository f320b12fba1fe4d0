"""In long form, rows such as `Age` or `Hemolysis index` are no markers. They become columns."""

from dataclasses import replace

import polars as pl

from oncosift.ingestion.names import FACTS, split_unit, tidy
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table
from oncosift.ingestion.vocabulary import reason_by_name
from oncosift.markers import marker_key
from oncosift.units import is_concentration


def other_rows(table: Table, spec: Spec) -> dict[str, str]:
    """The cells of the marker column that name no marker, each with the header of its new column."""
    names = table.frame[table.roles["marker_column"][0]]
    renamed = {_key(old): new for old, new in spec.rename.items()}
    asked = {_key(name) for key in (*FACTS, "attributes") for name in spec.named(key)}
    spared = {_key(name) for name in (*spec.as_marker, *spec.ignore)}
    headers: dict[str, str] = {}
    rows = {}
    for text in names.drop_nulls().unique(maintain_order=True) if names.dtype == pl.String else ():
        header = tidy(renamed.get(_key(text), text))
        key = _key(header)
        if key not in spared and (key in asked or (reason_by_name(header) and not _is_assay(table, text))):
            rows[text] = headers.setdefault(key, header)
    return rows


def with_other_rows(table: Table, spec: Spec) -> Table:
    """The table with a column for each of `other_rows`, which is blank in the rest of the rows."""
    names, values = (table.frame[table.roles[role][0]] for role in ("marker_column", "value_column"))
    rows, columns = other_rows(table, spec), []
    for header in dict.fromkeys(rows.values()):
        is_other = names.is_in([text for text in rows if rows[text] == header]).fill_null(False)
        columns.append(
            values.set(~is_other, None).alias(f"{header} (rows)" if table.find(header) else header)
        )
    return replace(table, frame=table.frame.hstack(columns))


def _key(name: str) -> str:
    return marker_key(split_unit(tidy(name))[0])


def _is_assay(table: Table, text: str) -> bool:
    """Whether the unit beside a name makes it a marker, as it would in a header: `AGE` in ug/mL."""
    if "unit_column" not in table.roles:
        return False
    is_named = table.frame[table.roles["marker_column"][0]] == text
    units = table.frame[table.roles["unit_column"][0]].filter(is_named).drop_nulls().unique().cast(pl.String)
    return any(
        is_concentration(unit) and not reason_by_name(f"{tidy(text)} ({tidy(unit)})") for unit in units
    )
