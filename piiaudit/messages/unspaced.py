"""This module finds the ordinary words in scripts that do not set names apart by spaces or capitals.

Those are Chinese, Japanese, Korean, Thai and their neighbours. A run of characters is cut into the likeliest listed
words. A name is seldom listed, so it falls into single characters or rare words, and those are not ordinary.
"""

from collections.abc import Iterator
from functools import cache
from itertools import groupby

import regex

from piiaudit.corpus.matcher.spelling import fold
from piiaudit.corpus.matcher.vocabulary import words_of
from piiaudit.corpus.slot_forms import Part
from piiaudit.messages import word_lists
from piiaudit.messages import words as lexicon

_LONGEST_WORD = 8
# Zipf frequencies. A word must be commoner to be ordinary if it is one character, or is spelt with those of names.
_WORD = 3.0
_CHARACTER = 4.0
_WORD_SPELT_LIKE_A_NAME = 4.7
_ENDING = 5.0
_GRAMMAR = 5.8
# A given name has at most this many characters.
_GIVEN_NAME = 2
_LONGEST_NAME = 6
_SCRIPT_LANGUAGES = {
    "ko": regex.compile(r"\p{Hangul}"),
    "ja": regex.compile(r"[\p{Hiragana}\p{Katakana}]"),
    "zh": regex.compile(r"\p{Han}"),
    "th": regex.compile(r"\p{Thai}"),
}
_RUN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]+|\p{Hangul}+")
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


def is_all_ordinary(run: str, language: str) -> bool:
    """Say whether a run has only ordinary words."""
    return all(is_ordinary for _, _, is_ordinary in cut_run(run, language))


def announced_names(text: str, language: str) -> Iterator[tuple[int, int]]:
    """Yield the range of each unknown word that has a title, or starts with a surname and is introduced."""
    for run in _RUN.finditer(text):
        code = _language_of(run[0], language)
        for first, last, is_ordinary in cut_run(run[0], language):
            start, end = run.start() + first, run.start() + last
            if not is_ordinary and end - start <= _LONGEST_NAME and _is_announced(text, start, end, code):
                yield start, end


def _is_announced(text: str, start: int, end: int, language: str) -> bool:
    before, after = text[max(0, start - _LONGEST_WORD) : start], text[end : end + _LONGEST_WORD]

    def precedes(kind: str) -> bool:
        return after.lstrip(" ").startswith(tuple(words_of(kind, language)))

    has_surname = _starts_with_surname(text[start:end], language)
    if precedes("title_after"):
        return has_surname or language == "ja"  # Japan has too many surnames for any list
    is_introduced = before.rstrip(" :：").endswith(tuple(words_of("naming_before", language)))
    return has_surname and end - start > 1 and (is_introduced or precedes("naming_after"))


def part_of_name(name: str) -> Part:
    """Say whether a name that has no space in it is a surname, a surname with a given name, or a given name."""
    languages = (_language_of(name, "ja"), _language_of(name, ""))
    if any(_is_surname(name, language) for language in languages):
        return "last"
    # Most Korean names of two syllables are given names, though they start as a surname does.
    is_given_name = languages[0] == "ko" and len(name) <= _GIVEN_NAME
    has_surname = any(_starts_with_surname(name, language) for language in languages)
    return "full" if has_surname and not is_given_name else "first"


def _starts_with_surname(name: str, language: str) -> bool:
    return any(_is_surname(name[:length], language) for length in range(1, len(name) + 1))


def _is_surname(piece: str, language: str) -> bool:
    return fold(word_lists.as_listed(piece, language)) in word_lists.name_keys(language, "last_names")


def _language_of(run: str, language: str) -> str:
    by_script = next((code for code, script in _SCRIPT_LANGUAGES.items() if script.search(run)), language)
    return "ja" if by_script == "zh" and language == "ja" else by_script


def _frequency(piece: str, language: str) -> float:
    if piece in _grammar_words(language):
        return _GRAMMAR
    if language != "ko" and piece[1:] in words_of("title_after", language) and _is_surname(piece[0], language):
        return 0  # the lists have 李先生, Mr Li, as one word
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
        following = pieces[place + 1 : place + 1 + _GIVEN_NAME]
        has_title = following and following[0] in words_of("title_after", language)
        if has_title and _may_have_a_title(piece, language):
            verdicts[place] = False
        is_inside_word = language == "ko" and place > 0  # Korean has spaces, and a name starts a word
        if not is_inside_word and (given_name := _given_name_after(piece, following, language)):
            verdicts[place : place + 1 + given_name] = [False] * (1 + given_name)
    return verdicts


def _is_rare(piece: str, language: str, bar: float) -> bool:
    return _frequency(piece, language) < bar


def _may_have_a_title(piece: str, language: str) -> bool:
    if _HIRAGANA.fullmatch(piece):
        return len(piece) > 1 and _is_rare(piece, language, _ENDING)
    return _may_be_in_a_name(piece, language) and (_is_rare(piece, language, _GRAMMAR) or _is_surname(piece, language))


def _may_be_in_a_name(piece: str, language: str) -> bool:
    return not _HIRAGANA.fullmatch(piece) and piece not in words_of("title_after", language)


def _given_name_after(piece: str, following: list[str], language: str) -> int:
    """Count the pieces after a surname that may be a given name: single characters, and words that are not common."""
    if not _is_surname(piece, language):
        return 0
    # Many Korean given names are everyday nouns.
    bar = _ENDING if language == "ko" else _CHARACTER
    candidates: list[str] = []
    for later in following:
        fits = len("".join(candidates) + later) <= _GIVEN_NAME and _may_be_in_a_name(later, language)
        if not fits or (len(later) > 1 and not _is_rare(later, language, bar)):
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
    if _is_spelt_like_a_name(listed, language):
        return not _is_rare(piece, language, _WORD_SPELT_LIKE_A_NAME)
    # Katakana spells foreign names as well as foreign words.
    needs_more = len(piece) == 1 or _KATAKANA.fullmatch(piece)
    return not _is_rare(piece, language, _CHARACTER if needs_more else _WORD)


def _is_spelt_like_a_name(piece: str, language: str) -> bool:
    """Recognise a given name's characters, with or without a surname, and a surname after 老 or 小."""
    if piece[0] in words_of("title_attached", language) and _is_surname(piece[1:], language):
        return True
    return _name_characters(language).issuperset(piece[1:] if _is_surname(piece[0], language) else piece)


@cache
def _name_characters(language: str) -> frozenset[str]:
    """Return the characters of names, apart from the surnames of one character, which only ever come first."""
    surnames = {name for name in word_lists.name_keys(language, "last_names") if len(name) > 1}
    names = word_lists.name_keys(language, "first_names") | surnames
    characters = "".join(name for name in names if not _KATAKANA.fullmatch(name))
    return frozenset(word_lists.as_listed(characters, language))
