"""Finders miss names, so this step also takes out every unmarked word that is not shown to be ordinary.

A word is shown to be ordinary by the word lists and by its place: "the bill" is, while "ask Bill" is not.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import regex

from piiaudit.corpus.matcher.spelling import APOSTROPHES, is_unspaced
from piiaudit.corpus.matcher.usage import CAPITAL_NOUNS
from piiaudit.corpus.matcher.vocabulary import Wordiness, language_of, titles, wordiness, words_of
from piiaudit.inputs.message_words import words_of_kind
from piiaudit.messages import words as lexicon
from piiaudit.messages.ordinary_words import (
    Standing,
    is_chiefly_a_name,
    is_english_word,
    is_first_name,
    is_german_noun,
    is_local_name,
    is_native,
    is_public_name,
)
from piiaudit.messages.scan import Scan
from piiaudit.messages.unspaced import cut_run
from piiaudit.messages.word_lists import zipf

# Zipf frequencies. The more else speaks for a name, the commoner a word must be to stay.
_USUAL = 3.5
_USUAL_OPENER = 3.7
_COMMON = 4.0
_VERY_COMMON = 4.5
_GRAMMAR = 5.3
# So many Americans bear a name that is worth allowing for.
_MANY_BEARERS = 3_000
_LONGEST_ENDING = 5
_NEARBY = 3
_HYPHENATED_PART = regex.compile(r"[^-]+")
_ADJECTIVE = regex.compile(r"\p{Ll}{3,}e[mnrs]?")
_BEFORE_VALUE = regex.compile(r" ?(?:[:#]|[(+]?\d)")
_QUOTES = ('"', "“", "”")


@dataclass
class JudgedWords:
    """What the fail-safe makes of a message's unmarked words. Each is known by its offset in the text."""

    replaced: set[int] = field(default_factory=set)
    # These stay, but may be names. The greater the weight, the likelier that is.
    doubts: dict[int, int] = field(default_factory=dict)


def judge_words(scan: Scan, is_restored: Callable[[int], bool]) -> JudgedWords:
    """Judge each unmarked word of a scan, after cutting its words into those that can be judged alone.

    `is_restored` says whether a reviewer lets the word with this index stay.
    """
    _cut_at_hyphens(scan)
    unknown_runs = _cut_unspaced_runs(scan)
    labels = scan.entity_kinds()
    places = [_Place(scan, index, labels.get(index, "")) for index, _ in scan.unmarked() if not is_restored(index)]
    taken_out = {index for index, finders in enumerate(scan.marks) if finders}
    taken_out.update(place.index for place in places if place.word.start in unknown_runs or place.may_be_a_name())
    names = {scan.words[index].text for index in taken_out}
    taken_out.update(place.index for place in places if place.word.text in names and place.may_repeat_a_name())
    _spread(places, taken_out)
    judged = JudgedWords()
    for place in places:
        if place.index in taken_out:
            judged.replaced.add(place.word.start)
        elif weight := place.doubt():
            judged.doubts[place.word.start] = weight
    return judged


def _spread(places: list["_Place"], taken_out: set[int]) -> None:
    """Also take out the words that belong with a name, first to its right and then to its left."""
    for step, ordered in ((-1, places), (1, places[::-1])):
        for place in ordered:
            if place.index + step in taken_out and place.continues_name(place.index + step):
                taken_out.add(place.index)
            if place.index + 2 * step in taken_out and place.is_paired_with(place.index + 2 * step):
                taken_out.add(place.index)


def _cut_at_hyphens(scan: Scan) -> None:
    """Cut up words such as "anti-Okafor", so that their ordinary parts can stay."""
    for word in [word for _, word in scan.unmarked() if "-" in word.text]:
        for part in _HYPHENATED_PART.finditer(scan.text, word.start, word.end):
            scan.make_word(*part.span())


def _cut_unspaced_runs(scan: Scan) -> set[int]:
    """Make words of the characters in scripts without spaces. Returns the starts of those that are not ordinary."""
    runs: list[tuple[int, int]] = []
    for _, word in scan.unmarked():
        if is_unspaced(word.text):
            start = runs.pop()[0] if runs and runs[-1][1] == word.start else word.start
            runs.append((start, word.end))
    unknown = set()
    for offset, run_end in runs:
        for start, end, is_ordinary in cut_run(scan.text[offset:run_end], scan.language):
            scan.make_word(offset + start, offset + end)
            if not is_ordinary:
                unknown.add(offset + start)
    return unknown


