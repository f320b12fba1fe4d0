"""Parse text into numbers and their censoring. A cell is a value, a blank or a fault, never a guess."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import polars as pl
from numpy.typing import NDArray

from oncosift.arrays import ABOVE, BELOW, Floats
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.names import label_key
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import SPACES, Table

BLANKS = frozenset(
    ["", "na", "n/a", "n.a.", "n.a", "#n/a", "#na", "<na>", "nan", "null", "\\n", ".", "-", "--", "---", "–",
     "\N{EM DASH}", "?", "missing", "(blank)"]
)  # fmt: skip
MISSING = BLANKS | {
    "qns", "unknown", "unk", "not available", "not applicable", "not done", "not tested", "not measured",
    "not reported", "no result", "no data", "no sample", "insufficient", "quantity not sufficient", "pending",
}  # fmt: skip
_LIMIT = r"(?:[lu]?lo[dq]|[lu]ql|m?dl|ldl|min|max|range|oor|(?:detection )?limit(?: of detection)?)"
_BELOW = (
    rf"(?:oor ?)?(?:<=?|≤|=<|less than|below|under)(?: ?{_LIMIT})?"
    r"|bl[oq]?[dq]|bdl|bql|not detected|undetect(?:ed|able)"
)
_ABOVE = rf"(?:oor ?)?(?:>=?|≥|=>|greater than|more than|above|over)(?: ?{_LIMIT})?|alq|aql"
_NUMBER = r"[-+]?[.,]?\d[\d.,' ]*(?:e[-+]?\d+)?"
_TOP = 200
# The body of a number whose decimal mark is plain to see, or could be a thousands separator.
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_POINT = r"^[-+]?(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+)(?:\.\d*)?(?:e[-+]?\d+)?$"
_COMMA = r"^[-+]?(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?(?:e[-+]?\d+)?$"


class Fault(IntEnum):
    NONE = 0
    TEXT = 1
    SEPARATOR = 2
    ND = 3
    CODE = 4


_ADVICE = {
    Fault.TEXT: (
        "not a number",
        "Mend the cell, say what it means with --missing, --below or --above, "
        "or take the column out of the markers with --attribute or --ignore.",
    ),
    Fault.SEPARATOR: (
        "ambiguous, since the mark may be a decimal mark or a thousands separator",
        "Name the file's decimal mark: --decimal point or --decimal comma.",
    ),
    Fault.ND: (
        "ambiguous, since it may mean not detected or not done",
        "Pass --below ND for not detected, or --missing ND for not done.",
    ),
    Fault.CODE: (
        "ambiguous, since it looks like a code for a missing result",
        "Pass it to --missing if it is one, or name the column with --as-marker if it is a result.",
    ),
}


@dataclass(frozen=True)
class Parsed:
    """Rows by columns, each column contiguous."""

    values: Floats
    censoring: NDArray[np.int8]
    faults: NDArray[np.int8]

    def report(self, table: Table, column: str, place: int, found: Findings) -> None:
        if self.faults[:, place].any():
            for fault, advice in _ADVICE.items():
                found.cells(table, column, self.faults[:, place] == fault, *advice)


def parse(table: Table, columns: Sequence[str], spec: Spec) -> Parsed:
    """Cast every cell, then read each distinct text that the cast left over."""
    frame = pl.DataFrame({str(place): table.frame[column] for place, column in enumerate(columns)})
    shape = (len(columns), table.frame.height)
    cast = frame.select(pl.all().cast(pl.Float64, strict=False)).to_numpy(order="fortran", writable=True)
    values = cast.ravel("F") if columns else np.zeros(0)
    censoring, faults = np.zeros(len(values), np.int8), np.zeros(len(values), np.int8)
    parsed = Parsed(values.reshape(shape).T, censoring.reshape(shape).T, faults.reshape(shape).T)
    if not len(values):
        return parsed
    texts, is_left = [_leftover_text(column) for column in frame], ~np.isfinite(values)
    places = np.flatnonzero(is_left)
    left = [column.filter(rows) for column, rows in zip(texts, is_left.reshape(shape), strict=True)]
    read = _read(pl.concat(left, rechunk=True), spec)
    values[places], censoring[places], faults[places] = (
        read[key].to_numpy() for key in ("value", "censoring", "fault")
    )
    top = pl.concat([column.head(_TOP) for column in texts]).to_frame().select(_mark(pl.first())).to_series()
    is_unsure = _Mark.UNSURE_POINT in top and _Mark.POINT not in top
    if spec.decimal == "comma" or table.has_semicolons or is_unsure or read["has_comma"].any():
        marks = _marks(pl.concat(texts), places, read)
        _settle_separators(parsed, marks.reshape(shape).T, table, spec)
    for side, words in ((0, spec.missing), (BELOW, spec.below), (ABOVE, spec.above)):
        for code in _numbers(words).drop_nulls():
            is_code = (values == code) & (censoring == 0)
            values[is_code], censoring[is_code] = np.nan, side
    if faults.any():
        values[faults != 0] = np.nan
    return parsed


def _numbers(words: Sequence[str]) -> pl.Series:
    return pl.Series(words, dtype=pl.String).cast(pl.Float64, strict=False)


def _leftover_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        return column
    return column.to_frame().select(pl.when(pl.first().is_infinite()).then(pl.lit("inf"))).to_series()


def _alternatives(marks: Sequence[str], *usual: str) -> str:
    return "|".join([*(pl.escape_regex(label_key(mark)) for mark in marks), *usual])


def _read(texts: pl.Series, spec: Spec) -> pl.DataFrame:
    """Each text's value, censoring and fault, and what it shows about the decimal mark."""
    key, body = pl.col("key"), pl.col("body")
    marks = [label_key(mark) for mark in (*spec.below, *spec.above)]
    blanks = (MISSING | {"none"}) - set(marks) | {label_key(word) for word in spec.missing}
    # Normalising would turn the power in 10² into a digit.
    unpowered = pl.col("text").str.replace_all(r"\p{No}", "^")
    spaced = unpowered.str.normalize("NFKC").str.strip_chars(SPACES).str.to_lowercase()
    number = rf"(?:{_NUMBER}|\({_NUMBER}\))"

    def is_marked(own: Sequence[str], usual: str) -> pl.Expr:
        """A mark leads its number, or stands alone. The spec's own marks may also follow it."""
        own = [mark for mark, code in zip(own, _numbers(own), strict=True) if code is None]
        after = f"|{number} ?(?:{_alternatives(own)})" if own else ""
        return key.str.contains(f"^(?:(?:{_alternatives(own, usual)}) ?{number}?{after})$")

    def cast(text: pl.Expr) -> pl.Expr:
        return text.str.replace_all("[' ]", "").cast(pl.Float64, strict=False)

    is_blank = key.is_in(list(blanks))
    is_point, is_comma = body.str.contains(_POINT), body.str.contains(_COMMA)
    is_value = pl.col("value").is_finite().fill_null(False)
    is_below, is_above = is_marked(spec.below, _BELOW), is_marked(spec.above, _ABOVE)
    side = pl.when(is_blank).then(0).when(is_below).then(BELOW).when(is_above).then(ABOVE)
    is_read = is_blank | is_value | ((pl.col("censoring") != 0) & body.is_null())
    distinct = (
        texts.alias("text").drop_nulls().unique().to_frame().lazy()
        .with_columns(key=spaced.str.replace_all(r"\s+", " ").str.replace_many(["−", "’"], ["-", "'"]))
        .with_columns(censoring=side.otherwise(0).cast(pl.Int8))
        .with_columns(
            body=pl.when(pl.col("censoring") != 0).then(key.str.extract(f"({_NUMBER})").str.strip_chars())
            .when(~is_blank & key.str.contains(f"^(?:= ?)?{_NUMBER}$")).then(key.str.strip_chars_start("= "))
        )
        .with_columns(
            value=pl.when(body.str.contains(_EITHER)).then(cast(body.str.replace(",", ".")))
            .when(is_point).then(cast(body.str.replace_all(",", "")))
            .when(is_comma).then(cast(body.str.replace_all(r"\.", "").str.replace(",", ".")))
        )
        .select(
            "text", "value", "censoring",
            fault=pl.when(is_read).then(Fault.NONE.value)
            .when(key.str.contains(r"^n[./]?d\.?$")).then(Fault.ND.value).otherwise(Fault.TEXT.value),
            has_comma=is_value & body.str.contains(",", literal=True),
            mark=pl.when(is_value).then(_mark(body)),
        )
    )  # fmt: skip
    rows = texts.alias("text").to_frame().lazy().join(distinct, "text", "left", maintain_order="left")
    return rows.with_columns(pl.col("censoring", "fault", "mark").fill_null(0)).collect()


