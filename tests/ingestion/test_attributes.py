"""Columns and rows that are no markers."""

import tomllib
from pathlib import Path

import pytest

import oncosift
from oncosift.ingestion import read_samples

LONG = "id,dx,Parameter,Value,Unit\n" + "".join(
    f"{sample},{dx},CEA,{number}.5,ng/mL\n{sample},{dx},Age,6{number},years\n{sample},{dx},Sex,F,\n"
    f"{sample},{dx},Hemolysis index,1{number},\n{sample},{dx},Tumor size,{number},cm\n"
    for number, (sample, dx) in enumerate([("a", "cancer"), ("b", "no")])
)


@pytest.fixture
def attribute(rows):
    query = "SELECT value FROM sample_attributes WHERE attribute = '{}' ORDER BY sample_id"
    return lambda name: [value for (value,) in rows(query.format(name))]


def test_rows_in_long_form_follow_the_rules_for_columns(ingest, rows, attribute):
    ingest(LONG)
    assert rows("SELECT marker FROM markers") == [("CEA",)]
    assert rows("SELECT age, sex FROM samples ORDER BY 1") == [(60, "female"), (61, "female")]
    assert (attribute("Hemolysis index"), attribute("Tumor size")) == (["10", "11"], ["0", "1"])
    assert read_samples("0.csv", ["CEA"], facts=["age"]).samples["age"].to_list() == [60, 61]


def test_options_and_units_overrule_a_row_s_name(ingest, rows):
    ingest(LONG.replace("years", "ug/mL"), options=["--as-marker", "tumor size", "--attribute", "CEA"])
    assert rows("SELECT marker FROM markers ORDER BY 1") == [("Age",), ("Tumor size",)]
    assert "Size" in ingest(LONG, options=["--as-marker", "Size"], fails=True)


def test_attributes_are_cleaned(ingest, attribute):
    ingest(
        "id;dx;m;Smoking;BMI;Tube\na;cancer;1;Never;25,9;007\nb;no;2;never ;unknown;008\n"
        "c;no;3;never;1.031,5;009\nd;cancer;4;Unknown;30;010\ne;no;5;None;None;011\n"
    )
    assert attribute("Smoking") == ["never", "never", "never", "None"]
    assert attribute("BMI") == ["25.9", "1031.5", "30"]
    assert attribute("Tube")[:2] == ["007", "008"]
    scored = read_samples("0.csv", ["m"], attributes=["BMI"]).attributes["BMI"]
    assert scored.to_list() == ["25.9", None, "1031.5", "30", None]


def test_files_that_spell_an_attribute_differently_agree(ingest, attribute):
    ingest("id,dx,Smoking\na,cancer,Never\nb,no,Never\n", "id,m,Smoking\na,1,NEVER\nb,2,Never\n")
    assert attribute("Smoking") == ["Never", "Never"]


def test_a_copy_of_the_outcome_with_a_blank_is_no_marker(ingest, rows):
    lines = [f"{'cancer' if row % 2 else 'no'},{row}.5,{row % 2 if row else ''}\n" for row in range(20)]
    ingest("dx,m,y\n" + "".join(lines))
    assert rows("SELECT marker FROM markers") == [("m",)]


def test_inspect_drafts_an_outcome_that_controls_have():
    Path("f.csv").write_text("Primary site,Dx,m\nLung,Cancer,1\nColon,Cancer,2\n,Healthy,3\n")
    assert tomllib.loads(oncosift.inspect("f.csv").spec)["outcome"] == "Dx"
