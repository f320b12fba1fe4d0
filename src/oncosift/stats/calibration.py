"""How well predicted risks agree with outcomes, by logistic recalibration."""

import numpy as np
from scipy.special import expit, logit

from oncosift.arrays import Bools, Floats, Ints
from oncosift.stats.influence import Smooth, Term

# A risk of exactly 0 or 1 has no log-odds.
_MARGIN = 1e-12


def log_odds(risks: Floats) -> Floats:
    odds: Floats = logit(np.clip(risks, _MARGIN, 1 - _MARGIN))
    return odds


def brier(rows: Ints, is_case: Bools, logits: Floats) -> Smooth:
    return Smooth.mean(rows, (expit(logits) - is_case) ** 2)


def intercept(rows: Ints, is_case: Bools, logits: Floats) -> Smooth | None:
    """What must be added to the log-odds for the mean risk to be right: 0 is ideal."""
    return _last_coefficient(rows, is_case, np.ones((1, len(rows))), logits)


def slope(rows: Ints, is_case: Bools, logits: Floats) -> Smooth | None:
    """What the log-odds must be multiplied by: 1 is ideal. None where the classes' risks do not overlap."""
    cases, controls = logits[is_case], logits[~is_case]
    if cases.min() >= controls.max() or cases.max() <= controls.min():
        return None
    # Fitting the distance from the ideal starts Newton's method near the answer.
    fit = _last_coefficient(rows, is_case, np.vstack([np.ones(len(rows)), logits - logits.mean()]), logits)
    return fit and Smooth(fit.value + 1, fit.terms)


def _last_coefficient(rows: Ints, is_case: Bools, terms: Floats, offset: Floats) -> Smooth | None:
    """Logistic regression with an offset, by Newton steps that are halved until they do not overshoot far."""
    coefficients = np.zeros(len(terms))
    risks = expit(offset)
    for _ in range(100):
        inverse = np.linalg.pinv((terms * (risks * (1 - risks))) @ terms.T)
        gradient = terms @ (is_case - risks)
        step = inverse @ gradient
        if step @ gradient < 1e-12:
            influence = len(rows) * (inverse[-1] @ terms) * (is_case - risks)
            return Smooth(float(coefficients[-1] + step[-1]), (Term(rows, influence),))
        step /= max(1.0, np.abs(step).max() / 4)
        for _ in range(40):
            risks = expit(offset + (coefficients + step) @ terms)
            if step @ (terms @ (is_case - risks)) > -0.5 * (step @ gradient):
                break
            step /= 2
        coefficients += step
    return None
