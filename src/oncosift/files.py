"""Write result files whole, privately and safely for spreadsheets."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from oncosift.errors import OncosiftError

# Text that a spreadsheet would run. CSV writers put an apostrophe before a text cell that matches.
FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def user_path(path: str | Path) -> Path:
    """A path with `~` spelt out. Unlike `Path.expanduser`, it leaves Excel's `~$book.xlsx` alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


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
