"""A seeded sample of messages, each with the names that the finders propose."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from piiaudit import limits
from piiaudit.corpus import languages, seeded
from piiaudit.corpus.finders import ANNOTATION, CENSUS, EXPORT, LIST, WORDING
from piiaudit.errors import InputError
from piiaudit.inputs.annotated.record import Span
from piiaudit.inputs.messages.markup import tidied
from piiaudit.inputs.messages.record import Messages
from piiaudit.messages import name_completion
from piiaudit.messages.draft import Draft
from piiaudit.messages.duplicates import DuplicateFilter
from piiaudit.messages.finders.context import mark_by_wording
from piiaudit.messages.finders.models import check_local, mark_by_models
from piiaudit.messages.finders.name_lists import NameList, mark_by_census
from piiaudit.messages.identifiers import Identifier, find_identifiers
from piiaudit.messages.metadata import MessageMetadata, names_in_addresses
from piiaudit.messages.people import MarkedWord
from piiaudit.messages.scan import Scan
from piiaudit.progress import Progress, silent

USUAL_SIZE = 300
_PAGE = 250
# Where few messages have a name, the search ends after this many characters for each template asked for.
_CHARACTERS_EACH = 3_000
_FEWEST_CHARACTERS = 900_000
_LONGEST_SEARCHED = 100_000
_IDENTIFYING = re.compile(
    r"(?i)mail|phone|tel|address|street|zip|post|ssn|card|iban|account|passport|licen|user|_id|^id|dob"
)


@dataclass(frozen=True)
class SampleOptions:
    names: Sequence[str] = ()
    # Local maskers. None: the usual model for each message's language.
    maskers: Sequence[str] | None = None
    size: int = USUAL_SIZE
    seed: int = 0


@dataclass
class MessageSample:
    total: int
    # Those with a name, and those without, in which a reviewer may still find one.
    drafts: list[Draft] = field(default_factory=list)
    empty: int = 0
    duplicates: int = 0
    finders: set[str] = field(default_factory=set)
    # The keys of every name that is known to be in the input.
    real: set[str] = field(default_factory=set)

    @property
    def read(self) -> int:
        return len(self.drafts) + self.empty + self.duplicates


def draw(
    messages: Messages, beside: MessageMetadata, search: SampleOptions, progress: Progress = silent
) -> MessageSample:
    """Messages are taken in a seeded order until enough have a name, so a large file takes no longer than a small."""
    if not 1 <= search.size <= limits.TEMPLATES:
        raise InputError(f"The sample can have 1 to {limits.TEMPLATES:,} templates, not {search.size:,}.")
    check_local(search.maskers or ())
    sample, finder = MessageSample(len(messages.texts)), _DraftBuilder(messages, beside, search, progress)
    scans: list[tuple[int, Scan, list[Identifier]]] = []
    shapes, named = DuplicateFilter(), 0
    budget = max(_FEWEST_CHARACTERS, _CHARACTERS_EACH * search.size)
    for page in _pages(messages, search.seed):
        progress(f"Looking for names: {named:,} of {search.size:,} templates", named / search.size)
        found = finder.scan([(row, text) for row, text, state in page if state == "new"])
        # Once the names are out of them, further messages turn out to be the same.
        distinct = iter(zip(found, shapes.among([_without_names(scan) for _, scan, _ in found]), strict=True))
        for _, text, state in page:
            if named == search.size:
                break
            one, is_new = next(distinct) if state == "new" else (None, False)
            budget -= len(text) * (state == "new")
            if one and is_new:
                scans.append(one)
                named += any(one[1].found)
            sample.empty += state == "empty"
            sample.duplicates += state != "empty" and not is_new
        if named == search.size or budget <= 0:
            break
    sample.drafts = finder.drafts(scans)
    sample.finders = finder.used
    sample.real = finder.known | {key for _, scan, _ in scans for key in name_completion.names_in(scan)}
    return sample


def _pages(messages: Messages, seed: int) -> Iterator[list[tuple[int, str, str]]]:
    """Rows with their text and state. A page has a bounded amount of new text."""
    order = seeded.generator(seed, "messages").permutation(len(messages.texts)).tolist()
    distinct, page, new, size = DuplicateFilter(), [], 0, 0
    for start in range(0, len(order), _PAGE):
        rows = order[start : start + _PAGE]
        # Offsets refer to annotated text as it is.
        texts = [messages.texts[row] if messages.spans else tidied(messages.texts[row]) for row in rows]
        for row, text, is_new in zip(rows, texts, distinct.among(texts), strict=True):
            state = "empty" if not text.strip() else "new" if is_new else "duplicate"
            page.append((row, text[:_LONGEST_SEARCHED] if is_new else "", state))
            new, size = new + is_new, size + len(page[-1][1])
            if new >= _PAGE // 2 or size >= _LONGEST_SEARCHED:
                yield page
                page, new, size = [], 0, 0
    yield page


def _without_names(scan: Scan) -> str:
    return " ".join("0" if found else word.text for word, found in zip(scan.words, scan.found, strict=True))


class _DraftBuilder:
    def __init__(self, messages: Messages, beside: MessageMetadata, search: SampleOptions, progress: Progress) -> None:
        self._spans, self._beside, self._search, self._progress = messages.spans, beside, search, progress
        self._own, self._export = NameList(search.names), NameList(beside.people())
        self.known = self._own.parts | self._export.parts
        self.used = {ANNOTATION} if messages.spans else {WORDING, CENSUS}
        self.used |= {name for name, names in ((LIST, self._own), (EXPORT, self._export)) if names.parts}
        # So that a short message is given a language of the whole sample, and not only of its page.
        self._spoken: Counter[str] = Counter()

    def scan(self, rows: Sequence[tuple[int, str]]) -> list[tuple[int, Scan, list[Identifier]]]:
        found = []
        for (row, text), language in zip(rows, self._languages(rows), strict=True):
            identifiers = self._identifiers(row, text)
            found.append((row, scan := Scan(text, language, identifiers), identifiers))
            self._own.mark(scan, LIST)
            if self._spans:
                for start, end in self._persons(row):
                    scan.mark(scan.within(start, end), ANNOTATION)
                continue
            self._export.mark(scan, EXPORT)
            NameList(self._beside.people(row)).mark(scan, EXPORT, expected=True)
            NameList(names_in_addresses(text)).mark(scan, WORDING)
            mark_by_wording(scan)
            mark_by_census(scan)
        if not self._spans:
            self.used |= mark_by_models([scan for _, scan, _ in found], self._search.maskers, self._progress)
        for _, scan, _ in found:
            self._complete(scan)
        return found

    def _languages(self, rows: Sequence[tuple[int, str]]) -> list[str]:
        given = [self._beside.languages[row] for row, _ in rows] if self._beside.languages else []
        codes = languages.identify([text for _, text in rows], given)
        self._spoken.update(filter(None, codes))
        return [code or max(self._spoken, key=self._spoken.__getitem__, default="") for code in codes]

    def _persons(self, row: int) -> list[tuple[int, int]]:
        spans: Sequence[Span] = self._spans[row] if self._spans else ()
        return _apart(sorted((start, end) for start, end, label in spans if label == "PERSON"))

    def _identifiers(self, row: int, text: str) -> list[Identifier]:
        found = find_identifiers(text)
        if not self._spans:
            return found
        labelled = [Identifier(a, b, "handle") for a, b, label in self._spans[row] if _IDENTIFYING.search(label)]
        kept, taken = [], self._persons(row)
        for one in (*found, *labelled):
            if not any(start < one.end and one.start < end for start, end in taken):
                kept.append(one)
                taken.append(one[:2])
        return sorted(kept)

    def _complete(self, scan: Scan) -> None:
        if not self._spans:
            name_completion.complete_names(scan)
        name_completion.repeat_names(scan, name_completion.names_in(scan), expected=not self._spans)

    def drafts(self, scans: Sequence[tuple[int, Scan, list[Identifier]]]) -> list[Draft]:
        """Whoever is plainly a person in one message is one in the others too."""
        everywhere: dict[str, set[str]] = {}
        for _, scan, _ in scans if not self._spans else ():
            for key, finders in name_completion.names_in(scan, only_sure=True).items():
                everywhere.setdefault(key, set()).update(finders & {WORDING, EXPORT, LIST})
        drafts, listed = [], self.known | set(everywhere)
        for row, scan, identifiers in scans:
            name_completion.repeat_names(scan, everywhere, expected=False)
            self._complete(scan)
            draft = Draft(
                number=row + 1,
                text=scan.text,
                marks=self._marks(row, scan),
                identifiers=tuple(identifiers),
                doubts=name_completion.doubtful_words(scan, listed),
                pairs=frozenset(scan.pairs),
                language=scan.language,
                thread=self._beside.thread(row),
                kinds=self._beside.kinds(row),
                seed=self._search.seed,
            )
            drafts.append(draft.cut())
        return drafts

    def _marks(self, row: int, scan: Scan) -> tuple[MarkedWord, ...]:
        exact = self._persons(row)
        inside = {place for start, end in exact for place in scan.within(start, end)}
        words = (
            MarkedWord(word.start, word.end, frozenset(finders))
            for place, (word, finders) in enumerate(zip(scan.words, scan.found, strict=True))
            if finders and place not in inside
        )
        return tuple(sorted((*words, *(MarkedWord(*span, frozenset([ANNOTATION])) for span in exact))))


def _apart(spans: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Overlapping spans are one name."""
    merged: list[tuple[int, int]] = []
    for start, end in spans:
        if merged and start < merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged
