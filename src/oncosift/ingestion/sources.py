"""Turn a file into grids of text, or into a typed frame, within limits on size."""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any, Literal

import charset_normalizer
import clevercsv
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from oncosift.arrays import Ints
from oncosift.errors import OncosiftError
from oncosift.files import user_path
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import EXACT

LIMITS = {
    "bytes": 2**31 - 2,
    "bytes when unpacked": 2**30,
    "rows": 50_000_000,
    "columns": 50_000,
    "cells": 250_000_000,
    "cells in a sheet": 50_000_000,
}
_HEAD = 200
_BLOCK = 1 << 23
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')


@dataclass(frozen=True)
class Grid:
    """Every row of a sheet or a text file, titles and footnotes included."""

    label: str
    cells: pl.DataFrame
    fields: Ints | None = None
    """How many fields each row of a text file has."""
    delimiter: str | None = None


@dataclass(frozen=True)
class Source:
    path: Path
    data: bytes

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))

    @property
    def is_parquet(self) -> bool:
        return self.data.startswith(b"PAR1")


def check_size(label: str, what: str, size: int) -> None:
    if size > LIMITS[what]:
        raise OncosiftError(
            f"{label} has {size:,} {what}, over the limit of {LIMITS[what]:,}. "
            "Remove what is not needed, such as a stray cell far from the table, or split the file."
        )


def _check_shape(label: str, rows: int, columns: int) -> None:
    for what, size in (("rows", rows), ("columns", columns), ("cells", rows * columns)):
        check_size(label, what, size)


def as_frame(data: Any) -> pl.DataFrame:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data.lazy().collect()
    if hasattr(data, "select_dtypes"):
        # A pandas column may mix numbers with text such as `<0.5`, which Arrow cannot hold.
        mixed = data.columns[data.dtypes == "O"]
        data = data.astype(dict.fromkeys(mixed, "string")).rename(columns=str)
        return pl.DataFrame(pa.Table.from_pandas(data, preserve_index=any(data.index.names)))
    if hasattr(data, "__arrow_c_stream__"):
        return pl.DataFrame(data)
    raise OncosiftError(
        "Markers bind by name, so give a file or a Polars, pandas or Arrow table with named columns, "
        f"not this {type(data).__name__}."
    )


def open_source(file: Any) -> Source:
    """A file's bytes. A data frame becomes a Parquet file in memory, so that it has a hash too."""
    if not isinstance(file, str | Path):
        buffer = io.BytesIO()
        as_frame(file).write_parquet(buffer)
        return Source(Path("data frame"), buffer.getvalue())
    path = user_path(file)
    try:
        if path.is_char_device():
            raise OncosiftError(f"{path} is a device. Name a file.")
        check_size(path.name, "bytes", path.stat().st_size)
        return Source(path, path.read_bytes())
    except OSError as error:
        raise OncosiftError(f"Cannot read {path}: {error.strerror}.") from None


