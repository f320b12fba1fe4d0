"""The built-in models, registered exactly as another package's would be."""

from oncosift.plugin import Model, hookimpl
from oncosift_models.baselines import AgeSex, BestMarker
from oncosift_models.combined_threshold import CombinedThreshold
from oncosift_models.knn import Knn
from oncosift_models.logistic import Logistic
from oncosift_models.svm import Svm


@hookimpl
def oncosift_models() -> list[type[Model]]:
    return [
        Svm,
        Knn,
        Logistic,
        CombinedThreshold,
        BestMarker,
        AgeSex,
    ]
