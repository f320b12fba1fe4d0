"""From raw results to features, by rules learned on training rows alone."""

from dataclasses import dataclass

import numpy as np

from oncosift.arrays import ABOVE, BELOW, Ints
from oncosift.cohort import Cohort
from oncosift.plugin import Features
from oncosift.stats.filling import Filler
from oncosift.stats.limits import Limits, batch_limits
from oncosift.study.design import Design
from oncosift.study.group import Group
from oncosift.study.inputs import Inputs


@dataclass(frozen=True, eq=False)
class Preparation:
    inputs: Inputs
    limits: Limits
    filler: Filler

    @classmethod
    def learn(cls, group: Group, rows: Ints, inputs: Inputs, design: Design) -> Preparation:
        values, censoring = inputs.read(group.cohort.take(rows))
        labels, plates, draws = group.labels[rows], group.plates[rows], design.missing == "draw"
        limits = Limits.learn(values, censoring, labels, plates, design.limits, draws)
        hidden, is_open = limits.apply(values, censoring)[0], limits.to_redraw(values, censoring)
        # A plate with a poor limit shows only part of a marker's range, which would pull the draws that way.
        for side, edges in ((BELOW, limits.low), (ABOVE, limits.high)):
            for marker in np.flatnonzero((is_open & (censoring == side)).any(axis=0)):
                own = batch_limits(values[:, marker], censoring[:, marker], plates, side)
                hidden[(side * (edges[marker] - own) > 0)[plates], marker] = np.nan
        is_reference = (labels == 0) | (design.task == "origin")
        return cls(inputs, limits, Filler.learn(hidden, is_reference, design.missing))

    def features(self, cohort: Cohort, is_training: bool = False, with_measured: bool = False) -> Features:
        recorded, sides = self.inputs.read(cohort)
        values, censoring = self.limits.apply(recorded, sides)
        is_missing = np.isnan(values)
        if is_missing.any():
            is_open = self.limits.to_redraw(recorded, sides)
            values = self.filler.fill(
                values, is_training, (recorded, sides * is_open) if is_open.any() else None
            )
            # A draw that lands on a censored value is censored, or the mask would show that it was drawn.
            censoring[is_missing & (values == self.limits.low)] = BELOW
            censoring[is_missing & (values == self.limits.high)] = ABOVE
        measured = self.inputs.measured(cohort) if with_measured else None
        return Features(self.inputs.columns, values, censoring, measured)

    @property
    def clamped(self) -> list[str]:
        is_clamped = self.limits.clamps_low | self.limits.clamps_high
        return [self.inputs.markers[place] for place in np.flatnonzero(is_clamped)]
