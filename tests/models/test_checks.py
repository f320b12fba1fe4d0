"""Every built-in model keeps the contract, and each check catches a model that does not."""

from dataclasses import dataclass

import numpy as np
import pytest

from oncosift.plugin import Fitted, Model, assert_conforms, check_model
from oncosift.plugin.check_rules import RULES
from oncosift_models import oncosift_models


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", oncosift_models(), ids=lambda kind: kind.name)
def test_a_built_in_model_conforms(kind):
    assert_conforms(kind())


@dataclass(frozen=True)
class Sound(Model):
    name = "sound"

    def fit(self, training):
        return {"centre": np.median(training.features.matrix, axis=0)}

    def score(self, state, features):
        return np.arcsinh(features.matrix - state["centre"]).sum(axis=1)


def scoring(change, **attributes):
    """`Sound`, with its scores passed through `change(scores, features)`."""

    def score(self, state, features):
        return change(Sound.score(self, state, features), features)

    return type("Faulty", (Sound,), {"score": score, **attributes})()


def fitting(change):
    """`Sound`, with the result of its fit passed through `change(state, training)`."""
    return type(
        "Faulty", (Sound,), {"fit": lambda self, training: change(Sound.fit(self, training), training)}
    )()


class Undecorated(Sound):
    depth: int = 3


class Forgetful(Sound):
    def fit(self, training):
        type(self).kept = super().fit(training)

    def score(self, state, features):
        return super().score(self.kept, features)


def selected_on_every_row(state, training):
    logs = np.arcsinh(training.features.matrix)
    gaps = logs[training.labels == 1].mean(axis=0) - logs[training.labels == 0].mean(axis=0)
    return Fitted(state, out_of_fold=logs[:, np.argsort(gaps)[-15:]].sum(axis=1))


FAULTS = [
    ("declaration", Undecorated()),
    ("finite scores", scoring(lambda scores, _: np.where(scores > 9, np.inf, scores))),
    ("finite scores", scoring(lambda scores, _: scores[:, None])),
    ("finite scores", scoring(lambda _, features: np.abs(features.matrix, out=features.matrix)[:, 0])),
    ("direction", scoring(lambda scores, _: -scores)),
    ("same seed", fitting(lambda state, _: {"centre": state["centre"] + np.random.default_rng().random()})),
    ("storage", fitting(lambda state, _: state | {"estimator": object()})),
    ("storage", Forgetful()),
    ("other rows", scoring(lambda scores, _: scores - scores.mean())),
    ("row order", scoring(lambda scores, _: scores + np.arange(len(scores)) / 1000)),
    ("missing values", fitting(lambda _, training: {"centre": 1 / np.ptp(training.features.matrix, axis=0)})),
    (
        "missing values",
        scoring(
            lambda scores, features: scores - np.isnan(features.measured).sum(axis=1), sees_measured=True
        ),
    ),
    ("negative values", scoring(lambda _, features: np.log(features.matrix).sum(axis=1))),
    ("tiny cohorts", fitting(lambda _, training: {"centre": training.features.matrix[40]})),
    ("many classes", scoring(lambda scores, _: scores, tasks=("detection", "origin"))),
    ("out of fold", fitting(selected_on_every_row)),
    ("extras", scoring(lambda scores, _: scores, keeps_own_cut=True)),
]


def test_the_sound_model_passes_and_every_check_has_a_faulty_one():
    assert_conforms(Sound())
    assert {check for check, _ in FAULTS} == {rule.__name__.replace("_", " ") for rule in RULES}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("check", "model"), FAULTS, ids=[check for check, _ in FAULTS])
def test_a_fault_is_caught_with_its_cure(check, model):
    (result,) = (result for result in check_model(model) if result.check == check)
    assert result.fault
    assert result.cure
    with pytest.raises(AssertionError, match=f"FAILED {check}"):
        assert_conforms(model)


def test_the_command_names_the_markers_that_a_model_needs(cli):
    assert (
        "passed direction" in cli("models", "check", "combined-threshold", "--marker", "PSA", "ng/mL").stdout
    )
    assert "--marker" in cli("models", "check", "cancerseek", "--marker", "PSA", "", fails=True).stderr
    assert "Did you mean 'logistic'" in cli("models", "check", "logistik", fails=True).stderr
