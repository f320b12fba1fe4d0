"""The options that shape a study, shared by `run` and `panel`."""

import tomllib
from contextlib import suppress
from typing import Any

import click

from oncosift.cli.shared import prevalence_option, together, values_by_name


def _model_options(
    context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]
) -> dict[str, dict[str, Any]]:
    options: dict[str, dict[str, Any]] = {}
    for path, (*_, value) in values_by_name(context, parameter, texts).items():
        model, dot, option = path.partition(".")
        if not dot:
            raise click.BadParameter(f"write MODEL.OPTION=VALUE, such as knn.k=5, not {path}={value}.")
        options.setdefault(model, {})[option] = value
        with suppress(tomllib.TOMLDecodeError):
            options[model][option] = tomllib.loads(f"value = {value}")["value"]
    return options


# A command receives `config`, and the rest under the names of `Design`'s fields.
design_options = together(
    click.option(
        "--option",
        "options",
        multiple=True,
        metavar="MODEL.OPTION=VALUE",
        callback=_model_options,
        help="Set a model's option.",
    ),
    click.option(
        "--specificity",
        type=float,
        help="The target for thresholds. Default: 0.99, or what the controls support.",
    ),
    prevalence_option,
    click.option("--marker", "markers", multiple=True, metavar="NAME", help="Use only these markers."),
    click.option(
        "--covariate",
        "covariates",
        multiple=True,
        metavar="NAME",
        help="Add age, sex or an attribute as an input.",
    ),
    click.option(
        "--exclude",
        multiple=True,
        metavar="COLUMN=VALUE",
        callback=values_by_name,
        help="Leave these samples out.",
    ),
    click.option("--folds", type=int, help="The number of folds. Default: 10."),
    click.option("--repeats", type=int, help="Deal the folds this many times. Default: 1."),
    click.option("--test-share", type=float, help="Hold out this share once, in place of folds."),
    click.option(
        "--hold-out",
        type=click.Choice(["batches", "people"]),
        help="What is held out whole. Default: batches.",
    ),
    click.option(
        "--limits",
        type=click.Choice(["auto", "collapse", "clamp", "as-recorded"]),
        help="How limits of detection are hidden. Default: auto.",
    ),
    click.option(
        "--undersample", type=float, metavar="RATIO", help="Fit on at most this many controls per case."
    ),
    click.option(
        "--smote", is_flag=True, default=None, help="Enlarge the smaller classes of the training rows."
    ),
    click.option("--seed", type=int, help="The seed of the splits and the models. Default: 0."),
    click.option("--config", metavar="FILE.toml", help="Read settings from a file. Options override it."),
)
