"""One masker's way through a run's texts."""

import os
import time
from collections import deque
from concurrent.futures import BrokenExecutor, CancelledError, Future
from dataclasses import replace

from piiaudit.engine import codec, repeats, stored
from piiaudit.engine.cache import Cache, private_key
from piiaudit.engine.pools import Pool
from piiaudit.engine.store import Run
from piiaudit.engine.worker import BatchResult
from piiaudit.errors import AuditError, InputError, MaskerError
from piiaudit.maskers.base import Traits

Batch = list[tuple[int, str]]

_FIRST_BATCH = 128  # small at first, so that the charts move early
# A service or function may be slow. Its batches start smaller and follow its pace, so that silence means trouble.
_BATCH_SECONDS = 10
_RESTARTS = 2
QUIET_SECONDS = 30


class MaskerScheduler:
    def __init__(self, run: Run, position: int, spec: str, traits: Traits, pool: Pool, cache: Cache | None) -> None:
        record = run.maskers()[position]
        assert record.identity is not None
        self.title = record.title
        self._spec, self._key = spec, record.identity.key
        self._run, self._position, self._traits, self._pool, self._cache = run, position, traits, pool, cache
        self._cache_key = self._key if traits.pinned else private_key(self._key, run.owner)
        # A service or a function can change, or die, under the same identity.
        self._takes_cached = traits.pinned or run.get(stored.RUN_OPTIONS).reuse
        self._timeout = _timeout(traits)
        self._pages = run.unanswered(position)
        self._waiting: deque[tuple[int, str]] = deque()
        self._exhausted = False
        self._repeats_due = None in record.second_answers.values()
        # Every text has been tried, and the batches are now those of the sample that is asked twice.
        self.repeating = False
        first = max(_FIRST_BATCH, int((traits.per_second or 0) * 0.6)) if traits.pinned else 2 * traits.smallest_batch
        self._batch_size = min(first, traits.batch_size)
        # A quick model would run dry whenever this process is busy for a moment.
        self._ahead = 3 if first > _FIRST_BATCH else 2
        self._restarts = 0
        self._last_news = time.monotonic()
        self.in_flight: dict[Future[BatchResult], Batch] = {}
        self.done = run.answered(position)
        self.failed = 0
        self.last_failure = ""
        self.notes: tuple[str, ...] = ()
        # For the time left: when the first batch came back, and how many texts have been run since.
        self._pace_start: float | None = None
        self._paced = 0

    @property
    def finished(self) -> bool:
        return self._drained and not self._repeats_due

    @property
    def _drained(self) -> bool:
        return self._exhausted and not self._waiting and not self.in_flight

    @property
    def quiet(self) -> bool:
        """A local model may take this long to load, or for a batch; from anything else it is worth a word."""
        return bool(self.in_flight) and not self._traits.pinned and time.monotonic() - self._last_news > QUIET_SECONDS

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
                reply = future.result()
            except BrokenExecutor:
                self._restart()
                break
            except AuditError:
                raise
            except (Exception, CancelledError) as error:
                raise MaskerError(
                    f"{self.title} could not be run ({type(error).__name__}: {error}). Check the workers, then resume."
                ) from error
            batch, self.notes = self.in_flight.pop(future), reply.notes
            self._keep_pace(len(batch))
            self._receive(batch, reply)
        if self.in_flight and time.monotonic() - self._last_news > self._timeout:
            raise MaskerError(
                f"{self.title} gave no answer for {self._timeout:g} seconds, so it was ended. Resume to try again; "
                "if it is only slow, allow more seconds in the environment variable PIIAUDIT_TIMEOUT."
            )
        self._feed()
        if self.finished:
            self._pool.close()

    def _feed(self) -> None:
        if len(self._waiting) < self._traits.batch_size and not self._exhausted:
            self._read_page()
        if self._drained and self._repeats_due:
            self._waiting.extend(repeats.due(self._run, self._position))
            self._repeats_due, self.repeating = False, True
        while self._waiting and len(self.in_flight) < self._ahead * self._pool.workers:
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
        elif self._cache is None or not self._takes_cached:
            self._waiting.extend(page)
        else:
            cached = self._cache.get(self._cache_key, [text for _, text in page])
            hits = {number: hit for (number, _), hit in zip(page, cached, strict=True) if hit}
            records = None
            if hits and not self._traits.pinned:
                records = self._run.maskers()
                record = records[self._position]
                reused = record.reused.plus([hit.day for hit in hits.values()])
                # Reusing is meant to send nothing, and a change since another day is not one from asking twice.
                sample = {number: second for number, second in record.second_answers.items() if number not in hits}
                records[self._position] = replace(record, reused=reused, second_answers=sample)
            self._run.add_results(self._position, ((number, hit.result) for number, hit in hits.items()), records)
            self.done += len(hits)
            self._waiting.extend(row for row in page if row[0] not in hits)

    def _receive(self, batch: Batch, reply: BatchResult) -> None:
        results = dict(zip((number for number, _ in batch), reply.results, strict=True))
        answers = [(text, results[number]) for number, text in batch if codec.is_answer(results[number])]
        records = self._run.maskers()
        record = records[self._position]
        record = replace(record, costs=record.costs.plus(len(answers), reply.seconds, reply.usage))
        if self.repeating:
            records[self._position] = replace(record, second_answers=record.second_answers | results)
            self._run.put(stored.MASKERS, records)
            return
        records[self._position] = record
        self._run.add_results(self._position, results.items(), records)
        if len(answers) < len(batch):
            self.last_failure = codec.reason([result for result in reply.results if not codec.is_answer(result)][-1])
        if self._cache is not None:
            self._cache.put(self._cache_key, answers)
        self.done += len(batch)
        self.failed += len(batch) - len(answers)

    def _keep_pace(self, texts: int) -> None:
        now = time.monotonic()
        size = min(2 * self._batch_size, self._traits.batch_size)
        if self._pace_start is None:  # the first batch waited for the masker to load
            self._pace_start = now
        else:
            self._paced += texts
            if not self._traits.pinned:
                size = min(
                    size,
                    max(self._traits.smallest_batch, int(texts * _BATCH_SECONDS / max(now - self._last_news, 0.001))),
                )
        self._batch_size, self._last_news = size, now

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


def _timeout(traits: Traits) -> float:
    try:
        return float(os.environ.get("PIIAUDIT_TIMEOUT") or traits.timeout_seconds)
    except ValueError:
        raise InputError("PIIAUDIT_TIMEOUT must be a number of seconds, such as 1200.") from None
