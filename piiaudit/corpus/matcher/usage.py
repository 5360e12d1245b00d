"""Judges from its neighbours whether a word that could be a name is used as one: "thanks will", but not "will pay"."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

import regex

from piiaudit.corpus.matcher.readings import Form, Reading
from piiaudit.corpus.matcher.spelling import APOSTROPHES, HANGUL, HYPHENS, fold, is_unspaced
from piiaudit.corpus.matcher.vocabulary import (
    Wordiness,
    first_name_bearers,
    frequency,
    is_common_first_name,
    language_of,
    titles,
    wordiness,
    words_of,
)

_LETTERS = r"[\p{L}\p{M}]{0,40}"
_GAP = r"[^\p{L}\p{M}]{0,40}"
_BEFORE = regex.compile(f"(?r)({_LETTERS})({_GAP})")
_AFTER = regex.compile(f"({_GAP})({_LETTERS})")
_SENTENCE_BREAK = re.compile(r"""[.!?:;…\n\r>\]|•*"“„«(—]|\s[-–]\s""")
_CLAUSE_END = re.compile(r"\s*(?:[,.!?:;)<\"”\r\n]|$)")
_IDENTIFIER_BEFORE = regex.compile(r"(?r)[@_/\\~=#\d]|\w\.")
_IDENTIFIER_AFTER = re.compile(r"[@_/\\\d]|\.\w")
_MAILBOX_END = re.compile(r"\d*@\w")
# "Price: 20" is a label, whoever is called Price.
_FIGURE = re.compile(r": ?[$€£]?\d")
_DAY_OR_YEAR = re.compile(r"\.? ?(?:\d\d?|(?:19|20)\d\d)(?!\d)")
_REST_OF_DATE = re.compile(r"[.,]* (?:the |[A-Z][a-z]{2,8}\.? )?\d\d?(?!\d)")
_HANGUL = re.compile(f"[{HANGUL}]")
# The Zipf frequency from which characters in a script without spaces are taken for a word.
_UNSPACED_WORD = 4.0
_EVERYDAY_THING = 5.0
# These write every noun with a capital.
CAPITAL_NOUNS = ("de", "lb")


class Neighbours(NamedTuple):
    """The words on either side of a range, and what stands between it and them."""

    before: str
    gap_before: str
    gap_after: str
    after: str


def neighbours(text: str, start: int, end: int) -> Neighbours:
    """Return what stands around a range. A word is empty at an end of the text."""
    before, after = _BEFORE.match(text, 0, start), _AFTER.match(text, end)
    assert before and after  # both patterns match an empty text
    return Neighbours(*before.groups(), *after.groups())


def is_in_identifier(text: str, start: int, end: int) -> bool:
    """Say whether a range is a piece of an address, a handle, a path or a file's name."""
    return bool(_IDENTIFIER_AFTER.match(text, end) or _IDENTIFIER_BEFORE.match(text, 0, start))


@cache
def _place_patterns() -> tuple[regex.Pattern[str], re.Pattern[str]]:
    before, after = ("|".join(sorted(words_of(kind))) for kind in ("place_before", "place_after"))
    return regex.compile(rf"(?r)\b(?:{before})[ -]"), re.compile(rf"(?:['’]s)?[ -](?:{after})\b")


def is_in_place_name(text: str, start: int, end: int) -> bool:
    """Say whether a range is in the name of a place or an institution: George Street, Lake Victoria."""
    before, after = _place_patterns()
    return bool(after.match(text, end) or before.match(text, 0, start)) and text[start].isupper()


def is_capitalised(text: str, reading: Reading) -> bool:
    """Say whether a reading starts with a capital and goes on in lower case."""
    return text[reading.start].isupper() and not text[reading.start : reading.end].isupper()


@cache
def _words(kind: str, language: str) -> frozenset[str]:
    """Return the language's words of a kind. English ones stand in where the language is unknown."""
    return words_of(kind, language or "en")


def _is_english_verb(word: str) -> bool:
    """Say whether a word is a past tense, or ends in s and is rarer than its past tense: "confirms", not "issues"."""
    if len(word) < 5 or not word.islower():
        return False
    if word.endswith("s"):
        return frequency(word[:-1].removesuffix("e") + "ed", "en") > frequency(word, "en")
    return word.endswith("ed") and not word.endswith("eed")


