"""Cohen's omega score: the evidence for a mutation in plasma DNA, summed over the sequenced wells."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from oncosift.errors import OncosiftError
from oncosift.ingestion.cells import parse
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.results import Results
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table

_WELLS_TO_TRIM = 6


def _scores(wells: pl.DataFrame, trim: bool) -> pl.DataFrame:
    """Each `sample`'s largest score over its mutations, from each well's `uids` and `ratio`."""
    keys = ("sample", "mutation")
    place, size = pl.int_range(pl.len()).over(keys), pl.len().over(keys)
    wells = wells.filter(pl.col("uids") > 0).sort("ratio", "uids")
    if trim:
        wells = wells.filter((size < _WELLS_TO_TRIM) | place.is_between(1, size - 2))
    score = (pl.col("uids") * pl.col("ratio").log()).sum() / pl.col("uids").sum()
    return wells.group_by(keys).agg(omega=score).group_by("sample").agg(pl.col("omega").max())


def omega_score(
    uids: ArrayLike,
    ratios: ArrayLike | None = None,
    *,
    p_cancer: ArrayLike | None = None,
    p_normal: ArrayLike | None = None,
    trim: bool = True,
) -> float:
    """One mutation's score: the sum over wells of w * ln(pC / pN), where w is the well's share of the UIDs.

    Give each well's count of unique identifiers, and either its ratio pC / pN or both p-values.
    With six wells or more, `trim` drops those with the highest and the lowest ratio, as Cohen et al. do.
    """
    if (ratios is None) == (p_cancer is None) or (p_cancer is None) != (p_normal is None):
        raise OncosiftError("Give omega_score either ratios, or both p_cancer and p_normal.")
    try:
        counts, *terms = np.array(
            [each for each in (uids, ratios, p_cancer, p_normal) if each is not None], float
        )
    except TypeError, ValueError:
        raise OncosiftError(
            "omega_score needs lists of numbers of one length, with one for each well."
        ) from None
    is_sound = np.isfinite([counts, *terms]).all() and (counts >= 0).all() and (np.array(terms) > 0).all()
    if counts.ndim != 1 or not is_sound or not counts.any():
        raise OncosiftError(
            "omega_score needs a list of wells with some UIDs, and ratios or p-values above 0."
        )
    ratio = terms[0] if ratios is not None else terms[0] / terms[1]
    wells = pl.DataFrame({"uids": counts, "ratio": ratio}).with_columns(sample=0, mutation=0)
    return float(_scores(wells, trim)["omega"].item())


def read_wells(table: Table, count: int, spec: Spec, found: Findings) -> Results:
    """The marker `omega`, from a table with a row for each sample, mutation and well."""
    roles = ("uids", "ratio") if "ratio" in table.roles else ("uids", "p_cancer", "p_normal")
    columns = [table.roles[role][0] for role in roles]
    parsed = parse(table, columns, spec)
    is_sound = (parsed.values > 0) & (parsed.censoring == 0)
    is_blank = np.isnan(parsed.values).all(axis=1) & ~parsed.censoring.any(axis=1)
    is_empty = is_blank | (parsed.values[:, 0] == 0)
    for place, column in enumerate(columns):
        parsed.report(table, column, place, found)
        is_bad = ~is_sound[:, place] & ~is_empty & (parsed.faults[:, place] == 0)
        found.cells(table, column, is_bad, "not a number above 0", "Mend it, or remove that well's row.")
    with np.errstate(all="ignore"):
        ratio = parsed.values[:, 1] / (parsed.values[:, 2] if len(columns) == 3 else 1)
    mutation = table.text(*table.roles["mutation"]) if "mutation" in table.roles else pl.lit(0)
    wells = pl.DataFrame({"sample": table.samples, "uids": parsed.values[:, 0], "ratio": ratio})
    scores = _scores(wells.with_columns(mutation=mutation).filter(is_sound.all(axis=1)), trim=True)
    values = np.full((count, 1), np.nan)
    values[scores["sample"].to_numpy(), 0] = scores["omega"].to_numpy()
    found.note(scores.height, f"omega was computed from the wells in {table.label}.")
    return Results(["omega"], [None], values, np.zeros(values.shape, np.int8))
