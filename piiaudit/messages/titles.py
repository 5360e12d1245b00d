"""This module rewrites the titles and greetings before a slot, so that they do not tell the real person's sex.

"Mr" and "Ms" become one of the two at random. So the title stays of its kind, and no sex meets a title that does not
fit more often than the other does.
"""

from collections.abc import Iterator

import regex

from piiaudit.inputs.message_words import by_language, pattern, words_of_kind
from piiaudit.messages.people import title_before

SEXES = ("female", "male")
_LOOK_BACK = 40
_USUAL_TITLES = {
    "en": {"female": "Ms", "male": "Mr"},
    "de": {"female": "Frau", "male": "Herr"},
    "fr": {"female": "Madame", "male": "Monsieur"},
    "es": {"female": "Señora", "male": "Señor"},
}


def title_replacements(text: str, position: int, language: str, sex: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and replacement of each title and greeting that tells the sex of the name at `position`."""
    gendered_title = title_before(text, position, language, *SEXES)
    if gendered_title:
        yield gendered_title.start(1), gendered_title.end(1), _title_like(gendered_title[1], language, sex)
    any_greeting = by_language().get(language, {}).get("any_greeting")
    if not any_greeting:
        return
    title = gendered_title or title_before(text, position, language, "neutral")
    start = title.start() if title else position
    gendered_greeting = regex.compile(rf"({pattern('gendered', language=language)}) +\Z")
    if greeting := gendered_greeting.search(text, max(0, start - _LOOK_BACK), start):
        yield greeting.start(1), greeting.end(1), _in_case_of(greeting[1], any_greeting)


def _title_like(original: str, language: str, sex: str) -> str:
    """Return the usual title of this sex in the language and case of the original. English ones turn up in all text."""
    is_english = original.lower().rstrip(".") in words_of_kind(*SEXES, language="en")
    if is_english or language not in _USUAL_TITLES:
        title = _USUAL_TITLES["en"][sex] + ("." if original.endswith(".") else "")
    else:
        title = _USUAL_TITLES[language][sex]
    return _in_case_of(original, title)


def _in_case_of(original: str, replacement: str) -> str:
    if original.islower():
        return replacement.lower()
    if original.isupper() and sum(map(str.isalpha, original)) > 1:
        return replacement.upper()
    return replacement
