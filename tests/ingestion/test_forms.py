"""Files as people save them give the cohort that was written."""

import csv
import io
import math
import random
import unicodedata
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from hypothesis import example, given
from hypothesis import strategies as st

from oncosift import OncosiftError
from oncosift.ingestion import read_samples

MARKERS = {"CEA": "ng/mL", "CA 19-9": "U/mL", "Ferritine sérique": "ug/L", "Lp(a)": None}


def random_cohort(chance):
    samples, cells = [], {}
    for number in range(chance.randint(6, 25)):
        is_case, name = number % 2 == 0, f"{number + 1:05}"
        stage = chance.choice(["I", "II", "III", "IV"]) if is_case else None
        samples.append(
            (name, is_case, stage, chance.choice(["female", "male"]), chance.randrange(35, 90, 10))
        )
        for marker in MARKERS:
            value = round(chance.lognormvariate(4, 3), chance.choice([0, 1, 2, 3])) + 1
            kinds = [(round(value, 3), None)] * 5 + [(0.5, "below"), (None, "below"), (5902.4, "above"), None]
            # The first rows leave no doubt about the decimal mark, or that both outcomes have results.
            if cell := (number + 0.25, None) if number < 2 else chance.choice(kinds):
                cells[name, marker] = cell
    return samples, cells


def save(chance, samples, cells):
    """The cohort in a random mix of forms."""
    pick, is_workbook = chance.choice, chance.random() < 0.3
    has_commas, is_grouped, is_long = (chance.random() < share for share in (0.4, 0.5, 0.3))
    encoding = pick(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    recase = pick([str, str.upper, str.lower, str.title])

    def padded(text):
        return pick(["", "", " ", "\t"]) + text + pick(["", "", " ", "\xa0"])

    def number(value):
        text = f"{value:,}" if is_grouped else str(value)
        return text.translate(str.maketrans(".,", ",.")) if has_commas else text

    def result(cell):
        if cell is None:
            return pick(["", "NA", "N/A", "#N/A", ".", "-", "QNS", "n/a"])
        value, side = cell
        if value is None:
            return pick(["<LOD", "< LLOQ", "OOR <", "BLQ"])
        if side:
            marks = (
                ["<", "< ", "<=", "OOR < "] + ["≤"] * (encoding != "cp1252")
                if side == "below"
                else [">", "OOR >"]
            )
            return padded(pick(marks) + number(value))
        return value if is_workbook and value > 3 and chance.random() < 0.7 else padded(number(value))

    def unit(marker):
        return (MARKERS[marker] or "").replace("ug", pick(["ug", "µg"]))

    case, control = pick([("cancer", "control"), ("1", "0")])
    body = []
    for name, is_case, stage, sex, age in samples:
        label = case if is_case else control
        arabic = ["I", "II", "III", "IV"].index(stage) + 1 if stage else None
        facts = [
            padded(name),
            padded(pick([label, label.upper(), f"{label}.0" if label.isdigit() else label.title()])),
            pick([stage, f"Stage {stage}B", f"{arabic}a", stage.lower()]) if stage else pick(["", "NA"]),
            pick([sex, sex[0], sex.upper(), "woman" if sex == "female" else "Man"]),
            pick([str(age), f"({age - 5},{age + 5}]", f"{age - 5}-{age + 5}", f"{age} years"]),
        ]
        if is_long:
            body += [[*facts, marker, result(cells.get((name, marker))), unit(marker)] for marker in MARKERS]
        else:
            body.append(facts + [result(cells.get((name, marker))) for marker in MARKERS])
        if chance.random() < 0.1:
            body.append(pick([[], [""] * len(body[0])]))
    header = [recase(each) for each in ("Sample ID", "dx", "stage", "sex", "age")]
    names = [unicodedata.normalize("NFC" if encoding == "cp1252" else "NFD", each) for each in MARKERS]
    wide = [
        f"{name} ({unit(marker)})" if MARKERS[marker] else name
        for name, marker in zip(names, MARKERS, strict=True)
    ]
    header += [recase(each) for each in ("analyte", "result", "unit")] if is_long else wide
    table = [[padded(each) for each in header], *body]
    if chance.random() < 0.3:
        table = [["", *row[:3], "", *row[3:]] if row else row for row in table]
    above = pick([[], [["Table 2. Markers; second visit, 2024"], []], [["Exported by", "the core lab"]]])
    below = pick(
        [[], [[], ["* Measured twice"], ["NA: not available"]], [["Results are means of two wells."]]]
    )
    table = above + table + below
    if is_workbook:
        with xlsxwriter.Workbook("cohort.xlsx") as book:
            book.add_worksheet("Read me").write_column(0, 0, ["About this study", "See the next sheet"])
            sheet = book.add_worksheet("Data")
            for place, row in enumerate(table):
                sheet.write_row(place, 0, row)
        return Path("cohort.xlsx"), case
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=pick(",;\t"), lineterminator=pick(["\n", "\r\n", "\r"])).writerows(table)
    return text.getvalue().encode(encoding), case


