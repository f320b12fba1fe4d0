"""The contract that a cohort meets before it is stored."""

import numpy as np
import pandera.polars as pa
import polars as pl
from pandera.config import ValidationDepth, config_context
from pandera.errors import SchemaErrors

from oncosift.arrays import LARGEST
from oncosift.cohort import Cohort
from oncosift.errors import OncosiftError
from oncosift.ingestion.facts import OLDEST
from oncosift.lists import listing

_SAMPLES = pa.DataFrameSchema(
    {
        "sample_id": pa.Column(pl.String, unique=True),
        "person_id": pa.Column(pl.String),
        "is_case": pa.Column(pl.Boolean),
        "cancer_type": pa.Column(pl.String, nullable=True),
        "stage": pa.Column(pl.String, nullable=True),
        "sex": pa.Column(pl.String, pa.Check.isin(["female", "male", "other"]), nullable=True),
        "age": pa.Column(pl.Float64, pa.Check.in_range(0, OLDEST), nullable=True),
        "batch": pa.Column(pl.String, nullable=True),
        "batch_is_inferred": pa.Column(pl.Boolean),
        "outcome": pa.Column(pl.String),
        "row_number": pa.Column(pl.Int32, pa.Check.ge(1)),
    },
    strict=True,
)
_MARKERS = pa.DataFrameSchema(
    {
        "marker": pa.Column(pl.String, pa.Check.str_length(min_value=1), unique=True),
        "lowest": pa.Column(pl.Float64, pa.Check.ge(-LARGEST), nullable=True),
        "highest": pa.Column(pl.Float64, pa.Check.le(LARGEST), nullable=True),
    }
)


def validate(cohort: Cohort) -> None:
    markers = pl.DataFrame(
        {
            "marker": cohort.markers,
            "lowest": np.fmin.reduce(cohort.values),
            "highest": np.fmax.reduce(cohort.values),
        }
    ).fill_nan(None)
    faults = []
    # The environment can switch pandera off, which must not let a bad cohort in.
    with config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA):
        for schema, frame in ((_SAMPLES, cohort.samples), (_MARKERS, markers)):
            try:
                schema.validate(frame, lazy=True)
            except SchemaErrors as errors:
                for case in errors.failure_cases.iter_rows(named=True):
                    owner = "" if case["index"] is None else f" of {frame[case['index'], 0]}"
                    faults.append(
                        f"{case['column']}{owner} is {case['failure_case']}, which fails {case['check']}"
                    )
    if faults:
        raise OncosiftError(f"The cohort is not valid: {listing(faults)}. Mend those cells.")
