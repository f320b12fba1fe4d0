"""CancerSEEK: Cohen et al. 2018, Science 359:926."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from pydantic import PositiveInt

from oncosift.plugin import (
    Column,
    Features,
    Fitted,
    Floats,
    Model,
    OncosiftError,
    State,
    Training,
    in_blocks,
    learn_scaling,
    marker_key,
    match_markers,
    scale,
    subsample,
)
from oncosift_models.forest import forest_votes, grow_forest, store_forest
from oncosift_models.linear import fit_line, line_scores

_PANEL = ("omega", "CA-125", "CA19-9", "CEA", "HGF", "Myeloperoxidase", "OPN", "Prolactin", "TIMP-1")
_MOST_ROWS = {"detection": 50_000, "origin": 10_000}


@dataclass(frozen=True)
class CancerSeek(Model):
    """Cohen's regression on raised markers, and for origin a random forest on every input."""

    name = "cancerseek"
    tasks = ("detection", "origin")

    markers: tuple[str, ...] = _PANEL
    """The regression's inputs. None named means all."""
    trees: PositiveInt = 300

    def unsuited(self, columns: Sequence[Column], task: str = "detection") -> str | None:
        if task == "origin":
            return None
        matches = match_markers(self.markers, (column.name for column in columns))
        if absent := [marker for marker in self.markers if marker not in matches]:
            return f"the inputs have no {', '.join(absent)}. Name others with the option `markers`"
        return None

    def fit(self, training: Training) -> Fitted:
        sample, notes = subsample(training, _MOST_ROWS[training.task])
        if training.task == "origin":
            return Fitted({"forest": store_forest(grow_forest(sample, self.trees))}, notes=notes)
        if reason := self.unsuited(training.features.columns):
            raise OncosiftError(f"{self.name} cannot run: {reason}.")
        names = training.features.names
        places = [names.index(name) for name in match_markers(self.markers or names, names).values()]
        panel = sample.features.select(places)
        is_protein = [column.is_marker and marker_key(column.name) != "omega" for column in panel.columns]
        state: State = {
            "places": places,
            "is_protein": np.array(is_protein),
            "normal": np.percentile(panel.matrix[sample.labels == 0], 95, axis=0),
            # A protein that is not raised counts as 0, unless its scale is one where 0 is not the bottom.
            "bottom": np.minimum(panel.matrix.min(axis=0), 0),
        }
        raised = _raised(state, sample.features)
        state["scaling"] = learn_scaling(replace(sample, features=Features.of(raised)), tame_skew=False)
        state["line"] = fit_line(scale(state["scaling"], raised), sample, penalty=0)
        return Fitted(state, notes=notes)

    def score(self, state: State, features: Features) -> Floats:
        if forest := state.get("forest"):
            return in_blocks(lambda block: forest_votes(forest, block), features.matrix, len(forest["roots"]))
        return line_scores(state["line"], scale(state["scaling"], _raised(state, features)), "detection")

    def explain(self, state: State, features: Features) -> Floats:
        shares = np.zeros(features.matrix.shape)
        slopes = state["scaling"]["factor"] * state["line"]["slopes"][:, 1]
        shares[:, state["places"]] = _raised(state, features) * slopes
        return shares

    def cut(self, state: State) -> float:
        return 0.0


def _raised(state: State, features: Features) -> Floats:
    """The panel, with each protein at or under the training controls' 95th percentile set to 0."""
    values = features.matrix[:, state["places"]]
    panel: Floats = np.where(state["is_protein"] & (values <= state["normal"]), 0.0, values - state["bottom"])
    return panel
