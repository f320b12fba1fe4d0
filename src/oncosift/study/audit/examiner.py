"""The one test that every source takes, and the form of a finding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from oncosift.arrays import Bools, Ints
from oncosift.cohort import Cohort
from oncosift.lists import listing
from oncosift.stats.encoding import chance_of_auc, deal_folds, held_out_scores
from oncosift.stats.groups import numbered
from oncosift.stats.roc import Ranking

# With seven sources tested, about one clean cohort in twenty gets a flag.
SIGNIFICANCE = 0.015
# In a large cohort a trivial association is significant too.
_LEAST_AUC = 0.55
_MOST_NAMED = 5

Facts = Mapping[str, Sequence[Ints]]
"""By column, its values as levels, in one way or several. The name `""` is for a summary of all columns."""


@dataclass(frozen=True)
class Finding:
    finding: str
    action: str
    is_shortcut: bool = False
    auc: float | None = None
    p_value: float | None = None
    subject: str | None = None
    count: int | None = None


@dataclass(frozen=True)
class Trial:
    auc: float
    p_value: float
    columns: tuple[str, ...]
    """Those that helped, strongest first."""

    @property
    def predicts(self) -> bool:
        return self.p_value < SIGNIFICANCE and self.auc >= _LEAST_AUC

    def finding(self, what: str, action: str, count: int | None = None, more: str = "") -> Finding:
        if self.predicts:
            text = f"The outcome can be told from {what} alone (AUC {self.auc:.3f})."
        else:
            text = f"There is no clear sign of the outcome in {what} (AUC {self.auc:.3f})."
        subject = naming(self.columns) if self.predicts else None
        return Finding(
            f"{text} {more}".strip(), action, self.predicts, self.auc, self.p_value, subject, count
        )


def naming(columns: Sequence[str]) -> str | None:
    return listing(columns, _MOST_NAMED) or None


class Examiner:
    """A cohort, dealt into random folds by person."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self.is_case: Bools = cohort.samples["is_case"].to_numpy()
        self.people = numbered(cohort.samples["person_id"])
        self.batches = numbered(cohort.samples["batch"])
        self._folds = deal_folds(self.is_case, self.people)
        self._sizes = self.count_people(np.ones(len(self.is_case), np.bool_))

    def count_people(self, among: Bools) -> tuple[int, int]:
        """How many people are behind these rows' cases, and their controls."""
        cases, controls = (np.bincount(self.people[among & it]) for it in (self.is_case, ~self.is_case))
        return int(np.count_nonzero(cases)), int(np.count_nonzero(controls))

    def trial(self, facts: Facts) -> Trial:
        names = [name for name, forms in facts.items() for _ in forms]
        forms = [levels for forms in facts.values() for levels in forms]
        scores, agreement = held_out_scores(forms, self.is_case, self._folds)
        # A fold rich in cases is scored by folds poor in them, so pairs across folds would bias the AUC down.
        within = Ranking.of(self.is_case, scores).auc_within(self._folds)
        area = within.value if within else 0.5
        helped = [names[place] for place in (-agreement).argsort(kind="stable") if agreement[place] > 0]
        columns = tuple(filter(None, dict.fromkeys(helped)))
        return Trial(area, chance_of_auc(area, *self._sizes, is_cross_validated=True), columns)