class Usage:
    """The context of a range that may be a name."""

    def __init__(self, text: str, start: int, end: int, language: str) -> None:
        self._text, self._start, self._end = text, start, end
        self._language = language_of(text[start:end], language)
        self.around = neighbours(text, start, end)

    def follows(self, kind: str) -> bool:
        """Say whether a word of this kind stands just before the range."""
        return self.around.gap_before == " " and self.around.before.lower() in _words(kind, self._language)

    def precedes(self, kind: str) -> bool:
        """Say whether a word of this kind stands just after the range."""
        return self.around.gap_after == " " and self.around.after.lower() in _words(kind, self._language)

    def has_title(self) -> bool:
        """Say whether a title stands before the range. A full stop after "doctor" ends a sentence."""
        title, gap = self.around.before.lower(), self.around.gap_before.strip()
        return title in titles() and (not gap or (gap == "." and len(title) <= 4))

    def starts_sentence(self) -> bool:
        """Say whether any word would have a capital here."""
        return not self.around.before or _SENTENCE_BREAK.search(self.around.gap_before) is not None

    def ends_clause(self) -> bool:
        """Say whether punctuation or the end of a line comes next."""
        return _CLAUSE_END.match(self._text, self._end) is not None

    def is_possessive(self) -> bool:
        """Say whether 's, or an ending such as the Turkish 'in, comes next."""
        gap = self.around.gap_after.lstrip(" ")
        return len(gap) == 1 and gap in APOSTROPHES and 0 < len(self.around.after) <= 4

    def is_date(self) -> bool:
        """Say whether the range is a month or a weekday in a date: "in May", "3 June"."""
        if not (self._is_one_of("calendar") or self._is_one_of("weekday")):
            return False
        has_number = _DAY_OR_YEAR.match(self._text, self._end) or re.search(r"\d\.? ?$", self.around.gap_before)
        return (
            bool(has_number)
            or self._is_weekday_in_date()
            or self.follows("before_date")
            or self.around.before in ("st", "nd", "rd", "th")
        )

    def _is_weekday_in_date(self) -> bool:
        """Recognise the Thu of "Thu, 3 Oct" and "Thu Oct 3"."""
        return self._is_one_of("weekday") and _REST_OF_DATE.match(self._text, self._end) is not None

    def is_addressed(self) -> bool:
        """Say whether the words around it show a person, whatever its case."""
        if (
            self.has_title()
            or _MAILBOX_END.match(self._text, self._end)
            or self.around.gap_before.endswith((" @", "~"))
        ):
            return True
        if self.follows("determiner") or self.follows("subject") or self._is_one_of("opener"):
            return False
        cues = (self._is_greeted, self._is_object, self._signs, self._has_company)
        return self.precedes("speech") or any(cue() for cue in cues)

    def _is_one_of(self, kind: str) -> bool:
        return self._text[self._start : self._end].lower() in _words(kind, self._language)

    def _is_first_name(self) -> bool:
        return is_common_first_name(fold(self._text[self._start : self._end]))

    def _is_greeted(self) -> bool:
        before, gap = self.around.before.lower(), self.around.gap_before.strip()
        if before in words_of("greeting") and not gap:
            # "hi hope you are well" greets nobody, while "hi hope i need help" does.
            return not self.precedes("subject") or self.around.after.lower() == "i"
        return before in words_of("greeting") | words_of("closing") and gap in ("", ",") and self.ends_clause()

    def _has_company(self) -> bool:
        """Say whether it is paired with a first name, as in "max and jen"."""
        if not self.precedes("and"):
            return False
        other = neighbours(self._text, self._start, self._end + 1 + len(self.around.after)).after
        in_same_case = other.islower() == self._text[self._start].islower()
        is_first_name = first_name_bearers(fold(other)) and wordiness(other, self._language) == Wordiness.NAME
        return bool(is_first_name) and in_same_case

    def _is_object(self) -> bool:
        """Say whether it is the person in "ask will about it" or "my name is hope"."""
        if not (self.ends_clause() or self.precedes("after_object")):
            return False
        lead = self._text[max(self._start - 20, 0) : self._start].lower().rstrip()
        if lead.endswith(tuple(_words("introduction", self._language))):
            return True
        if lead.endswith(tuple(_words("naming", self._language))):
            return self._is_first_name()
        earlier = neighbours(self._text, self._start - len(self.around.before) - 1, self._end).before.lower()
        is_verb = earlier not in _words("determiner", self._language)
        return is_verb and (self.follows("before_object") or self.follows("closing"))

    def _signs(self) -> bool:
        """Say whether it is a line of its own, a speaker's label, or a signature after a dash."""
        lead = self.around.gap_before.rstrip(" ")
        starts_line = lead.rstrip("-–— ").endswith("\n") or not self.around.before
        ends_text = not self.around.after and not self.around.gap_after.strip()
        if lead.endswith((" -", " –", "—")) and ends_text:
            return True
        is_label = self.around.gap_after == ": " and self._is_first_name()
        return starts_line and (ends_text or is_label or self.around.gap_after.lstrip(" ,").startswith(("\n", "\r")))

    def has_verb(self) -> bool:
        """Say whether a verb follows that needs a subject: "is", "says", "confirmed"."""
        # "Kind regards" has none.
        is_verb = self.around.gap_after == " " and _is_english_verb(self.around.after) and not self.precedes("closing")
        return is_verb or self.precedes("verb") or self.precedes("speech")

    def is_subject(self) -> bool:
        """Say whether it is followed as the subject of a sentence is: "Will says", "Hope, who"."""
        return self.has_verb() or self.precedes("before_verb") or self.ends_clause() or self.is_possessive()

    def is_whole_phrase(self) -> bool:
        """Say whether the range ends a phrase. Neither "john will pay" nor "mark white goods" ends after two words."""
        return self.has_verb() or self.precedes("after_object") or self.ends_clause() or self.is_possessive()

    def is_caseless(self) -> bool:
        """Say whether the range is in a script that has no capitals."""
        return self._text[self._start].lower() == self._text[self._start].upper()

    def stands_out_in_capitals(self) -> bool:
        """Say whether the range is all in capitals, among words that are not."""
        beside = self.around.before + self.around.after
        return self._text[self._start : self._end].isupper() and not (beside.isupper() and len(beside) > 1)

    def is_in_longer_name(self) -> bool:
        """Say whether it runs on into other ordinary words with capitals: "Long Island", "the White House"."""
        before, gap_before, gap_after, after = self.around
        if gap_after in (" ", "-") and self._is_capital_word(after) and after != "I":
            return True
        if gap_before != " " or not self._is_capital_word(before) or before.lower() in words_of("role"):
            return False
        if not Usage(self._text, self._start - len(before) - 1, self._start - 1, self._language).starts_sentence():
            return True
        # Any first word has a capital: "Total Price" is a label, but "Ask Price" and "When Price" are not.
        is_grammar = wordiness(before, self._language) == Wordiness.GRAMMAR
        leads_to_person = self.follows("before_object") or _is_english_verb(before.lower())
        return not (is_grammar or leads_to_person or self.has_verb() or self.precedes("after_object"))

    def _is_capital_word(self, word: str) -> bool:
        from_vocabulary = word.istitle() and len(word) > 1 and self._language not in CAPITAL_NOUNS
        return from_vocabulary and wordiness(word, self._language) >= Wordiness.WORD

    def is_capitalised_name(self, level: Wordiness) -> bool:
        """Say whether an ordinary word with a capital is a name here."""
        if self.is_date():
            return False
        if self._language in CAPITAL_NOUNS and self.follows("determiner"):
            return False
        if level == Wordiness.EITHER:
            return True
        if self.is_in_longer_name():
            return False
        if not self.starts_sentence():
            return not self.follows("determiner") or self.is_possessive() or level < Wordiness.GRAMMAR
        return self._opens_sentence_as_name(level)

    def _opens_sentence_as_name(self, level: Wordiness) -> bool:
        if self._is_one_of("opener") or _FIGURE.match(self._text, self._end):
            return False
        if self.is_subject():
            return True
        # Without a list of the language's verbs, only a pronoun or an article after it speaks against a name.
        knows_verbs = bool(_words("verb", self._language))
        return not (knows_verbs or level == Wordiness.GRAMMAR or self.precedes_as_verb())

    def precedes_as_verb(self) -> bool:
        """Say whether what follows shows a verb: "Hope you", "Weiß nicht"."""
        return self.precedes("subject") or self.precedes("after_verb")

    def is_lower_case_name(self, level: Wordiness) -> bool:
        """Say whether an ordinary word with nothing in its case to mark it is a name here."""
        if self.follows("determiner") or self.is_date():
            return False
        if level == Wordiness.EITHER:
            return not self.follows("subject") and self.around.gap_after not in tuple(HYPHENS)
        if self.is_possessive() and self.around.after.lower() == "s":
            return not self._is_one_of("opener")
        # "grace is 58" and "will has it" are people, but "bill is wrong" is as likely a bill.
        word = self._text[self._start : self._end]
        is_thing = level == Wordiness.WORD and frequency(word, self._language) >= _EVERYDAY_THING
        opens_clause = self.around.gap_before != " " or self.follows("conjunction") or not self.around.before
        return self._is_first_name() and not is_thing and opens_clause and self.precedes("verb")


