"""The models inside a study: their tables in SQL, and the published figures that they must give."""

import polars as pl

import oncosift

VIEWS = (
    "correlated_pairs",
    "selection_rounds",
    "selected_markers",
    "search_trials",
    "fold_weights",
    "svm_grid",
)


def test_every_table_of_a_model_has_a_full_view(cohort):
    training = cohort()
    frame = pl.DataFrame(training.features.matrix, schema=list("abcdef"))
    frame.with_columns(twin=pl.col("a") + pl.col("f") / 4, outcome=training.labels).write_csv("cohort.csv")
    oncosift.ingest("cohort.csv", name="c", outcome="outcome", case=["1"])
    options = {"lgbm-ensemble": {"trials": 2, "members": 2}}
    oncosift.run("c", name="s", models=["lgbm-ensemble", "svm"], options=options, test_share=0.2, jobs=1)
    for view in VIEWS:
        rows = oncosift.sql(f"FROM {view}")
        keys = oncosift.sql(
            f"SELECT DISTINCT unnest(json_keys(content)) FROM diagnostics WHERE name = '{view}'"
        )
        assert set(rows.columns[5:]) == set(keys.to_series())
        assert len(rows.drop_nulls()) == len(rows) > 0


def test_on_cohens_cohort(data):
    oncosift.ingest(data / "cohen2018/cohen2018.xlsx", preset="cohen2018", name="cohen")
    quick = {"baselines": False, "hold_out": "people", "cut": "own", "jobs": 1}
    oncosift.run("cohen", name="rule", models=["combined-threshold"], **quick)
    calls = "SELECT count(*) FROM predictions JOIN samples USING (sample_id) WHERE is_positive"
    assert oncosift.sql(f"{calls} GROUP BY is_case ORDER BY is_case").to_series().to_list() == [97, 464]

    published = {"limits": "as-recorded", "missing": "median", "weights": "equal", "test_share": 0.1}
    options = {"lgbm-ensemble": {"trials": 0, "members": 2}}
    for seed in range(5):
        name = f"paper-{seed}"
        oncosift.run(
            "cohen", name=name, models=["lgbm-ensemble"], options=options, seed=seed, **published, **quick
        )
        removed = oncosift.sql(f"SELECT removed FROM correlated_pairs WHERE study = '{name}'").to_series()
        assert set(removed) >= {"G-CSF", "sHER2/sEGFR2/sErbB2", "DKK1"}
