"""The descriptive tables of Wang et al., for one sex."""

from collections.abc import Iterator
from itertools import combinations, compress
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from oncosift.arrays import Bools, Floats
from oncosift.stats.regression import fit_logistic
from oncosift.study.design import Design
from oncosift.study.group import Group
from oncosift.study.selection import marker_matrix, search_subsets
from oncosift.study.splits import Fold

Table = Iterator[dict[str, Any]]


def of_group(group: Group, fold: Fold, design: Design) -> dict[str, Table]:
    everyone = np.arange(len(group.labels))
    subsets, youden = search_subsets(group, everyone, design)
    return {
        "split_characteristics": _characteristics(group, fold),
        "split_cancer_types": _cancer_types(group, fold),
        "regression_terms": _regression(group, marker_matrix(group, everyone, design)),
        "marker_subsets": _subsets(group, subsets, youden),
        "subset_tests": _subset_tests(subsets, youden),
    }


def _characteristics(group: Group, fold: Fold) -> Table:
    from scipy.stats import ttest_ind

    cohort = group.cohort
    variables = {
        "age": cohort.samples["age"].to_numpy(),
        **dict(zip(cohort.markers, cohort.values.T, strict=True)),
    }
    for variable, values in variables.items():
        parts = [part[~np.isnan(part)] for part in (values[fold.kept], values[fold.test])]
        if min(map(len, parts)) > 1:
            row: dict[str, Any] = {"variable": variable, "p_value": ttest_ind(*parts, equal_var=False).pvalue}
            for side, part in zip(("train", "test"), parts, strict=True):
                row |= {f"{side}_n": len(part), f"{side}_mean": part.mean()}
                row |= {f"{side}_median": np.median(part), f"{side}_sd": part.std(ddof=1)}
            yield row


def _cancer_types(group: Group, fold: Fold) -> Table:
    from scipy.stats import fisher_exact

    train, test = (
        group.cohort.samples[rows].filter("is_case")["cancer_type"] for rows in (fold.kept, fold.test)
    )
    for kind in sorted({*train.drop_nulls(), *test.drop_nulls()}):
        first, second = int((train == kind).sum()), int((test == kind).sum())
        yield {
            "cancer_type": kind,
            "train_count": first,
            "train_cancers": len(train),
            "test_count": second,
            "test_cancers": len(test),
            "p_value": fisher_exact(
                np.array([[first, len(train) - first], [second, len(test) - second]])
            ).pvalue,
        }


def _regression(group: Group, matrix: Floats) -> Table:
    coefficients, errors = fit_logistic(matrix, group.labels.astype(float))
    for term, coefficient, error in zip(
        ("constant", *group.cohort.markers), coefficients, errors, strict=True
    ):
        with np.errstate(over="ignore"):
            odds, low, high = np.exp(coefficient + error * ndtri([0.5, 0.025, 0.975]))
        p_value = 2 * ndtr(-abs(coefficient / error))
        yield {
            "term": term,
            "coefficient": coefficient,
            "standard_error": error,
            "odds_ratio": odds,
            "low": low,
            "high": high,
            "p_value": p_value,
        }


def _best_of_each_size(subsets: Bools, youden: Floats) -> list[int]:
    sizes, means = subsets.sum(axis=1), youden.mean(axis=0)
    return [int(np.where(sizes == size, means, -np.inf).argmax()) for size in range(1, subsets.shape[1] + 1)]


def _subsets(group: Group, subsets: Bools, youden: Floats) -> Table:
    best, means = _best_of_each_size(subsets, youden), youden.mean(axis=0)
    for place, subset in enumerate(subsets):
        yield {
            "size": subset.sum(),
            "markers": list(compress(group.cohort.markers, subset)),
            "youden": means[place],
            "youden_sd": youden[:, place].std(ddof=1),
            "is_best_of_size": place in best,
            "is_chosen": place == means.argmax(),
        }


def _subset_tests(subsets: Bools, youden: Floats) -> Table:
    from scipy.stats import f_oneway, tukey_hsd

    best = youden[:, _best_of_each_size(subsets, youden)].T
    if len(best) < 2 or not best.std(axis=1).any():
        return
    anova, tukey, chosen = f_oneway(*best), tukey_hsd(*best), best.mean(axis=1).argmax()
    yield {"test": "ANOVA", "statistic": anova.statistic, "p_value": anova.pvalue}
    for pair in combinations(range(len(best)), 2):
        yield {
            "test": "Tukey",
            "size": pair[0] + 1,
            "versus_size": pair[1] + 1,
            "statistic": tukey.statistic[pair],
            "p_value": tukey.pvalue[pair],
            "involves_chosen": chosen in pair,
        }
