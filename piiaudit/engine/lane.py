"""One masker's way through a run's texts."""

import itertools
import math
import os
import random
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future

from piiaudit.engine import codec
from piiaudit.engine.cache import Cache
from piiaudit.engine.pools import Pool
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError, InputError, MaskerError
from piiaudit.maskers.base import Failure, Result, Traits

Batch = list[tuple[int, str]]

_FIRST_BATCH = 128  # small at first, so that the charts move early
_RESTARTS = 2
_CANARIES = 5


class Lane:
    def __init__(self, run: Run, position: int, traits: Traits, pool: Pool, cache: Cache | None) -> None:
        record = run.maskers()[position]
        assert record.identity is not None
        self.title = record.title
        self._spec, self._key = record.spec, record.identity.key
        self._run, self._position, self._traits, self._pool, self._cache = run, position, traits, pool, cache
        self._timeout = _timeout(traits)
        self._pages = run.unanswered(position)
        self._waiting: deque[tuple[int, str]] = deque()
        self._exhausted = False
        self._batch_size = min(_FIRST_BATCH, traits.batch_size)
        self._restarts = 0
        self._last_news = time.monotonic()
        self._canaries: list[Result] | None = None
        self._confirming = False
        self.in_flight: dict[Future[list[str]], Batch] = {}
        self.done = run.answered(position)
        self.failed = 0
        self.drifted = False
        # For the time left: when the first batch came back, and how many texts have been run since.
        self._pace_start: float | None = None
        self._paced = 0
        if traits.may_drift and self.done < run.size:
            self._send_canaries()

    @property
    def finished(self) -> bool:
        return self._exhausted and not self._waiting and not self.in_flight

    @property
    def seconds_left(self) -> float | None:
        if self.finished:
            return 0.0
        if self._pace_start is None or not self._paced:
            return None
        return (self._run.size - self.done) * (self._last_news - self._pace_start) / self._paced

    def step(self) -> None:
        """Store what has come back, and keep the workers fed."""
        for future in [future for future in self.in_flight if future.done()]:
            try:
                results = future.result()
            except BrokenExecutor:
                self._restart()
                break
            except AuditError:
                raise
            except (Exception, CancelledError) as error:
                raise MaskerError(
                    f"{self.title} could not be run ({type(error).__name__}: {error}). Check the workers, then resume."
                ) from error
            self._last_news = time.monotonic()
            self._receive(self.in_flight.pop(future), results)
        if self.in_flight and time.monotonic() - self._last_news > self._timeout:
            raise MaskerError(
                f"{self.title} gave no answer for {self._timeout:g} seconds, so it was ended. Resume to try again; "
                "if it is only slow, allow more seconds in the environment variable PIIAUDIT_TIMEOUT."
            )
        if self._canaries is None:
            self._feed()
        if self.finished:
            self._pool.close()

    def _feed(self) -> None:
        if len(self._waiting) < self._traits.batch_size and not self._exhausted:
            self._read_page()
        while self._waiting and len(self.in_flight) < 2 * self._pool.workers:
            self._submit([self._waiting.popleft() for _ in range(min(self._batch_size, len(self._waiting)))])

    def _submit(self, batch: Batch) -> None:
        if not self.in_flight:
            self._last_news = time.monotonic()
        try:
            future = self._pool.submit(self._spec, self._key, [text for _, text in batch])
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        self.in_flight[future] = batch

    def _read_page(self) -> None:
        page = next(self._pages, None)
        if page is None:
            self._exhausted = True
            return
        cached = self._cache.get(self._key, [text for _, text in page]) if self._cache else [None] * len(page)
        hits = [(case, result) for (case, _), result in zip(page, cached, strict=True) if result is not None]
        self._run.add_results(self._position, hits)
        self.done += len(hits)
        self._waiting.extend(row for row, result in zip(page, cached, strict=True) if result is None)

    def _receive(self, batch: Batch, results: list[str]) -> None:
        if self._canaries is not None:
            self._judge_canaries(batch, self._canaries, results)
            return
        answers = [
            (text, result)
            for (_, text), result in zip(batch, results, strict=True)
            if not result.startswith(codec.FAILURE_PREFIX)
        ]
        self._run.add_results(self._position, zip((case for case, _ in batch), results, strict=True))
        if self._cache is not None:
            self._cache.put(self._key, answers)
        self.done += len(batch)
        self.failed += len(batch) - len(answers)
        self._batch_size = min(2 * self._batch_size, self._traits.batch_size)
        if self._pace_start is None:
            self._pace_start = self._last_news
        else:
            self._paced += len(batch)

    def _restart(self) -> None:
        self._restarts += 1
        if self._restarts > _RESTARTS:
            raise MaskerError(
                f"{self.title} crashed {self._restarts} times: its process died, perhaps for lack of memory. "
                "What it had finished is kept. Mend it or close other programs, then resume."
            )
        self._pool.close()
        batches, self.in_flight = list(self.in_flight.values()), {}
        for batch in batches:
            self._submit(batch)

    def _send_canaries(self) -> None:
        """Send a few answered texts again before any stored answer is trusted."""
        for known in self._known_answers():
            if known:
                chosen = random.sample(known, min(_CANARIES, len(known)))
                self._canaries = [codec.decode(result) for _, result in chosen]
                self._submit([(-1, text) for text, _ in chosen])
                return

    def _known_answers(self) -> Iterator[list[tuple[str, str]]]:
        """Pages of (text, result): the run's own when it resumes, else those in the cache."""
        texts, own = self._run.texts(), self._run.encoded_results(self._position)
        while page := list(itertools.islice(texts, 20_000)):
            if self.done:
                results = list(itertools.islice(own, len(page)))
            elif self._cache is not None:
                results = self._cache.get(self._key, page)
            else:
                return
            pairs = zip(page, results, strict=True)
            yield [(text, result) for text, result in pairs if result and not result.startswith(codec.FAILURE_PREFIX)]

    def _judge_canaries(self, batch: Batch, before: list[Result], results: list[str]) -> None:
        self._canaries = None
        answers = zip(batch, before, map(codec.decode, results), strict=True)
        changed = [(row, new) for row, old, new in answers if not isinstance(new, Failure) and not _same(old, new)]
        if not self._confirming:
            if changed:  # ask once more: a masker that answers at random (substitute names) has not changed
                self._confirming, self._canaries = True, [new for _, new in changed]
                self._submit([row for row, _ in changed])
            return
        if len(changed) == len(batch):
            return
        if self.done:
            raise MaskerError(
                f"{self.title} has changed its answers since this run began, and old and new answers must not be "
                "mixed. Start a new audit."
            )
        assert self._cache is not None
        self._cache.forget(self._key)
        self.drifted = True


def _same(old: Result, new: Result) -> bool:
    if not (isinstance(old, list) and isinstance(new, list)):
        return old == new
    return len(old) == len(new) and all(
        a[:3] == b[:3] and math.isclose(a.score, b.score, abs_tol=1e-3)
        for a, b in zip(sorted(old), sorted(new), strict=True)
    )


def _timeout(traits: Traits) -> float:
    try:
        return float(os.environ.get("PIIAUDIT_TIMEOUT") or traits.timeout_seconds)
    except ValueError:
        raise InputError("PIIAUDIT_TIMEOUT must be a number of seconds, such as 1200.") from None
