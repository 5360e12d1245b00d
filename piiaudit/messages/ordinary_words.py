"""This module says whether a word is shown to be an ordinary one, apart from any context.

Frequency alone does not show it, since well-known names are frequent too. English has a dictionary, WordNet. In other
languages a word must be listed by wordfreq, be no known name, and be rare in English, because names cross borders and
words seldom do. A language without a list has only its stop words.
"""

import math
from enum import IntEnum
from functools import cache, lru_cache

import regex
from anyascii import anyascii

from piiaudit.corpus import wordnet
from piiaudit.corpus.matcher import endings
from piiaudit.corpus.matcher.spelling import APOSTROPHES, fold
from piiaudit.corpus.matcher.vocabulary import Wordiness, language_of, wordiness, words_of
from piiaudit.inputs.message_words import words_of_kind
from piiaudit.messages import word_lists
from piiaudit.messages import words as lexicon
from piiaudit.messages.word_lists import zipf
from piiaudit.messages.words import Word

# These are Zipf frequencies, or differences between two. One step is a factor of ten.
_RAREST_WORD = 1.5
_RAREST_WITHOUT_CAPITALS = 3.9
_USUAL = 3.3
_COMMON = 4.0
_VERY_COMMON = 5.0
_GRAMMAR = 5.7
# A word is at home in a language that uses it so much more than English does.
_AT_HOME = 1.5
_NATIVE = 2.3
# A word is hardly a name if it is used so much more than it has bearers in the US.
_FEW_BEARERS = 1.3
# It is chiefly a name if its bearers exceed its uses by this much.
_MANY_BEARERS = 0.3
_COMMON_FIRST_NAME = 5_000
_SHORTEST_STEM = 4
_LONGEST_ENDING = 5
_LONGEST_WORD = 40
_ENGLISH_PREFIXES = ("re", "un", "pre", "non", "mis", "dis", "de", "auto", "over", "under", "multi", "sub", "inter")
# Names take only an s.
_GERMAN_ENDINGS = ("e", "en", "n", "es", "er", "ern")
_LAST_VOWEL = regex.compile(r"[aou](?=u?[^aeiou]+$)")
_UMLAUTS = str.maketrans("aou", "äöü")
_SEAM = regex.compile(rf"[-{APOSTROPHES}]|(?<=\p{{Ll}})(?=\p{{Lu}})")


class Standing(IntEnum):
    """What the word lists know of a word."""

    UNKNOWN = 0  # Okafor, John, and any typing error
    ALSO_A_NAME = 1  # rose, bill, Koch
    ORDINARY = 2


@lru_cache(maxsize=200_000)
def standing(word: str, language: str) -> Standing:
    """Judge a word of a script that has spaces. English words are known in any text."""
    language = language_of(word, language) or "en"
    if len(word) > _LONGEST_WORD:
        return Standing.UNKNOWN
    if word.lower().replace("’", "'").endswith("n't") and zipf(word, "en") >= _USUAL:
        return Standing.ORDINARY
    parts = _SEAM.split(word)
    if len(parts) > 1:
        return _of_parts(word, parts, language)
    if _is_everyday_word(word.lower(), language):
        return Standing.ALSO_A_NAME if is_known_name(word, language) else Standing.ORDINARY
    if language == "en":
        return _in_english(word)
    own = _in_other_language(word, language)
    is_loan = own is Standing.UNKNOWN and zipf(word, "en") >= 3 and not is_known_name(word, language)
    return Standing.ORDINARY if is_loan and _in_english(word) is Standing.ORDINARY else own


def is_common_word(word: str, language: str) -> bool:
    """Say whether a word is ordinary in a language, and so common there that it is one in any text."""
    return zipf(word, language) >= _COMMON and standing(word, language) is Standing.ORDINARY


def _of_parts(word: str, parts: list[str], language: str) -> Standing:
    """Judge follow-up, l'homme and orderNumber by their parts. O'Day and McCoy are names whatever theirs are."""
    if len(parts[0]) <= 2 and parts[0].istitle() and parts[1].istitle() and "-" not in word:
        return Standing.UNKNOWN
    lowest = min((standing(part, language) for part in parts if len(part) > 1), default=Standing.ORDINARY)
    is_run_together = word.isalpha()
    return Standing.UNKNOWN if is_run_together and parts[0].istitle() and lowest < Standing.ORDINARY else lowest


def _is_everyday_word(word: str, language: str) -> bool:
    return word in _everyday_words(language) or word in _everyday_words("en")


