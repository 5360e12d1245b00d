"""This module searches texts for identifiers: first the known shapes, and then all that is not shown to be ordinary."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import compress
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from piiaudit.corpus.matcher.escapes import DecodedText
from piiaudit.messages.identifiers import joined_words, numbers
from piiaudit.messages.identifiers.plain_text import plain_text
from piiaudit.messages.identifiers.shapes import Shape, shapes, short_number_shapes

_Match = tuple[int, int, str]


class Identifier(NamedTuple):
    """An identifier is a span of personal data that is no name, with the kind that says how to invent another."""

    start: int
    end: int
    kind: str = "code"


class _SearchStep(NamedTuple):
    find: Callable[[str], Iterator[_Match]]
    clue: str


@cache
def _steps() -> list[_SearchStep]:
    return [
        *(_SearchStep(partial(_matches, shape), shape.clue) for shape in shapes()),
        _SearchStep(joined_words.joined_identifiers, joined_words.CLUE),
        _SearchStep(numbers.numeric_identifiers, numbers.CLUE),
        *(_SearchStep(partial(_matches, shape), shape.clue) for shape in short_number_shapes()),
    ]


def find_identifiers(text: str) -> list[Identifier]:
    """Return a text's identifiers in order. None overlaps another."""
    return _find(plain_text(text), _steps())


def find_all_identifiers(texts: Sequence[str]) -> list[list[Identifier]]:
    """Do as `find_identifiers` does for each of many texts, but several times faster.

    The patterns are slow, so RE2 first rules out those that a text cannot match.
    """
    plain_texts = [plain_text(text) for text in texts]
    column = pa.array([plain.text.encode(errors="replace") for plain in plain_texts], pa.large_string())
    may_match = [pc.match_substring_regex(column, step.clue).to_numpy(False).tolist() for step in _steps()]
    return [_find(plain, compress(_steps(), flags)) for plain, *flags in zip(plain_texts, *may_match, strict=True)]


def _find(plain: DecodedText, steps: Iterable[_SearchStep]) -> list[Identifier]:
    text = plain.text
    identifiers = []
    for step in steps:
        matches = list(step.find(text))
        if matches:
            identifiers += [Identifier(*plain.original_range(start, end), kind) for start, end, kind in matches]
            text = _blanked(text, matches)  # so that no later step matches here
    return sorted(identifiers)


def _matches(shape: Shape, text: str) -> Iterator[_Match]:
    group = shape.pattern.groupindex.get("value", 0)
    for match in shape.pattern.finditer(text):
        yield match.start(group), match.end(group), shape.kind


def _blanked(text: str, matches: list[_Match]) -> str:
    pieces = []
    position = 0
    for start, end, _ in matches:
        pieces += [text[position:start], "\0" * (end - start)]
        position = end
    return "".join(pieces) + text[position:]
