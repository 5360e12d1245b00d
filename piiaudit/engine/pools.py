"""A pool runs batches of texts through a masker, in processes on this machine or on a Dask cluster."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, Protocol

import loky
import psutil
from loky.backend.context import LokyContext

from piiaudit.engine import worker
from piiaudit.engine.store import Run
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import SHORT_SENTENCE_CHARACTERS, Traits

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# loky replaces a worker that grows by 300 MB, which a transformer does in normal use.
_WORKER_ENVIRONMENT = {"PIIAUDIT_WORKER": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}
_LOADING_SECONDS = 5


class Pool(Protocol):
    """A pool is a set of workers that one masker's batches are sent to."""

    @property
    def workers(self) -> int: ...

    def submit(self, spec: str, key: str, texts: Sequence[str]) -> "Future[worker.BatchResult]":
        """Send a batch to the masker `spec`, whose identity must have this key."""

    def close(self) -> None:
        """End the workers now. A later `submit` starts new ones."""


def work_left(run: Run, position: int) -> int:
    """Estimate how many short sentences a masker's unanswered texts amount to, from the first page of them."""
    page = next(filter(None, run.unanswered(position)), [])
    mean_length = sum(len(text) for _, text in page) / max(len(page), 1)
    return round((run.size - run.answered(position)) * max(1, mean_length / SHORT_SENTENCE_CHARACTERS))


def worker_count(traits: Traits, texts: int) -> int:
    """Return how many processes should run a masker on so many short sentences."""
    if traits.worker_megabytes is None:
        return 1
    free_megabytes = psutil.virtual_memory().available // 2**20
    fit_in_half_the_memory = free_megabytes // 2 // max(traits.worker_megabytes, 1)
    # Loading a model takes a second or more, so a worker is started only for at least that much work.
    worth_starting = texts // max(traits.batch_size, traits.per_second or 0)
    return int(max(1, min(loky.cpu_count(), fit_in_half_the_memory, worth_starting)))


def seconds_expected(traits: Traits, texts: int) -> float | None:
    """Estimate roughly how long a masker takes on this machine. Returns None if its speed is not known."""
    if not traits.per_second:
        return None
    return _LOADING_SECONDS + texts / traits.per_second / worker_count(traits, texts)


def side_by_side_variables() -> dict[str, str]:
    """Return the environment of one of several processes. Presidio would have each open a context on the GPU."""
    return _ONE_THREAD | {"PRESIDIO_DEVICE": os.environ.get("PRESIDIO_DEVICE") or "cpu"}


def _start_processes(traits: Traits, workers: int) -> loky.ProcessPoolExecutor:
    # loky spawns without importing the caller's script again, so library users need no __main__ guard.
    environment = _WORKER_ENVIRONMENT | (side_by_side_variables() if traits.worker_megabytes is not None else {})
    # Once joblib is imported, the default context is that of its own copy of loky, whose workers import NumPy.
    return loky.ProcessPoolExecutor(
        workers, context=LokyContext(), env=environment, initializer=worker.exit_with_parent, initargs=(os.getpid(),)
    )


class ProcessPool:
    """This pool has processes on this machine. They start with the first batch, so a cached audit loads no model."""

    def __init__(self, traits: Traits, texts: int) -> None:
        self.workers = worker_count(traits, texts)
        self._traits = traits
        self._executor: loky.ProcessPoolExecutor | None = None

    def submit(self, spec: str, key: str, texts: Sequence[str]) -> "Future[worker.BatchResult]":
        if self._executor is None:
            self._executor = _start_processes(self._traits, self.workers)
        future: Future[worker.BatchResult] = self._executor.submit(worker.detect_encoded, spec, key, texts)
        return future

    def close(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(wait=True, kill_workers=True)
            self._executor = None


class ClusterPool:
    """This pool has the workers of a Dask cluster. Dask sends a lost worker's batches to the others."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._executor = client.get_executor(pure=False)

    @property
    def workers(self) -> int:
        return max(1, len(self._client.nthreads()))

    def submit(self, spec: str, key: str, texts: Sequence[str]) -> "Future[worker.BatchResult]":
        future: Future[worker.BatchResult] = self._executor.submit(worker.detect_encoded, spec, key, texts)
        return future

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._executor = self._client.get_executor(pure=False)


@contextmanager
def cluster(address: str) -> Iterator[Any]:
    """Connect to the Dask scheduler at this address, and yield its client."""
    try:
        from distributed import Client
    except ImportError:
        raise MaskerError('--scheduler needs Dask. In the project\'s folder, run: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from error
    with client:
        yield client
