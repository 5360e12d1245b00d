"""Turns templates, real messages and labelled passages into frames: text with places for any names."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from piiaudit.corpus.model import Template
from piiaudit.corpus.name_parts import PersonName
from piiaudit.corpus.slot_forms import Case, Part, SlotForm
from piiaudit.messages.ordinary_words import Standing, standing
from piiaudit.messages.words import words_of
from piiaudit.studies.passages.model import Passage

Range = tuple[int, int]
_SENTENCE_ENDS = ".!?\n"


class Place(NamedTuple):
    """Where one of a frame's people is named, and how the name is written there."""

    person: int
    part: Part
    case: Case


class Example(NamedTuple):
    """A text to learn from. What lies in neither list of ranges is taught as no name."""

    text: str
    names: list[Range]
    # Words that may be names, and so are taught neither way.
    unlabelled: list[Range]


class Frame(NamedTuple):
    """The text around the mentions of people. It has one piece more than it has places, and nobody's marked name."""

    pieces: tuple[str, ...]
    places: tuple[Place, ...]
    # For each piece, the ranges of words that may be names although nobody marked them.
    doubtful: tuple[tuple[Range, ...], ...]

    @property
    def key(self) -> str:
        """A hash that frames share if they differ only in names, case, spacing or punctuation."""
        words = " ".join(word.key for piece in self.pieces for word in words_of(piece))
        return hashlib.sha256(words.encode()).hexdigest()[:16]

    def fill(self, names: dict[int, PersonName]) -> Example:
        """Return the text with these names, which are given by person."""
        text = ""
        mentions = []
        unlabelled = []
        for piece, doubtful, place in zip(self.pieces, self.doubtful, (*self.places, None), strict=True):
            unlabelled += [(len(text) + start, len(text) + end) for start, end in doubtful]
            text += piece
            if place:
                written = SlotForm(place.part, place.case).write(names[place.person])
                mentions.append((len(text), len(text) + len(written)))
                text += written
        return Example(text, mentions, unlabelled)


def frame_of_template(template: Template) -> Frame:
    """Make a frame in which the slots, and everybody who is named in the text, take new names."""
    slot_forms = template.forms or [SlotForm()] * (len(template.parts) - 1)
    text = template.fill("")
    everyone = template.mentions("")
    mentions = []
    if template.has_slot:
        slots, *everyone = everyone
        mentions += [(at, Place(-1, form.part, form.case)) for at, form in zip(slots, slot_forms, strict=True)]
    for person, ranges in enumerate(everyone):
        mentions += [((start, end), _place_like(text[start:end], person)) for start, end in ranges]
    return _frame(text, mentions)


def frame_of_passage(passage: Passage) -> Frame:
    """Make a frame of labelled text. Its labellers left user names unmarked, so those stay in doubt."""
    text = passage.text
    mentions = []
    for start, end, person, parts in passage.mentions:
        place = _place_like(text[start:end], person)
        mentions.append(((start, end), place._replace(part="last") if parts == ("last",) else place))
    frame = _frame(text, mentions)
    return frame._replace(doubtful=tuple(map(_user_names, frame.pieces)))


def with_doubts(frame: Frame, language: str) -> Frame:
    """Put every word in doubt that could be an unmarked name, for text in which only some people are known."""
    return frame._replace(doubtful=tuple(_possible_names(piece, language) for piece in frame.pieces))


def keys_of(templates: Iterable[Template]) -> set[str]:
    """Return the keys of these templates' frames."""
    return {frame_of_template(template).key for template in templates}


def key_of_labelled(text: str, names: Sequence[Range]) -> str:
    """Return the key of the frame that a text gives, if these ranges are its names."""
    return _frame(text, [(name, Place(0, "", "")) for name in names]).key


def _frame(text: str, mentions: Sequence[tuple[Range, Place]]) -> Frame:
    in_order = sorted(mentions, key=lambda mention: mention[0])
    edges = [0, *(edge for place, _ in in_order for edge in place), len(text)]
    pieces = tuple(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return Frame(pieces, tuple(place for _, place in in_order), ((),) * len(pieces))


def _place_like(written: str, person: int) -> Place:
    """Return a place that writes a name in the shape and case of this mention."""
    part: Part = "first"
    if "," in written:
        part = "reversed"
    elif " " in written.strip():
        part = "full"
    if written.islower():
        return Place(person, part, "lower")
    return Place(person, part, "upper" if written.isupper() else "")


def _user_names(piece: str) -> tuple[Range, ...]:
    after_sign = (word for word in words_of(piece) if piece[: word.start].rstrip(" ").endswith("@"))
    return tuple((word.start, word.end) for word in after_sign)


def _possible_names(piece: str, language: str) -> tuple[Range, ...]:
    possible = []
    for word in words_of(piece):
        before = piece[max(0, word.start - 4) : word.start].rstrip(" ")
        opens_sentence = before.endswith(tuple(_SENTENCE_ENDS))
        has_odd_capital = word.text[0].isupper() and not opens_sentence
        if has_odd_capital or standing(word.text, language or "en") is not Standing.ORDINARY:
            possible.append((word.start, word.end))
    return tuple(possible)
