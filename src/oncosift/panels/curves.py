"""Search inside each fold, test what was found on its held-out rows, and store that as a study."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import polars as pl

from oncosift.errors import OncosiftError
from oncosift.lists import listing
from oncosift.panels.notes import recommendation_note, search_notes, warn_of_chance
from oncosift.panels.recommendation import Loss, held_out_results, recommend
from oncosift.panels.search import Found, Search, is_small, search_fold
from oncosift.panels.terms import Menu, Terms
from oncosift.study.contenders import ALL_MARKERS, Contender
from oncosift.study.execution import Fit, execute
from oncosift.study.plan import Plan
from oncosift.study.prices import PriceList
from oncosift.study.results import failures, study_rows
from oncosift.study.rows import Rows, diagnostic_rows, merge
from oncosift.study.workers import Workers


def panel_rows(plan: Plan, terms: Terms, prices: PriceList, pool: Workers) -> Rows:
    """Everything that a panel study stores. The plan's first contender is the model, the rest baselines."""
    model, *baselines = plan.contenders
    menu = Menu.of(plan, terms, prices)
    search = Search(plan, menu, is_small(menu) if terms.search == "auto" else terms.search == "model")
    *in_folds, overall = pool.map(search_fold, search, [*plan.folds, *plan.on_everyone().folds], "Searching")

    def by_name(found: Found) -> dict[str, tuple[str, ...]]:
        return {point.name: panel for point, panel in found.panels.items()} | {ALL_MARKERS: menu.markers}

    panels = by_name(overall)
    points = [model.variant(name, markers) for name, markers in panels.items()]
    plan = replace(plan, contenders=[*points, *baselines], shuffled=None)
    fits = _fit_panels(plan, [by_name(found) for found in in_folds], pool)
    errors = failures(plan, [fit for own in fits.values() for fit in own])
    sound = {name: fits[name] for name in panels if name not in errors}
    costs = {name: prices.cost(panels[name]) for name in sound}
    choices = [name for name in sound if terms.allow(len(panels[name]), costs[name])]
    if not choices:
        raise OncosiftError(f"{model.name} failed, so nothing was stored: {next(iter(errors.values()))}")

    choices.sort(key=lambda name: (len(panels[name]), costs[name]))
    chosen, losses = recommend(held_out_results(plan, sound), choices, terms.margin)
    recommended = model.variant(model.name, panels[chosen])
    sound[model.name] = fits[model.name] = [fit._replace(contender=recommended) for fit in fits[chosen]]
    notes = [
        *plan.notes,
        *search_notes(search, overall),
        recommendation_note(model.name, chosen, losses, terms),
    ]
    plan = replace(plan, contenders=[recommended, *plan.contenders], notes=notes)
    pairs = [(model.name, other) for other in (ALL_MARKERS, *(each.name for each in baselines))]
    rows = study_rows(plan, [fit for own in fits.values() for fit in own], pairs=pairs)

    study, settings = plan.role.study, {**asdict(terms), "prices": asdict(prices)}
    settings |= {"search": "model" if search.uses_model else "surrogate"}
    return merge(
        [
            warn_of_chance(rows, model.name),
            _curve_rows(menu, panels, losses, chosen, prices, study),
            _fold_rows(sound, prices, study),
            diagnostic_rows("panel_settings", [settings], study=study),
        ]
    )


def _fit_panels(
    plan: Plan, panels: Sequence[Mapping[str, tuple[str, ...]]], pool: Workers
) -> dict[str, list[Fit]]:
    """Each contender's fits, on each fold's own panels. Points that share a panel share its fit."""
    parts, keys = [], []
    for fold, own in zip(plan.folds, panels, strict=True):
        keys.append({each.name: own.get(each.name, each.name) for each in plan.contenders})
        distinct: dict[object, Contender] = {
            keys[-1][each.name]: each.variant(each.name, own.get(each.name)) for each in plan.contenders
        }
        parts.append(replace(plan, folds=[fold], contenders=list(distinct.values())))
    fits: dict[str, list[Fit]] = {each.name: [] for each in plan.contenders}
    for key, done in zip(keys, execute(parts, pool), strict=True):
        shared = {key[fit.contender.name]: fit for fit in done}
        for each in plan.contenders:
            if key[each.name] not in shared:
                raise OncosiftError(
                    f"{each.model.name} cannot run on the panel {listing(key[each.name])}. "
                    "Choose another --model."
                )
            fits[each.name].append(shared[key[each.name]]._replace(contender=each))
    return fits


def _curve_rows(
    menu: Menu,
    panels: Mapping[str, tuple[str, ...]],
    losses: Mapping[str, Loss],
    chosen: str,
    prices: PriceList,
    study: str,
) -> Rows:
    bounds = {point.name: (point.kind, point.bound) for point in menu.points}
    bounds[ALL_MARKERS] = ("size", len(menu.markers))
    rows = [
        {
            "kind": bounds[name][0],
            "bound": bounds[name][1],
            "cost": prices.cost(panels[name]),
            "hours": prices.time(panels[name]),
            "loss": loss.value,
            "loss_high": loss.high,
            "is_recommended": name == chosen,
        }
        for name, loss in losses.items()
    ]
    table = diagnostic_rows("panel_curve", rows, study=study)["diagnostics"]
    return {"diagnostics": table.with_columns(model=pl.Series(list(losses)))}


def _fold_rows(fits: Mapping[str, Sequence[Fit]], prices: PriceList, study: str) -> Rows:
    return merge(
        diagnostic_rows(
            "fold_panels",
            [{"markers": (markers := fit.preparation.inputs.markers), "cost": prices.cost(markers)}],
            study=study,
            model=name,
            repeat=fit.fold.repeat,
            fold=fit.fold.number,
        )
        for name, own in fits.items()
        for fit in own
    )
