"""Everything that a model plugin needs. Plugins import from here and nowhere else in oncosift."""

from oncosift.arrays import ABOVE, BELOW, Bools, Floats, Ints
from oncosift.errors import OncosiftError
from oncosift.markers import marker_key, match_markers
from oncosift.plugin.checks import assert_conforms, check_model
from oncosift.plugin.drift import batch_drift, group_means
from oncosift.plugin.estimator import EstimatorModel
from oncosift.plugin.features import Column, Features
from oncosift.plugin.hooks import hookimpl
from oncosift.plugin.large import in_blocks, subsample
from oncosift.plugin.model import Fitted, Model, State
from oncosift.plugin.scaling import Scaling, learn_scaling, scale
from oncosift.plugin.training import Training
from oncosift.units import convert, unit_factor

__all__ = [
    "ABOVE",
    "BELOW",
    "Bools",
    "Column",
    "EstimatorModel",
    "Features",
    "Fitted",
    "Floats",
    "Ints",
    "Model",
    "OncosiftError",
    "Scaling",
    "State",
    "Training",
    "assert_conforms",
    "batch_drift",
    "check_model",
    "convert",
    "group_means",
    "hookimpl",
    "in_blocks",
    "learn_scaling",
    "marker_key",
    "match_markers",
    "scale",
    "subsample",
    "unit_factor",
]
