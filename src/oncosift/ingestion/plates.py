"""Infer assay plates from the limits of detection that censored cells carry.

Each plate has its own standard curves, and so its own limit for each marker. Samples that show the same
limits lay on one plate, and samples that show different limits for one marker did not.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from oncosift.arrays import BELOW, Censoring, Floats, Ints

UNPLACED = "unplaced"
_UNKNOWN = -1
_MOST_MARKERS = 40
_SMALLEST_PLATE = 5
_LEAST_PLACED = 0.6
_ROUNDS = 6
_PAIRS_AT_ONCE = 4_000_000


def infer_plates(values: Floats, censoring: Censoring) -> pl.Series | None:
    """Each sample's plate, or None where the limits do not reveal the plates of most samples."""
    codes, limits = _telling_limits(values, censoring)
    if not limits:
        return None
    plates = np.full(len(values), _UNKNOWN)
    is_shown = (codes != _UNKNOWN).any(axis=0)
    is_open = is_shown.copy()
    for _ in range(_ROUNDS):
        if not is_open.any():
            break
        rows = np.flatnonzero(is_open)
        seeds = _seed(codes[:, rows])
        plates[rows] = np.where(seeds == _UNKNOWN, _UNKNOWN, seeds + plates.max() + 1)
        if not _are_plates(plates):
            return None
        # Each sample placed shows more of its plate's limits, which may place others.
        for _ in range(_ROUNDS):
            rows = np.flatnonzero((plates == _UNKNOWN) & is_shown)
            is_open[:] = False
            plates[rows], is_open[rows] = _place(codes[:, rows], _profiles(codes, plates))
            if np.count_nonzero(plates[rows] != _UNKNOWN) <= len(plates) // 10_000:
                break
    profiles = _profiles(codes, plates)
    if _are_dilutions(profiles, limits):
        return None
    plates = _fill_runs(_absorb_fragments(plates, profiles[0]))
    if np.mean(plates != _UNKNOWN) < _LEAST_PLACED or len(np.unique(plates[plates != _UNKNOWN])) < 2:
        return None
    order = pl.Series(plates).filter(plates != _UNKNOWN).unique(maintain_order=True)
    names = [f"plate {number:0{len(str(len(order)))}}" for number in range(1, len(order) + 1)]
    return pl.Series(plates).replace_strict(order, names, default=UNPLACED)


def _telling_limits(values: Floats, censoring: Censoring) -> tuple[Ints, list[Floats]]:
    """Markers by samples: which of a marker's limits each cell shows. Also each marker's limits.

    A marker tells of plates if its limit varies, and goes with another marker's limit or with the row order.
    """
    is_below = (censoring == BELOW) & ~np.isnan(values)
    codes: list[Ints] = []
    limits = []
    for marker in np.argsort(-is_below.sum(axis=0), kind="stable"):
        rows = np.flatnonzero(is_below[:, marker])
        shown = values[rows, marker]
        if len(rows) and shown.min() < shown.max() and len(codes) < _MOST_MARKERS:
            distinct, numbers = np.unique(shown, return_inverse=True)
            if 2 * len(distinct) <= len(rows):
                codes.append(np.full(len(values), _UNKNOWN, np.int32))
                codes[-1][rows] = numbers
                limits.append(distinct)
    is_telling = [_comes_in_runs(each) for each in codes]
    for first, anchor in enumerate(codes[:3]):
        rows = np.flatnonzero(anchor != _UNKNOWN)
        rows = rows[np.argsort(anchor[rows], kind="stable")]
        for other in range(first + 1, len(codes)):
            if not (is_telling[first] and is_telling[other]) and _comes_in_runs(codes[other][rows]):
                is_telling[first] = is_telling[other] = True
    telling = np.flatnonzero(is_telling)
    return np.array([codes[each] for each in telling]), [limits[each] for each in telling]


def _comes_in_runs(codes: Ints, least: float = 0.2) -> bool:
    """Whether neighbours share a code far more often than chance has it: `least` of the way to always."""
    known = codes[codes != _UNKNOWN]
    if len(known) < 2 * _SMALLEST_PLATE:
        return False
    chance = np.sum((np.bincount(known) / len(known)) ** 2)
    excess = np.mean(known[1:] == known[:-1]) - chance
    return bool(excess > max(least * (1 - chance), 4 * np.sqrt(chance * (1 - chance) / len(known))))


