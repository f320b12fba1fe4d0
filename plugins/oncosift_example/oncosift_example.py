from dataclasses import dataclass

from oncosift.plugin import EstimatorModel, hookimpl


@dataclass(frozen=True)
class Ridge(EstimatorModel):
    """A least-squares classifier with a ridge penalty."""

    name = "ridge"

    penalty: float = 1.0

    def estimator(self):
        from sklearn.linear_model import RidgeClassifier

        return RidgeClassifier(alpha=self.penalty)


@hookimpl
def oncosift_models():
    return [Ridge]
