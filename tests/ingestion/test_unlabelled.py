"""Reading samples to score them."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from oncosift import OncosiftError
from oncosift.ingestion import read_samples


def saved(text):
    Path("new.csv").write_text(text)
    return "new.csv"


def test_one_row_with_markers_that_ingest_would_not_take():
    file = saved("Run of 3 May\nsample_id,Lot no,CA 125 (kU/L),CEA,AFP,junk,junk,sex\n007,12,<2,,5,x,y,9\n")
    cohort = read_samples(file, ["AFP", "CA-125", "CEA", "Lot no"])
    assert (cohort.markers, cohort.units) == (("AFP", "CA-125", "CEA", "Lot no"), (None, "kU/L", None, None))
    np.testing.assert_array_equal(cohort.values, [[5, 2, np.nan, 12]])
    assert cohort.censoring.tolist() == [[0, -1, 0, 0]]
    assert cohort.samples["sample_id"].to_list() == ["007"]


def test_each_row_keeps_its_place_and_its_own_problem():
    file = saved("id,age,Race,m,other\nz,50,x,1,bad\nz,60,y,oops,1\n,old,,3,2\na,70,x,4,3\n")
    with pytest.raises(OncosiftError, match="row 3 'oops'"):
        read_samples(file, ["m"])
    cohort = read_samples(file, ["m"], facts=["age"], attributes=["race", "absent"], problems="by_row")
    assert cohort.samples.select("sample_id", "problem").rows() == [
        ("z", None),
        ("z", "m is 'oops': not a number"),
        ("3", "age is 'old': not an age in years"),
        ("a", None),
    ]
    assert cohort.attributes.rows() == [("x", None), ("y", None), (None, None), ("x", None)]


def test_an_absent_or_doubled_marker_is_refused_by_name():
    with pytest.raises(OncosiftError, match=r"new\.csv: HE4\."):
        read_samples(saved("m,n\n1,2\n"), ["m", "HE4"])
    with pytest.raises(OncosiftError, match="several columns named 'm'"):
        read_samples(saved("m,m\n1,2\n"), ["m"])
    with pytest.raises(OncosiftError, match="CA125, CA-125 are different markers"):
        read_samples(saved("CA125,n\n1,2\n"), ["CA125", "CA-125"])


def test_long_form_with_a_preset_whose_outcome_is_absent():
    file = saved("Sample ID #,assay,value\nb,AFP,*3\nb,other,junk\na,other,1\nc,AFP,what\n")
    cohort = read_samples(file, ["afp"], preset="cohen2018", problems="by_row")
    assert cohort.samples["sample_id"].to_list() == ["b", "a", "c"]
    assert cohort.samples["problem"].is_null().to_list() == [True, True, False]
    assert cohort.censoring[:, 0].tolist() == [-1, 0, 0]


def test_a_frame_may_mix_numbers_and_text():
    frame = pl.DataFrame(
        {"m (ng/mL)": [1.234, np.inf, np.nan], "n": ["<0,5", "2", "3"], "tags": [[1], [], [2]]}
    )
    cohort = read_samples(frame, ["n", "m"], problems="by_row")
    np.testing.assert_array_equal(cohort.values, [[0.5, 1.234], [2, np.nan], [3, np.nan]])
    assert cohort.samples["problem"].is_null().to_list() == [True, False, True]
