"""The `panel` command."""

import shlex
from typing import TYPE_CHECKING, Any

import click

import oncosift
from oncosift.cli.design import design_options
from oncosift.cli.output import print_rows, say, say_exactly
from oncosift.cli.shared import db_option, jobs_option, replace_option, scheduler_option
from oncosift.lists import listing

if TYPE_CHECKING:
    import polars as pl

_TITLES = {"size": "The best panel at each size", "cost": "The best panel at each price"}
_MOST_LISTED = 15


@click.command()
@click.argument("cohort")
@click.option("--name", required=True, help="The study's name.")
@click.option(
    "--model", default="sift", metavar="NAME", help="The model to fit on each panel. Default: sift."
)
@click.option("--budget", type=float, metavar="PRICE", help="The most that a panel may cost.")
@click.option("--size", type=int, help="The most markers in a panel. Default: search up to 12.")
@click.option("--include", multiple=True, metavar="MARKER", help="Put this marker in every panel.")
@click.option("--leave-out", multiple=True, metavar="MARKER", help="Never use this marker.")
@click.option("--prices", metavar="FILE.toml", help="Each marker's price and assay time.")
@click.option(
    "--margin",
    default=0.03,
    help="The sensitivity that a smaller panel may lose. Default: 0.03, or 3 points.",
)
@click.option(
    "--search",
    type=click.Choice(["auto", "surrogate", "model"]),
    default="auto",
    help="What compares panels. Default: the model where there are few, else a fast surrogate.",
)
@design_options
@jobs_option
@scheduler_option
@replace_option
@db_option
def panel(cohort: str, name: str, db: str | None, **options: Any) -> None:
    """Find the best panel of markers at each size and each price."""
    from oncosift.cli.leaderboard import print_findings, print_notes

    curve = oncosift.panel(cohort, name=name, db=db, **options)
    record = oncosift.sql("FROM studies WHERE study = ?", [name], db=db).row(0, named=True)
    say(f"{name}: {options['model']}, {record['evaluation']}")
    _print_curves(curve, record["specificity"])
    _print_baselines(name, db)
    _print_recommendation(curve, name, options["model"], db)
    others = "FROM study_models WHERE study = ? AND (model = ? OR error IS NOT NULL)"
    print_notes(record, oncosift.sql(others, [name, options["model"]], db=db))
    print_findings(record, db)


def _print_curves(curve: pl.DataFrame, specificity: float) -> None:
    headings = ["model", "size", "cost", "hours", f"sensitivity at {100 * specificity:g}%"]
    headings += ["loss (at most)", "locked sens., spec.", "markers"]
    for kind, title in _TITLES.items():
        print_rows(headings, map(_cells, curve.filter(kind=kind).to_dicts()), title)


def _cells(row: dict[str, Any]) -> list[object]:
    interval = "" if row["low"] is None else f" ({100 * row['low']:.1f}-{100 * row['high']:.1f})"
    return [
        row["model"] + " *" * row["is_recommended"],
        row["size"],
        row["cost"],
        row["hours"],
        f"{row['sensitivity']:.1%}{interval}",
        f"{100 * row['loss']:.1f} ({100 * row['loss_high']:.1f})",
        f"{row['locked_sensitivity']:.1%}, {row['locked_specificity']:.1%}",
        "all" if row["model"] == "all-markers" else listing(row["markers"], _MOST_LISTED),
    ]


def _print_baselines(study: str, db: str | None) -> None:
    query = "SELECT model, sensitivity_at_specificity FROM leaderboard WHERE study = ? AND is_baseline"
    if rows := oncosift.sql(query, [study], db=db).rows():
        say(f"\nBaselines at that specificity: {listing(f'{model} {value:.1%}' for model, value in rows)}.")


def _print_recommendation(curve: pl.DataFrame, study: str, model: str, db: str | None) -> None:
    chosen = curve.filter("is_recommended").row(0, named=True)
    if chosen["model"] != "all-markers":
        query = "SELECT marker, share FROM panel_choices WHERE study = ? AND model = ?"
        shares = dict(oncosift.sql(query, [study, model], db=db).rows())
        rows = [
            [marker, "yes" if marker in chosen["markers"] else "no", f"{shares.get(marker, 0):.0%}"]
            for marker in dict.fromkeys([*list(shares)[:_MOST_LISTED], *chosen["markers"]])
        ]
        print_rows(
            ["marker", "in the panel", "folds that chose it"], rows, f"How stable {chosen['model']} is"
        )
    say(f"\n* Recommended: {listing(chosen['markers'], _MOST_LISTED)}, at a cost of {chosen['cost']:g}.")
    say_exactly(
        f"To lock it: {shlex.join(['oncosift', 'export', study, '--model', model, '--output', 'FILE'])}"
    )
