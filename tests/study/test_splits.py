import hashlib
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from oncosift import run, sql
from oncosift.plugin import Features, Training

QUICK = {"models": ["logistic"], "baselines": False}
SPLITS = "FROM splits JOIN samples USING (sample_id) WHERE study = 's'"


def on_both_sides(column):
    return sql(f"SELECT {column} {SPLITS} GROUP BY repeat, fold, {column} HAVING count(DISTINCT role) > 1")


def test_ten_stratified_folds_hold_everyone_out_once_per_repeat(store, people):
    store(*people(200))
    run("c", name="s", repeats=2, **QUICK)
    folds = sql(
        f"SELECT count(*) n, sum(is_case::INT)::INT cases {SPLITS} AND role = 'test' GROUP BY repeat, fold"
    )
    assert folds.rows() == [(20, 8)] * 20
    deals = sql("SELECT list(fold ORDER BY sample_id) FROM splits WHERE role = 'test' GROUP BY repeat")
    assert deals.n_unique() == 2
    assert sql(f"SELECT count(*) {SPLITS}").item() == 200 * 20


def test_the_deal_follows_md5_so_any_machine_repeats_it(store, people):
    is_case, markers = people(60)
    store(is_case, markers)
    run("c", name="s", seed=7, **QUICK)

    def order(row):
        return not is_case[row], int.from_bytes(hashlib.md5(f"7:1:S{row:05}".encode()).digest(), "little")

    expected = {f"S{row:05}": place % 10 + 1 for place, row in enumerate(sorted(range(60), key=order))}
    assert dict(sql("SELECT sample_id, fold FROM splits WHERE role = 'test'").rows()) == expected
    assert dict(sql("SELECT sample_id, fold FROM dealt_folds").rows()) == expected


def test_people_and_batches_stay_on_one_side_even_where_people_span_batches(store, people):
    is_case, markers = people(300)
    person = np.arange(300)
    person[np.flatnonzero(is_case)[:20]] = np.flatnonzero(is_case)[-20:]
    store(
        is_case,
        markers,
        person_id=[f"P{each}" for each in person],
        plate=[f"B{row // 25}" for row in range(300)],
    )
    run("c", name="s", **QUICK)
    assert on_both_sides("person_id").is_empty()
    assert on_both_sides("batch").is_empty()
    assert sql("SELECT count(*) FROM predictions").item() == 300


def test_with_few_batches_each_is_a_fold(store, people):
    store(*people(), site=[f"site {row % 4}" for row in range(240)])
    run("c", name="s", **QUICK)
    assert sql(f"SELECT DISTINCT fold, batch {SPLITS} AND role = 'test'").height == 4


def test_duplicate_samples_are_held_out_together(store, people):
    is_case, markers = people(100, markers=8)
    store(np.tile(is_case, 2), np.tile(markers, (2, 1)))
    run("c", name="s", **QUICK)
    folds = sql("SELECT fold FROM predictions ORDER BY sample_id")["fold"]
    assert folds[:100].to_list() == folds[100:].to_list()


@pytest.mark.parametrize("ratio", [1, 2.5])
def test_undersampling_thins_only_the_training_controls(store, people, ratio):
    store(*people(600, share=0.1))
    run("c", name="s", test_share=1 / 3, undersample=ratio, **QUICK)
    kept = sql(
        "SELECT is_case, count(*) FROM undersampled JOIN samples USING (sample_id) GROUP BY 1 ORDER BY 1"
    )
    assert kept.rows() == [(False, 40 * ratio), (True, 40)]
    assert sql("FROM undersampled EXCEPT FROM splits").is_empty()
    assert sql("SELECT count(*) FROM predictions").item() == 200
    # 40 kept controls could not support 99%: the threshold used all 360.
    assert sql("SELECT specificity FROM studies").item() == 0.99


def test_by_fits_each_group_on_its_own(store, people):
    is_case, markers = people(400, markers=1, shift=2)
    is_male = np.arange(400) % 2 == 0
    markers[is_male] = 1 / markers[is_male]
    store(is_case, markers, sex=np.where(is_male, "M", "F"))
    run("c", name="s", by="sex", **QUICK)
    auc = sql("FROM metrics WHERE metric = 'auc'").filter(pl.col("subgroup").str.starts_with("sex="))
    assert auc.height == 2
    assert auc["value"].min() > 0.85


def test_a_small_class_gets_fewer_folds_or_a_refusal_with_its_count(store, people, cli):
    store(*people(60, share=0.1))
    assert "6 folds in place of 10" in cli("run", "c", "--name", "s", "--model", "logistic").stdout
    store(*people(60, share=0.05), name="tiny")
    assert "'case' has 3 people" in cli("run", "tiny", "--name", "t", fails=True).stderr


@pytest.mark.parametrize("plates", [1, 6])
def test_the_inner_folds_keep_each_person_on_one_side(plates):
    rows = np.arange(120)
    persons = rows // 3
    training = Training.of(Features.of(np.zeros((120, 1))), persons % 2)
    # Every tenth sample lies on another plate than its person's others.
    training = replace(training, persons=persons, batches=(rows // 20 + (rows % 10 == 0)) % plates)
    assert sorted(np.concatenate([held for _, held in training.folds])) == list(rows)
    for inside, held in training.folds:
        assert not set(persons[inside]) & set(persons[held])
