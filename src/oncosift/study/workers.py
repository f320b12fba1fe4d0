"""Run pure tasks on this machine's cores or on a Dask cluster, with the same results."""

import os
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

from threadpoolctl import threadpool_limits

from oncosift.errors import OncosiftError
from oncosift.progress import track

_LOADING = threading.Lock()


class Workers:
    """Threads of this process. The numerical libraries release the GIL."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs

    def map[Shared, Item, Result](
        self, task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], description: str
    ) -> list[Result]:
        """`task(shared, item)` for each item, in order."""
        pool = ThreadPoolExecutor(self.jobs)
        try:
            futures = [pool.submit(task, shared, item) for item in items]
            for future in track(as_completed(futures), len(futures), description):
                future.result()
            return [future.result() for future in futures]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


class _Cluster(Workers):
    def __init__(self, client: Any) -> None:
        self.client = client
        self.sent: tuple[object, Any] | None = None

    def map[Shared, Item, Result](
        self, task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], description: str
    ) -> list[Result]:
        import distributed

        with warnings.catch_warnings():
            # Data in the graph, unlike scattered data, outlives the workers that held it.
            warnings.filterwarnings("ignore", "Sending large graph")
            if self.sent is None or self.sent[0] is not shared:
                self.sent = shared, self.client.submit(_same, _Parcel(shared), pure=False)
            futures = [
                self.client.submit(_remote, task, self.sent[1], _Parcel(item), pure=False) for item in items
            ]
        finished: Any = distributed.as_completed
        try:
            for future in track(finished(futures, loop=self.client.loop), len(futures), description):
                if future.status != "finished":
                    future.result()
            return list(self.client.gather(futures))
        except (distributed.KilledWorker, distributed.CancelledError, ImportError) as error:
            raise OncosiftError(
                f"The cluster could not finish the fits: {error} "
                "Check that its workers have enough memory, and the same oncosift and plugins."
            ) from None


class _Parcel:
    """Dask takes lists and dataclasses apart in search of futures. It leaves this alone."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _same(parcel: _Parcel) -> _Parcel:
    return parcel


def _remote[Result](task: Callable[[Any, Any], Result], shared: _Parcel, item: _Parcel) -> Result:
    with _LOADING:
        _ready_worker()
    return task(shared.content, item.content)


@cache
def _ready_worker() -> None:
    _one_thread_each()


def _one_thread_each(fits: bool = True) -> Any:
    """Many one-thread fits beat a few wide ones, and their sums do not depend on the number of cores."""
    if fits:
        # scikit-learn's modules import each other in a circle, which two threads must not enter at once.
        import_module("sklearn.linear_model")
    return threadpool_limits(1, user_api="blas")


@contextmanager
def workers(jobs: int | None, scheduler: str | None, fits: bool = True) -> Iterator[Workers]:
    """Without `fits`, the tasks only score, with models that have already scored once."""
    if jobs is not None and (jobs < 1 or scheduler):
        raise OncosiftError("--jobs must be at least 1, and does not apply with --scheduler.")
    with _one_thread_each(fits):
        if scheduler is None:
            cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
            yield Workers(jobs or cores or 1)
        else:
            with _connect(scheduler) as client:
                yield _Cluster(client)


def _connect(scheduler: str) -> Any:
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise OncosiftError(
            '--scheduler needs Dask. In the oncosift folder, run: pip install ".[dask]"'
        ) from None
    if not scheduler.strip():
        raise OncosiftError("--scheduler needs an address, such as tcp://127.0.0.1:8786.")
    try:
        return distributed.Client(scheduler, timeout=5, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OncosiftError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
