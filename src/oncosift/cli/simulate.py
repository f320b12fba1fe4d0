"""The command that writes a simulated cohort."""

from typing import Any

import click

import oncosift
from oncosift.cli.shared import unused_db_option


@click.command()
@click.argument("kind")
@click.option("--output", required=True, metavar="FILE", help="A .csv, .tsv or .parquet file to write.")
@click.option("--people", type=int, help="How many people, with one sample each.")
@click.option("--markers", type=int, help="How many markers.")
@click.option("--prevalence", type=float, help="The share of people with cancer.")
@click.option("--plates", type=int, help="How many assay plates.")
@click.option("--drift", type=float, help="The SD of a plate's offset, in SDs of the controls' log values.")
@click.option("--auc", type=float, help="The best AUC that the true marker levels allow.")
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same file.")
@unused_db_option
def simulate(kind: str, output: str, **options: Any) -> None:
    """Write a simulated cohort whose truth is known.

    \b
    KIND is one of:
      demo      five cancer types with stages, on plates with limits and a few blank cells
      clean     a real signal and no shortcut
      plates    a real signal under plate drift and limits of detection
      limits    no biology: limits are higher on plates where cases are common
      batches   no biology: drifting plates with lopsided case mixes
      missing   no biology: controls have more blank cells
      noise     no signal of any kind
      wang2016  a stand-in for the screening cohort of Wang et al. 2016
    """
    oncosift.simulate(kind, output, **options)