@cache
def _everyday_words(language: str) -> frozenset[str]:
    """Return a language's stop words, greetings, titles and the like, with its months and days."""
    kinds = ("ordinary", "nobody", "greeting", "closing", "female", "male", "neutral", "determiner")
    listed = {word for phrase in words_of_kind(*kinds, language=language) for word in phrase.split()}
    for kind in ("calendar", "weekday", "title", "greeting", "closing"):
        listed |= words_of(kind, language)
    return lexicon.stop_words(language) | listed


def _bearers(word: str) -> tuple[int, int]:
    """Return how many Americans have a word as their first name, and as their surname."""
    # Short words of another script would meet a name by chance.
    latin = anyascii(word) if len(word) >= _SHORTEST_STEM and word.lower() == word.upper() else word
    whole = Word.at(latin, 0, len(latin))
    return lexicon.first_name_bearers(whole), lexicon.surname_bearers(whole)


def is_known_name(word: str, language: str) -> bool:
    """Say whether a word is on the language's lists of names, or has many US bearers for how often it is used."""
    language = language_of(word, language) or "en"
    if language != "en" and (is_local_name(word, language) or is_first_name(word, language)):
        return True
    people = sum(_bearers(word))
    return people > 0 and math.log10(people) > zipf(word, language) - _FEW_BEARERS


def is_chiefly_a_name(word: str, language: str) -> bool:
    """Say whether a word that is also a name is more often the name: miller and grace, but not bill and price."""
    people = sum(_bearers(word))
    has_many = people > 0 and math.log10(people) - zipf(word, language or "en") >= _MANY_BEARERS
    return has_many or wordiness(word, language) <= Wordiness.EITHER


def is_local_name(word: str, language: str) -> bool:
    """Say whether Faker lists a word as a first name or a surname of the language."""
    key = fold(word)
    return any(key in word_lists.name_keys(language, kind) for kind in ("first_names", "last_names"))


def is_first_name(word: str, language: str) -> bool:
    """Say whether a word is a first name: one that is common in the US, or one of the language's own."""
    language = language_of(word, language) or "en"
    first_names, _ = _bearers(word)
    if language == "en":
        return first_names >= _COMMON_FIRST_NAME
    if fold(word) in word_lists.name_keys(language, "first_names"):
        return True
    # The Census has no accents, so "signé" would pass for Signe.
    has_accents = language_of(word, "en") == "en" and not word.isascii()
    if len(word) < _SHORTEST_STEM or (has_accents and first_names < _COMMON_FIRST_NAME):
        return False
    return first_names > 0 and zipf(word, language) < (_GRAMMAR if first_names >= 1_000 else _VERY_COMMON)


def _in_english(word: str) -> Standing:
    lower = word.lower()
    senses = wordnet.written_senses(lower)
    is_name = is_known_name(word, "en")
    if any(lemma.islower() for _, lemma in senses):
        if not is_name:
            return Standing.ORDINARY
        is_word = wordiness(word, "en") > Wordiness.NAME or lexicon.is_ordinary(Word.at(word, 0, len(word)), "en")
        return Standing.ALSO_A_NAME if is_word else Standing.UNKNOWN
    if is_public_name(word, "en"):
        return Standing.ALSO_A_NAME if is_name else Standing.ORDINARY
    is_word = zipf(word, "en") >= _VERY_COMMON or _has_english_prefix(lower)
    return Standing.ORDINARY if is_word and not is_name else Standing.UNKNOWN


def _has_english_prefix(word: str) -> bool:
    """Recognise a word such as rebooked, which the dictionary has only without its prefix."""
    stems = (word.removeprefix(prefix) for prefix in _ENGLISH_PREFIXES if word.startswith(prefix))
    return any(len(stem) >= _SHORTEST_STEM and standing(stem, "en") is Standing.ORDINARY for stem in stems)


@lru_cache(maxsize=50_000)
def is_public_name(word: str, language: str) -> bool:
    """Say whether a word has a capital in the dictionary, yet points at nobody: Germany, Spanish, Easter, TV."""
    if word.title() in word_lists.countries(language or "en"):
        return True
    if language not in ("", "en") or zipf(word, "en") < 3:
        return False
    senses = wordnet.written_senses(word.lower())
    is_abbreviation = any(lemma.isupper() for _, lemma in senses) and word.isupper() and len(word) > 1
    return is_abbreviation or any(kind in ("adj.pert", "noun.time") and lemma.istitle() for kind, lemma in senses)


def _in_other_language(word: str, language: str) -> Standing:
    frequency = zipf(word, language)
    if is_known_name(word, language):
        return Standing.ALSO_A_NAME if _is_also_a_word(word, language) else Standing.UNKNOWN
    if frequency < _VERY_COMMON and is_form_of_a_name(word, language):
        return Standing.UNKNOWN
    if word.lower() == word.upper():
        is_ordinary = frequency >= _RAREST_WITHOUT_CAPITALS
    elif language == "de" and word[0].isupper():
        is_common = frequency >= _COMMON and _is_at_home(word, language)
        is_ordinary = is_common or is_german_noun(word.lower()) or is_native(word, language)
    else:
        is_ordinary = _is_at_home(word, language) or _has_ordinary_stem(word, language)
    is_ordinary = is_ordinary or frequency >= _VERY_COMMON or is_public_name(word, language)
    return Standing.ORDINARY if is_ordinary else Standing.UNKNOWN


