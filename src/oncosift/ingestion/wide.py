"""Read a table that has a column for each marker, and tell markers from columns that only look like them."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from oncosift.arrays import Bools, Floats
from oncosift.ingestion import vocabulary
from oncosift.ingestion.cells import Fault, Parsed, censoring_of, flag_missing_codes, parse
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.layout import UNNAMED
from oncosift.ingestion.names import label_key, split_unit, squeezed, worded_roles, words
from oncosift.ingestion.results import Results, place_cells
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table, mapped
from oncosift.markers import match_markers

_TEXT = "Text, kept as attributes"
_ONE_OUTCOME = "Filled in for one outcome only, so kept as attributes"
_IDENTIFIER = "Identifiers, dates or row numbers, kept as attributes"

_FEWEST_FOR_ORDER = 10
_LONG = 1e5


def read_wide(
    table: Table, count: int, spec: Spec, wanted: Sequence[str] | None, found: Findings
) -> tuple[Results, dict[str, str]]:
    """The results of `count` samples, and why each other column is no marker.

    With `wanted`, just those columns are read, whatever they look like.
    """
    others: dict[str, str] = {}
    if wanted is None:
        forced = {column for name in spec.as_marker if (column := table.find(name))}
        others = {
            each: why for each in table.free_columns() if each not in forced and (why := _by_name(each))
        }
        asked = {"attributes": "Kept as attributes, as asked", "keep": _TEXT, "drop": _TEXT}
        others |= {
            each: why for key, why in asked.items() for name in spec.named(key) if (each := table.find(name))
        }
        others = {column: others[column] for column in table.free_columns() if column in others}
        columns = [column for column in table.free_columns() if column not in others]
    else:
        names = [split_unit(column)[0] for column in table.frame.columns]
        matches = set(match_markers(wanted, dict.fromkeys(names)).values())
        columns = [column for column, name in zip(table.frame.columns, names, strict=True) if name in matches]
        forced = set(columns)
    parsed = parse(table, columns, spec)
    places, trusted = [], set(map(table.find, spec.as_marker))
    # Where many columns hold long numbers, such as a mass spectrometer's intensities, they are not barcodes.
    allows_codes = int((parsed.values[:100] >= _LONG).any(axis=0).sum()) <= 5
    for place, column in enumerate(columns):
        if column not in forced and (why := _by_content(table, column, parsed, place, allows_codes)):
            others[column] = why
            continue
        places.append(place)
        if column not in trusted:
            flag_missing_codes(parsed, place)
        parsed.report(table, column, place, found)
    _apply_qualifiers(table, columns, places, parsed, spec)
    headers = [split_unit(column) for column in columns]
    names, units = [name for name, _ in headers], [unit for _, unit in headers]
    results = Results(names, units, parsed.values, parsed.censoring).select(places)
    for key, number in Counter(map(label_key, results.markers)).items():
        if number > 1:
            twins = [columns[place] for place in places if label_key(names[place]) == key]
            found.faults.append(
                f"{table.label} has one marker in several columns: {' and '.join(map(repr, twins))}. "
                "Leave one out with --ignore, or give it another name with --rename."
            )
    if not np.array_equal(table.samples, np.arange(count)):
        cells = (table.samples + count * np.arange(len(places))[:, None]).ravel()
        flat = results.values.ravel("F"), results.censoring.ravel("F")
        results = Results(
            results.markers, results.units, *place_cells(cells, *flat, (count, len(places)), found)
        )
    return results, others


def _by_name(column: str) -> str | None:
    if re.fullmatch(rf"{UNNAMED}\d+", column):
        return "Without a header, so kept as attributes"
    return vocabulary.reason_by_name(column)


def _by_content(table: Table, column: str, parsed: Parsed, place: int, allows_codes: bool) -> str | None:
    values, faults = parsed.values[:, place], parsed.faults[:, place]
    is_text = faults == Fault.TEXT
    is_result = (~np.isnan(values) | (parsed.censoring[:, place] != 0) | (faults != 0)) & ~is_text
    results, texts = np.count_nonzero(is_result), np.count_nonzero(is_text)
    if vocabulary.has_concentration(column):
        return None
    if texts > results:
        # Many cells of one word, such as `low`, among real results are results that need explaining.
        is_wordy = table.frame[column].filter(is_text).n_unique() > 3 or len(np.unique(values[is_result])) < 5
        return _TEXT if is_wordy else None
    numbers = values[~np.isnan(values)]
    is_bare = len(numbers) and not split_unit(column)[1] and not parsed.censoring[:, place].any()
    if is_bare and (numbers == np.round(numbers)).all():
        is_padded = table.frame[column].cast(pl.String).str.contains(r"^0\d+$").any()
        is_distinct = len(numbers) >= _FEWEST_FOR_ORDER and len(np.unique(numbers)) == len(numbers)
        is_issued = is_distinct and (_counts_rows(numbers) or (allows_codes and _are_codes(numbers)))
        is_running = np.ptp(numbers) >= _FEWEST_FOR_ORDER and np.isin(np.diff(numbers), (0, 1)).all()
        is_named = vocabulary.IDENTIFIER.search(words(column)) or "person" in worded_roles(column)
        is_dates = numbers.min() >= 1900_01_01 and numbers.max() <= 2099_12_31 and (numbers % 100 <= 31).all()
        if is_padded or is_issued or is_running or is_dates or is_named:
            return _IDENTIFIER
    return None


def _counts_rows(numbers: Floats) -> bool:
    """Whether distinct whole numbers follow the rows' order, or leave hardly a gap."""
    steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all() or np.ptp(numbers) < 1.5 * len(numbers))


