"""Read the columns that may be the batch, and choose the one that is safe to hold out."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from oncosift.ingestion.findings import Findings
from oncosift.ingestion.joining import Joined
from oncosift.ingestion.labels import read_labels
from oncosift.ingestion.names import SITE_RANK, batch_rank
from oncosift.ingestion.plates import UNPLACED, infer_plates
from oncosift.ingestion.results import Results
from oncosift.ingestion.spec import Spec
from oncosift.ingestion.table import Table
from oncosift.stats.groups import numbered

_NO_TUMOUR = r"(?i)^(none|nil|no|healthy( controls?)?|normal|controls?|benign|no (cancer|tumou?r))$"
_ORGAN = (
    r"(?i)^(colon|rectum|colorect\w+|lung|breast|ovary|pancreas|liver|stomach|o?esophagus|prostate|bladder"
    r"|kidney|uterus|cervix|thyroid|skin|brain)$"
)
_CLEAR_Z = 2.0


def read_batches(joined: Joined, spec: Spec, found: Findings) -> list[pl.Series]:
    """Each candidate under its header, the named or likeliest first. Tables share those of one kind."""
    groups: dict[tuple[int, int], list[tuple[Table, pl.Series]]] = {}
    for table in joined.having("batch"):
        seen = Counter[int]()
        for column in table.roles["batch"]:
            rank = -1 if spec.batch and column == table.find(spec.batch) else batch_rank(column)
            groups.setdefault((rank, seen[rank]), []).append((table, table.text(column)))
            seen[rank] += 1
    ranked = [groups[key] for key in sorted(groups)]
    own = [_merged(joined, parts, spec, found) for parts in ranked]
    batches = []
    for parts, labels in zip(ranked, own, strict=True):
        # Stacked files may each have their own word for the batch.
        homes = [table for table, _ in parts]
        if len(own) > 1 and not (is_home := joined.is_in(homes)).all():
            labels = labels.zip_with(pl.Series(is_home), pl.select(pl.coalesce(own)).to_series())
        batches.append(labels.alias(parts[0][1].name))
    return batches


def _merged(joined: Joined, parts: list[tuple[Table, pl.Series]], spec: Spec, found: Findings) -> pl.Series:
    """A sample whose markers were run on several plates belongs to that set of plates."""
    tables, texts = zip(*parts, strict=True)
    parts = list(zip(tables, read_labels(texts, spec), strict=True))
    merged, differing = joined.gather(parts)
    if not any(rows.any() for rows in differing):
        return merged
    pairs = pl.concat(pl.DataFrame({"sample": table.samples, "batch": labels}) for table, labels in parts)
    sets = (
        pairs.drop_nulls().unique().group_by("sample").agg(pl.col("batch").sort().str.join("+"), n=pl.len())
    )
    found.note(int((sets["n"] > 1).sum()), "Samples that lie in several batches have those joined with `+`.")
    sets = sets.sort("sample")
    return merged.scatter(sets["sample"], sets["batch"])


def with_batch(
    samples: pl.DataFrame, columns: Sequence[pl.Series], results: Results, spec: Spec, found: Findings
) -> tuple[pl.DataFrame, dict[str, pl.Series]]:
    """The samples with their batch, from one of these columns or from the limits, and the attributes."""
    false = [] if spec.batch else [each.name for each in columns if _is_false(each, samples["is_case"])]
    found.columns_left_out(false, "A tumour's site, or different for every sample, so no batch")
    sound = [each for each in (columns[:1] if spec.batch else columns) if each.name not in false]
    varied = [each for each in sound if each.drop_nulls().n_unique() > 1]
    has_plates = any(spec.batch or batch_rank(each.name) < SITE_RANK for each in varied)
    plates = infer_plates(results.values, results.censoring) if spec.infer_plates and not has_plates else None
    candidates = (varied if plates is None else [*varied, plates]) or sound
    batch = _safest(candidates, samples) if candidates else pl.Series(dtype=pl.String)
    if batch is plates:
        placed = batch.filter(batch != UNPLACED)
        found.note(
            len(placed), f"Samples lie on {placed.n_unique()} plates, inferred from the limits of detection."
        )
        found.note(
            len(batch) - len(placed), f"Samples whose limits show no plate form the batch `{UNPLACED}`."
        )
    # The batch stays under its header too, for `--by Site` and the like.
    others = {each.name: each for each in columns if each.count()}
    if batch.name.lower() == "batch":
        others.pop(batch.name, None)
    others |= {name: _of_tumours(others[name]) for name in false}
    passed = [name for name in others if name not in (*false, batch.name)]
    if passed and candidates:
        why = "as asked" if spec.batch else "as the safest to hold out, and --batch names another"
        name = "the inferred plate" if batch is plates else batch.name
        found.columns_left_out(passed, f"The batch is {name}, {why}. Kept as attributes")
    elif candidates and not (spec.batch or batch is plates):
        found.note(1, f"The batch is {batch.name}.")
    chosen = batch if candidates else pl.lit(None, pl.String)
    return samples.with_columns(batch=chosen, batch_is_inferred=batch is plates), others


def _is_false(labels: pl.Series, is_case: pl.Series) -> bool:
    """`Site` may be a tumour's, and `Run` the order of injection."""
    known = labels.drop_nulls().unique()
    if known.is_empty():
        return False
    if len(known) == len(labels) >= 10:
        return True
    if batch_rank(labels.name) < SITE_RANK:
        return False
    is_for_cases = not is_case.all() and not _of_tumours(labels.filter(~is_case).unique()).count()
    return is_for_cases or 2 * known.str.contains(_ORGAN).sum() > len(known)


def _of_tumours(labels: pl.Series) -> pl.Series:
    return labels.set(labels.str.contains(_NO_TUMOUR).fill_null(False), None)


def _safest(candidates: Sequence[pl.Series], samples: pl.DataFrame) -> pl.Series:
    """The one that tracks the outcome most, else the first. A coarser one that keeps it whole is safer."""
    if len(candidates) == 1:
        return candidates[0]
    best = max(candidates, key=lambda labels: _tracking(labels, samples))
    count = best.n_unique()
    wholes = [each for each in candidates if pl.DataFrame({"a": best, "b": each}).n_unique() == count]
    return min([best, *wholes], key=pl.Series.n_unique)


def _tracking(labels: pl.Series, samples: pl.DataFrame) -> float:
    """The share of the outcome's variance that lies between these batches, or 0 if chance explains it."""
    people = samples.select("person_id", "is_case", batch=labels).unique()
    batches, is_case = numbered(people["batch"]), people["is_case"].to_numpy()
    sizes, share = np.bincount(batches), is_case.mean()
    freedom = len(sizes) - 1
    if not (freedom and 0 < share < 1):
        return 0.0
    chi_square = ((np.bincount(batches, is_case) - sizes * share) ** 2 / sizes).sum() / (share * (1 - share))
    # Wilson and Hilferty's normal form of chi-square.
    z = ((chi_square / freedom) ** (1 / 3) - 1 + 2 / (9 * freedom)) / np.sqrt(2 / (9 * freedom))
    return float((chi_square - freedom) / len(is_case)) if z > _CLEAR_Z else 0.0
