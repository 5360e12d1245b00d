"""This step runs all the finders over sampled messages, and makes a draft of each."""

import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from piiaudit.corpus import languages
from piiaudit.corpus.finders import ANNOTATION, CENSUS, WORDING
from piiaudit.corpus.matcher.escapes import DecodedText, decode
from piiaudit.corpus.matcher.spelling import fold, is_unspaced
from piiaudit.corpus.matcher.vocabulary import bearers
from piiaudit.inputs.messages.record import PERSON_LABEL, Messages
from piiaudit.messages.draft import Draft
from piiaudit.messages.finders.census import mark_by_census
from piiaudit.messages.finders.context import mark_by_wording
from piiaudit.messages.finders.known_people import FoundNames, KnownPeople, mark_repeats, marked_names, people_in_cells
from piiaudit.messages.finders.models import entity_kind, mark_by_models
from piiaudit.messages.identifiers import Identifier, find_identifiers
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.messages.name_completion import complete_names
from piiaudit.messages.scan import SampleVocabulary, Scan
from piiaudit.messages.word_lists import zipf
from piiaudit.messages.words import words_of
from piiaudit.progress import Progress

# The labels in annotated text whose spans get invented values.
_IDENTIFYING = re.compile(
    r"(?i)mail|phone|tel|address|street|zip|post|ssn|card|iban|account|passport|licen|user|_id|^id|dob"
)


