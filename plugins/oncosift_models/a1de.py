"""Averaged one-dependence estimators: naive Bayes given each input in turn, averaged over the inputs."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import PositiveInt

from oncosift.plugin import Features, Fitted, Floats, Ints, Model, State, Training, in_blocks, subsample
from oncosift_models.discretise import cut_points
from oncosift_models.forest import grow_forest
from oncosift_models.linear import task_scores

_MOST_ROWS = 20_000
_MOST_INPUTS = 100


@dataclass(frozen=True)
class A1de(Model):
    """CancerA1DE: averaged one-dependence estimators on supervised intervals."""

    name = "a1de"
    tasks = ("detection", "origin")

    def fit(self, training: Training) -> Fitted:
        sample, notes = subsample(training, _MOST_ROWS)
        return _fit(sample, list(range(len(sample.features.columns))), [np.ones(len(sample))], notes)

    def score(self, state: State, features: Features) -> Floats:
        tables = [_log_tables(pairs, state["cuts"]) for pairs in state["pairs"]]

        def score_block(block: Floats) -> Floats:
            cells = _cells(block, state["places"], state["cuts"])
            members = [_log_posterior(cells, *table) for table in tables]
            # Rounded, so that a fit which learned nothing scores exactly 0 and ties with other such fits.
            return task_scores(np.logaddexp.reduce(np.array(members, np.float64)), state["task"]).round(10)

        return in_blocks(score_block, features.matrix, state["pairs"][0][..., 0].size)

    def cut(self, state: State) -> float:
        return 0.0


@dataclass(frozen=True)
class BaggedA1de(A1de):
    """CancerEMC: a random forest picks the inputs, then A1DE is bagged."""

    name = "bagged-a1de"

    top_k: PositiveInt = 15
    """How many of the forest's most important inputs are kept."""
    bags: PositiveInt = 10

    def fit(self, training: Training) -> Fitted:
        sample, notes = subsample(training, _MOST_ROWS)
        importances = grow_forest(sample, 100).feature_importances_
        places = sorted(np.argsort(-importances, kind="stable")[: self.top_k].tolist())
        random, rows = np.random.default_rng(training.seed), len(sample)
        bags = random.multinomial(rows, np.full(rows, 1 / rows), self.bags).astype(float)
        names = sample.features.names
        selected = [{"marker": names[place]} for place in places]
        return replace(_fit(sample, places, list(bags), notes), diagnostics={"selected_markers": selected})


def _fit(training: Training, places: list[int], bags: list[Floats], notes: list[str]) -> Fitted:
    """The cuts, and for each bag the weighted count of every pair of intervals within each class."""
    # Weights add up to the effective number of rows, or a few heavy cases would pass for strong evidence.
    weights = training.weights / np.mean(training.weights**2)
    counts = np.eye(len(training.classes))[training.labels] * weights[:, None]
    found = {place: cut_points(training.features.matrix[:, place], counts) for place in places}
    useful = sorted((place for place in places if len(found[place][0])), key=lambda place: -found[place][1])
    if len(useful) > _MOST_INPUTS:
        notes.append(f"Only the {_MOST_INPUTS} most informative inputs were used.")
    if not useful:
        notes.append("No input could be cut into informative intervals, so every score is the same.")
    kept = sorted(useful[:_MOST_INPUTS]) or places[:1]
    cuts = [found[place][0] for place in kept]
    marks = _one_hot(_cells(training.features.matrix, kept, cuts), int(_sizes(cuts).sum()))
    members = [training.labels == label for label in range(len(training.classes))]
    pairs = [
        np.array([marks[own].T * (weights * bag)[own] @ marks[own] for own in members])
        for bag in (bags if useful else [np.ones(len(training))])
    ]
    return Fitted({"places": kept, "cuts": cuts, "pairs": pairs, "task": training.task}, notes=notes)


def _sizes(cuts: list[Floats]) -> Ints:
    return np.array([len(own) + 1 for own in cuts])


def _cells(matrix: Floats, places: list[int], cuts: list[Floats]) -> Ints:
    """Rows by inputs: the interval that each value lies in, numbered across all the inputs."""
    within = [own.searchsorted(matrix[:, place]) for place, own in zip(places, cuts, strict=True)]
    cells: Ints = np.column_stack(within) + _sizes(cuts).cumsum() - _sizes(cuts)
    return cells


def _one_hot(cells: Ints, width: int) -> Floats:
    marks = np.zeros((len(cells), width))
    np.put_along_axis(marks, cells, 1, axis=1)
    return marks


def _log_tables(pairs: Floats, cuts: list[Floats]) -> tuple[Floats, Floats]:
    """log P(class, parent) less a constant, and log P(child | class, parent), as m-estimates with m = 1."""
    sizes = np.repeat(_sizes(cuts), _sizes(cuts))
    parents = np.diagonal(pairs, axis1=1, axis2=2)
    children = np.log((pairs + 1 / sizes) / (parents[:, :, None] + 1))
    return np.log(parents + 1 / (len(pairs) * sizes)), children * (1 - np.eye(len(sizes)))


def _log_posterior(cells: Ints, parents: Floats, children: Floats) -> Floats:
    """Rows by classes."""
    joint = parents[:, None] + _one_hot(cells, parents.shape[1]) @ children.transpose(0, 2, 1)
    logs = np.logaddexp.reduce(np.take_along_axis(joint, cells[None], axis=2), axis=2)
    return np.asarray(logs - np.logaddexp.reduce(logs)).T
