"""What every masker is: a batch of texts in, spans or redacted texts out."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import NamedTuple, Protocol, runtime_checkable

from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress

_MOST_MODELS = 20


class Span(NamedTuple):
    """A detection, in half-open code points, with the masker's own label."""

    start: int
    end: int
    label: str
    score: float


@dataclass(frozen=True)
class Failure:
    """No usable answer for a text, so never a hit or a miss. Without a `reply`, never cached and tried again."""

    reason: str
    # What a model said instead. That is its answer: asking until it says something usable would flatter it.
    # The reason then quotes nothing, so that it can be shown without names.
    reply: str | None = None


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
    # The batches of a masker that is not pinned follow its pace, down to this size.
    smallest_batch: int = 10
    # What a language model is told. It is saved with the audit.
    prompt: str = ""


class Masker(Protocol):
    """Construction checks the spec and is cheap. Heavy libraries load on the first `detect`."""

    @property
    def traits(self) -> Traits: ...

    def prepare(self, progress: Progress) -> Identity:
        """Bring and check what the masker needs, without loading a model or sending a text."""

    def detect(self, texts: Sequence[str]) -> list[Result]:
        """One result a text, in order. Raises `MaskerError` when going on would be pointless."""


@runtime_checkable
class HasNotes(Protocol):
    """A masker with something to tell the reader of its results."""

    def notes(self) -> Sequence[str]:
        """Whole sentences. Asked after `prepare` and after each batch, since loading a model may add one."""


@runtime_checkable
class HasDenyList(Protocol):
    """A masker that may hide whatever is on a list."""

    def denied(self) -> Sequence[str]: ...


@dataclass(frozen=True)
class RemoteEstimate:
    """What a remote run will take, shown before any text leaves the machine."""

    destination: str
    requests: int
    seconds: float
    dollars: float | None
    paid: bool
    tokens: int | None = None
    # Further requests that a run makes, for the texts that it asks twice. They are not in the figures above.
    repeats: int = 0


@runtime_checkable
class Remote(Protocol):
    """A masker that sends texts to a service."""

    def estimate(self, texts: Sequence[str]) -> RemoteEstimate: ...


@dataclass(frozen=True)
class Usage:
    """What a server said about its own replies."""

    replies: int = 0
    # The replies that came with their tokens.
    counted: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    models: tuple[str, ...] = ()

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.replies + other.replies,
            self.counted + other.counted,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            tuple(dict.fromkeys(self.models + other.models))[:_MOST_MODELS],
        )


class Prices(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float

    def dollars(self, input_tokens: int, output_tokens: int) -> float:
        return (self.input * input_tokens + self.output * output_tokens) / 1e6


@runtime_checkable
class Metered(Protocol):
    """A masker that is paid by the token."""

    prices: Prices | None

    def take_usage(self) -> Usage:
        """Since the last call."""


@runtime_checkable
class NonDeterministic(Protocol):
    """A masker that may answer the same text differently."""

    def repeats(self, texts: int) -> int:
        """How many of a run's texts to ask twice."""


@runtime_checkable
class Precomputed(Protocol):
    """A masker that was run elsewhere, and knows only the texts that it was given there."""

    def check_texts(self, texts: Iterable[str]) -> list[str]:
        """What to tell the user about texts without a result, and results without a text."""
