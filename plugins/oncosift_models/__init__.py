"""The built-in models, registered exactly as another package's would be."""

from oncosift.plugin import Model, hookimpl
from oncosift_models.a1de import A1de, BaggedA1de
from oncosift_models.baselines import AgeSex, BestMarker
from oncosift_models.cancerseek import CancerSeek
from oncosift_models.combined_threshold import CombinedThreshold
from oncosift_models.comparators import AdaBoost, DecisionTree, NaiveBayes, NeuralNetwork, RandomForest
from oncosift_models.knn import Knn
from oncosift_models.lgbm_ensemble import LgbmEnsemble
from oncosift_models.logistic import Logistic
from oncosift_models.sift import Sift
from oncosift_models.svm import Svm


@hookimpl
def oncosift_models() -> list[type[Model]]:
    return [
        Sift,
        LgbmEnsemble,
        Svm,
        Knn,
        Logistic,
        CombinedThreshold,
        CancerSeek,
        A1de,
        BaggedA1de,
        NeuralNetwork,
        DecisionTree,
        NaiveBayes,
        RandomForest,
        AdaBoost,
        BestMarker,
        AgeSex,
    ]
