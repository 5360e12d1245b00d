"""Look for a name anywhere in a reply: in a tag, a key or a note, in any case, joined up or spelt out."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from piiaudit.alignment.char_ranges import Range
from piiaudit.alignment.tokens import RANDOM, SEAM, TAG, WORD, fold, is_known, is_tag

# Words that a reply may use for itself, and that some people are called or have for initials.
_EVERYDAY = frozenset(
    """a am an and any are as at be been but by can do for from had has he her here hi his hope i if in is it let may
    me more my no none not note of ok on one or out per please see she so sorry sure than that the them then there this
    to up us was we will with you your customer data entity found given hidden json key label last markdown mask masked
    message name names output person plain redacted removed result score start end text true type value""".split()  # noqa: SIM905
)
_NAME_WORD = re.compile(r"(?:[^\W_]|[^\x00-\u02ff\s\u2000-\u206f\u3000-\u303f])+")
_CHUNK = re.compile(r"(\S+)(\s+)")
_ROUND_A_WORD = "\"'`*(){}[.,:;!?"
# In UTF-8 bytes, which allows for scripts that say more in a character. So long a word is no chance part of another.
_DISTINCT = 5
_ALIKE = 0.8


class Traces(NamedTuple):
    visible: list[Range]
    # "Danial" may be Daniel or a substitute; "No" at the start of a sentence may be someone called No.
    doubtful: list[Range]


class _Piece(NamedTuple):
    text: str
    key: str
    # An everyday word, used as one: in lower case, or opening a sentence.
    everyday: bool = False
    # No word follows it, as in "I took out will."
    ends: bool = False
    random: bool = False


def find_traces(text: str, names: Sequence[Range], reply: str) -> Traces:
    """The words of `names` that the reply holds more often than the rest of the text explains."""
    traces = Traces([], [])
    if not names:
        return traces
    rest = list(text)
    for start, end in names:
        rest[start:end] = " " * (end - start)
    own = _template("".join(rest))
    held = _Pieces(TAG.sub(lambda tag: " " if is_known(tag[0]) and is_tag(tag[0], text) else tag[0], reply))
    new = [piece for piece in held.all if piece.key not in own.keys and not piece.random and not piece.everyday]

    for start, end in names:
        words = list(_NAME_WORD.finditer(text, start, end))
        wanted = [(word.span(), word[0]) for word in words]
        if len(words) > 1:
            wanted.append(((start, end), "".join(word[0] for word in words)))
            initials = [word.start() for word in words if word[0][0].isalpha()]
            letters = fold("".join(text[at] for at in initials))
            if any(_are_initials(piece, letters) for piece in new) or (
                len(letters) > 2 and not all(map(_everyday, _extra(letters, held, own)))
            ):
                traces.visible.extend((at, at + 1) for at in initials)
        for place, word in wanted:
            for key in _spellings(word):
                extra = _extra(key, held, own)
                if not all(map(_everyday, extra)):
                    traces.visible.append(place)
                elif any(run[0].text == word or run[-1].ends for run in extra):
                    traces.doubtful.append(place)
                if any(_resembles(piece, key, word) for piece in new if piece.key[0] == key[0]):
                    traces.doubtful.append(place)
    return traces


class _Pieces:
    """A text's words, cut where case changes or digits begin, and laid end to end."""

    def __init__(self, text: str) -> None:
        self.all: list[_Piece] = []
        opens = True
        for chunk, space in _CHUNK.findall(f"{text}\n"):
            self.all += _cut(chunk, opens, "\n" in space)
            opens = chunk[-1] in ".!?" or "\n" in space
        self.keys = {piece.key for piece in self.all}
        self._joined = "".join(piece.key for piece in self.all)

    def runs(self, key: str) -> list[list[_Piece]]:
        """Where whole pieces spell the key, or one piece has it inside."""
        if key not in self._joined:
            return []
        distinct = len(key.encode(errors="replace")) >= _DISTINCT
        found = []
        for first, piece in enumerate(self.all):
            if key in piece.key and (distinct or (piece.key == f"{key}s" and len(key) > 2)):
                found.append([piece])
                continue
            last, spelt = first + 1, piece.key
            while last < len(self.all) and spelt != key and key.startswith(spelt):
                last, spelt = last + 1, spelt + self.all[last].key
            if spelt == key and (distinct or not piece.random):
                found.append(self.all[first:last])
        return found


@lru_cache(maxsize=2**14)
def _cut(chunk: str, opens_sentence: bool, ends_line: bool) -> tuple[_Piece, ...]:
    word = chunk.strip(_ROUND_A_WORD)
    if word.lower() in _EVERYDAY and (word.islower() or (opens_sentence and word.istitle())):
        return (_Piece(word, word.lower(), everyday=True, ends=ends_line or chunk[-1] in ".)"),)
    return tuple(
        _Piece(part, fold(part), random=bool(place % 2))
        for place, stretch in enumerate(RANDOM.split(chunk))
        for word in WORD.findall(stretch)
        for part in ([word] if place % 2 else SEAM.split(word))
    )


# Most names of an audit meet the same few templates.
_template = lru_cache(maxsize=256)(_Pieces)


@lru_cache(maxsize=2**16)
def _spellings(word: str) -> tuple[str, ...]:
    """In its own script and in Latin letters. An initial or a short number turns up by chance, so it has none."""
    keys = {fold(word)}
    if not word.isascii():
        from faker.decode import unidecode

        keys.add(re.sub("[^a-z0-9]", "", unidecode(word).lower()))
    return tuple(key for key in keys if len(key) > (2 if key.isdigit() else 1) or key > "\u3000")


def _extra(key: str, held: _Pieces, own: _Pieces) -> list[list[_Piece]]:
    """Where the reply spells the key, but for as many places as the text does outside its names."""
    found = held.runs(key)
    explained = own.runs(key) if found else []
    if len(found) <= len(explained):
        return []
    for run in explained:
        # The text's own word may have changed its case.
        found.remove(max(found, key=lambda other: (other[0].text == run[0].text, _everyday(other) == _everyday(run))))
    return found


def _everyday(run: Sequence[_Piece]) -> bool:
    return all(piece.everyday for piece in run)


def _are_initials(piece: _Piece, initials: str) -> bool:
    letters = iter(initials)
    return len(piece.key) > 1 and not piece.text.istitle() and all(letter in letters for letter in piece.key)


def _resembles(piece: _Piece, key: str, word: str) -> bool:
    """Shortened or respelt, as when a language model corrects a name instead of hiding it."""
    if len(key) < 4 or len(piece.key) < 3 or not key[0].isalpha() or (piece.text.islower() and word[0].isupper()):
        return False
    if key.startswith(piece.key):
        return piece.key != key
    if len(set(key) ^ set(piece.key)) > 3:
        return False
    return SequenceMatcher(None, key, piece.key).ratio() >= _ALIKE
