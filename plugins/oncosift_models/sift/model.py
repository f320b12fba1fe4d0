"""The plugin itself."""

from dataclasses import dataclass

from oncosift.plugin import Features, Fitted, Floats, Model, State, Training, subsample
from oncosift_models.sift.blend import MOST_ROWS, USUAL, held_out_logits, out_of_fold, weigh
from oncosift_models.sift.evidence import MOST_SHORTLISTED
from oncosift_models.sift.origin import fit_origin, type_probabilities
from oncosift_models.sift.parts import NAMES, Parts


@dataclass(frozen=True)
class Sift(Model):
    """Lines, tails, trees and clouds, blended by how well each predicts held-out people and plates."""

    name = "sift"
    tasks = ("detection", "origin")
    runs_by_default = True

    def fit(self, training: Training) -> Fitted:
        sample, notes = subsample(training, MOST_ROWS)
        if len(training.features.columns) > MOST_SHORTLISTED:
            notes.append(
                f"Its lines weigh every input; its other parts see the {MOST_SHORTLISTED} strongest."
            )
        if training.task == "origin":
            return Fitted({"origin": fit_origin(sample)}, notes=notes)

        weights, scores = USUAL, None
        if training.folds:
            held_out = held_out_logits(training)
            weights = weigh(held_out)
            scores = out_of_fold(held_out) if training.wants_out_of_fold else None
        blend = dict(zip(NAMES, weights.tolist(), strict=True))
        parts = Parts.fit(sample, [name for name in NAMES if blend[name]])
        table = [{"part": name, "weight": weight} for name, weight in blend.items()]
        return Fitted({"parts": parts.state(), "weights": blend}, scores, {"blend": table}, notes)

    def score(self, state: State, features: Features) -> Floats:
        if "origin" in state:
            return type_probabilities(state["origin"], features.matrix)
        parts = Parts.load(state["parts"])
        scores: Floats = parts.logits(features.matrix) @ [state["weights"][name] for name in parts.names]
        return scores

    def explain(self, state: State, features: Features) -> Floats | None:
        if "origin" in state:
            return None
        return Parts.load(state["parts"]).shares(features.matrix, state["weights"])

    def cut(self, state: State) -> float:
        """Even odds. With balanced weights, that is where a sample is as like the cases as the controls."""
        return 0.0
