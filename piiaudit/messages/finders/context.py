"""This finder marks names that their place gives away: after a title or greeting, in a header, under a closing."""

from collections import Counter
from functools import cache
from itertools import product

import regex

from piiaudit.corpus.finders import WORDING
from piiaudit.inputs.message_words import pattern
from piiaudit.messages import words as lexicon
from piiaudit.messages.scan import Scan
from piiaudit.messages.unspaced import announced_names
from piiaudit.messages.words import Word

_MOST_WORDS = 5
# A name is common if this many Americans bear it.
_COMMON = 1_000
_LINE_START = r"(?m)^[ >\t*]*"
# The label of a turn in a chat, perhaps after a time: "[10:02] Ada Okafor (Support):".
_SPEAKER = regex.compile(
    r"(?m)^(?:[\[(]?[\d:/ .,-]{4,24}(?i:[ap]m)?[\])]? ?-? ?)?(\p{L}[\p{L} '’-]{1,30}) ?(?:\([^()\n]*\))?:"
)


@cache
def title_pattern(language: str, *kinds: str) -> regex.Pattern[str]:
    """Return a pattern for titles of these kinds, in this language and in English, whose titles turn up in all."""
    titles = "|".join(pattern(*kinds, language=code) for code in dict.fromkeys((language or "en", "en")))
    return regex.compile(rf"(?:{titles})\.?")


@cache
def _cues_before_a_name(language: str) -> dict[str, regex.Pattern[str]]:
    """Return a pattern for each kind of wording that announces a name. A match ends where the name starts."""
    title = title_pattern(language, "female", "male", "neutral").pattern
    any_titles = rf"(?:{title} +)*"
    patterns = {
        "title": rf"(?:{title} +)+",
        "introduction": rf"{pattern('introduction')}:? +{any_titles}",
        "naming": rf"{pattern('naming')} +",
        "greeting": rf"{pattern('greeting')},? +{any_titles}",
        "line": rf"{_LINE_START}{pattern('field', 'first', 'last')}\**[ \t]*:[ \t*]*[\"']?{any_titles}"
        rf"|{pattern('field', 'first', 'last')}(?:\"?: ?\"|=\"?|(?<=(?i:name)) ?: *){any_titles}"
        rf"|(?:{pattern('closing')}|^-- ?)(?:[,!.]?[ \t]*\n[\s>]*|, +|,? ?[-–—] ?)(?i:ihre? |deine? )?{any_titles}"
        rf"|{pattern('wrote', language='de')} +{any_titles}",
    }
    return {kind: regex.compile(source) for kind, source in patterns.items()}


@cache
def _cue_after_a_name() -> regex.Pattern[str]:
    """Return a pattern for what follows a name in mail: an address in brackets, or "wrote:"."""
    return regex.compile(rf"[\"']? ?(?:[<(\[](?:mailto:)?[^\s<>@]+@|{pattern('wrote')} ?:)")


@cache
def _first_name_and_surname_fields() -> regex.Pattern[str]:
    first, last = (rf"{pattern(part)}\W{{1,5}}(?P<{part}>\p{{L}}+)" for part in ("first", "last"))
    return regex.compile(rf"(?s){first}.{{1,80}}?{last}|{last}.{{1,80}}?{first}")


def mark_by_wording(scan: Scan) -> None:
    """Mark the names that the wording round them gives away."""
    _mark_after_cues(scan)
    _mark_before_cues(scan)
    _pair_form_fields(scan)
    _mark_speakers(scan)
    for start, end in announced_names(scan.text, scan.language):
        if not scan.touches_identifier(start, end):
            scan.mark([scan.make_word(start, end)], WORDING)


def _mark_after_cues(scan: Scan) -> None:
    for kind, cue in _cues_before_a_name(scan.language).items():
        for match in cue.finditer(scan.text):
            first = scan.first_word_from(match.end())
            if first < len(scan.words) and scan.words[first].start == match.end():
                scan.mark(_name_after(scan, first, kind, match[0]), WORDING)


def _mark_before_cues(scan: Scan) -> None:
    for match in _cue_after_a_name().finditer(scan.text):
        last = scan.first_word_from(match.start()) - 1
        if last >= 0 and scan.words[last].end == match.start():
            scan.mark(_name_ending_at(scan, last), WORDING)


def _pair_form_fields(scan: Scan) -> None:
    """Record that a form's first name and surname are one person's."""
    for form in _first_name_and_surname_fields().finditer(scan.text):
        first_names = [scan.words[index].key for index in scan.words_within(*form.span("first"))]
        surnames = [scan.words[index].key for index in scan.words_within(*form.span("last"))]
        scan.pairs.update(product(first_names, surnames))


def _mark_speakers(scan: Scan) -> None:
    """Mark whoever has more than one turn in a chat, unless the label has an ordinary word such as "Agent"."""
    speakers = [match.span(1) for match in _SPEAKER.finditer(scan.text)]
    turns = Counter(scan.text[start:end] for start, end in speakers)
    for start, end in speakers:
        indices = scan.words_within(start, end)
        if turns[scan.text[start:end]] > 1 and scan.has_dictionary and not any(map(scan.is_ordinary, indices)):
            scan.mark(indices, WORDING)


