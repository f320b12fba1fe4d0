"""The figures of a study that counts alone cannot give, computed once from its held-out predictions."""

import polars as pl

from oncosift.study.design import Design
from oncosift.study.rows import Rows
from oncosift.study.summary.comparisons import Pairs
from oncosift.study.summary.detection import summarise
from oncosift.study.summary.origin import summarise_origin

__all__ = ["summarise", "summarise_origin", "summary_rows"]


def summary_rows(
    predictions: pl.DataFrame, samples: pl.DataFrame, design: Design, by_batch: bool, pairs: Pairs = None
) -> Rows:
    """The predictions with their estimates and comparisons, for either task."""
    if design.task == "origin":
        estimates, comparisons = summarise_origin(predictions, samples, by_batch=by_batch, seed=design.seed)
        return {"origin_predictions": predictions, "estimates": estimates, "comparisons": comparisons}
    estimates, comparisons = summarise(
        predictions,
        samples,
        specificity=design.target,
        prevalence=design.prevalence,
        by_batch=by_batch,
        seed=design.seed,
        pairs=pairs,
    )
    return {"predictions": predictions, "estimates": estimates, "comparisons": comparisons}
