"""Freeze a study's model in a file, score new samples with it, and test it on another cohort."""

from oncosift.locked.estimator import LockedModel, load
from oncosift.locked.exporting import export
from oncosift.locked.predicting import predict
from oncosift.locked.validation import validate

__all__ = ["LockedModel", "export", "load", "predict", "validate"]
