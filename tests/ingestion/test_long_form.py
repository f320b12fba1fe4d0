"""Long form, several files, and omega from wells."""

import math

import pytest

from oncosift import OncosiftError, omega_score

OUTCOMES = "sample_id,dx\na,cancer\nb,no\n"


def test_units_limits_flags_and_replicates(ingest, results, rows):
    text = (
        "sample_id,analyte,result,unit,LOD,flag,plate\n"
        "a,CEA,3,ng/mL,0.5,PASS,1\na,CEA,4000,pg/mL,500,H,1\na,CEA,junk,ng/mL,0.5,FAIL,1\nb,cea,<LOD,µg/L,0.4,,2\n"
        "a,CA-125,0.1,U/mL,2,,1\nb,CA 125,600,U/mL,2,>,2\n"
    )
    ingest(text, OUTCOMES)
    assert results("CEA") == [(3.5, None), (0.4, "below")]
    assert results("CA-125") == [(2, "below"), (600, "above")]
    assert rows("SELECT marker, unit FROM markers ORDER BY 1") == [("CA-125", "U/mL"), ("CEA", "ng/mL")]
    assert rows("SELECT batch FROM samples ORDER BY sample_id") == [("1",), ("2",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sample_id,test,value,unit\na,m,1,ng/mL\nb,m,2,U/mL\n", "cannot be converted to ng/mL"),
        ("sample_id,test,value,flag\na,m,1,\nb,m,2,HEMO\n", "--bad-flag"),
        ("sample_id,test,value,sex\na,m,1,F\na,n,1,M\nb,m,2,F\n", "differs from an earlier row"),
        ("sample_id,test,value\na,m,1\nb,,2\n", "no marker: row 3"),
        ("sample_id,m\nx,1\ny,2\n", "No ID has both"),
        ("m,n\n1,2\n3,4\n", "needs a column of sample IDs"),
    ],
)
def test_refusals(text, message, ingest):
    assert message in ingest(text, OUTCOMES, fails=True)


def test_draws_are_not_averaged_as_replicates(ingest, rows):
    text = "patient,date,test,value\np,May,m,1\np,June,m,2\nq,May,m,3\n"
    outcomes = "patient,dx\np,cancer\nq,no\n"
    assert "differ in 'date'" in ingest(text, outcomes, fails=True)
    ingest(text, outcomes, options=["--id", "patient", "--id", "date", "--person", "patient"])
    query = "SELECT sample_id, person_id, is_case, value FROM samples JOIN measurements USING (sample_id)"
    assert sorted(rows(query)) == [
        ("p June", "p", True, 2),
        ("p May", "p", True, 1),
        ("q May", "q", False, 3),
    ]


def test_unmatched_ids_are_counted_and_listed_but_not_stored(ingest, rows):
    printed = ingest(OUTCOMES + "lost1,no\n", "Sample ID,m\nb,2\nlost2,3\nlost3,4\na,1\n")
    assert all(f"lost{number}" in printed for number in (1, 2, 3))
    notes = rows("SELECT count, reason FROM cohort_notes WHERE kind = 'rows_left_out' ORDER BY 1")
    assert [count for count, _ in notes] == [1, 2]
    assert "lost" not in str(notes)
    assert rows("SELECT sample_id, value FROM measurements ORDER BY 1") == [("a", 1), ("b", 2)]


def test_files_of_the_same_markers_stack_and_must_not_disagree(ingest, results):
    first = "id,dx,CA125 (ng/mL)\na,cancer,1\n"
    ingest(first, "id,dx,CA-125 (pg/mL)\nb,no,3300\n")
    assert results("CA125") == [(1, None), (3.3, None)]
    assert "different results for CA125" in ingest(first, "id,CA125 (ng/mL)\na,2\n", fails=True)


def test_omega_agrees_with_the_worked_example():
    uids, ratios = (3755, 2198, 2013, 3427), (94243, 21716, 110752, 12680)
    assert omega_score(uids, ratios) == pytest.approx(10.60, abs=0.005)
    assert omega_score((*uids, 500, 500), (*ratios, 1, 1e9)) == pytest.approx(10.60, abs=0.005)
    assert omega_score([1, 3], p_cancer=[0.5, 0.2], p_normal=[0.5, 0.1]) == pytest.approx(0.75 * math.log(2))
    for bad in (([1], [0]), ([1, 2], [1]), ([], []), ([1], None)):
        with pytest.raises(OncosiftError):
            omega_score(*bad)


def test_omega_at_ingest_is_the_largest_score_of_a_sample(ingest, results):
    wells = "a,x,1,1,0.5,0.5\na,x,2,3,0.2,0.1\na,y,1,9,0.1,0.1\nb,x,1,5,0.1,0.4\n"
    ingest(OUTCOMES, "sample_id,mutation,well,UIDs,pC,pN\n" + wells)
    assert [value for value, _ in results("omega")] == pytest.approx([0.75 * math.log(2), math.log(0.25)])


def test_markers_of_a_long_table_can_be_renamed_and_ignored_and_controls_are_not_markers(ingest, rows):
    cells = {"Carcino": "1.5", "HBsAg": "negative", "Incubation control 1": "9", "CTRL": "2.5"}
    text = "patient,specimen,dx,test,value\n" + "".join(
        f"{who},serum,{dx},{test},{value}\n"
        for who, dx in (("p", "cancer"), ("q", "no"))
        for test, value in cells.items()
    )
    ingest(text, options=["--rename", "carcino=CEA", "--ignore", "HBsAg"])
    assert rows("SELECT marker FROM markers ORDER BY 1") == [("CEA",), ("CTRL",)]