class _Mark(IntEnum):
    NONE = 0
    POINT = 1
    COMMA = 2
    UNSURE_POINT = 3
    UNSURE_COMMA = 4


def _mark(number: pl.Expr) -> pl.Expr:
    """What a number shows about its file's decimal mark. One with an exponent shows nothing."""
    has_comma = number.str.contains(",", literal=True)
    return (
        pl.when(number.str.contains(_EITHER))
        .then(pl.when(has_comma).then(_Mark.UNSURE_COMMA.value).otherwise(_Mark.UNSURE_POINT.value))
        .when(~number.str.contains(r"^[^eE]*[.,][^eE]*$")).then(_Mark.NONE.value)
        .when(number.str.contains(_POINT)).then(_Mark.POINT.value)
        .otherwise(_Mark.COMMA.value).cast(pl.Int8)
    )  # fmt: skip


def _marks(texts: pl.Series, places: NDArray[np.intp], read: pl.DataFrame) -> NDArray[np.int8]:
    marks = texts.to_frame().select(_mark(pl.first()).fill_null(0)).to_series().to_numpy(writable=True)
    marks[places] = read["mark"].to_numpy()
    return marks


def _settle_separators(parsed: Parsed, marks: NDArray[np.int8], table: Table, spec: Spec) -> None:
    """Read `1,234` and `1.234` by the option, else by the rest of their column, else of their table."""
    points, commas = (marks == _Mark.POINT).any(axis=0), (marks == _Mark.COMMA).any(axis=0)
    is_silent = ~points & ~commas
    points, commas = points | (is_silent & points.any()), commas | (is_silent & commas.any())
    if spec.decimal:
        points[:], commas[:] = spec.decimal == "point", spec.decimal == "comma"
    has_comma, has_point = marks == _Mark.UNSURE_COMMA, marks == _Mark.UNSURE_POINT
    is_grouped = (has_comma & (points & ~commas)) | (has_point & (commas & ~points))
    parsed.values[is_grouped] = np.round(parsed.values[is_grouped] * 1000)
    is_open = points == commas
    parsed.faults[has_comma & is_open] = Fault.SEPARATOR
    # Nobody writes 560 beside 1.930 unless the point groups thousands.
    has_hundreds = ((marks == _Mark.NONE) & (parsed.values >= 100) & (parsed.censoring == 0)).any(axis=0)
    parsed.faults[has_point & is_open & (commas | table.has_semicolons | has_hundreds)] = Fault.SEPARATOR


