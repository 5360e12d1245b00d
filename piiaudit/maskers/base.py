"""What every masker is: a batch of texts in, spans or redacted texts out."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import NamedTuple, Protocol, runtime_checkable

from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress


class Span(NamedTuple):
    """A detection, in half-open code points, with the masker's own label."""

    start: int
    end: int
    label: str
    score: float


@dataclass(frozen=True)
class Failure:
    """The masker gave no answer for a text. Never cached, and never a hit or a miss."""

    reason: str


# A plain string is the redacted text.
Result = list[Span] | str | Failure


@dataclass(frozen=True)
class Identity:
    """Everything that can change a masker's answers. It is saved with audits, so it holds no secret."""

    kind: str
    model: str
    version: str
    options: dict[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Traits:
    """How to show a masker, read its labels and run it."""

    title: str
    # Read with `name_labels.is_person`.
    person_labels: tuple[str, ...] = (USUAL,)
    batch_size: int = 256
    # Memory that one worker process needs. None: never run more than one copy.
    worker_megabytes: int | None = None
    # One batch, the first model load included; past this the worker counts as hung.
    timeout_seconds: float = 600
    # The identity pins the behaviour, so answers may be kept between audits. Never a service or the user's code.
    pinned: bool = False
    # Short sentences that one worker reads in a second, where that is roughly known.
    per_second: float | None = None


class Masker(Protocol):
    """Construction checks the spec and is cheap. Heavy libraries load on the first `detect`."""

    @property
    def traits(self) -> Traits: ...

    def prepare(self, progress: Progress) -> Identity:
        """Bring and check what the masker needs, without loading a model or sending a text."""

    def detect(self, texts: Sequence[str]) -> list[Result]:
        """One result a text, in order. Raises `MaskerError` when going on would be pointless."""


@runtime_checkable
class Noting(Protocol):
    """A masker with something to tell the reader of its results."""

    def notes(self) -> Sequence[str]:
        """Whole sentences. Asked after `prepare` and after each batch, since loading a model may add one."""


@dataclass(frozen=True)
class Estimate:
    """What a remote run will take, shown before any text leaves the machine."""

    destination: str
    requests: int
    seconds: float
    dollars: float | None
    paid: bool


@runtime_checkable
class Remote(Protocol):
    """A masker that sends texts to a service."""

    def estimate(self, texts: Sequence[str]) -> Estimate: ...


@runtime_checkable
class Recording(Protocol):
    """A masker that was run elsewhere, and knows only the texts that it was given there."""

    def check_texts(self, texts: Iterable[str]) -> list[str]:
        """What to tell the user about texts without a result, and results without a text."""