def _are_codes(numbers: Floats) -> bool:
    """Whether distinct whole numbers are long, of one length, and spread as no results would be."""
    low, high = numbers.min(), numbers.max()
    if low < _LONG or len(str(int(low))) != len(str(int(high))):
        return False
    return bool(low >= 1e7 or high < 1.1 * low or (len(numbers) >= 50 and _is_flat(numbers)))


def _is_flat(numbers: Floats) -> bool:
    """Whether numbers are spread evenly over their range, as random codes are and results are not."""
    even = np.linspace(numbers.min(), numbers.max(), len(numbers))
    return bool(
        np.abs(np.sort(numbers) - even).max() < np.ptp(numbers) * min(0.12, 2 / np.sqrt(len(numbers)))
    )


def _apply_qualifiers(
    table: Table, columns: list[str], places: list[int], parsed: Parsed, spec: Spec
) -> None:
    """A column such as `CEA flag` that holds `<` or `>` censors the result beside it."""
    suffix = re.compile(r"(.+?)(flag|qualifier|operator|sign|censor(ed|ing))")
    qualifiers = {
        found[1]: each for each in table.frame.columns if (found := suffix.fullmatch(squeezed(each)))
    }
    for place in places if qualifiers else ():
        if qualifier := qualifiers.get(squeezed(split_unit(columns[place])[0])):
            sides = mapped(table.text(qualifier), lambda text: censoring_of(text, spec), pl.Int8).fill_null(0)
            np.copyto(parsed.censoring[:, place], sides.to_numpy(), where=sides.to_numpy() != 0)


def false_markers(results: Results, is_case: Bools) -> dict[int, str]:
    """The places of control assays, and of columns that follow from the outcome, each with the reason."""
    names = enumerate(map(words, results.markers))
    reasons = {place: vocabulary.QUALITY for place, name in names if vocabulary.CONTROL_ASSAY.search(name)}
    if is_case.all() or not is_case.any():
        return reasons
    is_filled = results.has_result
    in_cases, in_controls = ((is_filled & rows[:, None]).any(axis=0) for rows in (is_case, ~is_case))
    reasons |= dict.fromkeys(np.flatnonzero(in_cases != in_controls).tolist(), _ONE_OUTCOME)
    firsts = results.values[[is_case.argmax(), is_case.argmin()]]
    for place in np.flatnonzero((firsts[0] != firsts[1]) & (firsts == np.round(firsts)).all(axis=0)).tolist():
        is_copy = (results.values[:, place] == np.where(is_case, *firsts[:, place])).all()
        if is_copy and results.units[place] is None and len(is_case) >= _FEWEST_FOR_ORDER:
            reasons[place] = "The outcome in another code, so kept as attributes"
    return reasons
