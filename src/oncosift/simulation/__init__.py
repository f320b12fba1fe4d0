"""Simulated cohorts whose truth is known. Every row says that it is simulated."""

import logging
from pathlib import Path

import numpy as np
import polars as pl

from oncosift.errors import OncosiftError, listing
from oncosift.files import replacing, user_path
from oncosift.simulation.general import general_cohort
from oncosift.simulation.scenario import KINDS, WANG, scenario_for
from oncosift.simulation.wang import wang_cohort

__all__ = ["KINDS", "best_auc", "simulate"]

log = logging.getLogger(__name__)

_SUFFIXES = (".csv", ".tsv", ".parquet")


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
    if output is not None and Path(output).suffix.lower() not in _SUFFIXES:
        raise OncosiftError(f"Cannot tell the format of {output}. End it in one of {listing(_SUFFIXES)}.")
    if output is not None and not _is_replaceable(user_path(output)):
        raise OncosiftError(f"{output} exists and is not a simulated cohort. Choose another --output.")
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

    if output is not None:
        _write(cohort, user_path(output))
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


def _is_replaceable(path: Path) -> bool:
    """Whether writing here costs nothing but an earlier simulation."""
    if not path.is_file() or not path.stat().st_size:
        return True
    try:
        is_parquet = path.suffix.lower() == ".parquet"
        with path.open("rb") as file:
            head = str(pl.read_parquet(file, n_rows=1).row(0)).encode() if is_parquet else file.read(1 << 20)
    except (OSError, pl.exceptions.PolarsError):
        return False
    return b"SIM-" in head and b"simulated" in head


def _write(cohort: pl.DataFrame, output: Path) -> None:
    suffix = output.suffix.lower()
    with replacing(output) as scratch:
        if suffix == ".parquet":
            cohort.write_parquet(scratch)
        else:
            cohort.write_csv(scratch, separator="\t" if suffix == ".tsv" else ",")
