"""Weighted logistic regression as plain numbers, for the models that are built on one."""

import numpy as np

from oncosift.plugin import Floats, Training

type Line = dict[str, Floats]


def fit_line(inputs: Floats, training: Training, penalty: float = 1.0) -> Line:
    """`slopes` (inputs by classes) and `intercepts`. Of two classes, the first has all zeros."""
    from sklearn.linear_model import LogisticRegression

    # Where the classes separate, a trace of penalty keeps the slopes finite.
    regression = LogisticRegression(alpha=max(penalty, 1e-6), tol=1e-5 if penalty else 1e-8, max_iter=2000)
    regression.fit(inputs, training.labels, sample_weight=training.weights)
    slopes, intercepts = regression.coef_, regression.intercept_
    if len(intercepts) == 1:
        slopes, intercepts = np.vstack([np.zeros_like(slopes), slopes]), np.append(0, intercepts)
    return {"slopes": slopes.T, "intercepts": intercepts}


def line_scores(line: Line, inputs: Floats, task: str) -> Floats:
    return task_scores(inputs @ line["slopes"] + line["intercepts"], task)


def task_scores(logits: Floats, task: str) -> Floats:
    """From a logit per row and class: the log-odds of being a case, or for origin the probabilities."""
    if task == "detection":
        return logits[:, 1] - logits[:, 0]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probabilities
