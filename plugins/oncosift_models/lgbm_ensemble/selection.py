"""Choose the markers: drop the weaker of each correlated pair, then keep XGBoost's favourites."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from oncosift.plugin import Floats, Ints, Training

Rows = list[dict[str, Any]]

MOST_CANDIDATES = 100
_MOST_PAIRS_SHOWN = 200
_ROUNDS = 5
_TREES = 50


def information(training: Training) -> Floats:
    """Each input's weighted mutual information with the class, in nats, over bins of equal count."""
    from scipy.special import entr
    from scipy.stats import rankdata

    rows, columns = training.features.matrix.shape
    bins, classes = int(np.clip(np.sqrt(rows / 2), 2, 32)), len(training.classes)
    ranks = rankdata(training.features.matrix.T, method="min", axis=1).astype(int) - 1
    cells = (np.arange(columns)[:, None] * bins + ranks * bins // rows) * classes + training.labels
    joint = np.bincount(cells.ravel(), np.tile(training.weights, columns), columns * bins * classes)
    joint = joint.reshape(columns, bins, classes) / rows
    apart = entr(joint.sum(axis=1)).sum(axis=1) + entr(joint.sum(axis=2)).sum(axis=1)
    shared: Floats = np.maximum(apart - entr(joint).sum(axis=(1, 2)), 0)
    return shared


def drop_correlated(training: Training, limit: float) -> tuple[Ints, Rows]:
    """The columns that stay, and the pairs whose Pearson correlation exceeds `limit` in size."""
    shared = information(training)
    candidates = np.sort(np.argsort(-shared, kind="stable")[:MOST_CANDIDATES])
    values = training.features.matrix[:, candidates]
    centred = (values - values.mean(axis=0)) * (np.ptp(values, axis=0) > 0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), np.finfo(float).tiny)
    matrix = np.clip(unit.T @ unit, -1, 1)
    is_pair = np.triu(np.abs(matrix) > limit, 1)
    correlations = matrix[is_pair]
    first, second = candidates[np.array(np.nonzero(is_pair))]
    removed = np.where(shared[first] < shared[second], first, second)
    names = training.features.names
    pairs = [
        {
            "marker_a": names[first[pair]],
            "marker_b": names[second[pair]],
            "correlation": float(correlations[pair]),
            "information_a": float(shared[first[pair]]),
            "information_b": float(shared[second[pair]]),
            "removed": names[removed[pair]],
        }
        for pair in np.argsort(-np.abs(correlations), kind="stable")[:_MOST_PAIRS_SHOWN]
    ]
    return np.setdiff1d(candidates, removed), pairs


def select(training: Training, columns: Ints, top_k: int, every_round: bool) -> tuple[list[int], Rows]:
    """The union of each round's top `top_k`, and the rounds' rankings.

    Without `every_round`, stop once no later round could add a column.
    """
    chosen: set[int] = set()
    names, table = training.features.names, []
    for number, (ranked, gains, staying) in enumerate(_rounds(training, columns), 1):
        for rank, (place, gain) in enumerate(zip(ranked[:top_k].tolist(), gains.tolist(), strict=False), 1):
            chosen.add(place)
            table.append({"round": number, "rank": rank, "marker": names[place], "gain": gain})
        if not every_round and chosen.issuperset(staying.tolist()):
            break
    return sorted(chosen), table


def _rounds(training: Training, columns: Ints) -> Iterator[tuple[Ints, Floats, Ints]]:
    """Each round's columns by falling gain, their gains, and those that stay: the weakest fifth leaves."""
    step = max(1, len(columns) // _ROUNDS)
    for _ in range(min(_ROUNDS, len(columns))):
        gains = _gains(training.features.matrix[:, columns], training)
        order = np.argsort(-gains, kind="stable")
        ranked = columns[order]
        columns = np.sort(ranked[:-step])
        yield ranked, gains[order], columns


def _gains(matrix: Floats, training: Training) -> Floats:
    """Each column's mean gain per split, with XGBoost's default depth and learning rate."""
    import xgboost

    classes = len(training.classes)
    settings: dict[str, Any] = {"objective": "binary:logistic", "max_bin": 32, "nthread": 1, "verbosity": 0}
    if classes > 2:
        settings |= {"objective": "multi:softprob", "num_class": classes}
    if len(training) < 100:
        settings["min_child_weight"] = len(training) / 100
    data = xgboost.DMatrix(matrix, training.labels, weight=training.weights, nthread=1)
    booster = xgboost.Booster(settings, [data])
    for tree in range(_TREES):
        booster.update(data, tree)
    found = booster.get_score(importance_type="gain")
    return np.array([found.get(f"f{place}", 0.0) for place in range(matrix.shape[1])])
