"""Write results without harming another file, or a spreadsheet that opens them."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from oncosift.errors import OncosiftError, listing
from oncosift.files import FORMULA, replacing, user_path
from oncosift.warehouse.connection import Database, locate

_SUFFIXES = (".csv", ".tsv", ".parquet")


def check_target(output: str | Path, inputs: Iterable[str | Path], db: Database) -> Path:
    """Refuse an output that would take the place of an input or of the warehouse."""
    target, warehouse = user_path(output), locate(db)
    if target.exists() and not target.is_file():
        raise OncosiftError(f"{target} is not an ordinary file. Give --output a file's name.")
    kept = {user_path(path): "an input of this command" for path in inputs}
    for path, what in (kept | dict.fromkeys([warehouse, Path(f"{warehouse}.wal")], "the warehouse")).items():
        if target.resolve() == path.resolve() or (
            target.exists() and path.exists() and target.samefile(path)
        ):
            raise OncosiftError(f"{target} is {what}, and would be overwritten. Choose another --output.")
    return target


def check_format(target: Path) -> None:
    if target.suffix.lower() not in _SUFFIXES:
        raise OncosiftError(f"Cannot tell the format of {target}. End it in one of {listing(_SUFFIXES)}.")


def for_spreadsheets(results: pl.DataFrame) -> pl.LazyFrame:
    """With an apostrophe before any text that a spreadsheet would run. Numbers stay as they are."""
    texts = pl.col(pl.String)
    return results.lazy().with_columns(
        pl.when(texts.str.contains(FORMULA)).then("'" + texts).otherwise(texts).name.keep()
    )


def write_results(results: pl.DataFrame, target: Path) -> None:
    suffix = target.suffix.lower()
    with replacing(target) as scratch, scratch.open("wb") as file:
        if suffix == ".parquet":
            results.write_parquet(file)
        else:
            for_spreadsheets(results).sink_csv(file, separator="\t" if suffix == ".tsv" else ",")
