"""This step runs all the finders over sampled messages, and makes a draft of each."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from piiaudit.corpus import languages
from piiaudit.corpus.finders import ANNOTATION, CENSUS, EXPORT, LIST, WORDING
from piiaudit.inputs.messages.record import Messages
from piiaudit.messages.draft import Draft
from piiaudit.messages.finders.context import mark_by_wording
from piiaudit.messages.finders.models import mark_by_models
from piiaudit.messages.finders.name_lists import NameList, mark_by_census
from piiaudit.messages.identifiers import Identifier, find_identifiers
from piiaudit.messages.metadata import MessageMetadata, names_in_addresses
from piiaudit.messages.name_completion import complete_names, mark_repeats, marked_names
from piiaudit.messages.people import MarkedWord
from piiaudit.messages.scan import Scan
from piiaudit.messages.suspects import find_suspects
from piiaudit.progress import Progress

# The labels in annotated text whose spans get invented values.
_IDENTIFYING = re.compile(
    r"(?i)mail|phone|tel|address|street|zip|post|ssn|card|iban|account|passport|licen|user|_id|^id|dob"
)


class DraftBuilder:
    """A draft builder finds the names in one file's messages, which go by their rows.

    Call `scan` for each page of messages, and then `drafts` once for all that are taken. In annotated text, only the
    annotations and the user's list of `names` mark people.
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
        self._user_list = NameList(names)
        self._export_list = NameList(metadata.all_people())
        self.listed_keys = self._user_list.parts | self._export_list.parts
        self.finders_used = {ANNOTATION} if self._annotations else {WORDING, CENSUS}
        if self._user_list.parts:
            self.finders_used.add(LIST)
        if self._export_list.parts:
            self.finders_used.add(EXPORT)
        # So that a short message is given a language of the whole sample, and not only of its page.
        self._language_counts: Counter[str] = Counter()

    def scan(self, texts: dict[int, str]) -> dict[int, Scan]:
        """Mark the names in each of these messages, from what that message alone tells."""
        scans = {}
        for (row, text), language in zip(texts.items(), self._languages(texts), strict=True):
            scans[row] = Scan(text, language, self._identifiers(row, text))
            self._mark_by_rules(row, scans[row])
        if not self._annotations:
            self.finders_used |= mark_by_models(list(scans.values()), self._maskers, self._progress)
        for scan in scans.values():
            self._complete(scan)
        return scans

    def drafts(self, scans: dict[int, Scan]) -> list[Draft]:
        """Make a draft of each message. Whoever is plainly a person in one is first marked in the others too."""
        certain_names = {} if self._annotations else _certain_names(scans.values())
        known_names = self.listed_keys | set(certain_names)
        drafts = []
        for row, scan in scans.items():
            mark_repeats(scan, certain_names, expected=False)
            self._complete(scan)
            drafts.append(replace(self._draft(row, scan), suspects=find_suspects(scan, known_names)))
        return drafts

    def has_slot(self, row: int, scan: Scan) -> bool:
        """Say whether a scanned message names somebody who can become its slot."""
        return any(scan.marks) and self._draft(row, scan).audited is not None

    def _draft(self, row: int, scan: Scan) -> Draft:
        return Draft(
            number=row + 1,
            text=scan.text,
            marks=self._marks(row, scan),
            identifiers=tuple(scan.identifiers),
            pairs=frozenset(scan.pairs),
            own_keys=frozenset(NameList(self._metadata.own_people_of(row)).parts),
            staff_keys=frozenset(NameList(self._metadata.staff_of(row)).parts),
            language=scan.language,
            thread=self._metadata.thread(row),
            kinds=self._metadata.kinds(row),
            seed=self._seed,
        )

    def _languages(self, texts: dict[int, str]) -> list[str]:
        given = [self._metadata.languages[row] for row in texts] if self._metadata.languages else []
        codes = languages.identify(list(texts.values()), given)
        self._language_counts.update(code for code in codes if code)
        commonest = max(self._language_counts, key=lambda code: self._language_counts[code], default="")
        return [code or commonest for code in codes]

    def _identifiers(self, row: int, text: str) -> list[Identifier]:
        """Return a message's identifiers. In annotated text those include labelled spans, and touch no person."""
        by_pattern = find_identifiers(text)
        if not self._annotations:
            return by_pattern
        spans = self._annotations[row]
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

    def _annotated_people(self, row: int) -> list[tuple[int, int]]:
        if not self._annotations:
            return []
        return _merge_overlapping((start, end) for start, end, label in self._annotations[row] if label == "PERSON")

    def _mark_by_rules(self, row: int, scan: Scan) -> None:
        """Run every finder that needs no model."""
        self._user_list.mark(scan, LIST)
        if self._annotations:
            for start, end in self._annotated_people(row):
                scan.mark(scan.words_within(start, end), ANNOTATION)
            return
        self._export_list.mark(scan, EXPORT)
        NameList(self._metadata.people_of(row)).mark(scan, EXPORT, expected=True)
        NameList(names_in_addresses(scan.text)).mark(scan, WORDING)
        mark_by_wording(scan)
        mark_by_census(scan)

    def _complete(self, scan: Scan) -> None:
        if not self._annotations:
            complete_names(scan)
        mark_repeats(scan, marked_names(scan), expected=not self._annotations)

    def _marks(self, row: int, scan: Scan) -> tuple[MarkedWord, ...]:
        """Return a mark for each annotated person, exactly as annotated, and one for each other marked word."""
        annotated = self._annotated_people(row)
        marks = [MarkedWord(start, end, frozenset([ANNOTATION])) for start, end in annotated]
        covered = {index for start, end in annotated for index in scan.words_within(start, end)}
        for index, word in enumerate(scan.words):
            if scan.marks[index] and index not in covered:
                marks.append(MarkedWord(word.start, word.end, frozenset(scan.marks[index])))
        return tuple(sorted(marks))


def _certain_names(scans: Iterable[Scan]) -> dict[str, set[str]]:
    """Return the keys of the names that a list or the wording has found in any message, with those finders."""
    names: dict[str, set[str]] = {}
    for scan in scans:
        for key, finders in marked_names(scan, only_sure=True).items():
            names.setdefault(key, set()).update(finders & {WORDING, EXPORT, LIST})
    return names


def _merge_overlapping(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            earlier_start, earlier_end = merged[-1]
            merged[-1] = (earlier_start, max(end, earlier_end))
        else:
            merged.append((start, end))
    return merged
