"""Tell which samples are one person's, where the headers do not."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from oncosift.arrays import Ints
from oncosift.ingestion import vocabulary
from oncosift.ingestion.findings import Findings
from oncosift.ingestion.labels import same_ids
from oncosift.ingestion.names import words
from oncosift.lists import listing
from oncosift.stats.groups import numbered

_MOST_DRAWS = 10
_FEWEST_GROUPS = 10
_LARGEST_GROUP = 30
_NO_CODE = r"^-?\d*[.,]\d*[1-9]\d*$|^\d{4}-\d\d-\d\d\b|^\d\d?[./]\d\d?[./]\d{2,4}\b"
# How many pairs of samples chance must have set at odds. A marker needs more, since it would be lost.
_EVIDENCE, _EVIDENCE_FOR_MARKER = 5, 10


def without_placeholders(persons: pl.Series, found: Findings) -> pl.Series:
    """Among numbered people, a word such as `healthy` that many samples share is nobody's ID."""
    is_word = ~persons.str.contains(r"\d")
    if not is_word.any():
        return persons
    counts = persons.filter(is_word).alias("word").value_counts()
    shared = counts.filter(pl.col("count") >= _MOST_DRAWS)["word"].sort()
    if shared.is_empty() or persons.filter(~is_word).n_unique() <= counts.height:
        return persons
    is_placeholder = persons.is_in(shared.implode()).fill_null(False)
    reason = f"Samples whose person is only a word ({listing(shared)}) count as one person each."
    found.note(int(is_placeholder.sum()), reason)
    return persons.set(is_placeholder, None)


def find_people(
    samples: pl.DataFrame, attributes: Mapping[str, pl.Series], markers: Mapping[str, pl.Series]
) -> pl.Series | None:
    """The column whose codes repeat in many small groups that agree on sex and outcome, under its name.

    `markers` are those of bare whole numbers. Keeping such groups together can never leak.
    """
    fitting = []
    for name, cells in {**attributes, **markers}.items():
        if 2 * cells.count() > len(cells) and (name in markers or _are_codes(name, cells)):
            ids = cells if name in markers else same_ids([cells])[0]
            if _are_small_groups(ids) and _agree(samples, ids, is_marker=name in markers):
                fitting.append(ids.cast(pl.String).alias(name))
    return min(fitting, key=pl.Series.n_unique, default=None)


def _are_codes(name: str, cells: pl.Series) -> bool:
    text, head = words(name), cells.drop_nulls().head(1000)
    if vocabulary.HANDLING.search(text) or vocabulary.AFTER_DIAGNOSIS.search(text):
        return False
    is_named = bool(vocabulary.IDENTIFIER.search(text) or {"name", "surname", "initials"} & set(text.split()))
    is_coded = is_named or 2 * head.str.contains(r"\d").sum() > len(head)
    return is_coded and not head.str.contains(_NO_CODE).any()


def _are_small_groups(ids: pl.Series) -> bool:
    if len(ids) - ids.n_unique() < _FEWEST_GROUPS:
        return False
    sizes = ids.drop_nulls().unique_counts().to_numpy()
    return bool(np.count_nonzero(sizes > 1) >= _FEWEST_GROUPS and sizes.max() <= _LARGEST_GROUP)


def _agree(samples: pl.DataFrame, ids: pl.Series, is_marker: bool) -> bool:
    """Whether samples that share an ID are at odds a tenth as often as other samples are, or less.

    Equal results of a strong marker agree too, but so do its neighbouring values, which are the yardstick.
    """
    evidence = 0.0
    for trait in (samples["is_case"], samples["sex"]):
        rows = pl.DataFrame({"id": ids, "trait": trait}).drop_nulls().sort("id", maintain_order=True)
        if rows.height < _FEWEST_GROUPS:
            continue
        levels = numbered(rows["trait"])
        is_shared, differs = np.diff(rows["id"].rle_id().to_numpy()) == 0, np.diff(levels) != 0
        rate = differs[~is_shared].sum() / max((~is_shared).sum(), 1) if is_marker else _mixing(levels)
        expected = rate * is_shared.sum()
        if 10 * differs[is_shared].sum() > expected:
            return False
        evidence += expected
    return evidence >= (_EVIDENCE_FOR_MARKER if is_marker else _EVIDENCE)


def _mixing(levels: Ints) -> float:
    """The chance that two samples differ."""
    return float(1 - ((np.bincount(levels) / len(levels)) ** 2).sum())
