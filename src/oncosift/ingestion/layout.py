"""Find the table in a file: its sheet, its header, and where its rows end."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from oncosift.arrays import Ints
from oncosift.errors import OncosiftError, unknown
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.names import is_unit, label_key, split_unit, tidy, usual_roles
from oncosift.ingestion.sources import Grid, Source, read_parquet, read_sheets, read_text
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import EXACT, Table, clean
from oncosift.lists import listing
from oncosift.markers import marker_key
from oncosift.units import is_concentration

UNNAMED = "column "
_HEAD = 60
_NUMBER = re.compile(r"[<>≤≥*= ]*[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
_SENTENCE = re.compile(r"[^\w\s<>].*[^\W\d]|.*[^\W\d] ?[:=]|(?=(\S+ +){2}).*\b[a-z]{2,}\b")


def find_tables(sources: Sequence[Source], spec: Spec, names: Sequence[str], found: Findings) -> list[Table]:
    """The table of each file, or of each chosen sheet. `names` are headers to look for."""
    keys = {_key(name) for name in names}
    tables, sheets = [], []
    for source in sources:
        if source.is_parquet:
            tables.append(from_frame(source.path.name, read_parquet(source)))
        elif not source.is_workbook:
            tables.append(_cut(read_text(source, spec), spec, keys, found))
        else:
            readers = read_sheets(source)
            sheets += list(readers)
            named = [sheet for name in spec.sheet for sheet in readers if label_key(sheet) == label_key(name)]
            grids = [readers[sheet]() for sheet in dict.fromkeys(named)]
            if not grids and (not spec.sheet or len(sources) > 1):
                grids = [_best_sheet(source, {name: read() for name, read in readers.items()}, keys, found)]
            tables += [_cut(grid, spec, keys, found) for grid in grids]
    for name in spec.sheet if sheets else ():
        if label_key(name) not in map(label_key, sheets):
            raise unknown("sheet", name, sheets)
    return tables


def every_table(source: Source, spec: Spec, found: Findings) -> list[Table]:
    """The table of each sheet that has one."""
    if not source.is_workbook:
        return find_tables([source], spec, (), found)
    tables = []
    for read in read_sheets(source).values():
        try:
            tables.append(_cut(read(), spec, set(), found))
        except OncosiftError as error:
            found.note(1, str(error))
    return tables


def from_frame(label: str, frame: pl.DataFrame) -> Table:
    """A typed frame as a table. Its floats stay floats."""
    if frame.is_empty():
        raise OncosiftError(f"{label} has no rows.")
    columns = []
    for column in frame:
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
            column = pl.Series([None if cell is None else str(cell) for cell in column], dtype=pl.String)
        elif column.dtype.is_float() or column.dtype.is_decimal():
            # By way of text, a Float32's 0.1 becomes the Float64 0.1.
            column = column if column.dtype == pl.Float64 else column.cast(pl.String).cast(pl.Float64)
        columns.append(column.fill_nan(None) if column.dtype == pl.Float64 else column.cast(pl.String))
    return _named(label, [tidy(name) for name in frame.columns], columns, np.arange(1, frame.height + 1))


def _key(header: str) -> str:
    return marker_key(split_unit(header)[0])


def _texts(cells: pl.DataFrame) -> list[list[str]]:
    return [[tidy(cell) if cell else "" for cell in row] for row in cells.rows()]


def _header(grid: Grid, keys: set[str]) -> tuple[int, int]:
    """The header's row, and how many of the wanted names it holds.

    Among the rows that are about as wide as the table, it is the first with the most known names.
    """
    rows = [[cell for cell in row if cell and not cell.isspace()] for row in grid.cells.head(_HEAD).rows()]
    widest, best = max(map(len, rows), default=0), (-1, 0, 0)
    for place, row in enumerate(rows):
        # Thousands of cells under a likely header, there is no better one to find.
        if best[0] > 0 and sum(map(len, rows[:place])) > 5000:
            break
        words = {tidy(cell) for cell in row if not _NUMBER.fullmatch(cell)}
        named = len({_key(word) for word in words} & keys)
        if 2 * len(row) > widest or named > 1:
            score = 2 * named + sum(bool(usual_roles(word) or split_unit(word)[1]) for word in words)
            best = max(best, (score, -place, named))
    return -best[1], best[2]


def _best_sheet(source: Source, grids: dict[str, Grid], keys: set[str], found: Findings) -> Grid:
    fits: dict[str, tuple[bool, int, bool, bool]] = {}
    for name, grid in grids.items():
        if not any(grid.cells.equals(grids[other].cells) for other in fits):
            place, named = _header(grid, keys)
            rows = _texts(grid.cells.slice(place + 1, _HEAD))
            has_numbers = any(_NUMBER.fullmatch(cell) for row in rows for cell in row)
            fits[name] = (bool(rows), named, grid.cells.width > 1, has_numbers)
    best = [name for name, fit in fits.items() if fit == max(fits.values()) and fit[0]]
    if not best:
        raise OncosiftError(f"{source.path.name} has no sheet with a header and rows under it.")
    if len(best) > 1:
        raise OncosiftError(
            f"Several sheets of {source.path.name} could be the table: {listing(map(repr, best))}. "
            "Choose one with --sheet, or repeat --sheet to join them by ID."
        )
    others = [name for name, fit in fits.items() if fit[0] and name != best[0]]
    found.note(len(others), f"Only {grids[best[0]].label} was read. --sheet adds others: {listing(others)}.")
    return grids[best[0]]


def _idle_rows(cells: pl.DataFrame, rows: Ints, header: list[str]) -> list[int]:
    """Those of these rows that are empty or repeat the header. A few columns rule out nearly all others."""
    for column, name in zip(cells.get_columns()[:20], header, strict=False):
        if len(rows):
            rows = rows[clean(column.gather(rows)).fill_null("").is_in(["", name]).to_numpy()]
    texts = _texts(cells[rows])
    return [row for row, text in zip(rows.tolist(), texts, strict=True) if text == header or not any(text)]


def _cut(grid: Grid, spec: Spec, keys: set[str], found: Findings) -> Table:
    place = spec.header_row - 1 if spec.header_row else _header(grid, keys)[0]
    top = _texts(grid.cells.slice(place, 2))
    if len(top) < 2 or not any(top[0]):
        raise OncosiftError(f"{grid.label} has no header with rows under it. --header-row names the header.")
    header = [cell.removesuffix(EXACT) if _NUMBER.fullmatch(cell) else cell for cell in top[0]]
    is_data = np.arange(grid.cells.height) > place
    units = [cell.strip("()[]") for cell in top[1]]
    if any(map(is_concentration, units)) and all(is_unit(unit) for unit in units[1:] if unit):
        header = [
            f"{name} ({u})" if u and is_unit(u) else name for name, u in zip(header, units, strict=True)
        ]
        is_data[place + 1] = False
    is_data[_idle_rows(grid.cells, np.flatnonzero(is_data), top[0])] = False
    width = max(number for number, name in enumerate(header, 1) if name)
    notes = _footnotes(grid, np.flatnonzero(is_data), width, sum(map(bool, header)))
    is_data[notes] = False
    found.note(len(notes), f"Lines of text under the table of {grid.label} were taken for footnotes.")
    rows = np.flatnonzero(is_data)
    if not len(rows):
        raise OncosiftError(f"{grid.label} has no rows under its header, which is row {place + 1}.")
    cells = grid.cells.slice(int(rows[0]), len(rows)) if np.ptp(rows) < len(rows) else grid.cells[rows]
    if grid.fields is not None:
        _check_widths(grid.label, cells, rows + 1, grid.fields[rows], width, grid.fields[place], spec)
    table = _named(grid.label, header, cells.get_columns(), rows + 1)
    return replace(table, is_workbook=grid.fields is None, has_semicolons=grid.delimiter == ";")


def _footnotes(grid: Grid, rows: Ints, width: int, named: int) -> Ints:
    """The last rows, as far as they hold prose and no results."""
    tail = rows[-_HEAD:]
    gaps = tail[1:][np.diff(tail) > 1]
    count = 0
    for row in reversed(tail.tolist()):
        filled = [cell for cell in _texts(grid.cells.slice(row, 1))[0] if cell]
        is_short = grid.fields is not None and grid.fields[row] < width
        is_apart = len(gaps) > 0 and row >= gaps[-1] and len(filled) <= min(2, named // 2)
        is_prose = any(map(_SENTENCE.match, filled)) and (is_short or len(filled) == 1 < named)
        is_remark = is_apart or (is_short and len(filled) == 1)
        has_results = any(map(_NUMBER.fullmatch, filled)) and not _SENTENCE.match(filled[0])
        if has_results or not (is_prose or is_remark):
            break
        count += 1
    return rows[len(rows) - count :]


def _check_widths(
    label: str, cells: pl.DataFrame, lines: Ints, fields: Ints, least: int, most: int, spec: Spec
) -> None:
    """A row with a cell too many or too few may have every later value under the wrong header."""
    is_long = np.zeros(cells.height, bool)
    for column in cells.get_columns()[most:]:
        is_long |= clean(column).is_not_null().to_numpy()
    faults = []
    if is_long.any():
        faults.append(
            f"{label} has more cells than its header's {most} in row {listing(lines[is_long])}. "
            "Quote any cell that holds the delimiter, or check --delimiter and --header-row."
        )
    if (fields < least).any() and not spec.pad_rows:
        faults.append(
            f"{label} has fewer cells than its header's {least} in row {listing(lines[fields < least])}. "
            "Mend them, or pass --pad-rows if only blank cells at their ends are absent."
        )
    Findings(faults=faults).stop_on_problems()


def _named(label: str, header: list[str], columns: list[pl.Series], lines: Ints) -> Table:
    """Give each column a name of its own. A second copy of a column, or an empty nameless one, goes."""
    groups: dict[str, list[pl.Series]] = {}
    kept = []
    for number, (name, column) in enumerate(zip(header, columns, strict=True), 1):
        if name or clean(column).count():
            name = name or f"{UNNAMED}{number}"
            group = groups.setdefault(label_key(name), [])
            if not any(column.equals(other) for other in group):
                group.append(column)
                kept.append((name, len(group), column))
    twins = tuple(name for name, number, _ in kept if number == 2)
    names = [f"{name}#{number}" if len(groups[label_key(name)]) > 1 else name for name, number, _ in kept]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise OncosiftError(
            f"{label} has several columns named {listing(repeated)}. Rename them in the file."
        )
    frame = pl.DataFrame([column.alias(name) for name, (_, _, column) in zip(names, kept, strict=True)])
    return Table(label, frame, lines, twins=twins)
