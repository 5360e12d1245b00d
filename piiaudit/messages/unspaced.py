"""This module finds the ordinary words in scripts that do not set names apart by spaces or capitals.

Those are Chinese, Japanese, Korean, Thai and their neighbours. A run of characters is cut into the likeliest listed
words. A name is seldom listed, so it falls into single characters or rare words, and those are not ordinary.
"""

from collections.abc import Iterator
from functools import cache
from itertools import groupby

import regex

from piiaudit.corpus.matcher.vocabulary import words_of
from piiaudit.messages import word_lists
from piiaudit.messages import words as lexicon

_LONGEST_WORD = 8
# Zipf frequencies. A word must be commoner to be ordinary if it is one character, or is spelt with those of names.
_WORD = 3.0
_CHARACTER = 4.0
_WORD_SPELT_LIKE_A_NAME = 4.7
_GRAMMAR = 5.8
# A given name has at most this many characters.
_GIVEN_NAME = 2
_SCRIPT_LANGUAGES = {
    "ko": regex.compile(r"\p{Hangul}"),
    "ja": regex.compile(r"[\p{Hiragana}\p{Katakana}]"),
    "zh": regex.compile(r"\p{Han}"),
    "th": regex.compile(r"\p{Thai}"),
}
_HIRAGANA = regex.compile(r"\p{Hiragana}+")
_KATAKANA = regex.compile(r"[\p{Katakana}ー]+")


def cut_run(run: str, language: str) -> Iterator[tuple[int, int, bool]]:
    """Yield the start and end of each word in a run, and whether it is ordinary. Other words in a row are one."""
    language = _language_of(run, language)
    pieces = _likeliest_words(run, language)
    position = 0
    for is_ordinary, group in groupby(zip(pieces, _judge(pieces, language), strict=True), key=lambda pair: pair[1]):
        lengths = [len(piece) for piece, _ in group]
        for length in lengths if is_ordinary else [sum(lengths)]:
            yield position, position + length, is_ordinary
            position += length


def _language_of(run: str, language: str) -> str:
    by_script = next((code for code, script in _SCRIPT_LANGUAGES.items() if script.search(run)), language)
    return "ja" if by_script == "zh" and language == "ja" else by_script


def _frequency(piece: str, language: str) -> float:
    if piece in _grammar_words(language):
        return _GRAMMAR
    return word_lists.zipf(piece, language)


@cache
def _grammar_words(language: str) -> frozenset[str]:
    """Return the titles and particles of a language, and its stop words if wordfreq has no list for it."""
    listed = words_of("title_after", language) | words_of("particle_after", language)
    if word_lists.frequencies(language):
        return frozenset(word for word in listed if len(word) > 1 or language == "ko")
    return listed | words_of("title_attached", language) | _long_stop_words(language)


def _long_stop_words(language: str) -> frozenset[str]:
    """Return the stop words that are too long to turn up inside a name by chance."""
    return frozenset(word for word in lexicon.stop_words(language) if len(word) > 2)


def _likeliest_words(run: str, language: str) -> list[str]:
    """Cut a run so that the product of its words' frequencies is highest."""
    # For each length of the run's start, the best sum of logarithms, and where the last word then starts.
    best: list[tuple[float, int]] = [(0.0, 0)]
    for end in range(1, len(run) + 1):
        choices = []
        for start in range(max(0, end - _LONGEST_WORD), end):
            frequency = _frequency(run[start:end], language)
            if frequency or start == end - 1:
                choices.append((best[start][0] + frequency - 9, start))
        best.append(max(choices))
    pieces = []
    end = len(run)
    while end:
        pieces.append(run[best[end][1] : end])
        end = best[end][1]
    return pieces[::-1]


def _judge(pieces: list[str], language: str) -> list[bool]:
    """Say of each piece whether it is ordinary, by itself and among its neighbours."""
    verdicts = [_is_ordinary(piece, language) for piece in pieces]
    for place, piece in enumerate(pieces):
        if not _may_be_in_a_name(piece, language):
            continue
        following = pieces[place + 1 : place + 1 + _GIVEN_NAME]
        if following and following[0] in words_of("title_after", language) and _is_rare(piece, language, _GRAMMAR):
            verdicts[place] = False
        if given_name := _given_name_after(piece, following, language):
            verdicts[place : place + 1 + given_name] = [False] * (1 + given_name)
    return verdicts


def _is_rare(piece: str, language: str, bar: float) -> bool:
    return _frequency(piece, language) < bar


def _may_be_in_a_name(piece: str, language: str) -> bool:
    return not _HIRAGANA.fullmatch(piece) and piece not in words_of("title_after", language)


def _given_name_after(piece: str, following: list[str], language: str) -> int:
    """Count the pieces after a surname that may be a given name: single characters, and words that are not common."""
    if word_lists.as_listed(piece, language) not in word_lists.name_keys(language, "last_names"):
        return 0
    candidates: list[str] = []
    for later in following:
        fits = len("".join(candidates) + later) <= _GIVEN_NAME and _may_be_in_a_name(later, language)
        if not fits or (len(later) > 1 and not _is_rare(later, language, _CHARACTER)):
            break
        candidates.append(later)
    while candidates and not _is_rare(candidates[-1], language, _GRAMMAR):
        candidates.pop()
    return len(candidates)


def _is_ordinary(piece: str, language: str) -> bool:
    if _HIRAGANA.fullmatch(piece):
        return len(piece) == 1 or not _is_rare(piece, language, _CHARACTER)
    listed = word_lists.as_listed(piece, language)
    is_name = any(listed in word_lists.name_keys(language, kind) for kind in ("first_names", "last_names"))
    if is_name:
        return not _is_rare(piece, language, _GRAMMAR if len(piece) > 1 else _WORD_SPELT_LIKE_A_NAME + 0.5)
    if _name_characters(language).issuperset(listed):
        return not _is_rare(piece, language, _WORD_SPELT_LIKE_A_NAME)
    # Katakana spells foreign names as well as foreign words.
    needs_more = len(piece) == 1 or _KATAKANA.fullmatch(piece)
    return not _is_rare(piece, language, _CHARACTER if needs_more else _WORD)


@cache
def _name_characters(language: str) -> frozenset[str]:
    names = word_lists.name_keys(language, "first_names") | word_lists.name_keys(language, "last_names")
    characters = "".join(name for name in names if not _KATAKANA.fullmatch(name))
    return frozenset(word_lists.as_listed(characters, language))
