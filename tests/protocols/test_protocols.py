from pathlib import Path

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.stats import ttest_ind

import oncosift
from oncosift import run, sql
from oncosift.study.prices import PriceList

NINE = ["omega", "CA125", "CA 19-9", "CEA", "HGF", "MPO", "OPN", "Prolactin", "TIMP1"]


@pytest.fixture
def seek(store):
    """Made-up people with CancerSEEK's markers and three cancer types, each with its own marker."""
    random = np.random.default_rng(0)
    kind = np.repeat([0, 1, 2, 3], [150, 70, 50, 40])
    values = np.exp(random.normal(size=(310, 9)) + 3 * (kind[:, None] == np.arange(1, 10)))
    twin = values[:, [8]] * np.exp(0.05 * random.normal(size=(310, 1)))
    types = np.array(["", "Lung", "Liver", "Pancreas"])[kind]
    store(
        kind > 0,
        twin,
        cancer_type=types,
        age=random.integers(40, 80, 310),
        **dict(zip(NINE, values.T, strict=True)),
    )


def test_wang_trains_and_validates_on_the_paper_s_numbers(cli):
    cli("simulate", "wang2016", "--output", "wang.csv")
    cli("ingest", "wang.csv", "--preset", "wang2016", "--name", "wang")
    printed = cli("run", "wang", "--name", "w", "--protocol", "wang2016", "--published-only").stdout
    counted = """SELECT sex, count(*) FILTER (is_case), count(*)
        FROM {} JOIN samples USING (sample_id) {} GROUP BY 1 ORDER BY 1"""
    assert sql(counted.format("undersampled", "")).rows() == [("female", 58, 116), ("male", 67, 134)]
    assert sql(counted.format("splits", "WHERE role = 'test'")).rows() == [
        ("female", 29, 3801),
        ("male", 33, 3097),
    ]
    assert sql("SELECT count(*) FROM marker_subsets GROUP BY subgroup ORDER BY subgroup").rows() == [
        (127,),
        (63,),
    ]
    assert "simulated data, as published: Table 1" in printed
    assert "overstates the evidence" in printed

    men = sql("FROM measurements JOIN samples USING (sample_id) WHERE sex = 'male'").pivot(
        "marker", index=["sample_id", "is_case"], values="value"
    )
    terms = sql("FROM regression_terms WHERE subgroup = 'sex=male'")
    reference = sm.Logit(
        men["is_case"].to_numpy(), sm.add_constant(men.select(*terms["term"][1:]).to_numpy())
    ).fit(disp=False)
    expected = [reference.params, reference.bse, reference.pvalues, *np.exp(reference.conf_int().T)]
    found = terms.select("coefficient", "standard_error", "p_value", "low", "high").to_numpy().T
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-12)

    sides = (
        men.join(sql(query), "sample_id")["AFP"]
        for query in ("FROM undersampled", "FROM splits WHERE role = 'test'")
    )
    p_value = sql(
        "SELECT p_value FROM split_characteristics WHERE subgroup = 'sex=male' AND variable = 'AFP'"
    ).item()
    assert p_value == pytest.approx(ttest_ind(*sides, equal_var=False).pvalue)
    for group, chosen in sql("SELECT subgroup, markers FROM marker_subsets WHERE is_chosen").rows():
        assert sql("FROM selected_markers WHERE model = 'svm' AND subgroup = ?", [group])[
            "marker"
        ].sort().to_list() == sorted(chosen)


def test_wang_by_default_also_chooses_its_markers_inside_each_fold(store):
    random = np.random.default_rng(0)
    is_case = random.random(500) < 0.2
    markers = {
        f"{name} (ng/mL)": np.exp(random.normal(size=500) + shift * is_case)
        for name, shift in (("AFP", 0), ("CEA", 2))
    }
    store(is_case, np.empty((500, 0)), sex=random.choice(["M", "F"], 500), **markers)
    board = run("c", name="w", protocol="wang2016")
    labels = dict(board.select("study", "evaluation").rows())
    assert "as published" in labels["w"]
    assert "as published" not in labels["w/default"]
    assert (
        sql("FROM selected_markers WHERE study = 'w/default' AND model = 'svm' AND marker = 'CEA'").height
        == 20
    )


