"""Simulated cohorts whose truth is known. Every row says that it is simulated."""

import logging
from pathlib import Path

import numpy as np
import polars as pl

from oncosift.errors import OncosiftError
from oncosift.files import TABLE_SUFFIXES, check_output, write_table
from oncosift.lists import listing
from oncosift.simulation.general import general_cohort
from oncosift.simulation.scenario import KINDS, WANG, scenario_for
from oncosift.simulation.wang import wang_cohort

__all__ = ["KINDS", "best_auc", "simulate"]

log = logging.getLogger(__name__)


def simulate(
    kind: str,
    output: str | Path | None = None,
    *,
    people: int | None = None,
    markers: int | None = None,
    prevalence: float | None = None,
    plates: int | None = None,
    drift: float | None = None,
    auc: float | None = None,
    seed: int = 0,
) -> pl.DataFrame:
    """A simulated cohort in the shape of a lab's file, also written to `output` if that is given.

    `drift` is the SD of a plate's offset, in SDs of the controls' log values. `auc` is the best AUC that the
    true marker levels allow. An option left unset takes the kind's own value.
    """
    options = {"people": people, "markers": markers, "prevalence": prevalence}
    options |= {"plates": plates, "drift": drift, "auc": auc}
    given = {name: value for name, value in options.items() if value is not None}
    earlier = ("a simulated cohort", _is_simulated)
    target = None if output is None else check_output(output, TABLE_SUFFIXES, replaces=earlier)
    if seed < 0:
        raise OncosiftError(f"The seed is {seed}. Use 0 or more.")
    if kind == WANG and given:
        raise OncosiftError(f"{WANG} has the paper's sizes and markers. Leave out {listing(given)}.")

    rng = np.random.default_rng(seed)
    scenario = None if kind == WANG else scenario_for(kind, given)
    body = general_cohort(scenario, rng) if scenario else wang_cohort(rng)
    number = pl.int_range(1, body.height + 1).cast(pl.String).str.zfill(len(str(body.height)))
    labels = pl.select(sample_id="SIM-" + number, data_source=pl.lit("simulated"))
    cohort = labels.hstack(body)

    if target:
        write_table(cohort, target)
    best = scenario and scenario.best_auc
    log.info(
        "Simulated %s people, %s with cancer%s.%s",
        f"{cohort.height:,}",
        f"{(cohort['diagnosis'] == 'cancer').sum():,}",
        f", in {output}" if output else "",
        f" No test on these markers can expect an AUC above {best:.3f} on new people." if best else "",
    )
    return cohort


def best_auc(kind: str, **options: float) -> float | None:
    """The best AUC that biology allows in `simulate(kind, **options)`, where that is known."""
    return None if kind == WANG else scenario_for(kind, options).best_auc


def _is_simulated(path: Path) -> bool:
    try:
        is_parquet = path.suffix.lower() == ".parquet"
        with path.open("rb") as file:
            head = str(pl.read_parquet(file, n_rows=1).row(0)).encode() if is_parquet else file.read(1 << 20)
    except OSError, pl.exceptions.PolarsError:
        return False
    return b"SIM-" in head and b"simulated" in head
