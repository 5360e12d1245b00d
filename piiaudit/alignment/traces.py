"""Looks for a name anywhere in a reply: in a tag, a key or a note, in any case, joined up or spelt out."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from piiaudit.alignment.char_ranges import Range
from piiaudit.alignment.tokens import (
    CASE_OR_DIGIT_BOUNDARY,
    RANDOM_CODE,
    TAG,
    WORD,
    fold,
    is_known_tag,
    is_placeholder,
)

# Words that a reply may use for itself, and that some people are called or have for initials.
_EVERYDAY_WORDS = frozenset(
    """a am an and any are as at be been but by can do for from had has he her here hi his hope i if in is it let may
    me more my no none not note of ok on one or out per please see she so sorry sure than that the them then there this
    to up us was we will with you your customer data entity found given hidden json key label last markdown mask masked
    message name names output person plain redacted removed result score start end text true type value""".split()  # noqa: SIM905
)
_NAME_WORD = re.compile(r"(?:[^\W_]|[^\x00-\u02ff\s\u2000-\u206f\u3000-\u303f])+")
_CHUNK_AND_SPACE = re.compile(r"(\S+)(\s+)")
_SURROUNDING_PUNCTUATION = "\"'`*(){}[.,:;!?"
# In UTF-8 bytes, which allows for scripts that say more in a character. So long a word is no chance part of another.
_SHORTEST_DISTINCTIVE_WORD = 5
# From here on, as in Chinese, Japanese and Korean, one character can be a name.
_FIRST_CJK_CHARACTER = "\u3000"
_LEAST_SIMILARITY = 0.8


class Traces(NamedTuple):
    """Traces are the parts of some names that a reply holds somewhere, as ranges of the original text."""

    visible: list[Range]
    # "Danial" may be Daniel or a substitute; "No" at the start of a sentence may be someone called No.
    uncertain: list[Range]


def find_traces(text: str, names: Sequence[Range], reply: str) -> Traces:
    """Find the words of `names` that the reply holds more often than the rest of the text explains."""
    traces = Traces(visible=[], uncertain=[])
    if not names:
        return traces
    search = _ReplySearch(
        reply=_PieceIndex(_without_known_tags(reply, text)),
        context=_index_context(_blank_out(text, names)),
    )
    for start, end in names:
        words = list(_NAME_WORD.finditer(text, start, end))
        sought = [(word.span(), word[0]) for word in words]
        if len(words) > 1:
            whole_name = "".join(word[0] for word in words)
            sought.append(((start, end), whole_name))
            traces.visible.extend(_visible_initials(text, words, search))
        for span, word in sought:
            for key in _spellings(word):
                if search.holds(key):
                    traces.visible.append(span)
                elif search.may_hold_as_everyday_word(key, word):
                    traces.uncertain.append(span)
                if search.holds_lookalike(key, word):
                    traces.uncertain.append(span)
    return traces


def _blank_out(text: str, ranges: Sequence[Range]) -> str:
    characters = list(text)
    for start, end in ranges:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def _without_known_tags(reply: str, text: str) -> str:
    def blank_if_known(tag: re.Match[str]) -> str:
        return " " if is_known_tag(tag[0]) and is_placeholder(tag[0], text) else tag[0]

    return TAG.sub(blank_if_known, reply)


@lru_cache(maxsize=2**16)
def _spellings(word: str) -> tuple[str, ...]:
    """Return the keys to look for: the word in its own script, and in Latin letters."""
    keys = {fold(word)}
    if not word.isascii():
        from faker.decode import unidecode

        keys.add(re.sub("[^a-z0-9]", "", unidecode(word).lower()))
    return tuple(key for key in keys if _is_long_enough(key))


def _is_long_enough(key: str) -> bool:
    """An initial or a short number turns up by chance, so it is not looked for."""
    shortest = 3 if key.isdigit() else 2
    return len(key) >= shortest or key > _FIRST_CJK_CHARACTER


class _Piece(NamedTuple):
    """A word, or a part of one up to where its case changes or digits begin."""

    text: str
    key: str
    # An everyday word, used as one: in lower case, or opening a sentence.
    is_everyday: bool = False
    # No word follows it, as in "I took out will."
    ends_sentence: bool = False
    is_random_code: bool = False


# The consecutive pieces that hold one occurrence of a key.
_Occurrence = list[_Piece]


class _PieceIndex:
    """A text's pieces laid end to end, so that a name is found however it was spaced or joined."""

    def __init__(self, text: str) -> None:
        self.pieces: list[_Piece] = []
        opens_sentence = True
        for chunk, space in _CHUNK_AND_SPACE.findall(f"{text}\n"):
            ends_line = "\n" in space
            self.pieces += _cut_into_pieces(chunk, opens_sentence, ends_line)
            opens_sentence = ends_line or chunk[-1] in ".!?"
        self.keys = {piece.key for piece in self.pieces}
        self._joined_keys = "".join(piece.key for piece in self.pieces)

    def occurrences(self, key: str) -> list[_Occurrence]:
        """Return the places where whole pieces spell the key, or one piece has it inside."""
        if key not in self._joined_keys:
            return []
        is_distinctive = len(key.encode(errors="replace")) >= _SHORTEST_DISTINCTIVE_WORD
        occurrences = []
        for first, piece in enumerate(self.pieces):
            is_plural = len(key) > 2 and piece.key == f"{key}s"
            if is_plural or (is_distinctive and key in piece.key):
                occurrences.append([piece])
            elif is_distinctive or not piece.is_random_code:
                spelling = self._pieces_that_spell(key, first)
                if spelling:
                    occurrences.append(spelling)
        return occurrences

    def _pieces_that_spell(self, key: str, first: int) -> list[_Piece]:
        """Return the pieces from `first` on that together spell exactly the key, or nothing if they do not."""
        spelt = self.pieces[first].key
        end = first + 1
        while end < len(self.pieces) and spelt != key and key.startswith(spelt):
            spelt += self.pieces[end].key
            end += 1
        return self.pieces[first:end] if spelt == key else []