@pytest.mark.usefixtures("seek")
def test_eledkawy_gives_its_tables_and_a_cascade_on_one_split(cli):
    options = "--protocol eledkawy2024 --published-only --with comparators --with sweep"
    options += " --option lgbm-ensemble.trials=2"
    printed = cli("run", "c", "--name", "e", *options.split()).stdout
    for title in (
        "Correlated pairs",
        "XGBoost round",
        "Search trials",
        "Weights",
        "Confusion",
        "Comparators",
        "5 to 15",
        "cost",
    ):
        assert title in printed
    assert set(sql("FROM correlated_pairs WHERE study = 'e'").select("marker_a", "marker_b").row(0)) == {
        "TIMP1",
        "m0",
    }
    stages = sql("FROM cascade_stages")
    assert stages.select("target", "tested").rows() == [("cancer", 31), ("Lung", 16), ("Liver", 9)]
    held_out = "SELECT sample_id FROM splits WHERE role = 'test' AND study"
    assert sql(f"{held_out} <> 'e' EXCEPT {held_out} = 'e'").is_empty()

    calls = sql("FROM predictions JOIN samples USING (sample_id) WHERE study LIKE 'e/stage%'")
    is_right = pl.col("is_positive") == (
        pl.col("cancer_type") == pl.col("study").replace({"e/stage-2": "Lung", "e/stage-3": "Liver"})
    )
    summary = dict(sql("SELECT metric, value FROM cascade_summary").rows())
    assert summary["end_to_end_accuracy"] == pytest.approx(
        calls.group_by("sample_id").agg(right=is_right.all())["right"].mean()
    )
    assert summary["stage_mean_accuracy"] == pytest.approx(stages["accuracy"].mean())
    assert sql("SELECT DISTINCT cost, hours FROM panel_costs WHERE study = 'e/comparators'").rows() == [
        (30, 20)
    ]

    cli("remove", "study", "e", "--yes")
    assert oncosift.studies().is_empty()


@pytest.mark.usefixtures("seek")
def test_cohen_types_only_the_cancers_that_it_detected():
    run("c", name="k", protocol="cohen2018", published_only=True, options={"cancerseek": {"trees": 20}})
    assert sql("SELECT DISTINCT repeat, fold FROM predictions").height == 100
    detected = sql(
        "SELECT sample_id FROM predictions JOIN samples USING (sample_id) WHERE is_case "
        "GROUP BY 1 HAVING avg(is_positive::INT) >= 0.5 ORDER BY 1"
    )
    assert 0 < detected.height < 160
    assert sql("SELECT DISTINCT sample_id FROM origin_predictions ORDER BY 1").equals(detected)


def test_a_price_list_matches_spellings_and_refuses_a_stranger():
    Path("prices.toml").write_text('other_price = 10\n[prices]\n"CA-125" = 1\nomega = 100\n')
    assert PriceList.read("prices.toml", NINE).cost(NINE) == 100 + 1 + 3 * 2 + 4 * 10
    with pytest.raises(oncosift.OncosiftError, match="'omega'"):
        PriceList.read("prices.toml", NINE[1:])


def test_the_published_figures_on_cohen_s_cohort(data):
    oncosift.ingest(data / "cohen2018/cohen2018.xlsx", preset="cohen2018", name="cohen")
    seek = run("cohen", name="k", protocol="cohen2018", published_only=True).filter(study="k")
    assert seek["auc"].item() == pytest.approx(0.911, abs=0.01)
    assert seek["top1"].item() == pytest.approx(0.688, abs=0.04)
    assert (
        run("cohen", name="e", protocol="eledkawy2024", published_only=True).filter(study="e")["auc"].item()
        > 0.99
    )
    assert {"G-CSF", "sHER2/sEGFR2/sErbB2", "DKK1"} <= set(
        sql("FROM correlated_pairs WHERE study = 'e'")["removed"]
    )
    assert sql("FROM cascade_stages").height == 7


def test_cohen_s_protocol_survives_detecting_no_cancer(store):
    store(np.arange(60) < 12, np.ones((60, 1)), cancer_type=["Lung", "Liver"] * 30)
    options = {"cancerseek": {"markers": ["m0"]}}
    board = oncosift.run("c", name="s", protocol="cohen2018", published_only=True, options=options)
    assert board.select("study", "sensitivity").rows() == [("s", 0)]
