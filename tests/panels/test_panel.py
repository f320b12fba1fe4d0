import polars as pl
import pytest

import oncosift

QUICK = {"model": "logistic", "folds": 3, "specificity": 0.9}
QUICK_ARGS = ("--model", "logistic", "--folds", 3, "--specificity", 0.9)
SHIFTS = {"Strong": 2.5, "Falls": -2, "Cheap": 1, "Idle1": 0, "Idle2": 0, "Idle3": 0}


def by_model(rows):
    return {row["model"]: row for row in rows.to_dicts()}


def test_the_command_finds_the_useful_markers_and_export_locks_them(cli, ingest, tmp_path):
    file = ingest(SHIFTS, people=1500)
    printed = cli("panel", "lab", "--name", "p", "--size", 4, *QUICK_ARGS).stdout
    curve = by_model(oncosift.sql("FROM panel_curve"))
    assert curve["size-01"]["markers"] == ["Strong"]
    assert curve["size-02"]["markers"] == ["Strong", "Falls"]
    assert (curve["size-02"]["cost"], curve["size-02"]["hours"]) == (11, 5)
    assert curve["all-markers"]["size"] == 6
    assert curve["size-01"]["loss"] > 0.05

    (chosen,) = (row for row in curve.values() if row["is_recommended"])
    assert chosen["size"] == min(row["size"] for row in curve.values() if row["loss_high"] < 0.03)
    assert f"Recommended: {', '.join(chosen['markers'])}" in printed
    assert "looked at the held-out curve" in printed
    assert oncosift.sql("SELECT marker, share FROM panel_choices WHERE model = 'size-01'").rows() == [
        ("Strong", 1.0)
    ]
    board = by_model(oncosift.sql("FROM leaderboard"))
    assert board["logistic"]["sensitivity_at_specificity"] == chosen["sensitivity"]
    assert board["best-marker"]["is_baseline"]

    cli("export", "p", "--model", "logistic", "--output", "panel.model")
    pl.read_csv(file).select("sample_id", *chosen["markers"]).write_csv(tmp_path / "new.csv")
    cli("predict", "panel.model", "new.csv", "--output", "scores.csv")
    assert pl.read_csv(tmp_path / "scores.csv")["score"].is_finite().sum() == 1500


def test_a_point_scores_as_a_study_of_its_markers_alone_would(ingest):
    def with_gaps_and_age(rows):
        place = pl.int_range(pl.len())
        return rows.with_columns(pl.when(place % 7 > 0).then("Falls"), age=40 + place % 31)

    ingest({"Strong": 2, "Idle": 0, "Falls": -3}, change=with_gaps_and_age)
    oncosift.panel("lab", name="p", size=2, covariates=["age"], **QUICK)
    oncosift.run("lab", name="r", markers=["Strong", "Falls"], covariates=["age"], **QUICK)
    query = "SELECT sample_id, score, threshold FROM predictions WHERE study = ? AND model = ? ORDER BY 1"
    assert oncosift.sql(query, ["p", "size-02"]).equals(oncosift.sql(query, ["r", "logistic"]))


def test_every_fold_keeps_to_the_users_terms(ingest, tmp_path):
    ingest(SHIFTS | {"Better": 4})
    (prices := tmp_path / "prices.toml").write_text(
        "other_price = 0.1\n[prices]\nstrong = 9\nCheap = 0.2\nFalls = 0.2\n[hours]\nIdle1 = 1\n"
    )
    curve = oncosift.panel(
        "lab", name="p", budget=0.3, include="idle1", leave_out=["better"], prices=prices, **QUICK
    )
    panels = oncosift.sql("FROM fold_panels WHERE model <> 'all-markers'")
    assert panels["cost"].max() == pytest.approx(0.3)
    assert all("Idle1" in markers for markers in panels["markers"])
    assert "Better" not in oncosift.sql("FROM selected_markers")["marker"]
    assert "Better" not in oncosift.sql("FROM panel_choices")["marker"]
    chosen = curve.filter("is_recommended").row(0, named=True)
    assert (chosen["markers"], chosen["hours"]) == (["Falls", "Idle1"], 3.5)
    assert by_model(curve)["all-markers"]["loss"] < 0
    assert by_model(curve)["cost-0.1"]["markers"] == ["Idle1"]