def is_english_word(word: str) -> bool:
    """Say whether a word is common in English. In other text it may then be a loan, or part of a foreign name."""
    return zipf(word, "en") >= _USUAL


def is_native(word: str, language: str) -> bool:
    """Say whether a word is usual in a language and all but unknown in English, which a name seldom is."""
    frequency = zipf(word, language)
    in_english = zipf(word if language_of(word, "en") == "en" else anyascii(word), "en")
    return frequency >= _USUAL and frequency - in_english >= _NATIVE


def _is_at_home(word: str, language: str) -> bool:
    frequency = zipf(word, language)
    return frequency >= _RAREST_WORD and frequency - zipf(word, "en") >= _AT_HOME


def _is_also_a_word(name: str, language: str) -> bool:
    """Say whether a known name is a word too, as the German "Koch" and "fröhlich" are. A first name seldom is."""
    frequency = zipf(name, language)
    if frequency >= _GRAMMAR or name.lower() in words_of("also_word", language) | words_of("also_trade", language):
        return True
    first_names, surnames = _bearers(name)
    if is_first_name(name, language) and (first_names >= 1_000 or is_local_name(name, language)):
        return not first_names and frequency >= _VERY_COMMON
    fewest_uses = _USUAL if name.islower() and surnames < 5_000 and not first_names else _COMMON
    is_at_home = is_native(name, language) if first_names else _is_at_home(name, language)
    return frequency >= _VERY_COMMON or (frequency >= fewest_uses and is_at_home and name.lower() != name.upper())


def is_form_of_a_name(word: str, language: str) -> bool:
    """Say whether a word is a listed name with an ending or a prefix, and that name is no word besides."""
    bases = (base.name for base in endings.base_forms(word, language, shortest=3))
    names = (base for base in bases if is_local_name(base, language) or is_first_name(base, language))
    return any(not _is_also_a_word(name, language) for name in names)


def _has_ordinary_stem(word: str, language: str) -> bool:
    """Recognise a form or a compound that is too rare for the list. Only a word in lower case is trusted so far."""
    stems = (word[:length] for length in range(max(_SHORTEST_STEM + 2, len(word) - _LONGEST_ENDING), len(word)))
    has_stem = any(is_native(stem, language) and not is_known_name(stem, language) for stem in stems)
    return word.islower() and (has_stem or (language == "de" and is_german_noun(word)))


def is_german_noun(word: str) -> bool:
    """Say whether a word is built as a noun is, since in German its capital tells nothing."""
    if len(word) > 6 and word.endswith(tuple(words_of_kind("noun_ending", language="de"))):
        return True
    return _is_declined(word) or _is_compound(word)


def _is_declined(word: str) -> bool:
    """Say whether a listed word also turns up with another ending, about as often."""
    frequency = zipf(word, "de")
    if not _is_at_home(word, "de"):
        return False
    stems = [word.removesuffix(ending) for ending in (*_GERMAN_ENDINGS, "s") if word.endswith(ending)]
    # Many a plural takes an umlaut: Anhang, Anhänge.
    with_umlaut = _LAST_VOWEL.sub(lambda vowel: vowel[0].translate(_UMLAUTS), word, count=1)
    longer = [*(word + ending for ending in _GERMAN_ENDINGS), with_umlaut + "e"]
    is_stem = any(zipf(form, "de") >= max(frequency - 1.5, _RAREST_WORD) for form in longer)
    return is_stem or any(zipf(stem, "de") > frequency and _is_plain_german(stem) for stem in stems)


def _is_compound(word: str) -> bool:
    """Say whether a word is a listed one followed by an ordinary one: Bestellnummer, but not Steinmeier."""
    for cut in range(3, len(word) - _SHORTEST_STEM + 1):
        start, head = word[:cut], word[cut:]
        if zipf(head, "de") >= _USUAL and (_is_plain_german(head) or head in words_of_kind("ordinary")):
            stems = (start, start.removesuffix("s"), start.removesuffix("n"), f"{start}en", f"{start}n")
            if any(zipf(stem, "de") >= 3 and standing(stem, "de") > Standing.UNKNOWN for stem in stems):
                return True
    return False


def _is_plain_german(word: str) -> bool:
    return len(word) >= _SHORTEST_STEM and standing(word.title(), "de") is Standing.ORDINARY