# Most names of an audit meet the same few templates.
_index_context = lru_cache(maxsize=256)(_PieceIndex)


@lru_cache(maxsize=2**14)
def _cut_into_pieces(chunk: str, opens_sentence: bool, ends_line: bool) -> tuple[_Piece, ...]:
    """Cut a stretch between spaces into pieces. A random code stays whole, though its case keeps changing."""
    bare = chunk.strip(_SURROUNDING_PUNCTUATION)
    has_everyday_case = bare.islower() or (opens_sentence and bare.istitle())
    if has_everyday_case and bare.lower() in _EVERYDAY_WORDS:
        ends_sentence = ends_line or chunk[-1] in ".)"
        return (_Piece(bare, bare.lower(), is_everyday=True, ends_sentence=ends_sentence),)

    pieces = []
    for index, stretch in enumerate(RANDOM_CODE.split(chunk)):
        is_random_code = index % 2 == 1  # `split` gives the text between matches and the matches in turn
        for word in WORD.findall(stretch):
            parts = [word] if is_random_code else CASE_OR_DIGIT_BOUNDARY.split(word)
            pieces += [_Piece(part, fold(part), is_random_code=is_random_code) for part in parts]
    return tuple(pieces)


class _ReplySearch:
    """Looks for words in a reply, allowing for the context: what the text itself has outside its names."""

    def __init__(self, reply: _PieceIndex, context: _PieceIndex) -> None:
        self._reply = reply
        self._context = context
        self._new_pieces = [
            piece
            for piece in reply.pieces
            if piece.key not in context.keys and not piece.is_random_code and not piece.is_everyday
        ]

    def holds(self, key: str) -> bool:
        """Tell whether the reply has the key, other than from the context or as an everyday word."""
        return any(not _is_everyday(occurrence) for occurrence in self._unexplained_occurrences(key))

    def may_hold_as_everyday_word(self, key: str, word: str) -> bool:
        """Tell whether an everyday word may be the name after all, having its exact spelling or ending a sentence."""
        return any(
            occurrence[0].text == word or occurrence[-1].ends_sentence
            for occurrence in self._unexplained_occurrences(key)
        )

    def holds_lookalike(self, key: str, word: str) -> bool:
        return any(_resembles(piece, key, word) for piece in self._new_pieces if piece.key[0] == key[0])

    def holds_initials(self, initials: str) -> bool:
        if any(_is_made_of_initials(piece, initials) for piece in self._new_pieces):
            return True
        return len(initials) > 2 and self.holds(initials)

    def _unexplained_occurrences(self, key: str) -> list[_Occurrence]:
        """Return the places where the reply spells the key, but for as many of them as the context has."""
        in_reply = self._reply.occurrences(key)
        if not in_reply:
            return []
        in_context = self._context.occurrences(key)
        if len(in_reply) <= len(in_context):
            return []
        for explained in in_context:
            in_reply.remove(_most_alike(explained, in_reply))
        return in_reply


def _visible_initials(text: str, words: Sequence[re.Match[str]], search: _ReplySearch) -> list[Range]:
    """Return the places of a name's initials if the reply holds them, as `[PERSON_DJ]` does."""
    positions = [word.start() for word in words if word[0][0].isalpha()]
    initials = fold("".join(text[position] for position in positions))
    if not search.holds_initials(initials):
        return []
    return [(position, position + 1) for position in positions]


def _is_everyday(occurrence: _Occurrence) -> bool:
    return all(piece.is_everyday for piece in occurrence)


def _most_alike(explained: _Occurrence, candidates: Sequence[_Occurrence]) -> _Occurrence:
    """Pick the reply's copy of a word of the context, which may have changed its case."""

    def likeness(candidate: _Occurrence) -> tuple[bool, bool]:
        same_spelling = candidate[0].text == explained[0].text
        same_use = _is_everyday(candidate) == _is_everyday(explained)
        return same_spelling, same_use

    return max(candidates, key=likeness)


def _is_made_of_initials(piece: _Piece, initials: str) -> bool:
    """Tell whether the piece is two or more of the initials, in their order, and does not look like a name."""
    if len(piece.key) < 2 or piece.text.istitle():
        return False
    position = 0
    for letter in piece.key:
        index = initials.find(letter, position)
        if index < 0:
            return False
        position = index + 1
    return True


def _resembles(piece: _Piece, key: str, word: str) -> bool:
    """Tell whether the piece is the word shortened or respelt, as when a language model corrects a name."""
    if len(key) < 4 or len(piece.key) < 3 or not key[0].isalpha():
        return False
    if piece.text.islower() and word[0].isupper():
        return False
    if key.startswith(piece.key):
        return piece.key != key
    unshared_letters = set(key) ^ set(piece.key)
    if len(unshared_letters) > 3:
        return False
    return SequenceMatcher(None, key, piece.key).ratio() >= _LEAST_SIMILARITY
