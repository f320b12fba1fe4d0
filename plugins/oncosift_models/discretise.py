"""Cut a marker into intervals by Fayyad and Irani's minimum description length rule."""

import numpy as np

from oncosift.plugin import Floats


def cut_points(values: Floats, counts: Floats) -> tuple[Floats, float]:
    """The rising cuts, and the information that they gain in nats. `counts` is rows by classes."""
    order = values.argsort(kind="stable")
    values = values[order]
    totals = np.vstack([np.zeros(counts.shape[1]), counts[order].cumsum(axis=0)])
    boundaries = np.flatnonzero(np.diff(values) > 0) + 1
    cuts, gained, waiting = [], 0.0, [(0, len(values))]
    while waiting:
        start, stop = waiting.pop()
        inside = boundaries[(boundaries > start) & (boundaries < stop)]
        if not len(inside):
            continue
        whole, left, right = (
            totals[stop] - totals[start],
            totals[inside] - totals[start],
            totals[stop] - totals[inside],
        )
        gains = _disorder(whole) - _disorder(left) - _disorder(right)
        best = gains.argmax()
        if gains[best] > _cost(whole, left[best], right[best]):
            place = int(inside[best])
            cuts.append((values[place - 1] + values[place]) / 2)
            gained += gains[best]
            waiting += [(start, place), (place, stop)]
    return np.sort(cuts), float(gained)


def _disorder(counts: Floats) -> Floats:
    """The entropy of the classes, times their total count."""
    from scipy.special import entr

    return np.asarray(entr(counts).sum(axis=-1) - entr(counts.sum(axis=-1)))


def _cost(whole: Floats, left: Floats, right: Floats) -> float:
    """What it takes to describe the cut, in nats."""
    parts = np.array([whole, left, right])
    classes = (parts > 0).sum(axis=1)
    lengths = classes * _disorder(parts) / parts.sum(axis=1)
    return float(np.log(max(whole.sum() - 1, 1) * (3.0 ** classes[0] - 2)) - lengths @ [1, -1, -1])
