import lightgbm
import numpy as np
import pytest

from oncosift_models.stored_trees import path_shares, raw_scores


def boosted(**settings):
    random = np.random.default_rng(0)
    matrix = random.normal(size=(1500, 5)).round(1)
    signal = matrix[:, :3].sum(axis=1) + random.normal(size=1500)
    labels = np.digitize(signal, [-1, 1] if "num_class" in settings else [0])
    usual = {"objective": "binary", "min_data_in_leaf": 2, "num_threads": 1, "verbosity": -1}
    return lightgbm.train(usual | settings, lightgbm.Dataset(matrix, labels), 25), matrix


@pytest.mark.parametrize(
    "settings",
    [
        *({"num_leaves": leaves} for leaves in (2, 8, 9, 33, 64)),
        {"objective": "multiclass", "num_class": 3},
        {"extra_trees": True},
        {"min_gain_to_split": 1e9},
        {"objective": "multiclass", "num_class": 3, "min_gain_to_split": 40},
    ],
)
def test_the_scores_are_lightgbms_own(settings):
    booster, matrix = boosted(**settings)
    cuts = [tree["tree_structure"].get("threshold", 0) for tree in booster.dump_model()["tree_info"]]
    rows = np.vstack([matrix, np.outer([*cuts, -1e30, 1e30], np.ones(5))])
    rows[np.abs(rows) < 1e-30] = 0  # LightGBM cuts beside zero at 1e-35, and reads that value as zero.
    expected = booster.predict(rows, raw_score=True, num_threads=1).reshape(len(rows), -1)
    np.testing.assert_allclose(raw_scores(booster.model_to_string(), rows), expected, atol=1e-12)


def walked_shares(node, row):
    """One tree's path shares, by walking LightGBM's own dump of it."""

    def leaves(node):
        if "leaf_value" in node:
            return [(node["leaf_value"], node["leaf_count"])]
        return leaves(node["left_child"]) + leaves(node["right_child"])

    def mean(node):
        values, counts = zip(*leaves(node), strict=True)
        return np.average(values, weights=counts)

    shares = np.zeros(len(row))
    while "split_feature" in node:
        place = node["split_feature"]
        child = node["left_child" if row[place] <= node["threshold"] else "right_child"]
        shares[place] += mean(child) - mean(node)
        node = child
    return shares


@pytest.mark.parametrize("settings", [{"num_leaves": 9}, {"num_leaves": 64}, {"min_gain_to_split": 1e9}])
def test_path_shares_are_those_of_a_walk_down_each_tree(settings):
    booster, matrix = boosted(**settings)
    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    expected = [sum(walked_shares(root, row) for root in roots) for row in matrix[:5]]
    np.testing.assert_allclose(path_shares(booster.model_to_string(), matrix[:5]), expected, atol=1e-12)


def test_path_shares_of_stumps_are_their_shapley_values():
    booster, matrix = boosted(num_leaves=2)
    expected = booster.predict(matrix, pred_contrib=True, num_threads=1)[:, :-1]
    np.testing.assert_allclose(path_shares(booster.model_to_string(), matrix), expected, atol=1e-12)


def test_a_row_scores_alike_alone_and_among_others():
    booster, matrix = boosted()
    text = booster.model_to_string()
    assert raw_scores(text, matrix[7:8]) == raw_scores(text, matrix)[7]
    assert raw_scores(text, matrix[:0]).shape == (0, 1)


def test_a_tree_with_too_many_leaves_is_refused():
    booster, matrix = boosted(num_leaves=65)
    with pytest.raises(ValueError, match="at most 64"):
        raw_scores(booster.model_to_string(), matrix)
