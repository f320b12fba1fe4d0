"""The options that shape a study, shared by `run` and `panel`."""

import tomllib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def _model_options(
    _: click.Context, __: click.Parameter, texts: tuple[str, ...]
) -> dict[str, dict[str, Any]]:
    options: dict[str, dict[str, Any]] = {}
    for text in texts:
        path, equals, value = text.partition("=")
        model, dot, option = path.strip().partition(".")
        if not (equals and dot):
            raise click.BadParameter(f"write MODEL.OPTION=VALUE, such as knn.k=5, not {text!r}.")
        options.setdefault(model, {})[option] = value
        with suppress(tomllib.TOMLDecodeError):
            options[model][option] = tomllib.loads(f"value = {value}")["value"]
    return options


def _exclusions(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, list[str]]:
    exclude: dict[str, list[str]] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise click.BadParameter(f"write COLUMN=VALUE, such as cancer_type=Bladder, not {text!r}.")
        exclude.setdefault(name.strip(), []).append(value.strip())
    return exclude


_OPTIONS = (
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
    click.option("--prevalence", type=float, help="Correct risks and predictive values to this prevalence."),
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
        callback=_exclusions,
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


def design_options(command: Command) -> Command:
    """The command receives `config`, and the rest under the names of `Design`'s fields."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
