"""A heavy-tailed cloud for the controls and one for each cancer type: which fits a sample's whole pattern?

A cloud describes its own people, where the other parts seek whatever separates the classes. So it makes
other mistakes than they do, and it notices markers that have stopped moving together.
"""

from collections.abc import Iterator

import numpy as np

from oncosift.plugin import Floats, Training

type Clouds = dict[str, Floats]
"""By cloud, the controls' first: `centres`, `precisions` and the log density at the centre, `peaks`."""

_FREEDOM = 8
_NOISE = 0.1
_ROWS_BORROWED_PER_INPUT = 4
_FEWEST_OF_A_TYPE = 6
# The clouds are only roughly true, so their evidence counts for half.
_TEMPER = 0.5
_STEPS = 8


def fit_clouds(inputs: Floats, training: Training) -> Clouds:
    """Student's t distributions. A type's shape leans on that of all cases."""
    controls, cases = (inputs[training.labels == label] for label in (0, 1))
    types = training.cancer_types[training.labels == 1] + 1
    types[np.bincount(types)[types] < _FEWEST_OF_A_TYPE] = 0
    members = [cases[types == kind] for kind in np.unique(types)]
    borrowed, pooled = _ROWS_BORROWED_PER_INPUT * inputs.shape[1], _shape(cases)
    shapes = np.array(
        [
            _shape(controls),
            *((len(rows) * _shape(rows) + borrowed * pooled) / (len(rows) + borrowed) for rows in members),
        ]
    )
    # Where one class is small, both shapes are blurred alike, or the sharper one would win on noise.
    doubt = inputs.shape[1] / (inputs.shape[1] + min(len(controls), len(cases)))
    identity = np.eye(inputs.shape[1])
    shapes = (1 - doubt) * shapes + doubt * shapes * identity + _NOISE * identity
    shares = [1, *(len(rows) / len(cases) for rows in members)]
    return {
        "centres": np.array([rows.mean(axis=0) for rows in (controls, *members)]),
        "precisions": np.linalg.inv(shapes),
        "peaks": np.log(shares) - np.linalg.slogdet(shapes)[1] / 2,
    }


def _shape(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=0)
    return np.asarray(centred.T @ centred / max(1, len(rows) - 1))


def _densities(clouds: Clouds, inputs: Floats) -> Iterator[tuple[Floats, Floats]]:
    """For each cloud, the rows' log density and its gradient."""
    power = _FREEDOM + inputs.shape[1]
    for centre, precision, peak in zip(clouds["centres"], clouds["precisions"], clouds["peaks"], strict=True):
        pull = (centre - inputs) @ precision
        reach = _FREEDOM + np.einsum("ij,ij->i", pull, centre - inputs)
        yield peak - power / 2 * np.log(reach), pull * (power / reach)[:, None]


def cloud_logits(clouds: Clouds, inputs: Floats) -> Floats:
    control, *types = (density for density, _ in _densities(clouds, inputs))
    return np.asarray(_TEMPER * (np.logaddexp.reduce(types) - control))


def cloud_shares(clouds: Clouds, inputs: Floats) -> Floats:
    """Integrated gradients, on the straight path from the controls' centre."""
    start = clouds["centres"][:1]
    slopes = np.zeros(inputs.shape)
    for step in (np.arange(_STEPS) + 0.5) / _STEPS:
        (_, control), *types = _densities(clouds, start + step * (inputs - start))
        total = np.logaddexp.reduce([density for density, _ in types])
        slopes += sum(np.exp(density - total)[:, None] * slope for density, slope in types) - control
    shares = _TEMPER * slopes / _STEPS * (inputs - start)
    # What the few steps miss is spread in proportion, so that the shares add up.
    missed = cloud_logits(clouds, inputs) - cloud_logits(clouds, start) - shares.sum(axis=1)
    sizes = np.abs(shares)
    return np.asarray(shares + sizes * (missed / np.maximum(sizes.sum(axis=1), 1e-300))[:, None])