def _is_common_name(word: Word) -> bool:
    return max(lexicon.first_name_bearers(word), lexicon.surname_bearers(word)) >= _COMMON


def _could_be_name(scan: Scan, index: int, *, expected: bool = False) -> bool:
    """Say whether a word could be part of a name. With `expected`, nothing but a name would stand here."""
    word = scan.words[index]
    if lexicon.is_never_a_name(word) or len(word.text) < 2:
        return scan.is_initial(index)
    if scan.is_in_date(index):
        return False
    if not scan.is_ordinary(index):
        return expected or not word.text.islower() or scan.has_dictionary or _is_common_name(word)
    if scan.is_stop_word(index):
        return lexicon.first_name_bearers(word) >= 10 * _COMMON and (expected or scan.has_unexplained_capital(index))
    return _is_common_name(word) and (expected or word.text[0].isupper())


def _name_after(scan: Scan, start: int, kind: str, cue: str) -> list[int]:
    """Return the words of the name that starts right after a cue of this kind, or none if no name does."""
    phrase = [start]
    while scan.joins_previous(phrase[-1] + 1) and len(phrase) <= _MOST_WORDS:
        phrase.append(phrase[-1] + 1)
    is_complete = len(phrase) <= _MOST_WORDS and scan.ends_phrase(phrase[-1])
    if kind == "naming":
        return phrase if is_complete and _is_unknown_phrase(scan, phrase) else []
    if is_complete and kind != "title" and _could_be_whole_name(scan, phrase):
        if not any(_could_be_name(scan, index, expected=True) for index in phrase):  # particles alone
            return []
        is_field = kind == "line" and ":" in cue
        return _with_first_name_after_comma(scan, phrase) if is_field else phrase
    return _start_of_name(scan, phrase, kind, cue)


def _is_unknown_phrase(scan: Scan, phrase: list[int]) -> bool:
    """Tell "this is xiuying," from "this is urgent,"."""
    first = scan.words[phrase[0]].text
    if len(phrase) > 2 or len(first) <= 3 or any(map(scan.is_ordinary, phrase)):
        return False
    return scan.has_dictionary or first.istitle()


def _could_be_whole_name(scan: Scan, phrase: list[int]) -> bool:
    is_short = len(phrase) <= 2
    return all(_could_be_name(scan, index, expected=is_short) or scan.is_particle(index) for index in phrase)


def _with_first_name_after_comma(scan: Scan, surname: list[int]) -> list[int]:
    """Add the Ada of "From: Okafor, Ada", if there is one."""
    following = surname[-1] + 1
    if following < len(scan.words) and scan.gap_before(following) == ", " and _could_be_name(scan, following):
        return [*surname, following]
    return surname


def _start_of_name(scan: Scan, phrase: list[int], kind: str, cue: str) -> list[int]:
    """Return the phrase up to its first full word, if that is a name. `name_completion` adds what follows it."""
    full_words = [index for index in phrase if not (scan.is_particle(index) or scan.is_initial(index))]
    first = full_words[0] if full_words else phrase[0]
    if kind == "title":
        # "meine Frau" is a wife, and "miss" in lower case a verb.
        may_be_no_title = cue.startswith("miss") or scan.follows(phrase[0] - 1, "determiner", reach=1)
        is_name = _is_name_after_title(scan, first, may_be_no_title=may_be_no_title)
    elif kind == "introduction":
        is_name = _could_be_name(scan, first, expected=not scan.is_stop_word(first))
    else:
        is_name = lexicon.first_name_bearers(scan.words[first]) >= _COMMON and _could_be_name(scan, first)
    return list(range(phrase[0], first + 1)) if is_name else []


def _is_name_after_title(scan: Scan, index: int, *, may_be_no_title: bool) -> bool:
    word = scan.words[index]
    if may_be_no_title:
        return lexicon.first_name_bearers(word) > _COMMON and _could_be_name(scan, index)
    if scan.is_stop_word(index):
        return word.text.istitle() and _is_common_name(word)
    if not word.text.islower() and not lexicon.is_never_a_name(word):
        return True
    return _could_be_name(scan, index, expected=scan.has_dictionary)


def _name_ending_at(scan: Scan, last: int) -> list[int]:
    """Return the words of the name that ends with this one, or none if it is no name."""
    if not _could_be_capitalised_name(scan, last):
        return []
    first = last
    while first > 0 and last - first + 1 < _MOST_WORDS and _continues_backwards(scan, first):
        first -= 1
    return list(range(first, last + 1))


def _continues_backwards(scan: Scan, index: int) -> bool:
    """Say whether the word before this one is part of the same name."""
    previous = index - 1
    # A comma joins only the parts of a quoted name or a header's, as in "To: Okafor, Ada".
    is_surname_first = scan.gap_before(index) == ", " and scan.gap_before(previous).endswith(('"', ": "))
    if not (scan.joins_previous(index) or is_surname_first):
        return False
    return scan.is_particle(previous) or _could_be_capitalised_name(scan, previous)


def _could_be_capitalised_name(scan: Scan, index: int) -> bool:
    return _could_be_name(scan, index) and not scan.words[index].text.islower()
