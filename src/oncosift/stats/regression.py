"""Logistic regression by Newton's method, for many subsets of the columns at once."""

from contextlib import suppress

import numpy as np

from oncosift.arrays import Bools, Floats

# On standardised columns this moves no ordinary fit, yet it keeps a separated one finite.
RIDGE = 1e-8
_STEPS = 60
_TOLERANCE = 1e-9


def fit_subsets(x: Floats, y: Floats, weights: Floats, subsets: Bools) -> tuple[Floats, Floats]:
    """Each subset's coefficients (intercept first, 0 for a column left out) and information matrix."""
    centre, spread = x.mean(axis=0), x.std(axis=0)
    spread[spread == 0] = 1
    design = np.column_stack([np.ones(len(x)), (x - centre) / spread])
    size = design.shape[1]
    weighted, by_column = design * weights[:, None], np.ascontiguousarray(design.T)
    outer = (weighted[:, :, None] * design[:, None, :]).reshape(len(x), -1)
    pull = (y - 0.5) @ weighted
    masks = np.column_stack([np.ones(len(subsets)), subsets])
    pair_masks = masks[:, :, None] * masks[:, None, :]
    pinned = (1 - masks + RIDGE)[:, :, None] * np.eye(size)

    beta, steps = np.zeros(masks.shape), np.zeros(masks.shape)
    information, losses = np.zeros(pair_masks.shape), np.full(len(masks), np.inf)
    active = np.arange(len(masks))
    for _ in range(_STEPS):
        trial = beta[active] + steps[active]
        halves = (trial / 2) @ by_column
        # A probability is (1 + lean) / 2. In these terms nothing overflows, however far a fit runs.
        leans = np.tanh(halves)
        misfit = np.abs(halves) @ weights - np.log(1 + np.abs(leans)) @ weights - trial @ pull
        loss = misfit + RIDGE * (trial**2).sum(axis=1) / 2
        # A step that overshot is halved and tried again.
        is_better = loss <= losses[active] + _TOLERANCE
        steps[active[~is_better]] /= 2
        moved, leans = active[is_better], leans if is_better.all() else leans[is_better]
        beta[moved], losses[moved] = trial[is_better], loss[is_better]
        gradient = (pull - leans @ weighted / 2) * masks[moved] - RIDGE * beta[moved]
        curvature = ((1 - leans**2) @ outer / 4).reshape(-1, size, size)
        information[moved] = curvature * pair_masks[moved] + pinned[moved]
        steps[moved] = np.linalg.solve(information[moved], gradient[:, :, None])[:, :, 0]
        is_done = (gradient * steps[moved]).sum(axis=1) < _TOLERANCE
        beta[moved[is_done]] += steps[moved[is_done]]
        active = np.concatenate([active[~is_better], moved[~is_done]])
        if not len(active):
            break
    to_units = np.diag(np.append(1, 1 / spread))
    to_units[0, 1:] = -centre / spread
    from_units = np.linalg.inv(to_units)
    return beta @ to_units.T, from_units.T @ information @ from_units


def fit_logistic(x: Floats, y: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """The intercept and the coefficients, and their standard errors."""
    everything = np.ones((1, x.shape[1]), bool)
    (beta,), (information,) = fit_subsets(x, y, np.ones(len(y)) if weights is None else weights, everything)
    with suppress(np.linalg.LinAlgError), np.errstate(invalid="ignore"):
        return beta, np.sqrt(np.diag(np.linalg.inv(information)))
    return beta, np.full(len(beta), np.nan)
