"""What is ambiguous, broken or too large is refused with its cause and its cure."""

import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from oncosift.ingestion.sources import LIMITS

GOOD = "id,dx,m\na,cancer,1\nb,no,2\n"


@pytest.mark.parametrize(
    ("text", "cure", "expected"),
    [
        ('dx,m\ncancer,"1,234"\nno,5\n', ["--decimal", "point"], [(1234, None), (5, None)]),
        ("dx;m\ncancer;1.234\nno;5\n", ["--decimal", "comma"], [(1234, None), (5, None)]),
        ("dx,m\ncancer,ND\nno,5\ncancer,1\n", ["--below", "ND"], [(None, "below"), (5, None), (1, None)]),
        ("dx,m\ncancer,-999\nno,5\ncancer,1\n", ["--missing", "-999"], [(5, None), (1, None)]),
        ("dx,m,m\ncancer,1,3\nno,2,4\n", ["--ignore", "m#2"], [(1, None), (2, None)]),
        ("dx,m,n\ncancer,1,3\nno,2\nno,4,5\n", ["--pad-rows"], [(1, None), (2, None), (4, None)]),
        ("id,dx,m\na,cancer,1\na,cancer,2\nb,no,4\n", ["--replicates", "mean"], [(1.5, None), (4, None)]),
    ],
)
def test_an_ambiguity_names_the_option_that_settles_it(text, cure, expected, ingest, results):
    assert cure[0] in ingest(text, fails=True)
    ingest(text, options=cure)
    assert results("m") == expected


def test_a_numeric_code_for_sex_is_not_guessed(ingest, rows):
    text = "dx,sex,m\ncancer,1,1\nno,2,2\n"
    assert "--female" in ingest(text, fails=True)
    ingest(text, options=["--female", "2", "--male", "1"])
    assert rows("SELECT sex FROM samples ORDER BY row_number") == [("male",), ("female",)]


def test_an_ambiguity_that_cannot_matter_passes(ingest, results):
    ingest("dx,m,m\ncancer,1,1\nno,2,2\n,ND,ND\n")
    assert results("m") == [(1, None), (2, None)]


def workbook(**sheets):
    with xlsxwriter.Workbook("b.xlsx") as book:
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in table.items():
                sheet.write_row(*place, row)
    return Path("b.xlsx")


def test_two_sheets_that_both_fit(ingest, results):
    sheets = {
        name: {(0, 0): ["dx", "m"], (1, 0): ["cancer", n], (2, 0): ["no", 9]} for n, name in enumerate("AB")
    }
    assert "--sheet" in ingest(workbook(**sheets), fails=True)
    ingest(Path("b.xlsx"), options=["--sheet", "b"])
    assert results("m") == [(1, None), (9, None)]


def test_one_report_has_every_problem_and_nothing_is_stored(ingest, rows):
    text = "Title\nid,dx,age,m,n\na,cancer,50,1,oops\nb,no,250,see note,2\nb,no,40,3,4\nd,cancer,40,3,inf\n"
    report = ingest(text, fails=True)
    for part in (
        "'m': not a number: row 4 'see note'",
        "row 3 'oops', row 6 'inf'",
        "row 4 '250'",
        "row 5 'b'",
    ):
        assert part in report
    assert rows("FROM cohorts") == []


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", [], "is empty"),
        ("id,dx,m\n", [], "no header with rows"),
        (bytes(range(256)), [], "--encoding"),
        (b"PK\x03\x04broken", [], "as a workbook"),
        (b"PAR1broken", [], "as Parquet"),
        (Path("absent.csv"), [], "No such file"),
        (Path(), [], "directory"),
        ('id,dx,m\na,cancer,1\nb,no,"2\nc,no,3\n', [], "never closed"),
        ("id,dx,m\na,cancer,1\nb,no,2,5\nc,no,3\n", [], "more cells than its header's 3 in row 3"),
        ("id,dx,m\na,,1\nb,,2\n", [], "dx is blank or unknown in every row"),
        ("id,dx,m\na,cancer,1\nb,,2\n", [], "A blank is never a control"),
        ("id,dx,m\na,cancer,1\nb,no,2\nc,no", [], "fewer cells than its header's 3 in row 4"),
        ("id,dx,m\na,cancer,1\nb,no,2\nc,cancr,3\n", [], "very like the case label"),
        ("id,dx,m\na,cancer,1\n,no,2\n", [], "no ID: row 3"),
        ("id,dx,note\na,cancer,x\nb,no,y\n", [], "No column is a marker"),
        ("id,dx,m\na,cancer,1e200\nb,no,2.5\n", [], "highest of m"),
        ("dx,m (ng/mL),m (pg/mL)\ncancer,1,2\nno,3,4\n", [], "one marker in several columns"),
        (GOOD, ["--outcome", "dz", "--case", "cancer"], "no outcome column 'dz'"),
        (GOOD, ["--outcome", "dx", "--case", "cancr"], "Did you mean 'cancer'"),
        (GOOD, ["--outcome", "dx"], "--case VALUE"),
        (GOOD, ["--control", "Cancer"], "cannot be both"),
        (GOOD, ["--ignore", "typo"], "no column 'typo'"),
        (GOOD, ["--unit", "typo=ng/mL"], "no marker 'typo'"),
        (GOOD, ["--unit", "m"], "MARKER=UNIT"),
        (GOOD, ["--sheet", "A"], "--sheet is for workbooks"),
        (GOOD, ["--encoding", "klingon"], "Check --encoding"),
        (GOOD, ["--delimiter", "ab"], "one character"),
        (GOOD, ["--header-row", "9"], "--header-row"),
        (GOOD, ["--preset", "cohen"], "Did you mean 'cohen2018'"),
        (GOOD, ["--value-column", "m"], "--marker-column"),
        (GOOD, ["--keep", "dx=x"], "no dx value 'x'"),
        (GOOD, ["--rename", "m=dx"], "name of its own"),
        ("dx,^m$\ncancer,1\nno,2\n", [], "cannot be used"),
    ],
)
def test_a_mistake_gets_a_message(text, options, message, ingest, monkeypatch):
    monkeypatch.setenv("PANDERA_VALIDATION_ENABLED", "False")
    assert message in ingest(text, options=options, fails=True)


def test_a_misspelt_spec_key_is_refused(ingest):
    Path("s.toml").write_text('outcome = "dx"\ncase = "cancer"\nignor = "m"')
    assert "Did you mean 'ignore'" in ingest(GOOD, options=["--spec", "s.toml"], fails=True)


def test_sizes_past_the_limits_are_refused_before_they_are_read(ingest, monkeypatch):
    with Path("huge.csv").open("wb") as file:
        file.truncate(LIMITS["bytes"] + 1)
    assert "bytes, over the limit" in ingest(Path("huge.csv"), fails=True)
    assert "60,001 columns" in ingest("a," * 60_000 + "dx\n", fails=True)
    stray = workbook(A={(0, 0): ["dx", "m"], (1, 0): ["cancer", 1], (1_000_000, 16_000): ["x"]})
    assert "cells in a sheet" in ingest(stray, fails=True)
    with zipfile.ZipFile("packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 5000)
    monkeypatch.setitem(LIMITS, "bytes when unpacked", 4000)
    assert "when unpacked" in ingest(Path("packed.xlsx"), fails=True)
