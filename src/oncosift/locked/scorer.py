"""One fit, with all that it takes to score new samples as the study did."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from oncosift.arrays import ABOVE, BELOW, Floats, Ints
from oncosift.cohort import Cohort
from oncosift.plugin import Column, Features, Model
from oncosift.study.execution import Fit
from oncosift.study.fitting import Lock
from oncosift.study.inputs import Inputs
from oncosift.study.plan import Plan
from oncosift.study.preparation import Preparation

_EXPLAINED_ROWS = 200
_TRIAL_ROWS = 5000
_FAR = 1e6
_MOST_SUSPECTS = 12


@dataclass(frozen=True, eq=False)
class Scorer:
    model: Model
    preparation: Preparation
    """Of the inputs that a sample must bring."""
    lock: Lock
    columns: tuple[Column, ...]
    """Every input that the model was fitted on, also those that it came to ignore."""
    quartiles: Floats
    """The three quartiles of the training controls' features, by `columns`."""
    limits_seen: Floats
    """By `columns`: the least and most of the lower limits in training, then of the upper limits."""

    @classmethod
    def of(cls, plan: Plan, fit: Fit) -> Scorer:
        group, preparation = plan.groups[fit.fold.subgroup], fit.preparation
        controls = np.flatnonzero((group.labels == 0) | (plan.design.task == "origin"))
        usual = preparation.features(group.cohort.take(controls), is_training=True).matrix
        values, censoring = preparation.inputs.read(group.cohort)
        lower, upper = (np.where(censoring == side, values, np.nan) for side in (BELOW, ABOVE))
        # Where training met no limit, only one that cuts into its values is news.
        seen = [
            np.fmin.reduce(lower),
            np.fmax(np.fmax.reduce(lower), np.fmin.reduce(values)),
            np.fmin(np.fmin.reduce(upper), np.fmax.reduce(values)),
            np.fmax.reduce(upper),
        ]
        quartiles = np.quantile(usual, [0.25, 0.5, 0.75], axis=0)
        columns = preparation.inputs.columns
        return cls(fit.contender.model, preparation, fit.outcome.lock, columns, quartiles, np.array(seen))

    @property
    def inputs(self) -> Inputs:
        return self.preparation.inputs

    @cached_property
    def places(self) -> Ints:
        """Where the inputs that a sample must bring lie among `columns`."""
        places = {column: place for place, column in enumerate(self.columns)}
        return np.array([places[column] for column in self.inputs.columns], int)

    def features(self, cohort: Cohort) -> Features:
        """An input that the model ignores takes the controls' median."""
        own = self.preparation.features(cohort, False, self.model.sees_measured)
        if own.columns == self.columns:
            return own
        wide = Features.of(np.tile(self.quartiles[1], (len(own), 1)), self.columns)
        wide.matrix[:, self.places], wide.censoring[:, self.places] = own.matrix, own.censoring
        if own.measured is None:
            return wide
        measured = np.full(wide.matrix.shape, np.nan)
        measured[:, self.places] = own.measured
        return replace(wide, measured=measured)

    def shares(self, features: Features) -> Floats:
        """Rows by `places`: what each input adds to each detection score."""
        shares = self.model.explain(self.lock.state, features)
        if shares is None:
            return self._falls(features)[:, self.places]
        return np.asarray(shares)[:, self.places] / self.lock.spread

    def _falls(self, features: Features) -> Floats:
        """How far a score falls when one of its row's most unusual inputs is set to the controls' median."""
        low, middle, high = self.quartiles
        oddness = np.abs(features.matrix - middle) / np.maximum(high - low, 1e-12)
        rows, falls = np.arange(len(features)), np.zeros(features.matrix.shape)
        scores = self.lock.scores(self.model, features)
        for suspects in np.argsort(-oddness, axis=1, kind="stable")[:, :_MOST_SUSPECTS].T:
            calmed = _changed(features, (rows, suspects), middle[suspects], 0)
            falls[rows, suspects] = scores - self.lock.scores(self.model, calmed)
        return falls

    def narrowed(self, cohort: Cohort) -> Scorer:
        """The same detection model, asking only for the inputs that can move its score."""
        count = len(cohort.samples)
        features = self.features(cohort.take(np.arange(0, count, 1 + count // _TRIAL_ROWS)))
        shares = self.model.explain(
            self.lock.state, features.take(np.arange(len(features))[:_EXPLAINED_ROWS])
        )
        if shares is None:
            return self
        silent = np.flatnonzero(~np.asarray(shares).any(axis=0))
        ignored = self._ignored(features, self.model.score(self.lock.state, features), silent)
        used = {column for place, column in enumerate(self.columns) if place not in ignored}
        if not used:
            return self
        names = {column.name for column in used if not column.is_marker}
        inputs = Inputs.of(
            cohort,
            [column.name for column in self.columns if column.is_marker and column in used],
            [covariate for covariate in self.inputs.covariates if names & set(covariate.columns)],
        )
        kept = replace(self, preparation=replace(self.preparation, inputs=inputs)).places
        limits, filler = self.preparation.limits.take(kept), self.preparation.filler.take(kept)
        return replace(self, preparation=Preparation(inputs, limits, filler))

    def _ignored(self, features: Features, scores: Floats, suspects: Ints) -> set[int]:
        """Those of the suspects that change no score, however far they are pushed."""
        if not len(suspects):
            return set()
        reach = _FAR * (1 + np.abs(features.matrix[:, suspects]).max(axis=0))
        for values, side in ((reach, 0), (-reach, BELOW), (features.matrix[::-1, suspects], 0)):
            pushed = _changed(features, (slice(None), suspects), values, side)
            with np.errstate(all="ignore"):
                is_same = np.array_equal(self.model.score(self.lock.state, pushed), scores)
            if not is_same:
                halves = np.array_split(suspects, 2) if len(suspects) > 1 else []
                return {place for half in halves for place in self._ignored(features, scores, half)}
        return set(suspects.tolist())


def _changed(features: Features, cells: tuple[Ints | slice, Ints], values: Floats, side: int) -> Features:
    """A copy with other results in these cells."""
    copy = features.take(np.arange(len(features)))
    copy.matrix[cells], copy.censoring[cells] = values, side
    if copy.measured is not None:
        copy.measured[cells] = side * np.inf if side else values
    return copy