@pytest.mark.parametrize("seed", range(24))
def test_a_random_cohort_in_random_forms_reads_back_exactly(seed, ingest, rows):
    chance = random.Random(seed)
    samples, cells = random_cohort(chance)
    file, case = save(chance, samples, cells)
    ingest(file, options=["--outcome", "dx", "--case", case])
    assert rows("SELECT sample_id, is_case, stage, sex, age FROM samples ORDER BY row_number") == samples
    assert {
        (each[0], each[1]): each[2:]
        for each in rows("SELECT sample_id, marker, value, censoring FROM measurements")
    } == cells
    assert dict(rows("SELECT marker, unit FROM markers")) == MARKERS


def parsed(*texts, **options):
    cohort = read_samples(pl.DataFrame({"m": texts}, {"m": pl.String}), ["m"], problems="by_row", **options)
    return list(zip(cohort.values[:, 0], cohort.censoring[:, 0], cohort.samples["problem"], strict=True))


@given(st.lists(st.text() | st.text("0123456789.,<>=+-e ≤*'(infa", max_size=9), min_size=1, max_size=40))
@example(["inf", "-Infinity", "1e999", "<1e999", "NaN", "٣", "²"])
def test_any_text_is_a_finite_value_a_blank_or_a_problem(texts):
    for text, (value, censoring, problem) in zip(texts, parsed(*texts), strict=True):
        assert not math.isinf(value)
        if math.isnan(value) and not censoring and not problem:
            assert not any(char.isdigit() for char in text)


@pytest.mark.parametrize(
    ("text", "value", "censoring"),
    [
        ("1,234,567", 1234567, 0),
        ("1.234,5", 1234.5, 0),
        ("1 234,5", 1234.5, 0),
        ("1'234.5", 1234.5, 0),
        ("0,125", 0.125, 0),
        ("−1.5", -1.5, 0),
        ("1,5E-3", 0.0015, 0),
        ("<.5", 0.5, -1),
        ("<LOD (0.5)", 0.5, -1),
        ("<-1.5", -1.5, -1),
        ("≥ 5,902.40", 5902.4, 1),
    ],
)
def test_numbers_and_marks(text, value, censoring):
    assert parsed(text) == [(value, censoring, None)]


def test_near_numbers_are_never_read_as_numbers():
    texts = [
        "1.2.3",
        "12,34,5",
        "1 2",
        "5-7",
        "5 mg",
        "0x10",
        "1_000",
        "<5 >3",
        "*5",
        "<<",
        "#DIV/0!",
        "3/4",
        "10²",
        "5<",
        "5¹",
    ]
    assert [text for text, (_, _, problem) in zip(texts, parsed(*texts), strict=True) if not problem] == []


def test_the_rest_of_a_column_settles_a_separator():
    assert [value for value, _, _ in parsed("1,234", "2.5", "1.234")] == [1234, 2.5, 1.234]
    assert [value for value, _, _ in parsed("1,234", "2,5", "1.234")] == [1.234, 2.5, 1234]
    with pytest.raises(OncosiftError, match="--decimal"):
        read_samples(pl.DataFrame({"m": ["1,234", "2,5", "2.5"]}), ["m"])


def test_a_workbook_number_keeps_its_point_beside_text_with_decimal_commas(ingest, results):
    with xlsxwriter.Workbook("b.xlsx") as book:
        sheet = book.add_worksheet()
        for place, row in enumerate(
            [["dx", "m"], ["cancer", 1.234], ["no", "<0,5"], ["no", 0.1234567890123]]
        ):
            sheet.write_row(place, 0, row)
    ingest(Path("b.xlsx"))
    assert results("m") == [(1.234, None), (0.5, "below"), (0.1234567890123, None)]


def test_parquet_keeps_ids_as_text_and_floats_exact(ingest, rows):
    frame = pl.DataFrame(
        {"id": [7.0, 8.0], "dx": [True, False], "m": pl.Series([0.1, 2.5], dtype=pl.Float32)}
    )
    frame.write_parquet("x[1].parquet")
    ingest(Path("x[1].parquet"), options=["--outcome", "dx", "--case", "TRUE"])
    query = "SELECT sample_id, is_case, value FROM samples JOIN measurements USING (sample_id) ORDER BY 1"
    assert rows(query) == [("7", True, 0.1), ("8", False, 2.5)]


def test_a_row_of_units_a_repeated_header_and_a_stray_quote(ingest, rows):
    ingest('id,dx,note,CEA\n,,,ng/mL\na,cancer,5" tube,1\nid,dx,note,CEA\nb,no,"two\nlines",2\nc,no,,3\n')
    assert rows("SELECT sample_id, value, unit FROM measurements ORDER BY 1") == [
        ("a", 1, "ng/mL"), ("b", 2, "ng/mL"), ("c", 3, "ng/mL"),
    ]  # fmt: skip
    assert rows("SELECT value FROM sample_attributes ORDER BY sample_id") == [('5" tube',), ("two lines",)]
