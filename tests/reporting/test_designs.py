"""Reports of each kind of study and cohort."""

import polars as pl

import oncosift

QUICK = {"models": ["logistic"], "folds": 2, "jobs": 1}


def test_groups_have_their_own_figures_and_the_methods_follow_the_design(store, write):
    store(oncosift.simulate("demo"), batch="plate")
    design = {"by": "sex", "test_share": 0.4, "repeats": 2, "hold_out": "people", "undersample": 1}
    oncosift.run("lab", name="s", models=["logistic"], limits="clamp", missing="median", seed=7, **design)
    page = write("s")
    areas = oncosift.sql("SELECT subgroup, value FROM metrics WHERE model = 'logistic' AND metric = 'auc'")
    for sex, whole in zip(("sex=female", "sex=male"), page.plots("ROC")[::2], strict=True):
        assert sex in whole
        assert f"logistic ({dict(areas.rows())[sex]:.3f})" in whole
    assert len(page.plots("net benefit")) == 4
    methods = page.section("Methods")
    for phrase in ("40% of the people, repeated 2 times", "no batch was held out", "undersampled", "seed 7"):
        assert phrase in methods
    assert "training median" in methods
    assert not any(phrase in methods for phrase in ("cross-validation", "collapsed", "Whole batches"))


def test_a_bare_cohort_and_a_failed_model(store, write, cli):
    frame = oncosift.simulate("noise", people=40, markers=2).drop("age", "sex", "data_source", strict=False)
    store(frame.drop("stage", "cancer_type", strict=False).with_columns(sample_id=pl.int_range(40) + 7001))
    oncosift.run("lab", name="s", **QUICK | {"models": ["logistic", "cancerseek"]})
    page = write("s")
    assert [row[0] for row in page.table("Characteristics")] == ["", "Samples", "People"]
    assert len(page.plots()) == len([*page.plots("Flow"), *page.plots("ROC"), *page.plots("importance")])
    assert "not clearly better than chance" in page.top
    assert "cancerseek has no results in s" in page.section("Detection")
    assert "Simulated" not in page.text
    assert (
        "no results" in cli("report", "s", "--output", "a.html", "--model", "cancerseek", fails=True).output
    )


def test_a_verdict_is_at_the_top_and_on_every_figure(store, write):
    store(oncosift.simulate("clean", people=200).with_columns(site="diagnosis"), batch="site")
    oncosift.run("lab", name="s", **QUICK)
    page, verdict = write("s"), oncosift.sql("SELECT verdict FROM studies").item()
    assert f"Verdict. {verdict}" in page.top
    assert len(page.plots()) > 4
    assert all(verdict in plot for plot in page.plots())


def test_people_who_were_left_out_by_name_are_not_named(store, write):
    frame = oncosift.simulate("clean", people=120).with_columns(chart=pl.format("chart-{}", "sample_id"))
    store(frame, drop={"sample_id": ["SIM-001", "SIM-002"]})
    oncosift.run("lab", name="s", exclude={"chart": ["chart-SIM-003"]}, **QUICK)
    page = write("s")
    assert "SIM-" not in page.html
    assert all(step in page.plots("Flow")[0] for step in ("2 rows left out", "1 left out", "117 analysed"))


def test_sift_leads_and_a_validation_is_shown_under_its_study(store, write):
    store(oncosift.simulate("clean", people=120, markers=3))
    store(oncosift.simulate("clean", people=150, markers=3, seed=1), "other")
    oncosift.run("lab", name="s", **QUICK | {"models": ["logistic", "sift"]})
    area = oncosift.validate("s", on="other").filter(model="sift")["auc"].item()
    parent, child = write("s"), write("s/on-other")
    assert "leads with sift, the default model" in parent.top
    assert f"{area:.3f}" in parent.section("External validation")
    assert f"AUC of {area:.3f}" in child.top
    assert "fitted on the cohort lab, and scored other" in child.section("Methods")
    assert "cross-validation" not in child.text