class DraftBuilder:
    """A draft builder finds the names in one file's messages, which go by their rows.

    Call `scan` for each page of messages, and then `drafts` once for all that are taken. In annotated text, only the
    annotations and the people who are known mark names.
    """

    def __init__(
        self,
        messages: Messages,
        metadata: MessageMetadata,
        *,
        names: Sequence[str],
        maskers: Sequence[str] | None,
        seed: int,
        progress: Progress,
    ) -> None:
        self._annotations = messages.spans
        self._metadata = metadata
        self._maskers = maskers
        self._seed = seed
        self._progress = progress
        self._known = KnownPeople(names, metadata.all_people())
        self.finders_used = self._known.finders | ({ANNOTATION} if self._annotations else {WORDING, CENSUS})
        self._originals: dict[int, tuple[str, DecodedText]] = {}
        self._vocabulary = SampleVocabulary()

    @property
    def known_keys(self) -> Collection[str]:
        """The keys in the names that the list, the columns and the headers have given so far."""
        return self._known.keys

    def scan(self, texts: dict[int, str]) -> dict[int, Scan]:
        """Mark the names in each of these messages, from what that message and the known people tell."""
        self._originals.update({row: (text, decode(text, self._is_rather_a_word)) for row, text in texts.items()})
        decoded = {row: self._originals[row][1].text for row in texts}
        scans = {}
        for (row, text), language in zip(decoded.items(), self._languages(decoded), strict=True):
            scans[row] = Scan(text, language, self._identifiers(row, text), self._vocabulary)
            self._vocabulary.add_words(scans[row])
        if not self._annotations:
            self._mark_by_finders(list(scans.values()))
        self._known.mark(list(scans.values()), [self._metadata.people_of(row) for row in scans])
        for row, scan in scans.items():
            self._mark_annotations(row, scan)
            self._complete(scan)
        return scans

    def drafts(self, scans: dict[int, Scan]) -> list[Draft]:
        """Make a draft of each message. Whoever the wording gives away in one is first marked in the others too."""
        by_wording = {word for scan in scans.values() for word, by in marked_names(scan).items() if WORDING in by}
        certain_names = FoundNames(dict.fromkeys(filter(_is_written_as_name, by_wording), (WORDING,)))
        for scan in scans.values():
            certain_names.mark(scan, expected=False)
            self._complete(scan)
        return [self.draft(row, scan) for row, scan in scans.items()]

    def draft(self, row: int, scan: Scan) -> Draft:
        """Make a draft of one scanned message, as it is marked so far."""
        original, decoded = self._originals[row]
        return Draft(
            number=row + 1,
            original=original,
            decoded=decoded,
            found=scan,
            annotated=tuple(self._annotated_people(row)),
            own_keys=_keys_in(self._metadata.own_people_of(row)),
            staff_keys=_keys_in(self._metadata.staff_of(row)),
            thread=self._metadata.thread(row),
            kinds=self._metadata.kinds(row),
            seed=self._seed,
        )

    def _is_rather_a_word(self, word: str, rest: str) -> bool:
        r"""Say whether `\nancy` or `\temp` is a backslash and a word, and not an escape and the rest."""

        def familiarity(text: str) -> tuple[bool, float, int]:
            return fold(text) in self._known.keys, zipf(text, "en"), bearers(fold(text))

        return rest.islower() and familiarity(word) > familiarity(rest)

    def _languages(self, texts: dict[int, str]) -> list[str]:
        given = [self._metadata.languages[row] for row in texts] if self._metadata.languages else []
        codes = languages.identify(list(texts.values()), given)
        counts = self._vocabulary.languages
        counts.update(code for code in codes if code)
        # A short message is given a language of the whole sample, and not only of its page.
        commonest = max(counts, key=lambda code: counts[code], default="")
        return [code or commonest or languages.guess(text) for code, text in zip(codes, texts.values(), strict=True)]

    def _identifiers(self, row: int, text: str) -> list[Identifier]:
        """Return a message's identifiers. In annotated text those include labelled spans, and touch no person."""
        by_pattern = find_identifiers(self._with_addresses_unbroken(row, text))
        if not self._annotations:
            return by_pattern
        spans = self._spans(row)
        by_label = [Identifier(start, end, "handle") for start, end, label in spans if _IDENTIFYING.search(label)]
        identifiers = []
        is_taken = np.zeros(len(text), bool)
        for start, end in self._annotated_people(row):
            is_taken[start:end] = True
        for identifier in (*by_pattern, *by_label):
            if not is_taken[identifier.start : identifier.end].any():
                identifiers.append(identifier)
                is_taken[identifier.start : identifier.end] = True
        return sorted(identifiers)

    def _with_addresses_unbroken(self, row: int, text: str) -> str:
        """Put an underscore for each space that was written as %20, since a web address goes on after that."""
        original, decoded = self._originals[row]
        characters = list(text)
        for escape in re.finditer("%20", original):
            start, _ = decoded.decoded_range(*escape.span())
            if text[start : start + 1] == " ":
                characters[start] = "_"
        return "".join(characters)

    def _spans(self, row: int) -> list[tuple[int, int, str]]:
        """Return a message's annotations, if it has any, with their offsets in the decoded text."""
        _, decoded = self._originals[row]
        spans = self._annotations[row] if self._annotations else ()
        return [(*decoded.decoded_range(start, end), label) for start, end, label in spans]

    def _annotated_people(self, row: int) -> list[tuple[int, int]]:
        return _merge_overlapping((start, end) for start, end, label in self._spans(row) if label == PERSON_LABEL)

    def _mark_annotations(self, row: int, scan: Scan) -> None:
        scan.entities += [(start, end, entity_kind(label)) for start, end, label in self._spans(row)]
        for start, end in self._annotated_people(row):
            for word in [scan.words[index] for index in scan.words_within(start, end)]:
                if word.start < start or word.end > end:
                    scan.make_word(max(start, word.start), min(end, word.end))
            scan.mark(scan.words_within(start, end), ANNOTATION)

    def _mark_by_finders(self, scans: list[Scan]) -> None:
        for scan in scans:
            mark_by_wording(scan)
            mark_by_census(scan)
        self.finders_used |= mark_by_models(scans, self._maskers, self._progress)

    def _complete(self, scan: Scan) -> None:
        if not self._annotations:
            complete_names(scan)
        mark_repeats(scan)


def _is_written_as_name(word: str) -> bool:
    """Say whether a word has a capital or many bearers. The wording's other finds are too unsure to spread."""
    return not word.islower() or bearers(fold(word)) > 0


def _keys_in(cells: Sequence[str]) -> frozenset[str]:
    """Return the keys of the words in some people's names. In a script without spaces, any stretch may be a word."""
    keys: set[str] = set()
    for name in people_in_cells(cells):
        keys.update(word.key for word in words_of(name))
        keys.update(word.key for word in words_of(name.replace("-", " ")))
        if is_unspaced(name):
            keys.update(fold(part) for cut in range(len(name)) for part in (name[:cut], name[cut:]))
    return frozenset(keys)


def _merge_overlapping(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            earlier_start, earlier_end = merged[-1]
            merged[-1] = (earlier_start, max(end, earlier_end))
        else:
            merged.append((start, end))
    return merged
