"""Where batches run: spawned processes on this machine, or a Dask cluster."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, Protocol

import loky
import psutil

from piiaudit.engine import worker
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Traits

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# loky replaces a worker that grows by 300 MB, which a transformer does in normal use.
_WORKER = {"PIIAUDIT_WORKER": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}
_LOADING_SECONDS = 8


class Pool(Protocol):
    @property
    def workers(self) -> int: ...

    def submit(self, spec: str, key: str, texts: Sequence[str]) -> "Future[worker.Reply]": ...

    def close(self) -> None:
        """End the workers now. A later `submit` starts new ones."""


def _workers(traits: Traits, texts: int) -> int:
    if traits.worker_megabytes is None:
        return 1
    fit = psutil.virtual_memory().available // 2**21 // max(traits.worker_megabytes, 1)  # in half the memory
    # Loading a model takes a second or more, so a worker is started only for at least that much work.
    return int(max(1, min(loky.cpu_count(), fit, texts // max(traits.batch_size, traits.per_second or 0))))


def seconds_expected(traits: Traits, texts: int) -> float | None:
    """A rough figure for this machine, before anything has run."""
    return traits.per_second and _LOADING_SECONDS + texts / traits.per_second / _workers(traits, texts)


class ProcessPool:
    """Starts on the first batch, so that a fully cached audit loads no model."""

    def __init__(self, traits: Traits, texts: int) -> None:
        self.workers = _workers(traits, texts)
        self._environment = _WORKER | (_ONE_THREAD if traits.worker_megabytes is not None else {})
        self._executor: loky.ProcessPoolExecutor | None = None

    def submit(self, spec: str, key: str, texts: Sequence[str]) -> "Future[worker.Reply]":
        if self._executor is None:
            # loky spawns without importing the caller's script again, so library users need no __main__ guard.
            self._executor = loky.ProcessPoolExecutor(
                self.workers, env=self._environment, initializer=worker.start, initargs=(os.getpid(),)
            )
        future: Future[worker.Reply] = self._executor.submit(worker.detect_encoded, spec, key, texts)
        return future

    def close(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(wait=True, kill_workers=True)
            self._executor = None


class ClusterPool:
    """Dask sends a lost worker's batches to the others."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._executor = client.get_executor(pure=False)

    @property
    def workers(self) -> int:
        return max(1, len(self._client.nthreads()))

    def submit(self, spec: str, key: str, texts: Sequence[str]) -> "Future[worker.Reply]":
        future: Future[worker.Reply] = self._executor.submit(worker.detect_encoded, spec, key, texts)
        return future

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._executor = self._client.get_executor(pure=False)


@contextmanager
def cluster(address: str) -> Iterator[Any]:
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
