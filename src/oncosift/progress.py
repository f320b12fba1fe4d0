"""Show how far long work has come, on standard error."""

import logging
import time
from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.progress import Progress, TextColumn

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 15


def track[T](steps: Iterable[T], total: int, description: str) -> Iterator[T]:
    """Yield the steps under a progress bar with an estimate. Without a terminal, log a line now and then."""
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), *Progress.get_default_columns()[1:])
    is_shown = console.is_terminal or console.is_jupyter
    start = last = time.monotonic()
    with Progress(*columns, console=console, transient=True, disable=not is_shown) as progress:
        for done, step in enumerate(progress.track(steps, total, description=description), 1):
            yield step
            now = time.monotonic()
            if not is_shown and done < total and now - last > _SECONDS_BETWEEN_LINES:
                left, last = (now - start) * (total - done) / done, now
                log.info("%s: %d of %d, about %.0f s left", description, done, total, left)
