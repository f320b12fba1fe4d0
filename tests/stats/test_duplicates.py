import numpy as np

from oncosift.stats.duplicates import duplicate_groups


def groups(values, censoring=None):
    return duplicate_groups(values, np.zeros(values.shape, np.int8) if censoring is None else censoring)


def test_copies_share_a_group_even_with_gaps():
    values = np.random.default_rng(0).lognormal(size=(200, 8)).round(2)
    values[3, :2] = np.nan, 0.0
    values[[50, 120]] = values[3]
    values[120, :2] = -np.nan, -0.0
    found = groups(values)
    assert found[3] == found[50] == found[120]
    assert sorted(set(found)) == list(range(198))


def test_a_censored_cell_differs_from_a_measured_one():
    values = np.random.default_rng(0).normal(size=(100, 8))
    values[1] = values[0]
    censoring = np.zeros(values.shape, np.int8)
    censoring[1, 0] = -1
    assert len(set(groups(values, censoring))) == 100


def test_chance_matches_are_left_apart():
    rng = np.random.default_rng(0)
    coarse = rng.lognormal(size=(5000, 3)).round(1)
    mutations = np.tile(rng.random((500, 1)) < 0.1, 40).astype(float)
    blank = rng.normal(size=(100, 30))
    blank[:10] = np.nan
    for values in (coarse, mutations, blank):
        assert len(np.unique(np.nan_to_num(values), axis=0)) < len(values) == len(set(groups(values)))


def test_samples_under_every_limit_are_not_copies():
    values = np.random.default_rng(0).lognormal(size=(300, 20))
    values[:2] = 0.01
    assert len(set(groups(values, -(values == 0.01).astype(np.int8)))) == 300
