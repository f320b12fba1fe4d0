"""A locked model as a Python object, which scikit-learn takes for a fitted classifier."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from oncosift.arrays import Floats
from oncosift.errors import OncosiftError
from oncosift.locked.binding import bind
from oncosift.locked.contents import Contents
from oncosift.locked.reading import read
from oncosift.locked.scoring import score


def _has_probabilities(model: LockedModel) -> bool:
    if not model.main.is_origin and (reason := model.main.why_no_risk(model.settings()[0].prevalence)):
        raise AttributeError(
            f"The model gives no risk: {reason.replace('--prevalence', 'load(prevalence=)')}."
        )
    return True


class LockedModel(Contents, ClassifierMixin, BaseEstimator):  # type: ignore[misc]  # It has no types.
    """Get one from `load` or `export`. Its methods take Polars, pandas or Arrow tables, or files."""

    @property
    def classes_(self) -> NDArray[Any]:
        """0 for a control and 1 for a case, or the cancer types."""
        return np.array(self.main.classes if self.main.is_origin else [0, 1])

    def fit(self, X: object = None, y: object = None, **ignored: object) -> Self:
        """A locked model learns nothing more."""
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The call at the locked threshold, or the likeliest type."""
        if self.main.is_origin:
            return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])
        return self._results(X)["is_positive"].cast(pl.Int64).to_numpy(writable=True)

    @available_if(lambda model: not model.main.is_origin)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Floats:
        """The score less the locked threshold, so that a call is positive above 0."""
        results = self._results(X)
        return (results["score"] - results["threshold"]).to_numpy(writable=True)

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Rows by `classes_`. For detection, at the stated prevalence: the call is not a risk above 0.5."""
        results = self._results(X)
        if self.main.is_origin:
            return results["probabilities"].to_numpy(writable=True)
        return results.select(control=1 - pl.col("risk"), case="risk").to_numpy(writable=True)

    def _results(self, data: Any) -> pl.DataFrame:
        scoring, options = self.settings()
        (present,), cohort = read([self.main], data, options)
        results = score(
            present, bind(present, cohort, scoring.assume_units), replace(scoring, explain="none")
        )
        if (refused := results.with_row_index().drop_nulls("reason")).height:
            raise OncosiftError(
                f"{refused.height:,} rows get no result, such as row {refused['index'][0]}: "
                f"{refused['reason'][0]}. Leave them out, or use oncosift.predict, which gives reasons."
            )
        return results

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        return f"<LockedModel: {self.record.provenance} {self.record.verdict or ''}".strip() + ">"


def load(path: str | Path, **options: Any) -> LockedModel:
    """Read and check a model file. `options` are those of `predict`, and apply to every later call."""
    model = LockedModel.read(path, options)
    model.settings()
    return model
