import csv
from pathlib import Path

import polars as pl
import pytest
from python_calamine import CalamineWorkbook
from sklearn.metrics import adjusted_rand_score

import oncosift
from oncosift.markers import match_markers
from oncosift.units import unit_factor


def test_cohen_as_a_workbook_and_as_csv(data, cli, rows):
    workbook = data / "cohen2018" / "cohen2018.xlsx"
    cli("ingest", workbook, "--preset", "cohen2018", "--name", "cohen")
    assert rows("SELECT samples, people, cases, markers FROM cohort_sizes") == [(1817, 1817, 1005, 40)]
    query = "SELECT censoring, count(*) FROM measurements WHERE censoring NOT NULL GROUP BY 1 ORDER BY 1"
    assert rows(query) == [("above", 45), ("below", 14353)]
    assert rows("SELECT count(*) FROM measurements WHERE marker = 'omega'") == [(1817 - 66,)]
    assert rows(
        "SELECT count(cancer_type), count(stage), count(*) FILTER (cancer_type = 'Upper GI') FROM samples"
    ) == [(1005, 1005, 113)]
    assert rows("SELECT count(*) FROM sample_attributes WHERE attribute = 'Race'") == [(1817,)]
    samples = oncosift.sql("FROM samples").join(pl.read_csv(data / "cohen2018" / "plates.csv"), "sample_id")
    assert adjusted_rand_score(samples["plate"], samples["batch"]) >= 0.9

    def as_shown(cell):
        if isinstance(cell, str) and cell.lstrip("*")[:1].isdigit() and cell.startswith("*"):
            return "*" * cell.count("*") + f"{float(cell.lstrip('*')):,}"
        return f"{cell:,}" if isinstance(cell, float) else cell

    sheet = CalamineWorkbook.from_path(workbook).get_sheet_by_name("Table S6", load_merged_cells=False)
    with Path("s6.csv").open("w", newline="", encoding="cp1252") as file:
        csv.writer(file).writerows(map(as_shown, row) for row in sheet.to_python())
    cli("ingest", "s6.csv", "--preset", "cohen2018", "--name", "saved")
    query = (
        "SELECT * EXCLUDE (cohort) FROM measurements WHERE cohort = '{}' AND marker != 'omega' ORDER BY ALL"
    )
    assert rows(query.format("saved")) == rows(query.format("cohen"))

    cli("ingest", data / "hinestrosa2022" / "MDT3.csv", "--preset", "hinestrosa2022", "--name", "h")
    ours, theirs = (
        dict(rows(f"SELECT marker, unit FROM markers WHERE cohort = '{n}'")) for n in ("cohen", "h")
    )
    shared = match_markers(ours, theirs)
    assert len(shared) == 21
    assert {name for name, match in shared.items() if unit_factor(theirs[match], ours[name]) != 1} == {
        "TIMP-1",
        "TIMP-2",
    }


@pytest.mark.parametrize(
    ("preset", "sizes"), [("hinestrosa2022", (323, 323, 42)), ("hinestrosa2022-550", (550, 275, 42))]
)
def test_hinestrosa(preset, sizes, data, cli, rows):
    cli("ingest", data / "hinestrosa2022" / "MDT3.csv", "--preset", preset, "--name", "h")
    assert rows("SELECT samples, people, markers FROM cohort_sizes") == [sizes]


def test_gisby_with_options_and_with_a_spec(data, cli, rows):
    files = sorted((data / "gisby2021").glob("*.csv"))
    Path("g.toml").write_text(
        'id = "SampleID"\nperson = "Individual_ID"\noutcome = "Case_Control"\ncase = "POSITIVE"\n'
        'marker_column = "Assay"\nvalue_column = "NPX"'
    )
    cli("ingest", *files, "--name", "a", "--outcome", "Case_Control", "--case", "POSITIVE")
    cli("ingest", *reversed(files), "--name", "b", "--spec", "g.toml")
    assert rows("SELECT samples, people, markers FROM cohort_sizes") == [(63, 57, 436)] * 2
    assert rows("SELECT count(*) FROM measurements GROUP BY cohort") == [(27371,)] * 2
