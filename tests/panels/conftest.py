import numpy as np
import polars as pl
import pytest

import oncosift


@pytest.fixture
def ingest(tmp_path):
    """Store a cohort, given each marker's shift in cases, in SDs of its log. Half the people are cases."""

    def store(shifts, people=400, name="lab", change=lambda rows: rows):
        random = np.random.default_rng(0)
        is_case = np.arange(people) % 2
        rows = pl.DataFrame(
            {
                "sample_id": [f"s{number:05}" for number in range(people)],
                "diagnosis": np.where(is_case, "cancer", "healthy"),
                **{
                    marker: np.exp(random.normal(size=people) + shift * is_case)
                    for marker, shift in shifts.items()
                },
            }
        )
        change(rows).write_csv(file := tmp_path / f"{name}.csv")
        oncosift.ingest(file, name=name, outcome="diagnosis", case=["cancer"])
        return file

    return store
