"""The base class, options and error messages that every masker which calls a service shares."""

import importlib.util
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Identity, RemoteEstimate, Result, Traits
from piiaudit.maskers.offset_warnings import OffsetWarnings
from piiaudit.maskers.options import LABELS, Number, Option, Text
from piiaudit.maskers.registry import kind_of
from piiaudit.maskers.remote.sender import Cause, Pace, RequestFailed, Sender
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress

VERSION = Text(
    "version",
    label="Version label",
    help="A service keeps its address when it gets a new release. This label tells the releases apart in the results.",
    placeholder="Such as 2026-01",
    visitor=True,
)
RATE = Number("rate", low=0.01, high=100_000, label="Requests a second", help="The most that are sent in a second.")
CONCURRENCY = Number("concurrency", low=1, high=64, help="Requests at once.")
TIMEOUT = Number(
    "timeout", low=0.1, high=3600, label="Time-out in seconds", help="How long to wait for the answer to one request."
)
RETRIES = Number("retries", high=10, help="Further tries after a server error, a time-out or a lost connection.")
PRICE = Number("price", help="Dollars for 1,000 texts.")
ENDPOINT = Text("endpoint", label="Endpoint", help="The service's address.", placeholder="The usual one")

# Under Google's 0.5 MB and Azure's 1 MB, and under the 1 MB that web servers often allow.
_MAX_REQUEST_BYTES = 300_000
# A guess at one round trip, for the estimate only.
_USUAL_LATENCY = 0.2
# Answers are stored after about this long, so little that was paid for is lost when a run is stopped.
_SECONDS_PER_BATCH = 5


class Service(ABC):
    """A masker that calls a service. A subclass makes one request in `send`; this batches, paces and retries."""

    _connected: bool
    _sender: Sender

    def __init__(
        self,
        spec: Spec,
        *,
        title: str,
        pace: Pace,
        per_request: int,
        price: float | None,
        labels: tuple[str, ...] = (USUAL,),
    ) -> None:
        self.pace = Pace(
            rate=RATE.with_default(pace.rate).of(spec),
            concurrency=int(CONCURRENCY.with_default(pace.concurrency).of(spec)),
            timeout=TIMEOUT.with_default(pace.timeout).of(spec),
            retries=int(RETRIES.with_default(pace.retries).of(spec)),
        )
        self.price = PRICE.of(spec) if PRICE.name in spec.options else price
        self.paid = kind_of(spec).paid or bool(self.price)
        self.version = VERSION.of(spec)
        self.per_request = per_request
        requests = max(self.pace.concurrency, min(int(self.pace.rate * _SECONDS_PER_BATCH), 128))
        batch_size = max(per_request, min(per_request * requests, 4096))
        rounds = math.ceil(requests / self.pace.concurrency) + 1
        self.traits = Traits(
            title=f"{title} ({self.version})" if self.version else title,
            person_labels=LABELS.of(spec) or labels,
            batch_size=batch_size,
            # Every request has its own time-out, so this is only a last resort.
            timeout_seconds=rounds * self.pace.longest_request + 2 * batch_size / self.pace.rate,
            # Enough to keep every connection busy.
            batch_characters=self.pace.concurrency * 4 * _MAX_REQUEST_BYTES,
        )
        self._offset_warnings = OffsetWarnings(self.traits.title)
        self._reset_connection()

    @abstractmethod
    def prepare(self, progress: Progress) -> Identity: ...

    @abstractmethod
    def destination(self) -> str:
        """Say where the texts go, without any secret."""

    @abstractmethod
    def units(self, batch: Sequence[str]) -> float:
        """Return how many times the price one request costs."""

    @abstractmethod
    def connect(self) -> None:
        """Read the credentials and make the client."""

    @abstractmethod
    def send(self, batch: Sequence[str]) -> list[Result]:
        """Make one request. Raises `RequestFailed` if it failed, or `MaskerError` to stop the run."""

    def detect(self, texts: Sequence[str]) -> list[Result]:
        try:
            if not self._connected:
                self.connect()
                self._connected = True
            answers = iter(self._sender.send_all(list(self._batches(texts))))
        except MaskerError:
            # The app keeps its maskers, and the user may mend the credentials and press the button again.
            self._reset_connection()
            raise
        results = [next(answers) if text.strip() else [] for text in texts]
        self._offset_warnings.observe(texts, results)
        return results

    def notes(self) -> list[str]:
        return self._offset_warnings.notes()

    def estimate(self, texts: Sequence[str]) -> RemoteEstimate:
        batches = list(self._batches(texts))
        rate = min(self.pace.rate, self.pace.concurrency / _USUAL_LATENCY)
        dollars = None if self.price is None else self.price * sum(map(self.units, batches))
        return RemoteEstimate(self.destination(), len(batches), len(batches) / rate, dollars, self.paid)

    def _reset_connection(self) -> None:
        self._connected = False
        self._sender = Sender(self.send, self.pace, self.traits.title)

    def _batches(self, texts: Sequence[str]) -> Iterator[list[str]]:
        """Group the texts into requests. Services refuse blank ones, in which there is nothing to find anyway."""
        batch: list[str] = []
        batch_bytes = 0
        for text in filter(str.strip, texts):
            size = len(text.encode(errors="replace"))
            if batch and (len(batch) == self.per_request or batch_bytes + size > _MAX_REQUEST_BYTES):
                yield batch
                batch = []
                batch_bytes = 0
            batch.append(text)
            batch_bytes += size
        if batch:
            yield batch


