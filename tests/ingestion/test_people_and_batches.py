"""What must stay on one side of a split is found whatever its header says."""

import numpy as np
import polars as pl
import pytest

import oncosift

ROWS = np.arange(240)
PEOPLE = np.random.default_rng(0).permutation(ROWS // 4)
SITES = ROWS % 4
PLATES = ROWS // 40


def table(is_case, **columns):
    plain = {"Sample ID": [f"S{row}" for row in ROWS], "dx": np.where(is_case, "cancer", "no")}
    marker = np.random.default_rng(1).lognormal(size=len(ROWS)).round(2)
    return pl.DataFrame(plain | {"m": marker} | columns).write_csv()


def by_site():
    return np.random.default_rng(2).random(len(ROWS)) < np.array([0.1, 0.3, 0.7, 0.9])[SITES]


def sizes(rows):
    return rows("SELECT people, markers FROM cohort_sizes")[0]


def batches(rows):
    return rows("SELECT count(DISTINCT batch) FROM samples")[0][0]


@pytest.mark.parametrize(
    "header",
    [
        "Study subject ID",
        "Unique patient ID",
        "Patient ID (anon)",
        "De-identified patient ID",
        "Pseudonym",
        "K",
    ],
)
@pytest.mark.parametrize("prefix", ["P", "77"])
def test_a_person_is_found_by_words_or_by_content(header, prefix, ingest, rows):
    ingest(table(PEOPLE % 2 == 0, **{header: [f"{prefix}{person:02}" for person in PEOPLE]}))
    assert sizes(rows) == (60, 1)


def test_a_second_person_column_is_no_marker(ingest, rows):
    ingest(table(PEOPLE % 2 == 0, Volunteer=PEOPLE + 5000, Pseudonym=PEOPLE + 77000))
    assert sizes(rows) == (60, 1)


def test_what_repeats_for_other_reasons_is_no_person(ingest, rows):
    is_case = PEOPLE < 30
    columns = {
        "count": PEOPLE,
        "Well": [f"A{row % 47}" for row in ROWS],
        "ICD10": [f"C{it}" for it in PEOPLE],
    }
    ingest(table(is_case, **columns, when=[f"2024-{1 + it // 9:02}-1{it % 9}" for it in PEOPLE]))
    assert sizes(rows) == (240, 2)


@pytest.mark.parametrize("forms", [("P{}", "p{}"), ("{}", "{}.0")])
def test_spellings_of_an_id_are_one_person(forms, ingest, rows):
    ids = [forms[row % 2].format(person) for row, person in enumerate(PEOPLE)]
    ingest(table(PEOPLE % 2 == 0, patient=ids))
    assert sizes(rows) == (60, 1)


@pytest.mark.parametrize(
    "header",
    ["Recruitment site", "ELISA plate", "Assay run", "Clinical site", "Sample batch", "Cancer centre"],
)
def test_a_batch_is_found_by_its_words(header, ingest, rows):
    ingest(
        table(by_site(), **{header: SITES, "Position on plate": ROWS % 8, "CEA local lab": ROWS % 9 + 0.5})
    )
    assert batches(rows) == 4
    assert {"m", "CEA local lab"} <= (markers := {name for (name,) in rows("SELECT marker FROM markers")})
    assert header not in markers


def test_the_batch_that_tracks_the_outcome_is_held_out(ingest, rows, cli):
    text = table(by_site(), Plate=PLATES, Site=SITES)
    assert "The batch is Site" in ingest(text)
    assert batches(rows) == 4
    assert rows("SELECT DISTINCT attribute FROM sample_attributes ORDER BY 1") == [("Plate",), ("Site",)]
    assert "batch" not in cli("inspect", "0.csv", "--spec-only").stdout
    ingest(text, options=["--batch", "Plate"])
    assert (batches(rows), sizes(rows)) == (6, (240, 1))


def test_the_coarser_batch_is_held_out_where_one_nests_in_the_other(ingest, rows):
    ingest(table(ROWS % 2 == 0, Plate=PLATES, Site=PLATES // 2))
    assert batches(rows) == 3


def test_a_site_and_a_plate_in_two_files_are_not_merged(ingest, rows):
    plates = pl.DataFrame({"Sample ID": [f"S{row}" for row in ROWS], "Plate": PLATES}).write_csv()
    ingest(table(by_site(), Site=SITES), plates)
    assert batches(rows) == 4


@pytest.mark.parametrize("nothing", ["None", "-", "Healthy"])
def test_a_tumour_s_site_is_no_batch(nothing, ingest, rows):
    is_case = ROWS % 3 == 0
    ingest(
        table(is_case, Plate=PLATES, Site=np.where(is_case, np.array(["CRC", "NSCLC"])[ROWS % 2], nothing))
    )
    assert batches(rows) == 6
    assert not oncosift.audit("c").filter("is_shortcut").height


def test_a_study_shows_an_unrecognised_site_with_its_cure(ingest, cli):
    ingest(table(by_site(), Town=np.array(["York", "Leeds", "Bath", "Ely"])[SITES], Grade=by_site() * 2))
    shown = " ".join(cli("run", "c", "--name", "s", "--model", "logistic").output.split())
    assert "told from Town alone" in shown
    assert "ingest again with --batch" in shown


def test_the_audit_names_the_cure_for_an_id_that_repeats(ingest):
    ingest(table(PEOPLE % 2 == 0, Alias_ID=PEOPLE), options=["--attribute", "Alias_ID"])
    assert "--person" in oncosift.audit("c").filter(source="identifiers")["action"].item()