def _seed(codes: Ints) -> Ints:
    """Group by the most censored marker's limit, and split each group in which another limit varies."""
    order = np.argsort(-(codes != _UNKNOWN).sum(axis=1), kind="stable")
    plates: Ints = codes[order[0]].astype(np.int64)
    for marker in codes[order[1:]]:
        rows = np.flatnonzero((plates != _UNKNOWN) & (marker != _UNKNOWN))
        span = int(marker.max()) + 1
        pairs, numbers = np.unique(plates[rows] * span + marker[rows], return_inverse=True)
        is_mixed = np.bincount(pairs // max(span, 1), minlength=plates.max() + 2) > 1
        is_split, start = is_mixed[plates[rows]], plates.max() + 1
        plates[is_mixed[plates]] = _UNKNOWN
        plates[rows[is_split]] = start + numbers[is_split]
    is_placed = plates != _UNKNOWN
    plates[is_placed] = np.unique(plates[is_placed], return_inverse=True)[1]
    return plates


def _are_plates(plates: Ints) -> bool:
    """Limits that belong to single samples split the cohort into groups too small to be plates."""
    placed = plates[plates != _UNKNOWN]
    return len(placed) > 0 and bool(np.median(np.bincount(placed)[placed]) >= 3)


def _profiles(codes: Ints, plates: Ints) -> Ints:
    """Markers by plates: the limit that each plate has shown."""
    profiles = np.full((len(codes), plates.max() + 1), _UNKNOWN, np.int32)
    for profile, marker in zip(profiles, codes, strict=True):
        is_shown = (plates != _UNKNOWN) & (marker != _UNKNOWN)
        profile[plates[is_shown]] = marker[is_shown]
    return profiles


def _place(codes: Ints, profiles: Ints) -> tuple[Ints, NDArray[np.bool_]]:
    """The one plate that fits each sample's limits best, if there is one. Also whether none fits at all."""
    plates, is_new = np.full(codes.shape[1], _UNKNOWN), np.ones(codes.shape[1], bool)
    marker, plate = np.nonzero(profiles != _UNKNOWN)
    shown = pl.DataFrame({"marker": marker, "code": profiles[marker, plate], "plate": plate})
    is_known = (profiles != _UNKNOWN).T
    step = max(1000, _PAIRS_AT_ONCE * shown.n_unique(["marker", "code"]) // (shown.height * len(codes)))
    for start in range(0, codes.shape[1], step):
        part = codes[:, start : start + step]
        marker, row = np.nonzero(part != _UNKNOWN)
        cells = pl.DataFrame({"marker": marker, "code": part[marker, row], "row": row + start})
        fits = cells.join(shown, ["marker", "code"]).group_by("row", "plate").len()
        fits = fits.filter(pl.col("len") == pl.col("len").max().over("row"))
        row, plate = fits["row"].to_numpy(), fits["plate"].to_numpy()
        compared = (is_known[plate] & (codes.T[row] != _UNKNOWN)).sum(axis=1)
        is_fit = compared == fits["len"].to_numpy()
        row, plate = row[is_fit], plate[is_fit]
        is_only = np.bincount(row)[row] == 1
        plates[row[is_only]], is_new[row] = plate[is_only], False
    return plates, is_new


def _are_dilutions(profiles: Ints, limits: list[Floats]) -> bool:
    """Whether the groups' limits are all whole multiples of the lowest, as those of diluted samples are."""
    if len(limits) < 2 or any(each[0] <= 0 for each in limits):
        return False
    factors = np.array([each[codes] / each[0] for codes, each in zip(profiles, limits, strict=True)])
    is_shown = profiles != _UNKNOWN
    common = np.round(np.max(factors, axis=0, where=is_shown, initial=1))
    return bool(np.isclose(factors, common)[is_shown].all())


def _absorb_fragments(plates: Ints, limits: Ints) -> Ints:
    """A small group joins the largest one with the same limit for the most censored marker.

    Such a group is often a few samples run again for some markers. Holding out too much at once cannot leak.
    """
    placed = plates[plates != _UNKNOWN]
    sizes = np.bincount(placed, minlength=len(limits))
    groups = pl.DataFrame({"size": sizes, "limit": limits}).with_row_index()
    is_fragment = (pl.col("size") < float(np.median(sizes[placed])) / 3) & (pl.col("limit") != _UNKNOWN)
    largest = pl.col("index").get(pl.col("size").arg_max()).over("limit")
    homes = groups.select(pl.when(is_fragment).then(largest).otherwise("index")).to_series().to_numpy()
    merged: Ints = np.append(homes.astype(np.int64), _UNKNOWN)[plates]
    return merged


def _fill_runs(plates: Ints) -> Ints:
    """Where the file lists plate after plate, a sample between two of one plate lay on it too."""
    if not _comes_in_runs(plates, least=0.7):
        return plates
    known = pl.Series(plates).replace(_UNKNOWN, None)
    before, after = known.fill_null(strategy="forward"), known.fill_null(strategy="backward")
    before, after = before.fill_null(after), after.fill_null(before)
    return np.where((before == after).to_numpy(), before.to_numpy(), _UNKNOWN)
