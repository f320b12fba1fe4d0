"""Tell markers from columns that only look like them, by name, by content and by the outcome."""

import re

import numpy as np
import polars as pl

from oncosift.arrays import Bools, Floats
from oncosift.ingestion import vocabulary
from oncosift.ingestion.cells import Fault, Parsed
from oncosift.ingestion.layout import UNNAMED
from oncosift.ingestion.names import split_unit, worded_roles, words
from oncosift.ingestion.results import Results
from oncosift.ingestion.table import Table

TEXT = "Text, kept as attributes"
_ONE_OUTCOME = "Filled in for one outcome only, so kept as attributes"
_IDENTIFIER = "Identifiers, dates or row numbers, kept as attributes"

_FEWEST_FOR_ORDER = 10
_LONG = 1e5
_MOST_CODES = 10
_MANY = 1000
_CODE = r"^[A-Za-z]+[-_]?\d[\w-]*$"


def at_a_glance(table: Table, column: str) -> str | None:
    """Why a column is no marker, where that shows without parsing it."""
    if re.fullmatch(rf"{UNNAMED}\d+", column):
        return "Without a header, so kept as attributes"
    cells = table.frame[column]
    is_coded = len(cells) > _MANY and re.match(_CODE, str(cells[0])) and cells.str.contains(_CODE).all()
    is_text = is_coded and cells.head(_MANY).n_unique() > _MOST_CODES
    return vocabulary.reason_by_name(column) or (TEXT if is_text else None)


def by_content(table: Table, column: str, parsed: Parsed, place: int, allows_codes: bool) -> str | None:
    values, faults = parsed.values[:, place], parsed.faults[:, place]
    is_text = faults == Fault.TEXT
    is_result = (~np.isnan(values) | (parsed.censoring[:, place] != 0) | (faults != 0)) & ~is_text
    results, texts = np.count_nonzero(is_result), np.count_nonzero(is_text)
    if vocabulary.has_concentration(column):
        return None
    if texts > results:
        # Many cells of one word, such as `low`, among real results are results that need explaining.
        is_wordy = table.frame[column].filter(is_text).n_unique() > 3 or len(np.unique(values[is_result])) < 5
        return TEXT if is_wordy else None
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


def allows_codes(parsed: Parsed) -> bool:
    """Where many columns hold long numbers, such as mass spectra, they are no barcodes."""
    return int((parsed.values[:100] >= _LONG).any(axis=0).sum()) <= 5


def false_markers(results: Results, is_case: Bools) -> dict[int, str]:
    """The places of columns that follow from the outcome, each with the reason."""
    if is_case.all() or not is_case.any():
        return {}
    is_filled = results.has_result
    in_cases, in_controls = ((is_filled & rows[:, None]).any(axis=0) for rows in (is_case, ~is_case))
    copies = [
        place
        for place in results.bare_whole_numbers()
        if _is_copy(*(results.values[is_filled[:, place] & rows, place] for rows in (is_case, ~is_case)))
    ]
    reasons = dict.fromkeys(copies, "The outcome in another code, so kept as attributes")
    return reasons | dict.fromkeys(np.flatnonzero(in_cases != in_controls).tolist(), _ONE_OUTCOME)


def _is_copy(cases: Floats, controls: Floats) -> bool:
    """Whether the controls share one code, and the cases have another or, if they are many, a few others."""
    if len(cases) + len(controls) < _FEWEST_FOR_ORDER or not len(controls) or np.ptp(controls):
        return False
    most = _MOST_CODES if len(cases) >= 2 * _MOST_CODES else 1
    return controls[0] not in cases and len(np.unique(cases)) <= most
