"""Decide what each column is for: by the spec first, then by its usual name."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np
import polars as pl

from oncosift.errors import OncosiftError, unknown
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.named_rows import with_other_rows
from oncosift.ingestion.names import FACTS as FACTS
from oncosift.ingestion.names import batch_rank, label_key, split_unit, tidy, usual_roles, worded_roles
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table, clean
from oncosift.markers import marker_key
from oncosift.units import is_concentration

LONG = ("marker_column", "value_column", "unit_column", "limit_column", "upper_limit_column", "flag_column")
WELLS = ("uids", "ratio", "p_cancer", "p_normal", "mutation")
COLUMN_KEYS = (*FACTS, *LONG, "attributes", "as_marker", "keep", "drop")
_FEWEST_PEOPLE = 10
_FEWEST_IN_BATCH = 4
_WITH_UNIT = re.compile(r"[<>≤≥= ]*[\d.,]*\d ?(%|[^\W\d]\S*)")


def assign_roles(
    tables: list[Table],
    spec: Spec,
    strict: Collection[str],
    is_needed: Callable[[str], bool],
    found: Findings,
) -> list[Table]:
    """Rename and drop columns, and fill in `roles`. Each column that a `strict` key names must exist."""
    absent = _absent(tables, spec, {"rename"} & set(strict))
    tables = [_renamed(table, spec) for table in tables]
    absent += _absent(tables, spec, {"ignore"} & set(strict))
    ignored = [[column for name in spec.ignore if (column := table.find(name))] for table in tables]
    found.columns_left_out([column for columns in ignored for column in columns], "Ignored as asked")
    tables = [
        _untwinned(replace(table, frame=table.columns([c for c in table.frame.columns if c not in gone])))
        for table, gone in zip(tables, ignored, strict=True)
    ]
    for table in tables:
        if not table.frame.width:
            raise OncosiftError(f"--ignore leaves no column of {table.label}.")
        found.faults += [
            f"{table.label} has several columns named {name!r}, with different contents. Leave one out with "
            f"--ignore '{name}#2', or keep both with --rename '{name}#2=NEW NAME'."
            for name in table.twins
            if is_needed(name)
        ]
    found.stop_on_problems()
    tables = [_units_to_headers(_with_roles(table, spec)) for table in tables]
    absent += _absent(tables, spec, {"as_marker"} & set(strict))
    if absent:
        # In long form, a marker is renamed, ignored or forced as a column is.
        long = (
            table.text(*table.roles["marker_column"]) for table in tables if "marker_column" in table.roles
        )
        markers = {marker_key(split_unit(name)[0]) for names in long for name in names.drop_nulls().unique()}
        absent = [(key, name) for key, name in absent if marker_key(name) not in markers]
    columns = [column for table in tables for column in table.frame.columns]
    for key, name in absent + _absent(tables, spec, (set(COLUMN_KEYS) - {"as_marker"}) & set(strict)):
        what = f"{key.removesuffix('_column')} column" if key in (*FACTS, *LONG) else "column"
        found.faults.append(str(unknown(what, name, columns)))
    found.stop_on_problems()
    return tables


def _absent(tables: list[Table], spec: Spec, keys: Collection[str]) -> list[tuple[str, str]]:
    named = ((key, name) for key in sorted(keys) for name in spec.named(key))
    return [(key, name) for key, name in named if not any(table.find(name) for table in tables)]


def _renamed(table: Table, spec: Spec) -> Table:
    names = {column: tidy(new) for old, new in spec.rename.items() if (column := table.find(old))}
    after = [names.get(column, column) for column in table.frame.columns]
    if len(set(map(label_key, after))) < len(after) or "" in after:
        raise OncosiftError(f"--rename would leave a column of {table.label} without a name of its own.")
    return replace(table, frame=table.frame.rename(names)) if names else table


def _untwinned(table: Table) -> Table:
    """The last column left of those that shared a header gets that header back."""
    twins, frame = [], table.frame
    for name in table.twins:
        left = [each for each in frame.columns if label_key(each.rpartition("#")[0]) == label_key(name)]
        if len(left) == 1 and name not in frame.columns:
            frame = frame.rename({left[0]: name})
        elif left:
            twins.append(name)
    return replace(table, frame=frame, twins=tuple(twins))


def _units_to_headers(table: Table) -> Table:
    """`CEA` with cells such as `2.4 ng/mL` becomes `CEA (ng/mL)`. A second unit stays, to be refused."""
    frame, tops = table.frame.clone(), table.frame.head(20).to_dict(as_series=False)
    for column in () if "value_column" in table.roles else table.free_columns():
        found = (_WITH_UNIT.fullmatch(cell.strip()) for cell in tops[column] if isinstance(cell, str))
        unit = next((each[1] for each in found if each), "")
        stated = split_unit(column)[1]
        header = column if stated else f"{column} ({unit})"
        fits = stated.lower() == unit.lower() if stated else header not in frame
        if fits and (unit == "%" or is_concentration(unit)):
            cells = clean(frame[column]).str.replace(f"(?i){pl.escape_regex(unit)}$", "")
            frame.replace_column(frame.get_column_index(column), cells.alias(header))
    return replace(table, frame=frame)


def _with_roles(table: Table, spec: Spec) -> Table:
    table = replace(table, roles=_roles(table, spec))
    if "value_column" not in table.roles:
        return table
    wider = with_other_rows(table, spec)
    if wider.frame.width == table.frame.width:
        return table
    facts = {role: columns for role, columns in _roles(wider, spec).items() if role in FACTS[1:]}
    return replace(wider, roles=table.roles | facts)


def _roles(table: Table, spec: Spec) -> dict[str, tuple[str, ...]]:
    named = {key: tuple(filter(None, map(table.find, spec.named(key)))) for key in COLUMN_KEYS}
    taken = {column for key, columns in named.items() if key not in ("keep", "drop") for column in columns}
    candidates = [column for column in table.frame.columns if usual_roles(column) and column not in taken]

    def choose(role: str) -> tuple[str, ...]:
        fitting = [column for column in candidates if role in usual_roles(column)]
        fitting = [column for column in fitting if role != "id" or not _is_kind(table, column)]
        fitting.sort(key=lambda column: usual_roles(column)[role])
        return named.get(role) or tuple(fitting if role == "flag_column" else fitting[:1])

    roles = {role: choose(role) for role in FACTS}
    roles["outcome"] = named["outcome"]
    if not roles["cancer_type"]:
        roles["cancer_type"] = tuple(each for each in named["outcome"] if "cancer_type" in usual_roles(each))
    free = [column for column in table.frame.columns if column not in taken]
    if spec.person and not named["person"]:
        roles["person"] = ()
    elif not roles["person"]:
        worded = tuple(each for each in free if "person" in worded_roles(each) and _tells_people(table, each))
        records = tuple(each for each in choose("record") if _is_person(table, each, roles["id"]))
        roles["person"] = (worded or records)[:1]
    roles["batch"] = named["batch"] + _batches(table, free)
    long, wells = ({role: choose(role) for role in group} for group in (LONG, WELLS))
    if long["marker_column"] and long["value_column"] and (named["marker_column"] or _is_text(table, long)):
        roles |= long
    elif wells["uids"] and (wells["ratio"] or (wells["p_cancer"] and wells["p_normal"])):
        roles |= wells
    elif any(named[role] for role in LONG if role != "marker_column" or spec.value_column is None):
        raise OncosiftError(
            f"To read {table.label} in long form, give both --marker-column and --value-column."
        )
    return {role: columns for role, columns in roles.items() if columns}


def _is_kind(table: Table, column: str) -> bool:
    """Whether a column such as `Specimen` says serum or plasma, and not which sample."""
    cells = clean(table.frame[column].head(1000)).drop_nulls().str.to_lowercase()
    return bool(cells.str.contains(r"^(edta )?(serum|plasma|(whole )?blood|urine|csf)\D*$").all())


def _is_person(table: Table, column: str, ids: tuple[str, ...]) -> bool:
    """Whether a column such as `Study ID` tells people apart, and not studies or samples."""
    cells = table.text(column).drop_nulls()
    return column not in ids and _FEWEST_PEOPLE <= cells.n_unique() < len(cells)


def _tells_people(table: Table, column: str) -> bool:
    """Whether a column such as `Study subject` holds IDs, and not yes and no."""
    cells = table.frame[column].drop_nulls()
    return cells.n_unique() >= min(_FEWEST_PEOPLE, max(3, len(cells) // 4))


def _batches(table: Table, columns: list[str]) -> tuple[str, ...]:
    """Every column that may be the batch, the likeliest first. `CEA local lab` holds results, and is none."""

    def fits(column: str) -> bool:
        if "person" in usual_roles(column) | worded_roles(column):
            return False
        if usual_roles(column) or "batch" not in worded_roles(column):
            return "batch" in usual_roles(column)
        cells = table.text(column).drop_nulls()
        has_results = cells.head(1000).str.contains(r"^[<>]|^-?\d*[.,]\d*[1-9]\d*$").any()
        return not has_results and _FEWEST_IN_BATCH * cells.n_unique() <= len(cells)

    return tuple(sorted(filter(fits, columns), key=batch_rank))


def _is_text(table: Table, long: dict[str, tuple[str, ...]]) -> bool:
    """Whether the column that seems to name markers holds names, and the one for results some numbers."""
    head = table.take(np.arange(min(table.frame.height, 1000)))
    names, values = (head.text(*long[role]).drop_nulls() for role in LONG[:2])
    has_names = 2 * names.cast(pl.Float64, strict=False).null_count() > len(names)
    return has_names and bool(values.str.contains(r"\d").any())
