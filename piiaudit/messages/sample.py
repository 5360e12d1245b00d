"""This step draws a seeded sample of the messages, without near-duplicates, and makes a draft of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

from piiaudit import limits
from piiaudit.corpus import seeded
from piiaudit.errors import InputError
from piiaudit.inputs.messages.markup import tidied
from piiaudit.inputs.messages.record import Messages
from piiaudit.messages.draft import Draft
from piiaudit.messages.draft_builder import DraftBuilder
from piiaudit.messages.duplicates import DuplicateFilter
from piiaudit.messages.finders.models import check_local
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.messages.scan import Scan
from piiaudit.progress import Progress, silent

USUAL_SIZE = 300
_COMPARED_AT_ONCE = 250
_PAGE_SIZE = 125
_PAGE_CHARACTERS = 100_000
# Where few messages have a name, the search ends once this many messages and this many characters, for each template
# asked for, have given none. Messages that give a template cost nothing, however long they are.
_FRUITLESS_MESSAGES = 3
_FRUITLESS_CHARACTERS = 3_000


@dataclass(frozen=True)
class SampleOptions:
    """These options say how many templates to make, and with which list and maskers to look for names."""

    names: Sequence[str] = ()
    # Local maskers. None: the usual model for each message's language.
    maskers: Sequence[str] | None = None
    size: int = USUAL_SIZE
    seed: int = 0


@dataclass
class MessageSample:
    """A sample has the drafts of the messages that were taken, and counts those that were passed over."""

    total: int
    # Those with a name, and those without, in which a reviewer may still find one.
    drafts: list[Draft] = field(default_factory=list)
    empty: int = 0
    unreadable: int = 0
    duplicates: int = 0
    too_long: int = 0
    too_crowded: int = 0
    finders: set[str] = field(default_factory=set)
    # The keys of every name that the list, a column or a header gives.
    real_name_keys: set[str] = field(default_factory=set)

    @property
    def read(self) -> int:
        """Return how many of the file's messages were looked at."""
        return len(self.drafts) + self.empty + self.unreadable + self.duplicates + self.too_long + self.too_crowded


class _Message(NamedTuple):
    row: int
    text: str
    is_duplicate: bool

    @property
    def is_empty(self) -> bool:
        return not self.text.strip()

    @property
    def is_too_long(self) -> bool:
        return len(self.text) > limits.TEMPLATE_CHARACTERS

    @property
    def is_searched(self) -> bool:
        return not (self.is_empty or self.is_too_long or self.is_duplicate)


def sample_messages(
    messages: Messages, metadata: MessageMetadata, options: SampleOptions, progress: Progress = silent
) -> MessageSample:
    """Take messages in a seeded order until enough have a name, so a large file takes no longer than a small one."""
    if not 1 <= options.size <= limits.TEMPLATES:
        raise InputError(f"The sample can have 1 to {limits.TEMPLATES:,} templates, not {options.size:,}.")
    check_local(options.maskers or ())
    builder = DraftBuilder(
        messages, metadata, names=options.names, maskers=options.maskers, seed=options.seed, progress=progress
    )
    sample = MessageSample(total=len(messages.texts))
    scans: dict[int, Scan] = {}
    named: set[int] = set()
    fruitless: list[int] = []
    duplicates = DuplicateFilter()
    for page in _pages(messages, options.seed):
        progress(f"Looking for names: {len(named):,} of {options.size:,} templates", len(named) / options.size)
        texts = {message.row: message.text for message in page if message.is_searched}
        distinct = _distinct_but_for_names(builder.scan(texts), duplicates)
        for message in page:
            if len(named) == options.size:
                break
            if message.row not in distinct:
                _count_left_out(sample, message, is_unreadable=message.row in messages.unread)
                continue
            draft = builder.draft(message.row, distinct[message.row])
            if len(draft.people) > limits.MESSAGE_PEOPLE:
                sample.too_crowded += 1
                continue
            scans[message.row] = draft.found
            if draft.audited:
                named.add(message.row)
        fruitless += [len(text) for row, text in texts.items() if row not in named]
        if len(named) == options.size or _has_searched_enough(fruitless, options.size):
            break
    sample.drafts = builder.drafts(scans)
    sample.finders = builder.finders_used
    sample.real_name_keys = set(builder.known_keys)
    return sample


def _count_left_out(sample: MessageSample, message: _Message, *, is_unreadable: bool) -> None:
    if is_unreadable:
        sample.unreadable += 1
    elif message.is_empty:
        sample.empty += 1
    elif message.is_too_long:
        sample.too_long += 1
    else:
        sample.duplicates += 1


def _has_searched_enough(fruitless_lengths: list[int], size: int) -> bool:
    """Say whether to give up on a sample of this size, from the lengths of the messages that gave no template."""
    size = max(size, USUAL_SIZE)
    has_enough_messages = len(fruitless_lengths) >= _FRUITLESS_MESSAGES * size
    return has_enough_messages and sum(fruitless_lengths) >= _FRUITLESS_CHARACTERS * size


def _pages(messages: Messages, seed: int) -> Iterator[list[_Message]]:
    """Yield the messages in pages, each of which has a bounded amount of new text."""
    page: list[_Message] = []
    new_messages = 0
    characters = 0
    for message in _shuffled(messages, seed):
        page.append(message)
        if message.is_searched:
            new_messages += 1
            characters += len(message.text)
        if new_messages >= _PAGE_SIZE or characters >= _PAGE_CHARACTERS:
            yield page
            page = []
            new_messages = 0
            characters = 0
    yield page


def _shuffled(messages: Messages, seed: int) -> Iterator[_Message]:
    order = seeded.generator(seed, "messages").permutation(len(messages.texts)).tolist()
    duplicates = DuplicateFilter()
    for start in range(0, len(order), _COMPARED_AT_ONCE):
        rows = order[start : start + _COMPARED_AT_ONCE]
        # Offsets refer to annotated text as it is.
        texts = [messages.texts[row] if messages.spans else tidied(messages.texts[row]) for row in rows]
        # A message that is left out for its length must not make a shorter one a duplicate.
        compared = [text if len(text) <= limits.TEMPLATE_CHARACTERS else "" for text in texts]
        for row, text, is_new in zip(rows, texts, duplicates.admit(compared), strict=True):
            yield _Message(row, text, is_duplicate=not is_new)


def _distinct_but_for_names(scans: dict[int, Scan], duplicates: DuplicateFilter) -> dict[int, Scan]:
    """Leave out the messages that turn out to be duplicates once the names are out of them."""
    is_new = duplicates.admit([_without_names(scan) for scan in scans.values()])
    return dict(compress(scans.items(), is_new))


def _without_names(scan: Scan) -> str:
    return " ".join("0" if finders else word.text for word, finders in zip(scan.words, scan.marks, strict=True))
