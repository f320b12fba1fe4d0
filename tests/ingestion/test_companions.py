"""Columns that belong to a marker, in a wide file."""

import numpy as np
import pytest

from oncosift.ingestion import read_samples

TEXT = (
    "id,dx,AFP,AFP unit,CEA (ng/mL),CEA LOD (pg/mL),CEA_SD,CEA CV (%),CEA ULN,CA125,CA-125 QC\n"
    "a,cancer,3000,pg/mL,0.2,500,0.1,4.5,5,junk,FAIL\n"
    "b,no,2,ng/mL,1.5,500,0.2,3.5,5,20.5,PASS\n"
    "c,cancer,4,ng/mL,<LOD,400,0.3,2.5,5,30.5,\n"
)


def test_units_limits_and_flags_are_applied(ingest, rows, results):
    ingest(TEXT)
    assert rows("SELECT marker, unit FROM markers ORDER BY 1") == [
        ("AFP", "ng/mL"),
        ("CA125", None),
        ("CEA", "ng/mL"),
    ]
    assert results("AFP") == [(3, None), (2, None), (4, None)]
    assert results("CEA") == [(0.5, "below"), (1.5, None), (0.4, "below")]
    assert results("CA125") == [(20.5, None), (30.5, None)]
    assert len(rows("SELECT DISTINCT attribute FROM sample_attributes")) == 3


def test_scoring_reads_them_as_ingest_does(ingest):
    ingest(TEXT)
    cohort = read_samples("0.csv", ["AFP", "CEA", "CA125"])
    np.testing.assert_array_equal(cohort.values, [[3, 0.5, np.nan], [2, 1.5, 20.5], [4, 0.4, 30.5]])
    assert (cohort.units[0], cohort.censoring[:, 1].tolist()) == ("ng/mL", [-1, 0, -1])


@pytest.mark.parametrize(
    ("header", "yes", "no"),
    [
        ("HE4_BLQ", "1", "0"),
        ("HE4 censored", "yes", "no"),
        ("HE4 <LOD", "TRUE", ""),
        ("he4flag", "<", ""),
        ("Below LOD HE4", "Y", "N"),
        ("HE4 detected", "0", "1"),
    ],
)
def test_an_indicator_censors(header, yes, no, ingest, rows, results):
    ingest(f"dx,HE4 (pmol/L),{header}\ncancer,5,{yes}\nno,20,{no}\ncancer,60,{no}\n")
    assert results("HE4") == [(5, "below"), (20, None), (60, None)]
    assert rows("SELECT marker FROM markers") == [("HE4",)]


def test_a_censored_value_at_the_top_is_above_the_limit(ingest, results):
    ingest("dx,m,m censored\ncancer,900,1\nno,20,0\ncancer,60,0\nno,5,1\n")
    assert [side for _, side in results("m")] == ["above", None, None, "below"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("pg/mL,0.2", "U/mL,0.2", "cannot be converted"), ("PASS", "odd", "--bad-flag")],
)
def test_what_cannot_be_applied_is_refused(old, new, message, ingest):
    assert message in ingest(TEXT.replace(old, new), fails=True)


def test_options_overrule_a_companion(ingest, results):
    ingest(TEXT, options=["--ignore", "CEA LOD", "--as-marker", "CEA_SD"])
    assert results("CEA")[0] == (0.2, None)
    assert len(results("CEA_SD")) == 3
