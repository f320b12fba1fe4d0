import pickle
from pathlib import Path

import numpy as np
import pytest

import oncosift


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: oncosift.run("c", name=1), r"run\(\)'s name must be text, not int"),
        (lambda: oncosift.run("c", name="s", jobs="2"), "jobs must be a whole number or None, not str"),
        (lambda: oncosift.simulate("clean", seed=None), "seed must be a whole number"),
        (lambda: oncosift.report("s", None), "output must be text or a path"),
        (lambda: oncosift.sql("SELECT ?", 1), "params must be a list"),
        (lambda: oncosift.panel("c", name="p", include=3), "include must be text or a list"),
        (lambda: oncosift.cohorts(db=3), "db must be text or a path or None"),
        (lambda: oncosift.predict(3, "new.csv"), "must be text or a path"),
    ],
)
def test_a_wrongly_typed_argument_is_named(call, message):
    with pytest.raises(oncosift.OncosiftError, match=message) as raised:
        call()
    assert isinstance(raised.value, TypeError)


def test_an_array_for_a_label_is_refused_by_its_option():
    with pytest.raises(oncosift.OncosiftError, match="case"):
        oncosift.ingest("c.csv", name="c", outcome="dx", case=np.array(["a", "b"]))


def test_numpy_s_numbers_and_paths_are_taken():
    rows = oncosift.simulate("clean", Path("c.csv"), people=np.int64(20), prevalence=np.float32(0.25))
    assert (rows["diagnosis"] == "cancer").sum() == 5


def test_a_function_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(oncosift.simulate)) is oncosift.simulate