class _Place:
    """One unmarked word in its message. `label` is the kind of entity that a model took it to be in, or ""."""

    def __init__(self, scan: Scan, index: int, label: str) -> None:
        self.index = index
        self.word = scan.words[index]
        self._scan = scan
        self._text = self.word.text
        self._is_in_person = label == "person"
        self._is_in_thing = label not in ("", "person")

    def may_be_a_name(self) -> bool:
        """Judge the word apart from the names beside it."""
        if self.word.start in self._scan.embedded_names:
            return True
        if self._is_settled():
            return False
        if len(self._text) == 1:
            return self._is_lone_initial()
        standing = self._scan.standing(self.index)
        if standing is Standing.UNKNOWN or self._is_formula_as_name():
            return True
        if lexicon.is_never_a_name(self.word):
            return False
        if self._follows_title() or self._is_addressed_with_capital():
            return True
        if not self._has_telling_capital():
            return self._is_name_in_lower_case()
        if self._scan.language in CAPITAL_NOUNS:
            return self._is_name_among_nouns()
        return self._is_name_with_capital()

    def may_repeat_a_name(self) -> bool:
        """Judge a word that is taken out elsewhere in the message, in the same spelling."""
        is_plain = self._is_settled() or self._is_formula() or self._follows_determiner()
        return self._text.istitle() and len(self._text) > 1 and not is_plain

    def continues_name(self, neighbour: int) -> bool:
        """Say whether the word may be another part of the name that its neighbour may be."""
        scan, name = self._scan, self._scan.words[neighbour].text
        second = max(self.index, neighbour)
        gap = scan.gap_before(second)
        if self._is_settled() or not (scan.joins_previous(second) or gap.strip() in ("-", "_", *_QUOTES)):
            return False
        if len(self._text) == 1:
            return name[0].isupper() and self._may_be_initial(follows_name=neighbour < self.index)
        if self._text.lower() in words_of("particle"):
            return self._is_particle_of_name(neighbour)
        if self._is_formula() or self._is_label():
            # Sunday and Friday are first names in much of Africa. The day in "on Sunday" was settled above.
            return self.index < neighbour and self._text.istitle() and self._text.lower() in words_of("weekday", "en")
        if self._text.lower() == self._text.upper():
            return self._frequency < (_GRAMMAR if self._is_name_too else _COMMON)
        if self._text.islower() != name.islower():
            return neighbour < self.index and self._is_surname_without_capital(name)
        return self._fits_beside(neighbour)

    def is_paired_with(self, other: int) -> bool:
        """Recognise the hope of "hope and adaeze are off", where `other` is the name on the far side of "and"."""
        scan = self._scan
        link = (self.index + other) // 2
        if not (
            self._text.islower() and self._is_name_too and self._is_first_name and scan.words[other].text.islower()
        ):
            return False
        is_linked = scan.words[link].text in words_of("and", scan.language or "en")
        return is_linked and not self._is_settled() and self._stands_alone()

    def doubt(self) -> int:
        """Return how likely the word is a name although it stays, from 0 to 3."""
        if len(self._text) < 3 or self._is_settled() or lexicon.is_never_a_name(self.word) or not self._is_name_too:
            return 0
        if self._follows_determiner() or self._scan.usage(self.index).follows("subject"):
            return 0
        has_cue = self._scan.follows(self.index, "cue")
        if self._scan.is_stop_word(self.index):
            return int(self._is_first_name and has_cue)
        if not self._is_first_name:
            return int(self._scan.has_unexplained_capital(self.index) and not self._is_public)
        return 1 + has_cue + self._text.istitle()

    @property
    def _frequency(self) -> float:
        return zipf(self._text, language_of(self._text, self._scan.language) or "en")

    @property
    def _is_first_name(self) -> bool:
        return is_first_name(self._text, self._scan.language)

    @property
    def _is_name_too(self) -> bool:
        return self._scan.standing(self.index) is Standing.ALSO_A_NAME

    @property
    def _is_public(self) -> bool:
        return is_public_name(self._text, self._scan.language)

    @property
    def _has_many_bearers(self) -> bool:
        return lexicon.first_name_bearers(self.word) + lexicon.surname_bearers(self.word) >= _MANY_BEARERS

    def _is_settled(self) -> bool:
        """Recognise what needs no more judging: a word of a cut run, an ending, a date, the Cc of "Cc:"."""
        scan = self._scan
        is_heading = self._text.lower() in words_of_kind("header") and scan.text.startswith(":", self.word.end)
        return is_unspaced(self._text) or is_heading or self._is_ending() or scan.is_in_date(self.index)

    def _is_ending(self) -> bool:
        """Recognise what the matcher cut off a name, the s of "it's", and the Turkish ending of "Elif'in"."""
        scan = self._scan
        gap = scan.gap_before(self.index)
        if gap.strip() in tuple(APOSTROPHES) and self._text.lower() in words_of("contraction"):
            return True
        follows_name = self.index > 0 and bool(scan.marks[self.index - 1]) and gap in tuple(APOSTROPHES)
        is_short = self._text.islower() and len(self._text) <= _LONGEST_ENDING
        return (follows_name and is_short) or self.word.start in scan.affixes

    def _is_formula(self) -> bool:
        """Recognise the words that have a capital beside names: titles, greetings, stop words and the like."""
        is_title = self._text.lower() in words_of("title") or self._text.lower() in words_of("role")
        is_grammar = lexicon.is_never_a_name(self.word) or self._scan.is_stop_word(self.index)
        return is_grammar or (is_title and not self._is_name_too)

    def _follows_title(self) -> bool:
        may_be_name = self._is_first_name or (self._text[0].isupper() and not self._is_formula())
        may_be_surname = self._is_name_too and not self._is_formula()
        has_particle = self._scan.joins_previous(self.index) and self._scan.is_particle(self.index - 1)
        first = self.index - 1 if has_particle else self.index
        return (may_be_name or may_be_surname) and self._scan.usage(first).has_title()

    def _is_formula_as_name(self) -> bool:
        """Recognise a name that would pass for grammar or a closing elsewhere: "Herr Kurz", "A. Best", "ask An"."""
        scan = self._scan
        if not (self._text.istitle() and self._has_many_bearers) or self._text.lower() in titles():
            return False
        usage = scan.usage(self.index)
        if usage.has_title():
            return True
        if not scan.joins_previous(self.index):
            return False
        if scan.is_initial(self.index - 1):
            return not scan.is_stop_word(self.index)
        has_lead = scan.follows(self.index, "cue") or usage.follows("and")
        has_telling_capital = usage.around.before.islower() and scan.language not in CAPITAL_NOUNS
        return has_lead and has_telling_capital and self._is_formula()

    def _follows_determiner(self) -> bool:
        """Say whether an article or the like stands before the word, or in German an adjective with its ending."""
        scan = self._scan
        if scan.follows(self.index, "determiner", reach=1):
            return True
        if scan.language != "de" or not scan.joins_previous(self.index):
            return False
        is_adjective = _ADJECTIVE.fullmatch(scan.words[self.index - 1].text) is not None
        return is_adjective and scan.follows(self.index - 1, "determiner", reach=1)

    def _is_addressed_with_capital(self) -> bool:
        """Recognise whoever is greeted or signs, as in "Hi Sunshine,"."""
        scan = self._scan
        if not self._text[0].isupper() or self._is_formula() or not scan.ends_phrase(self.index):
            return False
        return scan.follows(self.index, "greeting") or scan.follows(self.index, "closing")

    def _has_telling_capital(self) -> bool:
        if self._text.isupper():
            return self._is_name_too and self._scan.usage(self.index).stands_out_in_capitals()
        return self._text[0].isupper()

    def _is_lone_initial(self) -> bool:
        """Recognise a capital that a model took for a name, or that signs a message."""
        usage = self._scan.usage(self.index)
        return self._scan.is_initial(self.index) and (self._is_in_person or not usage.around.after)

    def _is_name_in_lower_case(self) -> bool:
        if self._is_in_person and not self._is_formula() and not self._follows_determiner():
            return lexicon.first_name_bearers(self.word) + lexicon.surname_bearers(self.word) > 0
        if not self._is_name_too:
            return False
        if self._has_many_bearers and is_chiefly_a_name(self._text, self._scan.language) and self._stands_alone():
            return True
        usage = self._scan.usage(self.index)
        if not self._is_first_name:
            return self._frequency < _VERY_COMMON and usage.is_addressed()
        is_rare = self._frequency < _COMMON and not self._follows_determiner()
        is_trade = self._scan.has_dictionary and wordiness(self._text, "en") is Wordiness.EITHER
        level = Wordiness.EITHER if is_trade else Wordiness.WORD
        is_relative = self._scan.follows(self.index, "relative", reach=1) and not self._is_formula()
        return is_rare or is_relative or usage.is_addressed() or usage.is_lower_case_name(level)

    def _stands_alone(self) -> bool:
        """Say whether the word is a noun phrase by itself, as a name is: "signed by cook", but not "the head cook"."""
        scan = self._scan
        usage = scan.usage(self.index)
        if self._is_formula() or usage.follows("determiner") or usage.follows("subject") or usage.follows("verb"):
            return False
        if not scan.has_dictionary:  # with no list of verbs, only a line without capitals is doubted
            return scan.line_of(self.index)[1:].islower() and not usage.precedes_as_verb()
        return self._ends_noun_phrase() and not self._follows_modifier()

    def _follows_modifier(self) -> bool:
        """Recognise the last word of "the head cook" and "Ada's cook"."""
        scan, previous = self._scan, self.index - 1
        if not scan.joins_previous(self.index):
            return False
        is_described = scan.usage(previous).follows("determiner") and not scan.follows(self.index, "relative", reach=1)
        return scan.words[previous].text == "s" or (is_described and not scan.is_stop_word(previous))

    def _ends_noun_phrase(self) -> bool:
        scan = self._scan
        if scan.ends_phrase(self.index) or scan.usage(self.index).is_whole_phrase():
            return not scan.text.startswith("-", self.word.end)
        return scan.words[self.index + 1].text.lower().replace("'", "") in words_of("other_verb")

    def _is_surname_without_capital(self, previous: str) -> bool:
        """Recognise the surname in "ask Tom swift about it"."""
        if not (self._text.islower() and self._scan.has_dictionary and is_first_name(previous, "en")):
            return False
        is_verb = self._scan.usage(self.index - 1).has_verb()
        return self._has_many_bearers and self._frequency < _GRAMMAR and not is_verb and self._ends_noun_phrase()

    def _is_name_among_nouns(self) -> bool:
        """Judge a word with a capital in a language that gives one to every noun."""
        is_verb = self._scan.starts_sentence(self.index) and self._scan.usage(self.index).precedes_as_verb()
        if is_verb or self._follows_determiner() or self._scan.is_stop_word(self.index):
            return False
        if not self._is_name_too:
            # People who are known in one country only are as frequent there as its nouns, but take no endings.
            is_noun = self._frequency >= _VERY_COMMON or is_german_noun(self._text.lower())
            return self._is_in_person and (is_english_word(self._text) or not is_noun)
        is_name = self._is_in_person or self._is_first_name or is_local_name(self._text, self._scan.language)
        return is_name or not is_native(self._text, self._scan.language)

    def _is_name_with_capital(self) -> bool:
        if self._is_formula() and not (self._is_name_too and self._is_first_name):
            return False
        if self._is_in_person and not self._is_native_opener():
            return True
        if self._scan.starts_sentence(self.index):
            return self._opens_sentence_as_name()
        if self._is_first_name:
            return True
        if self._is_public or self._is_label() or (not self._is_name_too and self._is_in_title_case()):
            return False
        return not self._scan.has_dictionary or self._is_english_word_as_name()

    def _is_english_word_as_name(self) -> bool:
        """Judge a word of the dictionary that has a capital inside a sentence."""
        if self._is_in_thing and self._is_in_longer_name():
            is_likely_name = self._is_name_too and (self._has_many_bearers or self._frequency < _VERY_COMMON)
            return is_likely_name or self._frequency < _USUAL
        if self._is_name_too or self._frequency < _USUAL:
            return True
        return not (self._follows_determiner() or self._is_in_longer_name())

    def _is_native_word(self) -> bool:
        """Recognise a word of a language other than English that no list has as a name.

        It must be usual, or be written in lower case somewhere in the sample.
        """
        language = language_of(self._text, self._scan.language) or "en"
        if language == "en" or self._scan.standing(self.index) is not Standing.ORDINARY:
            return False
        is_usual = self._frequency >= _USUAL_OPENER and is_native(self._text, language)
        return is_usual or self._text.lower() in self._scan.sample.lower_case_words

    def _is_native_opener(self) -> bool:
        """Small models take the first word of many a sentence for a name, so that alone does not count against it."""
        return self._scan.starts_sentence(self.index) and self._is_native_word()

    def _is_in_title_case(self) -> bool:
        """Say whether the words nearby all have capitals, even a stop word, as in "My Order Was Not Delivered"."""
        scan = self._scan
        near = range(max(0, self.index - _NEARBY), min(len(scan.words), self.index + _NEARBY + 1))
        has_stop_word = any(scan.is_stop_word(index) and not scan.starts_sentence(index) for index in near)
        return len(near) > _NEARBY and has_stop_word and all(scan.words[index].text.istitle() for index in near)

    def _is_label(self) -> bool:
        """Recognise a common word before a value, as in "Phone: 123" and "Section 4"."""
        has_value = _BEFORE_VALUE.match(self._scan.text, self.word.end) is not None
        return has_value and not self._is_name_too and self._frequency >= _USUAL

    def _opens_sentence_as_name(self) -> bool:
        usage = self._scan.usage(self.index)
        language = language_of(self._text, self._scan.language) or "en"
        is_usual_opener = self._frequency >= _USUAL_OPENER and is_native(self._text, language)
        if language != "en" and self._frequency < _GRAMMAR and not (is_usual_opener or self._is_native_word()):
            return True
        if not self._is_name_too:
            return usage.precedes("speech") or (usage.is_possessive() and not self._is_public)
        return self._frequency < _COMMON or usage.is_addressed() or usage.is_capitalised_name(Wordiness.WORD)

    def _is_in_longer_name(self) -> bool:
        """Say whether a word with a capital stands beside it, as in "Direct Debit"."""
        scan = self._scan
        beside = [self.index + 1] if scan.joins_previous(self.index + 1) else []
        if scan.joins_previous(self.index) and not self._follows_opening_word():
            beside.append(self.index - 1)
        return any(scan.words[other].text[0].isupper() and len(scan.words[other].text) > 1 for other in beside)

    def _follows_opening_word(self) -> bool:
        """Say whether the word before has its capital from the sentence, and leads to a person: "Ask", "When"."""
        scan = self._scan
        leads_on = scan.is_stop_word(self.index - 1) or scan.follows(self.index, "cue")
        return leads_on and scan.starts_sentence(self.index - 1)

    def _may_be_initial(self, *, follows_name: bool) -> bool:
        """Tell the I of "Charles I," from that of "tell Charles I rang"."""
        scan = self._scan
        is_no_article = self._text == "A" and not scan.text.isupper()
        ends_name = scan.ends_phrase(self.index) or scan.usage(self.index).precedes("and")
        return scan.is_initial(self.index) or (follows_name and self._text.isupper() and (is_no_article or ends_name))

    def _is_particle_of_name(self, neighbour: int) -> bool:
        """Say whether a word such as "van" belongs to the name beside it, and is no preposition or article."""
        scan = self._scan
        if neighbour < self.index:
            return self._text.istitle() and not scan.is_stop_word(self.index)
        if scan.words[neighbour].text.islower() and scan.words[neighbour].text not in words_of("particle"):
            return False
        follows_particle = scan.joins_previous(self.index) and scan.words[self.index - 1].text.lower() == "van"
        has_title = scan.usage(self.index).has_title()
        return follows_particle or has_title or not scan.is_stop_word(self.index)

    def _fits_beside(self, neighbour: int) -> bool:
        """Judge a word that has a capital if the name beside it has one."""
        scan = self._scan
        first_name = scan.words[min(self.index, neighbour)]
        has_first_name = is_first_name(first_name.text, scan.language)
        if self._text.islower() or (self._text.isupper() and scan.words[neighbour].text.isupper()):
            is_abbreviation = self._is_public and len(self._text) == 2 and self.index < neighbour  # as in DJ OKAFOR
            return (self._is_name_too and has_first_name) or (is_abbreviation and self._text.isupper())
        if self._is_name_too and not self._follows_determiner():
            return True
        if self.index > neighbour:
            return has_first_name or scan.language not in CAPITAL_NOUNS
        is_telling = scan.language not in CAPITAL_NOUNS and not scan.starts_sentence(self.index)
        return (is_telling and not self._is_public) or (self._is_in_person and not self._is_native_word())
