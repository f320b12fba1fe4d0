"""Write result files whole and privately, harming neither another file nor a spreadsheet."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from oncosift.errors import ArgumentTypeError, OncosiftError
from oncosift.lists import listing

if TYPE_CHECKING:
    import polars as pl

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")
# Text that a spreadsheet would run. CSV writers put an apostrophe before a text cell that matches.
FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def user_path(path: str | Path) -> Path:
    """A path with `~` spelt out. Unlike `Path.expanduser`, it leaves Excel's `~$book.xlsx` alone."""
    if not isinstance(path, str | os.PathLike):
        raise ArgumentTypeError(f"A file's name must be text or a path, not {type(path).__name__}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111


def check_output(
    output: str | Path,
    suffixes: Sequence[str] = (),
    *,
    inputs: Iterable[str | Path] = (),
    warehouse: Path | None = None,
    replaces: tuple[str, Callable[[Path], bool]] | None = None,
) -> Path:
    """Refuse, before any work is done, an output of the wrong format or in the place of something precious.

    `replaces` is the only kind of file that may be written over: its name, and the test for one.
    """
    target = user_path(output)
    if target.exists() and not target.is_file():
        raise OncosiftError(f"{target} is not an ordinary file. Give --output a file's name.")
    kept = {user_path(path): "an input of this command" for path in inputs}
    if warehouse:
        kept |= dict.fromkeys([warehouse, Path(f"{warehouse}.wal")], "the warehouse")
    for path, what in kept.items():
        if target.resolve() == path.resolve() or (
            target.exists() and path.exists() and target.samefile(path)
        ):
            raise OncosiftError(f"{target} is {what}, and would be overwritten. Choose another --output.")
    if suffixes and target.suffix.lower() not in suffixes:
        raise OncosiftError(f"Cannot tell the format of {target}. End it in one of {listing(suffixes)}.")
    if replaces and target.exists() and target.stat().st_size:
        kind, is_of_kind = replaces
        if not is_of_kind(target):
            raise OncosiftError(f"{target} exists and is not {kind}. Choose another --output.")
    return target


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A scratch file, readable by its owner only, that takes the place of `path` once it is complete."""
    target = user_path(path)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            yield Path(name)
            os.fsync(handle)
            Path(name).replace(target)
        finally:
            os.close(handle)
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise OncosiftError(f"Cannot write {target}: {error.strerror or error}.") from None


def for_spreadsheets(rows: pl.DataFrame) -> pl.LazyFrame:
    """With an apostrophe before any text that a spreadsheet would run. Numbers stay as they are."""
    import polars as pl

    texts = pl.col(pl.String)
    return rows.lazy().with_columns(
        pl.when(texts.str.contains(FORMULA)).then("'" + texts).otherwise(texts).name.keep()
    )


def write_table(rows: pl.DataFrame, target: Path) -> None:
    """In the format that the name ends in, which is one of `TABLE_SUFFIXES`."""
    suffix = target.suffix.lower()
    with replacing(target) as scratch, scratch.open("wb") as file:
        if suffix == ".parquet":
            rows.write_parquet(file)
        else:
            for_spreadsheets(rows).sink_csv(file, separator="\t" if suffix == ".tsv" else ",")
