"""What a panel study says about its search and its recommendation."""

from collections.abc import Mapping

import polars as pl

from oncosift.lists import listing
from oncosift.panels.recommendation import Loss
from oncosift.panels.search import MOST_CANDIDATES, MOST_ROWS, Found, Search
from oncosift.panels.terms import Terms
from oncosift.study.rows import Rows

_CHANCE = "The recommended panel is not shown to do better than chance on held-out samples."


def search_notes(search: Search, overall: Found) -> list[str]:
    plan, menu = search.plan, search.menu
    model = plan.contenders[0].name
    how = "An exhaustive search" if overall.is_exhaustive else "A floating beam search"
    unused = [marker for marker in plan.cohort.markers if marker not in menu.markers]
    notes = {
        f"{how} compared {overall.tried:,} panels by the partial AUC of "
        f"{model if search.uses_model else 'a fast surrogate'}. It was repeated inside every fold, and "
        f"{model} was tested on what each fold chose. The panels listed were chosen on all samples.": True,
        f"Every panel holds {listing(menu.names(menu.forced))}.": bool(menu.forced),
        f"{model} cannot use {listing(unused)}.": bool(unused),
        f"Each search first screened its training rows for {MOST_CANDIDATES} candidates, by their strength "
        "alone and their price.": len(menu.free) > MOST_CANDIDATES,
        f"Each search used at most {MOST_ROWS:,} random training rows.": len(plan.samples) > MOST_ROWS,
    }
    return [note for note, applies in notes.items() if applies]


def recommendation_note(model: str, chosen: str, losses: Mapping[str, Loss], terms: Terms) -> str:
    margin = f"{100 * terms.margin:g} points"
    why = f"the smallest panel whose loss against the best has an upper 95% bound under {margin}"
    if losses[chosen] == (0, 0):
        why = f"the best panel, since no smaller one is shown to lose under {margin}"
    return (
        f"{model} is {chosen}: {why}. That choice looked at the held-out curve, so its figures are a little "
        "optimistic. Validate it on new samples."
    )


def warn_of_chance(rows: Rows, model: str) -> Rows:
    """Where nothing works, every panel is as good as the best. The study's verdict then says so."""
    if (rows["estimates"].filter(model=model, subgroup="all", metric="auc")["low"] > 0.5).any():
        return rows
    verdict = pl.concat_str(
        pl.col("verdict").cast(pl.String), pl.lit(_CHANCE), separator=" ", ignore_nulls=True
    )
    return rows | {"studies": rows["studies"].with_columns(verdict)}
