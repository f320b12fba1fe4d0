"""The stock classifiers that Eledkawy et al. 2024 compare with in their Table 6."""

from dataclasses import dataclass
from typing import Any

from pydantic import PositiveInt

from oncosift.plugin import EstimatorModel


@dataclass(frozen=True)
class NeuralNetwork(EstimatorModel):
    """A multilayer perceptron."""

    name = "neural-network"
    trusted = ("sklearn.neural_network._stochastic_optimizers.AdamOptimizer",)

    layers: tuple[PositiveInt, ...] = (32, 16)

    def estimator(self) -> Any:
        from sklearn.neural_network import MLPClassifier

        return MLPClassifier(self.layers, alpha=0.1, learning_rate_init=0.01, tol=1e-3, max_iter=2000)


@dataclass(frozen=True)
class DecisionTree(EstimatorModel):
    """One decision tree."""

    name = "decision-tree"

    leaf_rows: PositiveInt = 5

    def estimator(self) -> Any:
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(min_samples_leaf=self.leaf_rows)


@dataclass(frozen=True)
class NaiveBayes(EstimatorModel):
    """Gaussian naive Bayes."""

    name = "naive-bayes"

    def estimator(self) -> Any:
        from sklearn.naive_bayes import GaussianNB

        return GaussianNB()


@dataclass(frozen=True)
class RandomForest(EstimatorModel):
    """A random forest."""

    name = "random-forest"

    trees: PositiveInt = 100

    def estimator(self) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(self.trees)


@dataclass(frozen=True)
class AdaBoost(EstimatorModel):
    """Adaptive boosting of one-split trees."""

    name = "adaboost"

    trees: PositiveInt = 50

    def estimator(self) -> Any:
        from sklearn.ensemble import AdaBoostClassifier

        return AdaBoostClassifier(n_estimators=self.trees)
