"""A message's words, and what is known of each without its context."""

from functools import cache, lru_cache
from typing import NamedTuple

import regex

from piiaudit.corpus import census, wordnet
from piiaudit.corpus.variants import without_accents
from piiaudit.inputs.message_words import listed

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_LETTERS = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]"
# The 's of "Ada's" and the d' of "d'Ada" are not the name's, but the O' of O'Neil is.
_WORD = regex.compile(
    rf"[{_UNSPACED}]|(?:[dl]|qu)(?=['’]\p{{Lu}})|{_LETTERS}+(?:(?:-|['’](?!(?i:s|ll|d|ve|re)\b)){_LETTERS}+)*", regex.V1
)
# A word with n ordinary meanings is still taken for a first name if n² times this many Americans bear it.
_BEARERS_A_SENSE = 100_000


class Word(NamedTuple):
    start: int
    end: int
    text: str
    key: str


@lru_cache(maxsize=100_000)
def fold(word: str) -> str:
    """What the spellings of a name share: Müller, MUELLER and muller are one, and so are O'Neil and Oneil."""
    plain = without_accents(word).casefold() if not word.isascii() else word.lower()
    for written, kept in (
        ("'", ""),
        ("’", ""),
        ("-", ""),
        ("æ", "ae"),
        ("œ", "oe"),
        ("ae", "a"),
        ("oe", "o"),
        ("ue", "u"),
    ):
        plain = plain.replace(written, kept) if len(plain) > 4 or not kept else plain
    return plain


def words_of(text: str) -> list[Word]:
    return [Word(match.start(), match.end(), match[0], fold(match[0])) for match in _WORD.finditer(text)]


def is_unspaced(word: Word) -> bool:
    return regex.match(rf"[{_UNSPACED}]", word.text) is not None


@cache
def _bearers(first: bool) -> dict[str, int]:
    counts = (census.first_names() if first else census.surnames()).count
    assert counts is not None
    rarest_first = counts.sort_values()
    return dict(zip(map(fold.__wrapped__, rarest_first.index.tolist()), rarest_first.tolist(), strict=True))


def first_name_bearers(word: Word) -> int:
    return _bearers(True).get(word.key, 0)


def surname_bearers(word: Word) -> int:
    return _bearers(False).get(word.key, 0)


@cache
def _stop_words(language: str) -> frozenset[str]:
    from spacy.util import get_lang_class

    try:
        return frozenset(get_lang_class(language or "en").Defaults.stop_words)
    except ImportError:  # spaCy has no such language
        return frozenset()


def is_never_a_name(word: Word) -> bool:
    return word.text.lower() in listed("nobody", "greeting", "closing", "female", "male", "neutral")


def is_stop(word: Word, language: str) -> bool:
    """Such as "will" and "dann"."""
    return word.text.lower().replace("’", "'").partition("'")[0] in _stop_words(language) and "'" not in word.text[1:2]


_senses = lru_cache(maxsize=100_000)(wordnet.everyday_senses)


def is_ordinary(word: Word, language: str) -> bool:
    """More likely a word than a name, if nothing else speaks for it. The dictionary is an English one."""
    if len(word.text) < 3 or is_stop(word, language) or is_never_a_name(word):
        return True
    if word.text.lower().replace("’", "'").startswith(("i'", "n't")):
        return True
    senses = min(_senses(part) for part in word.text.lower().split("-"))
    return first_name_bearers(word) < _BEARERS_A_SENSE * senses**2
