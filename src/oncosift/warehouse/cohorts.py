"""Move a cohort between memory and its tables."""

import json

import numpy as np
import polars as pl

from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError, unknown
from oncosift.provenance import versions
from oncosift.warehouse.changes import CELLS_OF_COHORT, column
from oncosift.warehouse.commit import commit_waiting
from oncosift.warehouse.connection import Database, locate, reading


def cohort_tables(cohort: Cohort) -> dict[str, pl.DataFrame]:
    """The rows of `samples`, `sample_attributes`, `markers` and `cells`."""
    count, numbers = len(cohort.samples), np.arange(1, len(cohort.markers) + 1, dtype=np.int32)
    cells = {
        "row_number": np.tile(cohort.samples["row_number"].cast(pl.Int32).to_numpy(), len(numbers)),
        "marker_number": np.broadcast_to(numbers[:, None], (len(numbers), count)).ravel(),
        "value": pl.Series(cohort.values.ravel("F"), nan_to_null=True),
        "censoring": cohort.censoring.ravel("F"),
    }
    is_present = pl.col("value").is_not_null() | (pl.col("censoring") != 0)
    tables = {
        "samples": cohort.samples,
        "markers": pl.DataFrame(
            {
                "marker": cohort.markers,
                "unit": pl.Series(cohort.units, dtype=pl.String),
                "marker_number": numbers,
            }
        ),
    }
    if cohort.attributes.width:
        tables["sample_attributes"] = pl.concat(
            cohort.samples.select("sample_id", attribute=pl.lit(values.name), value=values).drop_nulls()
            for values in cohort.attributes
        )
    name = pl.lit(cohort.name, pl.Enum([cohort.name]))
    named = {table: rows.with_columns(cohort=name) for table, rows in tables.items()}
    return named | {"cells": pl.DataFrame(cells).filter(is_present)}


def load_cohort(name: str, db: Database) -> Cohort:
    """A stored cohort, ordered by sample ID so that the file's row order cannot change a result."""
    commit_waiting(db)
    with reading(db) as connection:
        known = column(connection, "SELECT cohort FROM cohorts ORDER BY cohort")
        if not known:
            raise OncosiftError(
                f"There is no cohort {name!r}, nor any other, in {locate(db)}. "
                "Ingest one first, or name another warehouse with --db."
            )
        if name not in known:
            raise unknown("cohort", name, known)
        record, samples, markers, attributes = (
            connection.sql(f"SELECT * EXCLUDE (cohort) FROM {table} WHERE cohort = ?", params=[name]).pl()
            for table in ("cohorts", "samples", "markers", "sample_attributes")
        )
        cells = connection.sql(f"FROM cells WHERE {CELLS_OF_COHORT}", params=[name]).pl()
    samples, markers = samples.sort("sample_id"), markers.sort("marker_number")
    place = samples["row_number"].to_numpy().argsort()
    where = place[cells["row_number"].to_numpy() - 1], cells["marker_number"].to_numpy() - 1
    values = np.full((samples.height, markers.height), np.nan)
    censoring = np.zeros(values.shape, np.int8)
    values[where], censoring[where] = cells["value"].to_numpy(), cells["censoring"].to_numpy()
    wide = {
        attribute: samples.select("sample_id").join(rows, "sample_id", "left", maintain_order="left")["value"]
        for (attribute,), rows in sorted(attributes.partition_by("attribute", as_dict=True).items())
    }
    return Cohort(
        name,
        samples,
        tuple(markers["marker"]),
        tuple(markers["unit"]),
        values,
        censoring,
        pl.DataFrame(wide),
        record["is_simulated"].item(),
        record["fingerprint"].item(),
    )


def is_stored(name: str, fingerprint: str, db: Database) -> bool:
    """Whether this release stored these files, read in this way, under this name.

    The release is no part of the fingerprint, by which a model knows its training cohort after an upgrade.
    """
    query = "SELECT cohort FROM cohorts WHERE fingerprint = ? AND (versions ->> 'oncosift') = ?"
    with reading(db) as connection:
        return name in column(connection, query, fingerprint, json.loads(versions()).get("oncosift"))
