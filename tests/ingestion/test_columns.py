"""Which columns are markers, which are facts, and what is recorded about an ingest."""

import hashlib
import tomllib
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import oncosift
from oncosift.warehouse.connection import writing


def test_only_results_become_markers(ingest, rows):
    chance, count = np.random.default_rng(0), 60
    is_case, is_male = np.arange(count) % 2 == 0, np.arange(count) % 3 == 0

    def levels(where=True):
        return pl.Series(np.where(where, chance.lognormal(size=count).round(2), np.nan), nan_to_null=True)

    markers = {
        "PSA (ng/mL)": levels(is_male),
        "ID1": levels(),
        "NO": levels(),
        "AGE (ug/mL)": levels(),
        "Prostate Health Index": chance.integers(10, 90, count),
        "seq.10000.28": chance.integers(100, 9000, count),
        "Platelets": chance.lognormal(12.4, 0.25, count).astype(int),
    }
    others = {
        "n": np.arange(count),
        "shuffled": chance.permutation(count) + 100,
        "Freezer no": chance.integers(1, 9, count),
        "tag": chance.integers(10**8, 10**9, count),
        "Inc Ctrl 1": levels(),
        "QC Deviation": levels(),
        "BMI": levels(),
        "Lesion": levels(is_case),
        "y": is_case * 1,
        "clinic": chance.choice(["north", "south"], count),
    }
    facts = {"dx": np.where(is_case, "cancer", "no"), "Gender": np.where(is_male, "M", "F")}
    facts |= {"Age (years)": chance.integers(40, 80, count), "Plate": np.arange(count) // 20}
    summary = ingest(pl.DataFrame(facts | markers | others | {"unused": [None] * count}).write_csv())
    assert rows("SELECT marker FROM markers ORDER BY marker_number") == [(m.split(" (")[0],) for m in markers]
    assert {name for (name,) in rows("SELECT attribute FROM sample_attributes")} == {*others, "Plate"}
    assert all(name in summary for name in (*others, "Empty: unused", "one outcome only"))
    assert rows("SELECT DISTINCT batch, batch_is_inferred FROM samples ORDER BY 1") == [
        (n, False) for n in "012"
    ]


def test_a_column_can_be_named_a_marker_or_an_attribute(ingest, rows):
    ingest(
        "dx,BMI,m,Lesion\ncancer,20,1,3\nno,25,2,\n",
        options=["--as-marker", "bmi", "--as-marker", "Lesion", "--attribute", "m"],
    )
    assert rows("SELECT marker FROM markers ORDER BY 1") == [("BMI",), ("Lesion",)]


def test_a_qualifier_column_censors_its_marker(ingest, results):
    ingest("dx,CEA (ng/mL),CEA flag\ncancer,0.5,<\nno,2,\nno,900,>\n")
    assert results("CEA") == [(0.5, "below"), (2, None), (900, "above")]


def test_labels(ingest, rows):
    text = "dx,stage,m\nLung,2b,1\nliver ,limited,2\nhealthy,I,3\nbenign,,4\n,,5\nunknown,,6\n"
    options = ["--outcome", "DX", "--case", "Lung", "--case", "Liver"]
    query = "SELECT row_number, is_case, cancer_type, stage FROM samples ORDER BY 1"
    expected = [(1, True, "Lung", "II"), (2, True, "Liver", "limited"), (3, False, None, None)]
    ingest(text, options=options)
    assert rows(query) == [*expected, (4, False, None, None)]
    ingest(text, options=[*options, "--control", "healthy"])
    assert rows(query) == expected
    assert rows("SELECT count FROM cohort_notes WHERE kind = 'rows_left_out' ORDER BY 1") == [(1,), (2,)]


@pytest.mark.parametrize("code", ["0", "2", "3"])
def test_any_code_can_mean_cancer(code, ingest, rows):
    ingest("dx,m\n0,1.5\n1,2.5\n2,3.5\n3,4.5\n", options=["--outcome", "dx", "--case", code])
    assert rows("SELECT outcome FROM samples WHERE is_case") == [(code,)]


def test_a_repeated_patient_id_is_a_person_with_several_samples(ingest, rows):
    ingest("Patient ID,dx,m\n007,cancer,1\n007,cancer,2\n008,no,3\n")
    assert rows("SELECT sample_id, person_id FROM samples ORDER BY 1") == [
        ("1", "007"),
        ("2", "007"),
        ("3", "008"),
    ]
    assert rows("FROM cohort_sizes") == [("c", 3, 2, 2, 1, 1, 0, False)]


def test_the_record_reproduces_the_cohort_and_an_unchanged_one_is_kept(ingest, rows, cli, db):
    text = "id,dx,m\na,cancer,*1\nb,no,2\n"
    ingest(text, options=["--below", "*"])
    assert rows("SELECT file, sha256 FROM cohort_files") == [
        ("0.csv", hashlib.sha256(text.encode()).hexdigest())
    ]
    Path("s.toml").write_text(rows("SELECT spec FROM cohorts")[0][0])
    with writing(db) as connection:
        connection.execute("INSERT INTO studies (study, cohort) VALUES ('s', 'c')")
    assert "Nothing was changed" in ingest(text, options=["--spec", "s.toml"])
    assert rows("SELECT cohort, verdict FROM studies") == [("c", None)]
    assert "--replace" in cli("ingest", "0.csv", "--name", "c", "--spec", "s.toml", fails=True).output
    ingest(text.replace("2", "3"), options=["--spec", "s.toml"])
    assert rows("SELECT cohort FROM studies") == [("c@1",)]


def test_after_an_upgrade_the_same_file_is_read_again_and_keeps_its_fingerprint(ingest, rows, db):
    text = "id,dx,m\na,cancer,1\nb,no,2\n"
    ingest(text)
    fingerprints = rows("SELECT fingerprint FROM cohorts")
    with writing(db) as connection:
        connection.execute("""UPDATE cohorts SET versions = '{"oncosift": "0.0.1"}'""")
        connection.execute("UPDATE cells SET value = 0")
    ingest(text)
    assert rows("SELECT value FROM measurements ORDER BY 1") == [(1,), (2,)]
    assert rows("SELECT fingerprint FROM cohorts") == fingerprints


def test_the_wang_preset_leaves_out_earlier_cancers_and_knows_a_simulation(rows):
    Path("w.csv").write_text(
        "sample_id,data_source,sex,age,earlier_cancer,diagnosis,cancer_type,PSA (ng/mL),CA125 (U/mL)\n"
        "a,simulated,male,50,no,cancer,Lung,1,\nb,simulated,male,50,no,control,,2,\n"
        "c,simulated,female,50,no,cancer,Ovary,,3\nd,simulated,female,50,no,control,,,4\n"
        "e,simulated,female,50,yes,control,,,5\n"
    )
    summary = oncosift.ingest("w.csv", name="w", preset="wang2016")
    assert summary.filter(item="rows left out").rows() == [("rows left out", 1, "earlier_cancer is yes.")]
    assert rows("SELECT samples, markers, is_simulated FROM cohort_sizes") == [(4, 2, True)]


def test_inspect_drafts_a_spec_that_works_once_the_case_is_named(cli, ingest, rows):
    Path("f.csv").write_text(
        "Sample ID;Diagnosis;Sex;CEA (ng/mL)\na;Lung;F;<0,5\nb;Healthy;M;2,5\nc;Lung;M;x\n"
    )
    shown = cli("inspect", "f.csv")
    assert "0.5 to 2.5, 1 below a limit" in shown.stdout
    assert "row 4 'x'" in shown.stderr
    draft = cli("inspect", "f.csv", "--spec-only").stdout
    assert "case" not in tomllib.loads(draft)
    Path("s.toml").write_text("\n".join(line.removeprefix("# ") for line in draft.splitlines()[1:]))
    ingest(Path("f.csv"), options=["--spec", "s.toml", "--missing", "x"])
    assert rows("SELECT sample_id FROM samples WHERE is_case ORDER BY 1") == [("a",), ("c",)]


def test_a_tumour_site_is_no_batch_and_odd_headers_stay_text(ingest, rows):
    ingest(f"dx,Site,*,=m,CEA\uff08{'µg/L'.upper()}\uff09\ncancer,lung,1,2,3\nno,,4,5,6\n")
    assert rows("SELECT DISTINCT batch FROM samples") == [(None,)]
    assert rows("SELECT attribute, value FROM sample_attributes") == [("Site", "lung")]
    assert rows("SELECT marker, unit FROM markers ORDER BY marker_number") == [
        ("*", None),
        ("=m", None),
        ("CEA", "UG/L"),
    ]


def table(**columns):
    """Forty samples, two of cancer then two of controls and so on, with these further columns."""
    plain = {"Sample ID": [f"S{row}" for row in range(40)], "dx": ["cancer", "cancer", "no", "no"] * 10}
    return pl.DataFrame(plain | {"m": np.arange(40) % 7 + 0.5} | columns).write_csv()


def test_what_follows_the_diagnosis_or_another_model_is_no_marker(ingest, rows):
    markers = ["Stage-specific antigen", "Age-related protein", "Death receptor 5", "Prothrombin time", "PT"]
    others = [
        "days_to_diagnosis",
        "OS_months",
        "dead",
        "Chemotherapy",
        "T stage",
        "Logistic Regression Score",
    ]
    columns = {name: np.arange(40) % 5 + 0.5 for name in markers + others}
    ingest(table(**columns, when=20200101 + np.arange(40) % 9))
    assert rows("SELECT marker FROM markers ORDER BY marker_number") == [(name,) for name in ["m", *markers]]
    assert {name for (name,) in rows("SELECT attribute FROM sample_attributes")} == {*others, "when"}


@pytest.mark.parametrize("header", ["ID", "Study ID", "Hospital Number", "Medical Record Number"])
def test_a_person_is_found_under_a_hospital_s_name_for_one(ingest, rows, header):
    ingest(table(**{header: [f"P{row // 2}" for row in range(40)]}))
    assert rows("SELECT count(DISTINCT person_id), count(batch) FROM samples") == [(20, 0)]


def test_neither_a_study_nor_a_placeholder_is_a_person(ingest, rows):
    ingest(table(**{"Study ID": ["A1", "B2"] * 20}))
    assert rows("SELECT people FROM cohort_sizes") == [(40,)]
    summary = ingest(table(patient=["NL" if row % 4 > 1 else f"P{row // 2}" for row in range(40)]))
    assert rows("SELECT people FROM cohort_sizes") == [(30,)]
    assert "(NL)" in summary


def test_a_run_s_date_is_its_batch(ingest, rows):
    ingest(table(**{"Run date": [f"2024-03-0{1 + row % 5}" for row in range(40)]}))
    assert rows("SELECT count(DISTINCT batch) FROM samples") == [(5,)]


def test_a_unit_in_the_cells_is_the_marker_s_and_a_second_one_is_refused(ingest, rows):
    ingest("id,dx,CEA,free\na,cancer,<0.5 ng/mL,12%\nb,no,2.5ng/ml,7 %\n")
    assert rows("SELECT marker, value, unit, censoring FROM measurements ORDER BY 1, 2") == [
        ("CEA", 0.5, "ng/mL", "below"),
        ("CEA", 2.5, "ng/mL", None),
        ("free", 7, "%", None),
        ("free", 12, "%", None),
    ]
    assert "'900 pg/mL'" in ingest("dx,CEA\ncancer,1 ng/mL\nno,900 pg/mL\n", fails=True)


def test_cells_may_repeat_the_header_s_unit(ingest, rows):
    ingest("id,dx,fPSA (%)\na,cancer,6.5%\nb,no,21%\n")
    assert rows("SELECT value, unit FROM measurements ORDER BY 1") == [(6.5, "%"), (21, "%")]


@pytest.mark.parametrize("code", [-1, 999])
def test_a_repeated_code_far_from_the_results_is_not_taken_for_one(ingest, results, code):
    text = table(CEA=np.r_[code, code, np.arange(38) / 4 + 0.1], scale=[-1, 0, 1, 2] * 10)
    refusal = ingest(text, fails=True)
    assert "'CEA'" in refusal
    assert "'scale'" not in refusal
    ingest(text, options=["--missing", code, "--as-marker", "scale"])
    assert len(results("CEA")) == 38


def test_files_whose_ids_never_meet_are_refused_with_an_id_of_each(ingest):
    refusal = ingest("MRN,m\n007,1.5\n008,2.5\n", "MRN,dx\n7,cancer\n8,no\n", fails=True)
    assert "'007' in 0.csv" in refusal
    assert "'7' in 1.csv" in refusal


def test_a_data_frame_stands_in_for_a_file(results):
    frame = pl.DataFrame({"id": ["a", "b"], "dx": ["cancer", "no"], "m": ["<0.5", "2"]})
    oncosift.ingest(frame, name="c", outcome="dx", case="cancer")
    assert results("m") == [(0.5, "below"), (2, None)]
