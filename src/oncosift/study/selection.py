"""Choose a study's markers by trying every subset."""

import numpy as np

from oncosift.arrays import Bools, Floats, Ints
from oncosift.errors import OncosiftError
from oncosift.stats.subsets import MOST_MARKERS, all_subsets, resplits, youden_by_subset
from oncosift.study.design import Design
from oncosift.study.group import Group
from oncosift.study.inputs import Inputs
from oncosift.study.preparation import Preparation

RESPLITS = 100


def marker_matrix(group: Group, rows: Ints, design: Design) -> Floats:
    """These rows' markers, prepared on these rows alone."""
    preparation = Preparation.learn(group, rows, Inputs.of(group.cohort, group.cohort.markers), design)
    return preparation.features(group.cohort.take(rows), is_training=True).matrix


def search_subsets(group: Group, rows: Ints, design: Design) -> tuple[Bools, Floats]:
    """Every subset, and its Youden index in each resplit of these rows. Each person enters once."""
    count = len(group.cohort.markers)
    if count > MOST_MARKERS:
        raise OncosiftError(
            f"Trying every subset takes up to {MOST_MARKERS} markers, not {count}. "
            "Name them with --marker, or use `oncosift panel`."
        )
    rows = rows[np.sort(np.unique(group.persons[rows], return_index=True)[1])]
    is_case, subsets = group.labels[rows] == 1, all_subsets(count)
    splits = resplits(is_case, RESPLITS, design.seed)
    return subsets, youden_by_subset(marker_matrix(group, rows, design), is_case, subsets, splits)


def choose_subset(group: Group, train: Ints, design: Design) -> list[str]:
    rows = np.arange(len(group.labels)) if design.select == "subsets-before-split" else train
    subsets, youden = search_subsets(group, rows, design)
    return [group.cohort.markers[place] for place in np.flatnonzero(subsets[youden.mean(axis=0).argmax()])]
