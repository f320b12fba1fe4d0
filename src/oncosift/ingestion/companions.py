"""In wide form, columns such as `CEA unit`, `CEA LOD` and `CEA_SD` belong to the marker that they name."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial

import numpy as np
import polars as pl

from oncosift.arrays import ABOVE, BELOW, Floats
from oncosift.ingestion.cells import Parsed
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.names import label_key, split_unit
from oncosift.ingestion.qualifiers import Cells, convert_units, meaning_of_flag, read_units
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table, mapped
from oncosift.markers import marker_key
from oncosift.units import unit_factor

APPLIED = "Units, flags and limits of a marker, applied to it"
LIMITS = {"lower limit": BELOW, "upper limit": ABOVE}
_LIMIT = "([lu]?lo[dq]|limit|range|dl)"
# A space stands for any separator, or none.
_KINDS = {
    "below": f"(is )?(bl[oq]?[dq]|bdl|bql|(below|under|lt|<) {_LIMIT}|below|left censored)"
    "|not detected|undetected",
    "above": "(is )?(alq|aloq|aql|(above|over|gt|>) (ulo[dq]|range)|right censored)",
    "detected": "(is )?(detected|detectable|(above|>) l?lo[dq])",
    "censored": "(is )?cens(or(ed|ing)?)?",
    "unit": "units?|uom",
    "flag": "(qc |quality |result )?flags?|qc( (status|warning|result))?|quality|qualifier|operator|sign",
    "lower limit": "l?lo[dq]|mdl|detection limit|limit of detection",
    "upper limit": "ulo[dq]",
    "remark": "sd|sem?|std( (dev|err(or)?))?|% cv|cv( %| pct| percent)?|[ul]ln|cut off|dil(ution)?( factor)?"
    "|(ref(erence)?|normal) (range|low|high|min|max|limit)|(upper|lower) limit of normal|n reps?|replicates",
}  # fmt: skip
_ANY = "|".join(
    f"(?P<{kind.replace(' ', '_')}>{text.replace(' ', '[ _.-]?')})" for kind, text in _KINDS.items()
)
_FORMS = (
    re.compile(
        rf"(?P<marker>.+?)(?:[\s_.:-]+\(?|(?=[<>%]|[a-z]{{4}}))(?:{_ANY})\)?",
        re.I,
    ),
    re.compile(rf"(?:{_ANY})[\s_.:-]+(?P<marker>.+)", re.I),
)
_RESULT = re.compile(r"[\s_.-]+(mean|avg|average|conc|concentration|value|result|level)$", re.I)
_YES, _NO = {"1", "yes", "y", "true", "t", "x"}, {"0", "no", "n", "false", "f"}
_SIDES = {"left": "below", "right": "above"}


def find_companions(
    table: Table, markers: Sequence[str], spared: Collection[str]
) -> dict[str, dict[str, str]]:
    """For each of these columns that has companions, their headers and kinds. No `spared` column is one."""
    owners = {_key(column, is_short): column for is_short in (True, False) for column in markers}
    companions: dict[str, dict[str, str]] = {}
    for column in (column for column in table.free_columns() if column not in spared):
        for found in filter(None, (form.fullmatch(split_unit(column)[0]) for form in _FORMS)):
            if (owner := owners.get(_key(found["marker"], False), column)) != column:
                kind = next(kind for kind in _KINDS if found[kind.replace(" ", "_")])
                # A column such as `CEA QC` may hold a control's results.
                is_measured = kind == "flag" and table.text(column).str.contains(r"^\d+[.,]\d*[1-9]").any()
                companions.setdefault(owner, {})[column] = "remark" if is_measured else kind
                break
    return companions


def _key(header: str, is_short: bool) -> str:
    name = split_unit(header)[0]
    return marker_key(_RESULT.sub("", name) if is_short else name)


def apply_companions(
    table: Table,
    marker: str,
    kinds: Mapping[str, str],
    parsed: Parsed,
    places: Mapping[str, int],
    spec: Spec,
    found: Findings,
) -> str | None:
    """Change a marker's parsed cells as its companions say, and return its unit. Limits are parsed too."""
    cells, (name, unit) = Cells.of(parsed, places[marker]), split_unit(marker)
    units = pl.repeat(unit, table.frame.height, dtype=pl.String, eager=True)
    failures = []
    for column, kind in kinds.items():
        if kind == "unit":
            units = read_units(table, column, spec).fill_null(units)
        elif kind not in (*LIMITS, "remark"):
            flags = mapped(table.text(column), partial(_meaning, kind=kind, spec=spec), pl.String)
            failures.append(cells.flag(_with_sides(flags, cells), table, found))
    for column in (column for column, kind in kinds.items() if kind in LIMITS):
        parsed.report(table, column, places[column], found)
        limit = parsed.values[:, places[column]] * _factors(table, column, units, found)
        cells.censor(limit, LIMITS[kinds[column]], f"a marker's {kinds[column]} column", found)
    cells.fail(failures, found)
    if "unit" not in kinds.values():
        return unit
    return convert_units(table, units, [name], np.zeros(len(units), int), cells.values, found)[0] or unit


def _meaning(text: str, kind: str, spec: Spec) -> str:
    key = label_key(text)
    if kind == "flag" or key in map(label_key, (*spec.good_flag, *spec.bad_flag)):
        return meaning_of_flag(text, spec)
    if kind == "detected" and key in _YES | _NO:
        return "good" if key in _YES else "below"
    return kind if key in _YES else "good" if key in _NO else _SIDES.get(key) or meaning_of_flag(text, spec)


def _with_sides(flags: pl.Series, cells: Cells) -> pl.Series:
    """A bare `censored` is below, unless the cell says otherwise or it is among the highest results."""
    is_open = (flags == "censored").fill_null(False).to_numpy()
    if not is_open.any():
        return flags
    measured = cells.values[~is_open & (cells.censoring == 0) & ~np.isnan(cells.values)]
    sides = np.where(cells.censoring == ABOVE, "above", "below").astype("U7")
    is_bare = (cells.censoring == 0) & ~np.isnan(cells.values)
    if not len(measured):
        sides[is_bare] = "unknown"
    else:
        is_high = (cells.values >= np.quantile(measured, 0.95)) & (cells.values > measured.min())
        sides[is_bare & is_high] = "above"
    return flags.zip_with(pl.Series(~is_open), pl.Series(sides))


def _factors(table: Table, column: str, units: pl.Series, found: Findings) -> Floats:
    """What brings a limit that has a unit in its header to each row's unit."""
    own = split_unit(column)[1]
    factors = mapped(units, lambda unit: unit_factor(own or unit, unit), pl.Float64)
    is_refused = units.is_not_null() & factors.is_null()
    found.cells(
        table, column, is_refused, "a limit that cannot be converted to its result's unit", "--ignore it."
    )
    return factors.fill_null(1).to_numpy()