def flag_missing_codes(parsed: Parsed, place: int) -> None:
    """A -999 or a 9999 that lies far from every other result is a code, and no result."""
    values = parsed.values[:, place]
    low = values[values < -50]
    if len(low) and np.isin(low, (-99, -999, -9999, -99999)).all():
        parsed.faults[values < -50, place] = Fault.CODE
    least, most = np.fmin.reduce(values, initial=0), np.fmax.reduce(values, initial=0)
    for code in {least, most} & {-1, -9, 999, 9999, 99999}:
        is_code = (values == code) & (parsed.censoring[:, place] == 0)
        rest = values[(values != code) & ~np.isnan(values)]
        # Few distinct results may be a scale such as -1, 0, 1.
        is_apart = (rest >= 0).all() if code < 0 else (rest < code / 5).all()
        if is_apart and np.count_nonzero(is_code) > 1 and len(np.unique(rest)) >= 10:
            parsed.faults[is_code, place] = Fault.CODE


def censoring_of(text: str, spec: Spec) -> int:
    """The side that a flag such as `<` or `below LOD` names, else 0."""
    sides = ((BELOW, _alternatives(spec.below, _BELOW)), (ABOVE, _alternatives(spec.above, _ABOVE)))
    return next((side for side, marks in sides if re.fullmatch(marks, label_key(text))), 0)
