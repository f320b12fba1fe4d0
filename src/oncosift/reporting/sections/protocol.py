"""A paper's own tables and figures."""

import re
from collections.abc import Iterator

import polars as pl

from oncosift.reporting.evidence import Evidence
from oncosift.reporting.page import Block, Row, Table, Text, under
from oncosift.reporting.phrases import ABSENT, capital, number, p_value, sentences, share, when
from oncosift.reporting.sections import selection
from oncosift.reporting.study import Study

_MOST_ROWS = 120
_INITIALS = re.compile(r"\b(auc|ppv|npv|rrr|arr|ari|nnt|nnh|sd|f1)\b")
_DECIMAL = r"-?\d+\.\d+"
_HEADINGS = {
    "ppv": "PPV in this cohort",
    "npv": "NPV in this cohort",
    "p_value": "p",
    "low": "95% CI from",
    "high": "to",
    "is_chosen": "Chosen",
}
_CASE_MIX = "Predictive values and precision hold only at this cohort's share of cases."


def blocks(evidence: Evidence) -> Iterator[Block]:
    if not evidence.protocol_tables:
        return
    study = evidence.main
    yield Text(
        "This section repeats the paper's analysis on this cohort, with the paper's choices in place of the "
        f"safe defaults ({study.record['evaluation']}). Such choices can flatter a model."
    )
    yield from selection.figures(evidence.query, study)
    for title, rows in evidence.protocol_tables.items():
        yield _table(title, rows, study)


def _table(title: str, whole: pl.DataFrame, study: Study) -> Table:
    title, _, remark = title.partition(". ")
    source = re.match(r"((?:Table|Figure)s? [\d and]+): (.*)", title)
    named = {*whole.columns, *whole.get_column("metric", default=pl.Series())}
    caption = sentences(
        when(remark, f"{remark}."),
        source and f"After {source[1]} of the paper.",
        when(named & {"ppv", "precision"}, _CASE_MIX),
        when("ppv_at_prevalence" in named, f"The prevalence is {share(study.record['prevalence'] or 0)}."),
        when(whole.height > _MOST_ROWS, f"Shown are the first {_MOST_ROWS} of {whole.height:,} rows."),
    )
    frame = whole.head(_MOST_ROWS)
    groups = [""] * frame.height
    if "subgroup" in frame.columns and frame["subgroup"].is_in(study.groups).all():
        groups, frame = frame["subgroup"].to_list(), frame.drop("subgroup")
    cells = list(zip(*map(_texts, frame), strict=True))
    rows: list[Row] = []
    for group in dict.fromkeys(groups):
        rows += under(group, [row for row, its in zip(cells, groups, strict=True) if its == group])
    words = [place for place, column in enumerate(frame) if not place or _is_words(column)]
    columns = list(map(_heading, frame.columns))
    return Table(
        "protocol", capital(source[2]) if source else title, caption, columns, rows, study.marks, words
    )


def _is_words(column: pl.Series) -> bool:
    return column.dtype == pl.String and not column.str.contains(f"^{_DECIMAL}( \\(.*)?$").all()


def _heading(name: str) -> str:
    return _HEADINGS.get(name) or capital(_INITIALS.sub(lambda it: it[0].upper(), name.replace("_", " ")))


def _texts(column: pl.Series) -> list[str]:
    """A column's cells, with one number of decimals where its values are of a size."""
    is_words = _is_words(column)
    is_per_unit = column.name in ("coefficient", "standard_error")
    form = when(column.dtype.is_float() and not is_per_unit and (column.abs() < 10).all(), ".3f")

    def rounded(found: re.Match[str]) -> str:
        return number(float(found[0]), when(abs(float(found[0])) < 10, ".3f"))

    def text(value: object) -> str:
        match value:
            case bool():
                return when(value, "Yes")
            case int():
                return f"{value:,}"
            case float():
                return p_value(value) if column.name == "p_value" else number(value, form)
            case str() if not is_words:
                return re.sub(_DECIMAL, rounded, value)
            case str() if column.name == "metric":
                return _heading(value)
        return ABSENT if value is None else str(value)

    return list(map(text, column))