def read_parquet(source: Source) -> pl.DataFrame:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(source.data))
        _check_shape(source.path.name, file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
        table.validate(full=True)
        return pl.DataFrame(table.rename_columns(table.column_names))
    except (pa.ArrowException, OSError, ValueError, pl.exceptions.PolarsError) as error:
        raise OncosiftError(f"Cannot read {source.path.name} as Parquet: {error} Export it again.") from None


def _decode(source: Source, encoding: str | None) -> str:
    name = source.path.name
    if encoding:
        try:
            return source.data.decode(encoding)
        except (LookupError, ValueError) as error:
            raise OncosiftError(f"Cannot read {name} as {encoding}: {error}. Check --encoding.") from None
    matches = charset_normalizer.from_bytes(
        source.data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    )
    # The library's ranking can put Windows-1252 ahead of valid UTF-8 in a short file.
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if best is None or "\0" in str(best):
        raise OncosiftError(
            f"{name} is not a workbook, Parquet, or text in UTF-8, UTF-16 or Windows-1252. "
            "Unpack it if it is compressed, or name its encoding with --encoding."
        )
    return str(best)


def _delimiter(head: str, chosen: str | None) -> str:
    if chosen is None:
        dialect = clevercsv.Sniffer().sniff(head, delimiters=[",", ";", "\t", "|"])
        return (dialect and dialect.delimiter) or ","
    delimiter = "\t" if chosen in ("tab", "\\t") else chosen
    if len(delimiter.encode()) != 1 or delimiter in '"\r\n\0':
        raise OncosiftError("--delimiter takes one character, such as ';', or the word tab.")
    return delimiter


def read_text(source: Source, spec: Spec) -> Grid:
    name, text = source.path.name, _decode(source, spec.encoding).removeprefix("\ufeff")
    if not text or text.isspace():
        raise OncosiftError(f"{name} is empty.")
    head = list(islice(io.StringIO(text[: 1 << 20], newline=None), _HEAD))
    delimiter = _delimiter("".join(line for line in head[:60] if line.strip())[:8000], spec.delimiter)
    try:
        width = mode(len(row) for row in csv.reader(head, delimiter=delimiter) if row)
        _check_shape(name, text.count("\n") or text.count("\r"), width)
        return _split(name, text, delimiter, width)
    except (csv.Error, pa.ArrowInvalid, ValueError) as error:
        raise OncosiftError(
            f"Cannot split {name} into cells: {error}. Look for a quotation mark that is never closed, "
            "or name the delimiter with --delimiter."
        ) from None


def _split(name: str, text: str, delimiter: str, width: int) -> Grid:
    """Arrow reads the rows of the usual width. It hands back the others, which return to their places."""
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> Literal["skip"]:
        odd[(row.number or 0) - 1] = row.text
        return "skip"

    names = [str(place) for place in range(width)]
    # A quotation mark that is never closed swallows this last line, and so gives itself away.
    last = ("" if text.endswith(("\n", "\r")) else "\n") + "end" + delimiter * (width - 1)
    data = (text + last).encode(errors="replace")

    def read(use_threads: bool) -> pa.Table:
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(use_threads=use_threads, block_size=_BLOCK, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=None if use_threads else set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )

    try:
        usual = read(use_threads=len(data) > _BLOCK)
    except pa.ArrowInvalid:
        # Only a lone thread knows the number of an odd row.
        usual = read(use_threads=False)
    cells = pl.DataFrame(pl.from_arrow(usual, rechunk=False))
    fields = np.full(cells.height + len(odd), width)
    if len(fields) - 1 in odd or cells[-1, 0] != "end":
        raise ValueError(f"row {len(fields)} does not end")
    if odd:
        rows = list(csv.reader(odd.values(), delimiter=delimiter))
        fields[list(odd)] = [len(row) for row in rows]
        _check_shape(name, len(fields), int(fields.max()))
        places = np.concatenate([np.flatnonzero(fields == width), list(odd)])
        cells = pl.concat([cells, _columns(rows)], how="diagonal")[places.argsort()]
    return Grid(name, cells.head(-1), fields[:-1], delimiter)


def _columns(rows: list[list[str]]) -> pl.DataFrame:
    width = max(map(len, rows), default=0)
    return pl.DataFrame(
        pl.Series(str(place), [row[place] or None if place < len(row) else None for row in rows], pl.String)
        for place in range(width)
    )


def read_sheets(source: Source) -> dict[str, Callable[[], Grid]]:
    """Each worksheet's name, with a function that reads it."""
    try:
        if source.data.startswith(b"PK"):
            _check_archive(source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise _damaged(source, error) from None
    sheets = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return {sheet: partial(_read_sheet, source, book, sheet) for sheet in sheets}


def _damaged(source: Source, error: Exception) -> OncosiftError:
    return OncosiftError(
        f"Cannot read {source.path.name} as a workbook ({error}). Save it again, without a password."
    )


def _check_archive(source: Source) -> None:
    """The reader allocates a sheet's whole rectangle, so its size is checked first."""
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        parts = archive.infolist()
        check_size(source.path.name, "bytes when unpacked", sum(part.file_size for part in parts))
        for part in (part for part in parts if "worksheets/" in part.filename):
            columns, last = {b"A"}, b"0"
            for cell in _FILLED_CELL.finditer(archive.read(part)):
                columns.add(cell[1])
                last = cell[2]
            letters = max(columns, key=lambda column: (len(column), column))
            width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
            check_size(source.path.name, "cells in a sheet", width * int(last))


def _read_sheet(source: Source, book: CalamineWorkbook, name: str) -> Grid:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=b"opendocument" not in source.data[:100])
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except CalamineError as error:
        raise _damaged(source, error) from None
    _fill_merged(rows, sheet.merged_cell_ranges or [])
    return Grid(f"{source.path.name}, sheet {name!r}", _columns([list(map(_spelt, row)) for row in rows]))


def _fill_merged(rows: list[list[Any]], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A cell merged down several rows holds for each. A lone one in its column is a tall header."""
    tall = [(top, bottom, left) for (top, left), (bottom, right) in ranges if left == right and top < bottom]
    counts = Counter(column for _, _, column in tall)
    for top, bottom, column in tall:
        for row in rows[top + 1 : bottom + 1] if counts[column] > 1 else ():
            row[column : column + 1] = rows[top][column : column + 1]


def _spelt(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell)
        return text[:-2] if text.endswith(".0") else text if "e" in text else text + EXACT
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return cell.value if isinstance(cell, CellError) else str(cell)