def is_mention(text: str, reading: Reading, language: str) -> bool:
    """Say whether one part of a tied person's name, standing alone, is used as a name."""
    if reading.form == Form.GLUED:
        return reading.wordiness == Wordiness.NAME and len(reading.key) > 3
    if is_unspaced(reading.key):
        return is_unspaced_name(text, reading.start, reading.end, language)
    if is_in_place_name(text, reading.left, reading.right):
        return Usage(text, reading.left, reading.right, language).has_title()
    if reading.wordiness == Wordiness.NAME:
        return True
    usage = Usage(text, reading.left, reading.right, language)
    if usage.is_addressed():
        return True
    # A form prints "PEACE" for a name, while "WILL" is likelier stressed.
    is_printed = reading.wordiness < Wordiness.GRAMMAR and usage.stands_out_in_capitals() and usage.ends_clause()
    if is_capitalised(text, reading) or is_printed:
        return usage.is_capitalised_name(reading.wordiness)
    return usage.is_lower_case_name(reading.wordiness)


def is_mention_of_anyone(text: str, reading: Reading, language: str) -> bool:
    """Say the same of a part whose bearers are not tied to the text. A long list has many words, so it takes more."""
    if reading.form >= Form.LOOKALIKE or not is_mention(text, reading, language):
        return False
    if reading.wordiness == Wordiness.NAME or is_unspaced(reading.key):
        return True
    usage = Usage(text, reading.left, reading.right, language)
    if usage.is_addressed():
        return True
    if text[reading.start].islower() or usage.is_caseless():
        return False
    if language in CAPITAL_NOUNS:
        return reading.wordiness == Wordiness.EITHER
    return usage.is_subject() or not usage.starts_sentence()