def test_the_search_never_sees_held_out_rows(ingest):
    """Among this many noise markers, a search on all rows would find a panel that seems to work."""
    ingest({f"M{number}": 0 for number in range(200)}, people=200)
    curve = oncosift.panel("lab", name="p", size=6, **QUICK)
    assert curve["auc"].mean() == pytest.approx(0.5, abs=0.07)
    assert curve["sensitivity"].mean() < 0.2
    assert "better than chance" in oncosift.sql("FROM studies")["verdict"].item()


def test_screening_keeps_strong_markers_and_cheap_ones(ingest, tmp_path):
    ingest({f"M{number}": 1.5 for number in range(100)} | {"Strong": 4, "Cheap": 0.7})
    (prices := tmp_path / "prices.toml").write_text("[prices]\nCheap = 1\n")
    curve = by_model(oncosift.panel("lab", name="p", size=1, prices=prices, **QUICK))
    assert (curve["size-01"]["markers"], curve["cost-01"]["markers"]) == (["Strong"], ["Cheap"])


def test_the_model_itself_finds_what_the_surrogate_cannot(ingest):
    def crossed(rows):
        """A and B lie on the same side of 1 in cases only, so neither says anything alone."""
        side = pl.when(pl.col("diagnosis") == "cancer").then(1).otherwise(-1) * pl.col("A").log().sign()
        return rows.with_columns(B=(pl.col("B").log().abs() * side).exp())

    ingest({"A": 0, "B": 0, "Weak": 0.8}, change=crossed)
    settings = {**QUICK, "model": "knn", "size": 2}
    assert by_model(oncosift.panel("lab", name="auto", **settings))["size-02"]["markers"] == ["A", "B"]
    fast = oncosift.panel("lab", name="fast", search="surrogate", **settings)
    assert "Weak" in by_model(fast)["size-02"]["markers"]


def test_few_cases_cannot_show_that_a_smaller_panel_is_as_good(ingest):
    ingest({"A": 9, "B": 8}, people=60)
    curve = by_model(oncosift.panel("lab", name="p", model="logistic", folds=3))
    assert curve["all-markers"]["loss"] == 0
    assert curve["all-markers"]["loss_high"] > 0.1


def test_simulated_data_is_labelled_and_cores_change_nothing(cli):
    cli("simulate", "demo", "--output", "demo.csv")
    cli("ingest", "demo.csv", "--name", "demo", "--outcome", "diagnosis", "--case", "cancer")
    options = ("--size", 2, "--folds", 3, "--repeats", 2, "--model", "logistic")
    assert "simulated" in cli("panel", "demo", "--name", "one", "--jobs", 1, *options).stdout
    cli("panel", "demo", "--name", "two", "--jobs", 2, *options)
    one, two = oncosift.sql("FROM panel_curve").partition_by("study", include_key=False)
    assert one.equals(two)
    assert one["is_simulated"].all()
    assert oncosift.sql("SELECT DISTINCT search, size, budget FROM panel_settings").rows() == [
        ("surrogate", 2, None)
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--include", "Strnog"], "Did you mean 'Strong'"),
        (["--include", "Strong", "--leave-out", "strong"], "both name Strong"),
        (["--include", "Strong", "--include", "Falls", "--size", 1], "Raise --size"),
        (["--budget", 5], "costs 5.5"),
        (["--margin", 3], "margin"),
        (["--size", 0], "size"),
        (["--marker", "Strong", "--leave-out", "Strong"], "leaves no marker"),
        (["--model", "best-marker"], "baseline"),
        (["--model", "cancerseek", "--option", "cancerseek.markers=['Strong', 'Falls']"], "small panel"),
        (["--config", "by.toml"], "by does not apply"),
    ],
)
def test_mistakes_are_refused_and_nothing_is_stored(cli, ingest, tmp_path, options, message):
    ingest(SHIFTS, people=60)
    (tmp_path / "by.toml").write_text('by = "sex"')
    assert message in cli("panel", "lab", "--name", "p", *options, fails=True).stderr
    assert oncosift.sql("FROM studies").is_empty()


def test_cohens_cohort_gives_a_cheap_panel_of_cancerseeks_markers(data):
    oncosift.ingest(next((data / "cohen2018").glob("*.xlsx")), name="cohen", preset="cohen2018")
    curve = by_model(oncosift.panel("cohen", name="p", budget=6, size=4, folds=3))
    assert {"omega", "Prolactin"} <= set(curve["cost-06"]["markers"])
    assert curve["cost-06"]["cost"] == 2 * (curve["cost-06"]["size"] - 1)
    assert curve["cost-06"]["sensitivity"] > 0.35
