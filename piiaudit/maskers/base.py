"""The protocol that every masker follows: it takes a batch of texts, and returns spans or redacted texts.

The smaller protocols describe what only some maskers can do. Callers test for them with `isinstance`.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import NamedTuple, Protocol, runtime_checkable

from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress

_MAX_MODELS = 20
# The length of the sentences that maskers' speeds and batch sizes are given for.
SHORT_SENTENCE_CHARACTERS = 70


class Span(NamedTuple):
    """One thing that a masker detected. Offsets count code points, the end is excluded, and the label is its own."""

    start: int
    end: int
    label: str
    score: float


@dataclass(frozen=True)
class Failure:
    """The masker gave no usable answer for a text, which then counts as neither hidden nor missed.

    A failure without a `reply` is never cached, so the text is tried again.
    """

    reason: str
    # What a model said instead. That is its answer: asking until it says something usable would flatter it.
    # The reason then quotes nothing, so that it can be shown without names.
    reply: str | None = None


# A plain string is the redacted text.
Result = list[Span] | str | Failure


@dataclass(frozen=True)
class Identity:
    """An identity lists everything that can change a masker's answers. It is saved, so it holds no secret."""

    kind: str
    model: str
    version: str
    options: dict[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """Return the hash under which this masker's answers are cached."""
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Traits:
    """Traits tell the rest of the program how to show a masker, read its labels and run it."""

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
    # A batch ends before it has more characters than this, since a model's time and memory follow them.
    batch_characters: int = 250_000


class Masker(Protocol):
    """A masker finds personal details in texts.

    Building one checks its spec and is cheap. Heavy libraries load on the first `detect`.
    """

    @property
    def traits(self) -> Traits: ...

    def prepare(self, progress: Progress) -> Identity:
        """Download and check what the masker needs, without loading a model or sending a text."""

    def detect(self, texts: Sequence[str]) -> list[Result]:
        """Return one result for each text, in order. Raises `MaskerError` when going on would be pointless."""


@runtime_checkable
class HasNotes(Protocol):
    """A masker with something to tell the reader of its results."""

    def notes(self) -> Sequence[str]:
        """Return whole sentences. It is asked after `prepare` and each batch, since loading a model may add one."""


@runtime_checkable
class HasDenyList(Protocol):
    """A masker that may hide whatever is on a list."""

    def denied(self) -> Sequence[str]:
        """Return the entries of its deny lists."""


@dataclass(frozen=True)
class RemoteEstimate:
    """An estimate says what a remote run will take. It is shown before any text leaves the machine."""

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

    def estimate(self, texts: Sequence[str]) -> RemoteEstimate:
        """Work out the requests, time and cost that these texts would take, without sending any."""


@dataclass(frozen=True)
class Usage:
    """Usage adds up the tokens and the model names that a server reported with its replies."""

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
            tuple(dict.fromkeys(self.models + other.models))[:_MAX_MODELS],
        )


class Prices(NamedTuple):
    """A language model's prices are in dollars for a million tokens, sent and received."""

    input: float
    output: float

    def dollars(self, input_tokens: int, output_tokens: int) -> float:
        return (self.input * input_tokens + self.output * output_tokens) / 1e6


@runtime_checkable
class Metered(Protocol):
    """A masker that is paid by the token."""

    prices: Prices | None

    def take_usage(self) -> Usage:
        """Return the usage since the last call, and start counting again."""


@runtime_checkable
class NonDeterministic(Protocol):
    """A masker that may answer the same text differently."""

    def repeats(self, texts: int) -> int:
        """Return how many of a run's texts to ask twice."""


@runtime_checkable
class Precomputed(Protocol):
    """A masker that was run elsewhere, and knows only the texts that it was given there."""

    def check_texts(self, texts: Iterable[str]) -> list[str]:
        """Return warnings about texts that have no result, and results that have no text."""