def cloud_options(pace: Pace, price: float, unit: str) -> tuple[Option[Any], ...]:
    """Return the options that every cloud service takes, with this one's defaults."""
    return (
        VERSION,
        RATE.with_default(pace.rate),
        TIMEOUT.with_default(pace.timeout),
        replace(
            PRICE, default=price, label=f"Dollars for {unit}", help=f"Dollars for {unit}, at list price by default."
        ),
        CONCURRENCY.with_default(pace.concurrency),
        RETRIES.with_default(pace.retries),
        replace(LABELS, label=""),
    )


def require_extra(title: str, extra: str, module: str) -> None:
    """Raise `MaskerError` unless the service's SDK is installed."""
    try:
        installed = importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:
        installed = False
    if not installed:
        raise MaskerError(
            f"{title} needs the '{extra}' extra. In the project's folder, run: pip install \".[{extra}]\""
        )


def status_error(title: str, status: int, detail: str, advice: str, retry_after: str | None = None) -> Exception:
    """Return the exception for an HTTP status: one that stops the run, or one that fails a request.

    `advice` says how to mend the credentials.
    """
    answer = f"HTTP {status}: {detail.rstrip('.')}" if detail else f"HTTP {status}"
    if status in (401, 402, 403, 407):
        return MaskerError(f"{title} rejected the credentials ({answer}). {advice}")
    if 300 <= status < 400:
        return MaskerError(
            f"{title} redirects elsewhere (HTTP {status}), which is not followed. Give the final address."
        )
    if status in (404, 405):
        return MaskerError(f"{title} has no such service at this address ({answer}). Check the address.")
    if status == 429:
        cause = Cause.THROTTLED
    elif status >= 500 or status == 408:
        cause = Cause.BROKEN
    else:
        cause = Cause.REFUSED
    return RequestFailed(cause, f"{title} answered {answer}.", _retry_after_seconds(retry_after))


def unreachable(title: str, destination: str, detail: str) -> RequestFailed:
    """Describe a request for which no connection could be made."""
    return RequestFailed(Cause.UNREACHABLE, f"{title} could not be reached at {destination} ({detail}).")


def timed_out(title: str, seconds: float) -> RequestFailed:
    """Describe a request that was not answered in time."""
    return RequestFailed(Cause.SLOW, f"{title} gave no answer within {seconds:g} seconds.")


def unreadable(title: str, error: BaseException) -> RequestFailed:
    """Describe a reply that cannot be read. Only the error's type is named, since its message may quote a text."""
    return RequestFailed(Cause.BROKEN, f"{title} gave an answer that cannot be read ({type(error).__name__}).")


def _retry_after_seconds(retry_after: str | None) -> float:
    """The header holds either seconds or a date."""
    if not retry_after:
        return 0.0
    try:
        if retry_after.replace(".", "", 1).isdigit():
            return float(retry_after)
        return max(0.0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return 0.0