def test_a_panel_search_has_its_own_page_and_joins_the_cohorts_detection_study(store, write):
    store(oncosift.simulate("clean", people=200, markers=3))
    oncosift.run("lab", name="s", **QUICK)
    curve = oncosift.panel("lab", name="cheap", model="logistic", folds=2, jobs=1)
    chosen = curve.filter("is_recommended").row(0, named=True)
    own, other = write("cheap"), write("s")
    for page in (own, other):
        assert f"that choice found {chosen['sensitivity']:.1%}" in page.top
        rows = page.table("Panels")[1:]
        assert sum("(recommended)" in " ".join(row) for row in rows) == 1
        by_size = rows[1 : rows.index(["By cost"])]
        assert [float(row[0]) for row in by_size] == curve.filter(kind="size")["bound"].to_list()
        assert any("Recommended" in plot for plot in page.plots("dearer panel"))
        assert chosen["markers"][0] in page.plots("was chosen")[0]
    assert "from the study cheap, the newest panel search" in other.section("Panel")
    assert "logistic uses the recommended panel" in own.top
    assert "size-01" not in own.section("Detection")


def test_wangs_protocol_stands_beside_the_default_evaluation(store, write):
    frame = oncosift.simulate("wang2016").filter(
        (pl.col("diagnosis") == "cancer") | (pl.int_range(pl.len()) % 100 == 0)
    )
    store(frame)
    options = {"svm": {"costs": [1], "gammas": [0.25]}}
    oncosift.run("lab", name="s", protocol="wang2016", markers=["CEA", "AFP"], options=options, jobs=1)
    page = write("s")
    assert ["As published" in plot for plot in page.plots("ROC")] == [False] * 4 + [True] * 4
    assert all("As published" in plot for plot in page.plots("Every subset"))
    assert len(page.plots("Every subset")) == 2
    assert page.table("Performance.")[0][3] == "PPV in this cohort"
    assert "before the split" in page.section("Methods").partition("As published.")[2]
    assert "before the split" not in page.section("Methods").partition("As published.")[0]


def test_eledkawys_protocol_and_one_of_its_stages(store, write):
    store(oncosift.simulate("demo").with_columns(twin=pl.col("Leptin (ng/mL)")))
    options = {"lgbm-ensemble": {"trials": 1, "members": 2, "top_k": 3}}
    oncosift.run("lab", name="s", protocol="eledkawy2024", published_only=True, options=options)
    page = write("s")
    assert "twin" in page.plots("Correlations")[0]
    assert page.plots("Selection rounds")
    assert "stands beside" not in page.top
    assert len(page.table("The cascade, each stage")) == 1 + 5
    stage = write("s/stage-2")
    assert "from other cancers" in stage.top
    assert "PPV" not in stage.text


def test_cohens_protocol_says_that_types_are_named_among_the_detected_only(store, write):
    names = ["omega", "CA-125", "CA19-9", "CEA", "HGF", "Myeloperoxidase", "OPN", "Prolactin", "TIMP-1"]
    frame = oncosift.simulate("demo", markers=9, people=240)
    store(frame.rename(dict(zip(frame.columns[-9:], names, strict=True))))
    options = {"cancerseek": {"trees": 3}}
    oncosift.run("lab", name="s", protocol="cohen2018", published_only=True, options=options, jobs=1)
    page = write("s")
    assert "Only the cancers that s detected" in page.top.partition("(study s/origin")[2]
    assert "As published" in page.plots("predicted cancer type")[0]


def test_cohens_cohort_shows_the_shortcut_and_no_sample(data, write):
    oncosift.ingest(data / "cohen2018" / "cohen2018.xlsx", name="cohen", preset="cohen2018")
    oncosift.run("cohen", name="s", **QUICK)
    page = write("s")
    assert "told from the limits of detection alone" in page.top
    assert "inferred from the limits" in page.section("Methods")
    assert "TGFa" in page.plots("each batch")[0]
    assert not any(name in page.html for name in oncosift.sql("SELECT sample_id FROM samples")["sample_id"])
