"""This module splits a message into words, and says what is known of each without its context."""

from functools import cache, lru_cache
from typing import NamedTuple

import regex

from piiaudit.corpus import census, wordnet
from piiaudit.corpus.matcher import spelling
from piiaudit.inputs.message_words import words_of_kind

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTERS = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}\p{{Hangul}}]]"
# The 's of "Ada's" and the d' of "d'Ada" are not the name's, but the O' of O'Neil is.
_WORD = regex.compile(
    rf"[[{_UNSPACED}]&&[\p{{L}}\p{{M}}]]|(?:[dl]|qu)(?=['’]\p{{Lu}})"
    rf"|\p{{Hangul}}+|{_LETTERS}+(?:(?:-|['’](?!(?i:s|ll|d|ve|re)\b)){_LETTERS}+)*",
    regex.V1,
)
# A word with n ordinary meanings is still taken for a first name if n² times this many Americans bear it.
_BEARERS_A_SENSE = 100_000


class Word(NamedTuple):
    """A word has its offsets in the message, its text, and the key that its spellings share."""

    start: int
    end: int
    text: str
    key: str

    @classmethod
    def at(cls, text: str, start: int, end: int) -> "Word":
        """Return a range of a text as a word."""
        return cls(start, end, text[start:end], spelling.fold(text[start:end]))


def words_of(text: str) -> list[Word]:
    """Split a text into words. In a script without spaces, each character is one."""
    return [Word.at(text, *match.span()) for match in _WORD.finditer(text)]


def is_unspaced(word: Word) -> bool:
    """Say whether the word is a character of a script that has no spaces, such as Chinese."""
    return regex.match(rf"[{_UNSPACED}]", word.text) is not None


@cache
def _bearers_by_key(*, first_names: bool) -> dict[str, int]:
    counts = (census.first_names() if first_names else census.surnames()).count
    assert counts is not None
    rarest_first = counts.sort_values()  # so that the commonest spelling of a key wins
    return dict(zip(map(spelling.fold, rarest_first.index.tolist()), rarest_first.tolist(), strict=True))


def first_name_bearers(word: Word) -> int:
    """Return how many Americans have this word as their first name."""
    return _bearers_by_key(first_names=True).get(word.key, 0)


def surname_bearers(word: Word) -> int:
    """Return how many Americans have this word as their surname."""
    return _bearers_by_key(first_names=False).get(word.key, 0)


@cache
def stop_words(language: str) -> frozenset[str]:
    """Return spaCy's stop words for a language. It has none for some."""
    from spacy.util import get_lang_class

    try:
        return frozenset(get_lang_class(language or "en").Defaults.stop_words)
    except ImportError:  # spaCy has no such language
        return frozenset()


def is_never_a_name(word: Word) -> bool:
    """Say whether the word is a title, a greeting, a closing or an office such as "support"."""
    return word.text.lower() in words_of_kind("nobody", "greeting", "closing", "female", "male", "neutral")


def is_stop_word(word: Word, language: str) -> bool:
    """Say whether the word is one of the language's stop words, such as "will" and "dann"."""
    before_apostrophe = word.text.lower().replace("’", "'").partition("'")[0]
    return before_apostrophe in stop_words(language) and "'" not in word.text[1:2]


_senses = lru_cache(maxsize=100_000)(wordnet.everyday_senses)


def is_ordinary(word: Word, language: str) -> bool:
    """Say whether this is more likely a word than a name, if nothing else tells. The dictionary is English."""
    if len(word.text) < 3 or is_stop_word(word, language) or is_never_a_name(word):
        return True
    if word.text.lower().replace("’", "'").startswith(("i'", "n't")):
        return True
    senses = min(_senses(part) for part in word.text.lower().split("-"))
    return first_name_bearers(word) < _BEARERS_A_SENSE * senses**2
