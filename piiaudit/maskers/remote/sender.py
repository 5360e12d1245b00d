"""Send requests side by side, at a set pace, and try again when that can help."""

import enum
import random
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Failure, Result

if TYPE_CHECKING:
    import tenacity

# Seconds without one usable answer, after which the run stops.
PATIENCE = 60.0
FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0
_THROTTLED_ATTEMPTS = 8
# After this many requests in a row have failed, the service counts as down.
_DOWN_AFTER = 5
# Going on would only waste time and money after this many time-outs in a row, or failed texts before any answer.
_HOPELESS_TIMEOUTS = 50
_HOPELESS_TEXTS = 500


class Cause(enum.Enum):
    """The cause of a failed request decides whether and how it is tried again."""

    REFUSED = enum.auto()  # the same request would fail again
    BROKEN = enum.auto()  # a server error, or a reply that cannot be read
    SLOW = enum.auto()  # a time-out
    THROTTLED = enum.auto()
    UNREACHABLE = enum.auto()


class RequestFailed(Exception):
    """One request gave no usable answer. The message holds no secret."""

    def __init__(self, cause: Cause, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.cause = cause
        self.retry_after = retry_after


@dataclass(frozen=True)
class Pace:
    """The pace says how fast a service is called, and how long and how often a request is tried."""

    rate: float  # requests a second
    concurrency: int = 8
    timeout: float = 30
    retries: int = 3

    @property
    def longest_request(self) -> float:
        """Return the most seconds that one request can take, with every retry and wait."""
        return (self.retries + 1) * self.timeout + _THROTTLED_ATTEMPTS * LONGEST_WAIT


Send = Callable[[Sequence[str]], list[Result]]


class Sender:
    """Sends batches from several threads, slows down when throttled, and stops when the service is down.

    `send` makes one request. It raises `RequestFailed` if that one failed, or `MaskerError` to stop everything.
    """

    def __init__(self, send: Send, pace: Pace, title: str = "The service") -> None:
        self._send = send
        self._pace = pace
        self._title = title
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._interval = 1 / pace.rate
        self._next_turn = 0.0
        self._slowed_at = 0.0
        self._reached = False  # the service has responded, if only with an error
        self._worked = False  # it has given a result that can be scored
        self._failures_in_a_row = 0
        self._failed_texts = 0
        self._answered_at = self._idle_since = time.monotonic()
        self._last_error: RequestFailed | None = None
        self._probed = False

    def send_all(self, batches: Sequence[Sequence[str]]) -> list[Result]:
        """Return one result for each text of each batch, in order."""
        self._stopped.clear()
        # The time between two calls is not the service's silence.
        self._answered_at += time.monotonic() - self._idle_since
        pool = ThreadPoolExecutor(self._pace.concurrency)
        try:
            # The first request has a head start, so that wrong credentials are tried only once.
            head_start = 0 if self._reached else 1
            futures = [pool.submit(self._send_batch, batch) for batch in batches[:head_start]]
            wait(futures, PATIENCE / 6)
            futures += [pool.submit(self._send_batch, batch) for batch in batches[head_start:]]
            while True:
                done, waiting = wait(futures, min(PATIENCE / 60, 1), FIRST_EXCEPTION)
                for future in done:
                    future.result()
                if not waiting:
                    return [result for future in futures for result in future.result()]
                self._stop_if_silent()
        finally:
            self._stopped.set()
            # Requests that hang are left to their time-outs.
            pool.shutdown(wait=False, cancel_futures=True)
            self._idle_since = time.monotonic()

    def _stop_if_silent(self) -> None:
        """Stop when the service is down. A probe tells that from a stretch of texts that it cannot handle."""
        error = self._last_error
        throttled = error is not None and error.cause is Cause.THROTTLED
        silent_seconds = time.monotonic() - self._answered_at
        limit = self._silence_limit(throttled)
        if silent_seconds > limit:
            last_error = f"{error} " if error else ""
            advice = "Lower the rate or wait" if throttled else "Check the service or allow a longer timeout"
            raise MaskerError(
                f"{self._title} is not answering: nothing usable came for {silent_seconds:.0f} seconds. "
                f"{last_error}{advice}, then resume."
            )
        if silent_seconds > limit / 2 and not throttled and not self._probed:
            self._probed = True
            threading.Thread(target=self._probe, daemon=True).start()

    def _silence_limit(self, throttled: bool) -> float:
        """Return how many seconds may pass without a usable answer. A service that has worked gets longer."""
        timeouts = 2 if self._worked else 1
        limit = max(PATIENCE, self._pace.timeout * timeouts) + 2 * self._interval
        if throttled and self._worked:
            limit += 2 * LONGEST_WAIT  # a quota that is counted by the minute comes back
        return limit

    def _probe(self) -> None:
        with suppress(RequestFailed, MaskerError):
            if _replied(self._send(["Hello."])[0]):
                self._record_answer()

    def _record_answer(self) -> None:
        self._answered_at = time.monotonic()
        self._last_error = None
        self._probed = False

    def _send_batch(self, batch: Sequence[str]) -> list[Result]:
        down = self._failures_in_a_row >= _DOWN_AFTER
        try:
            results = self._request(batch, retries=0 if down else self._pace.retries, down=down)
            self._record_results(results)
        except BaseException:
            self._stopped.set()
            raise
        return results

    def _record_results(self, results: Sequence[Result]) -> None:
        failures = [result for result in results if isinstance(result, Failure)]
        with self._lock:
            if len(failures) < len(results):
                self._worked = True
                self._failures_in_a_row = 0
            elif not self._stopped.is_set():
                self._failures_in_a_row = 0 if any(map(_replied, results)) else self._failures_in_a_row + 1
                self._failed_texts += len(failures)
                if not self._worked and self._failed_texts >= _HOPELESS_TEXTS:
                    raise MaskerError(f"The first {self._failed_texts:,} texts all failed. {failures[0].reason}")

    def _request(self, batch: Sequence[str], retries: int, down: bool) -> list[Result]:
        """Send a batch, and halve it if it fails, so that one bad text or too many findings spoil no other answer."""
        try:
            return self._send_with_retries(batch, retries)
        except RequestFailed as error:
            self._stop_if_hopeless(error, down)
            halving_may_help = error.cause is Cause.REFUSED or (error.cause is Cause.BROKEN and not down)
            if len(batch) <= 1 or not halving_may_help:
                return [Failure(str(error))] * len(batch)
            half = len(batch) // 2
            retries_left = retries if error.cause is Cause.REFUSED else 0
            return self._request(batch[:half], retries_left, down) + self._request(batch[half:], retries_left, down)

    def _send_with_retries(self, batch: Sequence[str], retries: int) -> list[Result]:
        import tenacity  # slow to import, and every command reads the services' declarations

        attempts_by_cause = {Cause.REFUSED: 1, Cause.THROTTLED: _THROTTLED_ATTEMPTS}

        def should_stop(state: tenacity.RetryCallState) -> bool:
            if state.attempt_number >= attempts_by_cause.get(_error_of(state).cause, retries + 1):
                return True
            return not self._worked and (state.seconds_since_start or 0) >= PATIENCE

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(RequestFailed),
            stop=should_stop,
            wait=_backoff,
            sleep=self._sleep,
            reraise=True,
        )
        return retrying(self._attempt, batch)

    def _stop_if_hopeless(self, error: RequestFailed, down: bool) -> None:
        if error.cause is Cause.UNREACHABLE and (down or not self._reached):
            raise MaskerError(f"{error} Check its address and the network, then resume.") from None
        if error.cause is Cause.THROTTLED and down:
            raise MaskerError(f"{error} Its quota may be used up. Lower the rate or wait, then resume.") from None
        if error.cause is Cause.SLOW and self._failures_in_a_row >= _HOPELESS_TIMEOUTS:
            raise MaskerError(f"{error} Check the service or allow a longer timeout, then resume.") from None

    def _attempt(self, batch: Sequence[str]) -> list[Result]:
        self._wait_for_turn()
        if self._stopped.is_set():
            return [Failure("The run was stopped.")] * len(batch)
        try:
            results = self._send(batch)
        except RequestFailed as error:
            self._last_error = error
            if error.cause is not Cause.UNREACHABLE:
                self._reached = True
            if error.cause is Cause.THROTTLED:
                self._slow_down(error.retry_after)
            raise
        with self._lock:
            self._reached = True
            if any(map(_replied, results)):
                self._record_answer()
            # After being throttled, creep back to the full rate.
            self._interval = max(1 / self._pace.rate, self._interval * 0.98)
        return results

    def _wait_for_turn(self) -> None:
        while not self._stopped.is_set():
            with self._lock:
                now = time.monotonic()
                if now >= self._next_turn:
                    self._next_turn = now + self._interval
                    return
                pause = self._next_turn - now
            self._sleep(pause)

    def _slow_down(self, retry_after: float) -> None:
        """Halve the rate for every thread, but only once for the requests of one burst."""
        with self._lock:
            now = time.monotonic()
            self._next_turn = max(self._next_turn, now + min(retry_after, LONGEST_WAIT))
            if now - self._slowed_at > 1:
                self._slowed_at = now
                self._interval = max(self._interval, min(2 * self._interval, 2.0))

    def _sleep(self, seconds: float) -> None:
        self._stopped.wait(seconds)


def _replied(result: Result) -> bool:
    """A reply that cannot be scored still shows that the service is up."""
    return not isinstance(result, Failure) or result.reply is not None


def _error_of(state: "tenacity.RetryCallState") -> RequestFailed:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, RequestFailed)
    return error


def _backoff(state: "tenacity.RetryCallState") -> float:
    doubling = FIRST_WAIT * 2 ** (state.attempt_number - 1) * random.uniform(0.5, 1)
    return float(min(max(doubling, _error_of(state).retry_after), LONGEST_WAIT))
