import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import oncosift

COUNT, MARKERS = 600, 8


@pytest.fixture
def batches(ingest, rows):
    """Ingest a cohort in which a share of the cells lie below these limits, and return its batches."""

    def run(limits, share=0.4, options=()):
        chance = np.random.default_rng(1)
        is_below = chance.random((COUNT, MARKERS)) < share
        cells = np.where(
            is_below,
            np.char.add("<", limits.round(3).astype(str)),
            chance.uniform(20, 90, is_below.shape).astype(str),
        )
        frame = pl.DataFrame(cells).with_columns(dx=chance.choice(["cancer", "no"], COUNT))
        ingest(frame.write_csv(), options=options)
        stored = rows("SELECT batch, batch_is_inferred FROM samples ORDER BY row_number")
        assert all(is_inferred == (batch is not None) for batch, is_inferred in stored)
        return [batch for batch, _ in stored]

    return run


def test_plates_are_found_in_any_row_order_unless_switched_off(batches):
    chance = np.random.default_rng(0)
    plates = chance.permutation(COUNT) // 60
    limits = chance.uniform(0.5, 1.5, (10, MARKERS))[plates]
    assert adjusted_rand_score(plates, batches(limits)) > 0.95
    assert set(batches(limits, options=["--no-infer-plates"])) == {None}


def test_row_order_places_samples_that_show_no_limit(batches):
    plates = np.arange(COUNT) // 60
    limits = np.random.default_rng(0).uniform(0.5, 1.5, (10, MARKERS))[plates]
    assert adjusted_rand_score(plates, batches(limits, share=0.12)) > 0.95


@pytest.mark.parametrize("kind", ["constant", "per sample", "per sample, rounded", "diluted"])
def test_limits_that_show_no_plates_invent_none(kind, batches):
    chance, shape = np.random.default_rng(0), (COUNT, MARKERS)
    limits = {
        "constant": np.full(shape, 0.5),
        "per sample": chance.uniform(0.5, 9, (COUNT, 1)) * np.ones(shape),
        "per sample, rounded": chance.choice([0.4, 0.5, 0.6], shape),
        "diluted": chance.choice([1, 2, 10], (COUNT, 1)) * chance.uniform(0.5, 1.5, MARKERS).round(2),
    }
    assert set(batches(limits[kind])) == {None}


def test_one_site_for_everyone_does_not_hide_the_plates(rows):
    cohort = oncosift.simulate("plates")
    plain = cohort.drop("plate").with_columns(site=pl.lit("central"))
    oncosift.ingest(plain, name="c", outcome="diagnosis", case="cancer")
    found = pl.Series([batch for (batch,) in rows("SELECT batch FROM samples ORDER BY row_number")])
    is_placed = found != "unplaced"
    assert adjusted_rand_score(cohort["plate"].filter(is_placed), found.filter(is_placed)) > 0.95
