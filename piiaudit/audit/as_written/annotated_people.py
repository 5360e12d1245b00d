"""Groups the annotated names of each document into people."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from piiaudit.alignment.char_ranges import Range
from piiaudit.audit.as_written.mentions import NamedPerson
from piiaudit.audit.as_written.message_plan import OTHER_PERSON
from piiaudit.audit.as_written.people_index import PeopleIndex
from piiaudit.inputs.annotated.record import LabelledRange
from piiaudit.inputs.message_words import words_of_kind
from piiaudit.inputs.messages.record import PERSON_LABEL, THREAD, Messages
from piiaudit.inputs.tables import heading_key

_POSSESSIVE = re.compile(r"\s?['’]s\b")
_WORD = re.compile(r"[^\s.,_@-]+")


class _Name(NamedTuple):
    """One annotated name. It has several spans where a first name and a surname are marked apart."""

    message: int
    spans: list[Range]
    written: str


def annotated_people(messages: Messages) -> tuple[list[str], list[list[NamedPerson]]]:
    """List the fullest name of each person in each document. Also returns each message's people, by that list."""
    assert messages.spans is not None
    by_document: dict[str, list[_Name]] = defaultdict(list)
    for row, document in enumerate(messages.other_columns[THREAD].tolist()):
        by_document[document] += _names_in(row, messages.texts[row], messages.spans[row])
    fullest_names: list[str] = []
    mentions: list[dict[int, list[Range]]] = [defaultdict(list) for _ in messages.texts]
    for names in by_document.values():
        numbers: dict[int, int] = {}
        for name, fullest in zip(names, _fullest_names(names), strict=True):
            if fullest not in numbers:
                numbers[fullest] = len(fullest_names)
                fullest_names.append(" ".join(_POSSESSIVE.sub("", names[fullest].written).split()))
            mentions[name.message][numbers[fullest]] += name.spans
    people = [[NamedPerson(row, fullest_names[row], spans) for row, spans in found.items()] for found in mentions]
    return fullest_names, people


def with_listed_rows(people: Sequence[NamedPerson], index: PeopleIndex) -> list[NamedPerson]:
    """Give a message's annotated people their rows in a list. Those who are not on it become other people."""
    others = []
    listed: dict[int, list[Range]] = defaultdict(list)
    for person in people:
        rows, is_certain = index.named(person.name)
        if not rows:
            others.append(NamedPerson(OTHER_PERSON, "", person.mentions))
        elif index.is_in_doubt(rows[0], ambiguous=not is_certain):
            others.append(NamedPerson(OTHER_PERSON, index.people.names[rows[0]].written, person.mentions, True))
        else:
            listed[rows[0]] += person.mentions
    return [NamedPerson(row, index.people.names[row].written, sorted(spans)) for row, spans in listed.items()] + others


def _names_in(message: int, text: str, spans: Iterable[LabelledRange]) -> list[_Name]:
    """Return a text's names in order. Spans that overlap are one mention, and those a space apart are one name."""
    names: list[list[Range]] = []
    for start, end in sorted((start, end) for start, end, label in spans if label == PERSON_LABEL):
        if not text[start:end].strip():
            continue
        last_start, last_end = names[-1][-1] if names else (0, 0)
        if names and start < last_end:
            names[-1][-1] = (last_start, max(end, last_end))
        elif names and text[last_end:start] in ("", " ") and " " not in text[last_start:last_end] + text[start:end]:
            names[-1].append((start, end))
        else:
            names.append([(start, end)])
    return [_Name(message, name, text[name[0][0] : name[-1][1]]) for name in names]


def _name_words(written: str) -> frozenset[str]:
    words = frozenset(filter(None, map(heading_key, _WORD.findall(_POSSESSIVE.sub("", written)))))
    return words - words_of_kind("female", "male", "neutral") or words or frozenset([written])


def _fullest_names(names: list[_Name]) -> list[int]:
    """Return, for each name, the position of the fullest one that has all its words, and so is the same person's.

    Where several people's names have them, as with a family's surname, it is the person who was named last.
    """
    words = [_name_words(name.written) for name in names]
    first_place = {name_words: place for place, name_words in reversed(list(enumerate(words)))}
    # The names that are no part of a longer one, under each of their words.
    fullest: dict[str, list[frozenset[str]]] = defaultdict(list)
    for name_words in sorted(first_place, key=lambda name_words: (-len(name_words), first_place[name_words])):
        if not any(name_words <= longer for longer in fullest[min(name_words)]):
            for word in name_words:
                fullest[word].append(name_words)
    last_named: dict[frozenset[str], int] = {}
    places = []
    for place, name_words in enumerate(words):
        fitting = [longer for longer in fullest[min(name_words)] if name_words <= longer]
        person = max(fitting, key=lambda longer: (last_named.get(longer, -1), -first_place[longer]))
        last_named[person] = place
        places.append(first_place[person])
    return places
