from dataclasses import replace

import numpy as np
import pytest

from oncosift.options import build
from oncosift.plugin import BELOW, Column, Features, OncosiftError, Training
from oncosift_models.combined_threshold import CombinedThreshold

COLUMNS = [Column("cyfra 21-1", "pg/ml"), Column("CA 125", "kU/L"), Column("AFP", "IU/mL"), Column("PSA")]
VALUES = np.array([[3300, 35, 999, 999], [3301, 1, 1, 1], [1, 70, 1, 1], [330, 1, 1, 1.0]])


@pytest.fixture
def features():
    return Features.of(VALUES, COLUMNS)


def scored(model, features):
    fitted = model.fit(Training.of(features, np.array([0, 1, 1, 0])))
    return model.score(fitted.state, features), " ".join(fitted.notes)


def test_spellings_match_units_convert_and_the_cutoff_itself_is_normal(features):
    scores, notes = scored(CombinedThreshold(), features)
    assert scores[0] == 0
    assert scores == pytest.approx(np.log([1, 3301 / 3300, 2, 0.1]))
    for said in ("cyfra 21-1 > 3300 pg/ml", "AFP is in IU/mL", "PSA has no unit", "no CEA"):
        assert said in notes


def test_a_censored_or_filled_cell_is_never_high(features):
    features.censoring[1, 0] = BELOW
    measured = VALUES.copy()
    measured[1, 0], measured[2, 1], measured[3, 0] = -np.inf, np.nan, np.nan
    scores, _ = scored(CombinedThreshold(), replace(features, measured=measured))
    assert (scores <= 0).all()
    assert scores[3] == pytest.approx(np.log(0.1))


def test_own_cutoffs_replace_the_defaults(features):
    scores, _ = scored(CombinedThreshold({"PSA": 4, "CA125": "5e4 U/L"}), features)
    assert (scores > 0).tolist() == [True, False, True, False]


def test_markers_without_units_do_not_suit(features):
    bare = replace(features, columns=tuple(Column(column.name) for column in COLUMNS))
    assert "CA 125 has no unit" in CombinedThreshold().unsuited(bare.columns)
    assert CombinedThreshold().unsuited(COLUMNS) is None


@pytest.mark.parametrize("cutoff", ["high", "-3 ng/mL", 0, "3,5 ng/mL", "1.2.3", float("inf")])
def test_a_bad_cutoff_is_refused(cutoff):
    with pytest.raises(OncosiftError, match="cut-off of CEA"):
        build(CombinedThreshold, {"cutoffs": {"CEA": cutoff}}, "combined-threshold")
