"""The scheduler takes one masker through a run's texts, batch by batch."""

import os
import time
from collections import deque
from concurrent.futures import BrokenExecutor, CancelledError, Future
from dataclasses import replace

from piiaudit.engine import codec, repeats, stored
from piiaudit.engine.cache import Cache, CacheHit, private_key
from piiaudit.engine.pools import Pool
from piiaudit.engine.store import Run
from piiaudit.engine.worker import BatchResult
from piiaudit.errors import AuditError, InputError, MaskerError
from piiaudit.maskers.base import SHORT_SENTENCE_CHARACTERS, Traits

# Texts, each with its number in the run.
Batch = list[tuple[int, str]]

_FIRST_BATCH = 128  # small at first, so that the charts move early
_FIRST_BATCH_SECONDS = 0.6
# A service or function may be slow. Its batches start smaller and follow its pace, so that silence means trouble.
_BATCH_SECONDS = 10
_MOST_RESTARTS = 2
QUIET_SECONDS = 30


class MaskerScheduler:
    """A scheduler sends one masker the texts that have no answer yet, and stores what comes back.

    It never blocks, so that several maskers can run side by side: call `step` until it has `finished`.
    """

    def __init__(self, run: Run, position: int, *, spec: str, traits: Traits, pool: Pool, cache: Cache | None) -> None:
        record = run.maskers()[position]
        assert record.identity is not None
        self.title = record.title
        self._run = run
        self._position = position
        self._spec = spec
        self._traits = traits
        self._pool = pool
        self._cache = cache
        self._key = record.identity.key
        self._cache_key = self._key if traits.pinned else private_key(self._key, run.owner)
        # A service or a function can change, or die, under the same identity.
        self._reads_cache = traits.pinned or run.get(stored.RUN_OPTIONS).reuse
        self._timeout = _timeout_seconds(traits)
        self._pages = run.unanswered(position)
        self._waiting: deque[tuple[int, str]] = deque()
        self._all_pages_read = False
        self._repeats_due = None in record.second_answers.values()
        # Every text has been tried, and the batches are now those of the sample that is asked twice.
        self.repeating = False
        first_size = _first_batch_size(traits)
        self._batch_size = min(first_size, traits.batch_size)
        self._batch_characters = _first_batch_characters(traits)
        # A quick model would run dry whenever this process is busy for a moment.
        self._batches_per_worker = 3 if first_size > _FIRST_BATCH else 2
        self._restarts = 0
        self._last_activity = time.monotonic()
        self.in_flight: dict[Future[BatchResult], Batch] = {}
        self.done = run.answered(position)
        self.failed = 0
        self.last_failure = ""
        self.notes: tuple[str, ...] = ()
        # For the time left: when the first batch came back, and how many texts have been run since.
        self._pace_start: float | None = None
        self._texts_since_pace_start = 0

    @property
    def finished(self) -> bool:
        return self._drained and not self._repeats_due

    @property
    def _drained(self) -> bool:
        return self._all_pages_read and not self._waiting and not self.in_flight

    @property
    def quiet(self) -> bool:
        """Say whether a service or function has long been silent. For a local model that is normal."""
        return (
            bool(self.in_flight) and not self._traits.pinned and time.monotonic() - self._last_activity > QUIET_SECONDS
        )

    @property
    def seconds_left(self) -> float | None:
        """Estimate the time to the end from the pace so far. It is None until two batches have come back."""
        if self.finished:
            return 0.0
        if self._pace_start is None or not self._texts_since_pace_start:
            return None
        elapsed = self._last_activity - self._pace_start
        return (self._run.size - self.done) * elapsed / self._texts_since_pace_start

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
            batch = self.in_flight.pop(future)
            self.notes = reply.notes
            self._adapt_batch_size(len(batch))
            self._store_reply(batch, reply)
        if self.in_flight and time.monotonic() - self._last_activity > self._timeout:
            raise MaskerError(
                f"{self.title} gave no answer for {self._timeout:g} seconds, so it was ended. Resume to try again; "
                "if it is only slow, allow more seconds in the environment variable PIIAUDIT_TIMEOUT."
            )
        self._feed()
        if self.finished:
            self._pool.close()

    def _feed(self) -> None:
        """Send batches until each worker has enough waiting for it."""
        if len(self._waiting) < self._traits.batch_size and not self._all_pages_read:
            self._read_page()
        if self._drained and self._repeats_due:
            self._waiting.extend(repeats.unrepeated_texts(self._run, self._position))
            self._repeats_due = False
            self.repeating = True
        while self._waiting and len(self.in_flight) < self._batches_per_worker * self._pool.workers:
            self._submit(self._take_batch())

    def _take_batch(self) -> Batch:
        """Take as many waiting texts as the limits on their number and their characters allow, and at least one."""
        batch = [self._waiting.popleft()]
        characters = len(batch[0][1])
        while self._waiting and len(batch) < self._batch_size:
            characters += len(self._waiting[0][1])
            if characters > self._batch_characters:
                break
            batch.append(self._waiting.popleft())
        return batch

    def _submit(self, batch: Batch) -> None:
        if not self.in_flight:
            self._last_activity = time.monotonic()
        try:
            future = self._pool.submit(self._spec, self._key, [text for _, text in batch])
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        self.in_flight[future] = batch

    def _read_page(self) -> None:
        page = next(self._pages, None)
        if page is None:
            self._all_pages_read = True
        elif self._cache is None or not self._reads_cache:
            self._waiting.extend(page)
        else:
            self._waiting.extend(self._answer_from_cache(self._cache, page))

    def _answer_from_cache(self, cache: Cache, page: Batch) -> Batch:
        """Store the answers that the cache has for a page, and return the texts that must still be asked."""
        cached = cache.get(self._cache_key, [text for _, text in page])
        hits = {number: hit for (number, _), hit in zip(page, cached, strict=True) if hit}
        records = self._records_with_reuse(hits) if hits and not self._traits.pinned else None
        self._run.add_results(self._position, ((number, hit.result) for number, hit in hits.items()), records)
        self.done += len(hits)
        return [(number, text) for number, text in page if number not in hits]

    def _records_with_reuse(self, hits: dict[int, CacheHit]) -> list[stored.MaskerRecord]:
        """Return the run's masker records, with these answers counted as reused and not to be asked again."""
        records = self._run.maskers()
        record = records[self._position]
        reused = record.reused.plus([hit.day for hit in hits.values()])
        # Reusing is meant to send nothing, and a change since another day is not one from asking twice.
        sample = {number: second for number, second in record.second_answers.items() if number not in hits}
        records[self._position] = replace(record, reused=reused, second_answers=sample)
        return records

    def _store_reply(self, batch: Batch, reply: BatchResult) -> None:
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
            failures = [result for result in reply.results if not codec.is_answer(result)]
            self.last_failure = codec.failure_reason(failures[-1])
        if self._cache is not None:
            self._cache.put(self._cache_key, answers)
        self.done += len(batch)
        self.failed += len(batch) - len(answers)

    def _adapt_batch_size(self, texts: int) -> None:
        """Record that a batch has come back, and double the size of the next as far as the pace allows."""
        now = time.monotonic()
        size = min(2 * self._batch_size, self._traits.batch_size)
        if self._pace_start is None:  # the first batch waited for the masker to load
            self._pace_start = now
        else:
            self._texts_since_pace_start += texts
            if not self._traits.pinned:
                seconds = max(now - self._last_activity, 0.001)
                answerable_in_time = int(texts * _BATCH_SECONDS / seconds)
                size = min(size, max(self._traits.smallest_batch, answerable_in_time))
        self._batch_size = size
        self._batch_characters = min(2 * self._batch_characters, self._traits.batch_characters)
        self._last_activity = now

    def _restart(self) -> None:
        """Replace the workers after one has died, and send their batches again."""
        self._restarts += 1
        if self._restarts > _MOST_RESTARTS:
            raise MaskerError(
                f"{self.title} crashed {self._restarts} times: its process died, perhaps for lack of memory. "
                "What it had finished is kept. Mend it or close other programs, then resume."
            )
        self._pool.close()
        batches = list(self.in_flight.values())
        self.in_flight = {}
        for batch in batches:
            self._submit(batch)


def _first_batch_size(traits: Traits) -> int:
    if not traits.pinned:
        return 2 * traits.smallest_batch
    return max(_FIRST_BATCH, int((traits.per_second or 0) * _FIRST_BATCH_SECONDS))


def _first_batch_characters(traits: Traits) -> int:
    """A model's first batch of long texts is to come back as soon as one of short sentences would."""
    if not traits.pinned:
        return traits.batch_characters
    return min(_first_batch_size(traits) * SHORT_SENTENCE_CHARACTERS, traits.batch_characters)


def _timeout_seconds(traits: Traits) -> float:
    try:
        return float(os.environ.get("PIIAUDIT_TIMEOUT") or traits.timeout_seconds)
    except ValueError:
        raise InputError("PIIAUDIT_TIMEOUT must be a number of seconds, such as 1200.") from None