@cache
def _attached(*kinds: str) -> tuple[str, ...]:
    return tuple(word for kind in kinds for word in words_of(kind))


def is_unspaced_name(text: str, start: int, end: int, language: str, *, is_expected: bool = False) -> bool:
    """Say whether these characters are a name, and not a word or the halves of two words.

    `is_expected` is for the full name of somebody whom a column ties to the text. It counts however frequent it is.
    """
    size = len(unicodedata.normalize("NFC", text[start:end]))
    has_title = text[end : end + 12].lstrip(" ").startswith(_attached("title_after"))
    if _HANGUL.match(text, start):
        if not _is_korean_word(text, start, end):
            return False
    elif size <= 2 and _joins_a_word(text, start, end, language, has_title):
        return False
    if is_expected or has_title or text.endswith(_attached("title_attached"), 0, start):
        return True
    return size > 1 and frequency(text[start:end], language) < _UNSPACED_WORD


def _is_korean_word(text: str, start: int, end: int) -> bool:
    """Say whether the range starts a word, and is followed by nothing but a title or a particle."""
    if start and _HANGUL.match(text, start - 1):
        return False
    return not _HANGUL.match(text, end) or text.startswith(_attached("title_after", "particle_after"), end)


def _joins_a_word(text: str, start: int, end: int, language: str, has_title: bool) -> bool:
    """Say whether the first or last character makes a word with its neighbour."""
    edges = [start] if has_title else [start, end]
    pairs = [text[edge - 1 : edge + 1] for edge in edges if 0 < edge < len(text)]
    return any(frequency(pair, language) >= _UNSPACED_WORD for pair in pairs if pair.isalpha())
