"""A few cells with a poor limit cost only themselves, and a clinical rule reads what the lab measured."""

import numpy as np
import pytest

from oncosift import run, sql

QUICK = {"folds": 4, "baselines": False}


def censored(values, limits):
    return np.where(
        values < limits,
        np.char.add("<", np.broadcast_to(limits, len(values)).astype(str)),
        values.astype(str),
    )


@pytest.mark.parametrize(("cell", "in_case"), [("<40", True), (">1", False)])
@pytest.mark.parametrize("plates", [1, 3])
def test_a_diluted_sample_does_not_erase_its_marker(store, people, cell, in_case, plates):
    is_case, markers = people(300, markers=1, shift=2)
    values = markers[:, 0].round(3)
    cells = np.where(values > 40, ">40", censored(values, 0.5))
    areas = []
    for name in ("clean", "diluted"):
        store(is_case, cells[:, None], name, plate=np.arange(300) % plates)
        areas.append(run(name, name=name, model="logistic", **QUICK)["auc"].item())
        cells[np.flatnonzero(is_case == in_case)[:3]] = cell
    assert areas[0] > 0.88
    assert areas[1] > areas[0] - 0.03


def test_upper_limits_that_follow_the_cases_show_nothing_and_one_poor_plate_erases_nothing(store):
    random = np.random.default_rng(0)
    plate = np.repeat(np.arange(12), 70)
    is_case = random.random(840) < np.linspace(0.1, 0.9, 12)[plate]
    for shift, limits in ((0, np.geomspace(8, 0.5, 12)), (2, np.append(np.linspace(60, 50, 11), 0.5))):
        values, tops = np.exp(random.normal(size=840) + shift * is_case).round(3), limits.round(2)[plate]
        cells = np.where(values > tops, np.char.add(">", tops.astype(str)), values.astype(str))
        store(is_case, cells[:, None], f"c{shift}", plate=plate)
        areas = run(f"c{shift}", name=f"s{shift}", models=["logistic", "sift"], **QUICK)["auc"]
        assert areas.is_between(*((0.8, 1) if shift else (0.42, 0.58))).all()


def test_the_combined_test_calls_every_measured_result_over_its_cutoff_even_where_clamped(store):
    random = np.random.default_rng(0)
    plate = np.repeat(np.arange(4), 80)
    is_case = random.random(320) < np.array([0.2, 0.6, 0.7, 0.8])[plate]
    values, limits = np.exp(1 + random.normal(size=320) + is_case).round(2), np.array([1, 8, 8, 8])[plate]
    store(is_case, censored(values, limits)[:, None], plate=plate)
    run(
        "c",
        name="s",
        model="combined-threshold",
        options={"combined-threshold": {"cutoffs": {"m0": 5}}},
        **QUICK,
    )
    assert "Clamped" in " ".join(sql("FROM studies")["notes"].item())
    calls = sql("FROM predictions ORDER BY sample_id")["is_positive"].to_numpy()
    assert (calls == ((values > 5) & (values >= limits))).all()
