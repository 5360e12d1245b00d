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
    REFUSED = enum.auto()  # the same request would fail again
    BROKEN = enum.auto()
    SLOW = enum.auto()
    THROTTLED = enum.auto()
    UNREACHABLE = enum.auto()


class RequestFailed(Exception):
    """One request gave no usable answer. The message holds no secret."""

    def __init__(self, cause: Cause, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.cause, self.retry_after = cause, retry_after


@dataclass(frozen=True)
class Pace:
    rate: float  # requests a second
    concurrency: int = 8
    timeout: float = 30
    retries: int = 3

    @property
    def longest_request(self) -> float:
        """Seconds, with every retry and wait."""
        return (self.retries + 1) * self.timeout + _THROTTLED_ATTEMPTS * LONGEST_WAIT


Send = Callable[[Sequence[str]], list[Result]]


class Sender:
    """`send` makes one request, and raises `RequestFailed`, or `MaskerError` to stop everything."""

    def __init__(self, send: Send, pace: Pace, title: str = "The service") -> None:
        self._send, self._pace, self._title = send, pace, title
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._interval = 1 / pace.rate
        self._next_turn = self._slowed = 0.0
        self._reached = self._worked = False
        self._failures_in_a_row = self._failed_texts = 0
        self._answered_at = self._idle_since = time.monotonic()
        self._last_error: RequestFailed | None = None
        self._greeted = False

    def send_all(self, batches: Sequence[Sequence[str]]) -> list[Result]:
        self._stopped.clear()
        self._answered_at += time.monotonic() - self._idle_since
        pool = ThreadPoolExecutor(self._pace.concurrency)
        try:
            # The first request has a head start, so that wrong credentials are tried only once.
            first = 0 if self._reached else 1
            sent = [pool.submit(self._deliver, batch) for batch in batches[:first]]
            wait(sent, PATIENCE / 6)
            sent += [pool.submit(self._deliver, batch) for batch in batches[first:]]
            while True:
                done, waiting = wait(sent, min(PATIENCE / 60, 1), FIRST_EXCEPTION)
                for request in done:
                    request.result()
                if not waiting:
                    return [result for request in sent for result in request.result()]
                self._watch()
        finally:
            self._stopped.set()
            # Requests that hang are left to their time-outs.
            pool.shutdown(wait=False, cancel_futures=True)
            self._idle_since = time.monotonic()

    def _watch(self) -> None:
        """Stop when the service is down, which a greeting tells from a stretch of texts that it cannot handle."""
        error, quiet = self._last_error, time.monotonic() - self._answered_at
        throttled = error is not None and error.cause is Cause.THROTTLED
        limit = max(PATIENCE, self._pace.timeout * (2 if self._worked else 1)) + 2 * self._interval
        # A quota that is counted by the minute comes back.
        if quiet > limit + (2 * LONGEST_WAIT if throttled and self._worked else 0):
            advice = "Lower the rate or wait" if throttled else "Check the service or allow a longer timeout"
            raise MaskerError(
                f"{self._title} is not answering: nothing usable came for {quiet:.0f} seconds. "
                f"{f'{error} ' if error else ''}{advice}, then resume."
            )
        if quiet > limit / 2 and not throttled and not self._greeted:
            self._greeted = True
            threading.Thread(target=self._greet, daemon=True).start()

    def _greet(self) -> None:
        with suppress(RequestFailed, MaskerError):
            if _replied(self._send(["Hello."])[0]):
                self._heard()

    def _heard(self) -> None:
        self._answered_at, self._last_error, self._greeted = time.monotonic(), None, False

    def _deliver(self, batch: Sequence[str]) -> list[Result]:
        down = self._failures_in_a_row >= _DOWN_AFTER
        try:
            results = self._request(batch, retries=0 if down else self._pace.retries, down=down)
            self._count(results)
        except BaseException:
            self._stopped.set()
            raise
        return results

    def _count(self, results: Sequence[Result]) -> None:
        failures = [result for result in results if isinstance(result, Failure)]
        with self._lock:
            if len(failures) < len(results):
                self._worked, self._failures_in_a_row = True, 0
            elif not self._stopped.is_set():
                self._failures_in_a_row = 0 if any(map(_replied, results)) else self._failures_in_a_row + 1
                self._failed_texts += len(failures)
                if not self._worked and self._failed_texts >= _HOPELESS_TEXTS:
                    raise MaskerError(f"The first {self._failed_texts:,} texts all failed. {failures[0].reason}")

    def _request(self, batch: Sequence[str], retries: int, down: bool) -> list[Result]:
        import tenacity  # slow to import, and every command reads the services' declarations

        attempts = {Cause.REFUSED: 1, Cause.THROTTLED: _THROTTLED_ATTEMPTS}
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(RequestFailed),
            stop=lambda state: (
                state.attempt_number >= attempts.get(_error(state).cause, retries + 1)
                or (not self._worked and (state.seconds_since_start or 0) >= PATIENCE)
            ),
            wait=_backoff,
            sleep=self._sleep,
            reraise=True,
        )
        try:
            return retrying(self._attempt, batch)
        except RequestFailed as error:
            if error.cause is Cause.UNREACHABLE and (down or not self._reached):
                raise MaskerError(f"{error} Check its address and the network, then resume.") from None
            if error.cause is Cause.THROTTLED and down:
                raise MaskerError(f"{error} Its quota may be used up. Lower the rate or wait, then resume.") from None
            if error.cause is Cause.SLOW and self._failures_in_a_row >= _HOPELESS_TIMEOUTS:
                raise MaskerError(f"{error} Check the service or allow a longer timeout, then resume.") from None
            # One bad text, or too many findings, must not cost the whole batch its answers.
            if len(batch) > 1 and (error.cause is Cause.REFUSED or (error.cause is Cause.BROKEN and not down)):
                half, again = len(batch) // 2, retries if error.cause is Cause.REFUSED else 0
                return self._request(batch[:half], again, down) + self._request(batch[half:], again, down)
            return [Failure(str(error))] * len(batch)

    def _attempt(self, batch: Sequence[str]) -> list[Result]:
        self._wait_for_turn()
        if self._stopped.is_set():
            return [Failure("The run was stopped.")] * len(batch)
        try:
            results = self._send(batch)
        except RequestFailed as error:
            self._last_error = error
            self._reached |= error.cause is not Cause.UNREACHABLE
            if error.cause is Cause.THROTTLED:
                self._slow_down(error.retry_after)
            raise
        with self._lock:
            self._reached = True
            if any(map(_replied, results)):
                self._heard()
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
            if now - self._slowed > 1:
                self._slowed = now
                self._interval = max(self._interval, min(2 * self._interval, 2.0))

    def _sleep(self, seconds: float) -> None:
        self._stopped.wait(seconds)


def _replied(result: Result) -> bool:
    """A reply that cannot be scored still shows that the service is up."""
    return not isinstance(result, Failure) or result.reply is not None


def _error(state: "tenacity.RetryCallState") -> RequestFailed:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, RequestFailed)
    return error


def _backoff(state: "tenacity.RetryCallState") -> float:
    doubling = FIRST_WAIT * 2 ** (state.attempt_number - 1) * random.uniform(0.5, 1)
    return float(min(max(doubling, _error(state).retry_after), LONGEST_WAIT))
