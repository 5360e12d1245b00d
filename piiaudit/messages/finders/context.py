"""Names that their place gives away: after a title or greeting, in a header, under a closing."""

from collections import Counter
from functools import cache

import regex

from piiaudit.corpus.finders import WORDING
from piiaudit.inputs.message_words import pattern
from piiaudit.messages import words as lexicon
from piiaudit.messages.scan import Scan

_MOST_WORDS = 5
_COMMON = 1_000
_LINE = r"(?m)^[ >\t*]*"
_SPEAKER = regex.compile(
    r"(?m)^(?:[\[(]?[\d:/ .,-]{4,24}(?i:[ap]m)?[\])]? ?-? ?)?(\p{L}[\p{L} '’-]{1,30}) ?(?:\([^()\n]*\))?:"
)


@cache
def titles(language: str, *kinds: str) -> regex.Pattern[str]:
    """English ones turn up in every language. "Miss" and "Frau" are also words, but then not before a name."""
    spoken = "|".join(pattern(*kinds, language=code) for code in dict.fromkeys((language or "en", "en")))
    return regex.compile(rf"(?:{spoken})\.?")


@cache
def _before_a_name(language: str) -> dict[str, regex.Pattern[str]]:
    title = titles(language, "female", "male", "neutral").pattern
    skipped = rf"(?:{title} +)*"
    shapes = {
        "title": rf"(?:{title} +)+",
        "introduction": rf"{pattern('introduction')}:? +{skipped}",
        "naming": rf"{pattern('naming')} +",
        "greeting": rf"{pattern('greeting')},? +{skipped}",
        "line": rf"{_LINE}{pattern('field', 'first', 'last')}\**[ \t]*:[ \t*]*[\"']?{skipped}"
        rf"|{pattern('field', 'first', 'last')}(?:\"?: ?\"|=\"?|(?<=(?i:name)) ?: *){skipped}"
        rf"|(?:{pattern('closing')}|^-- ?)(?:[,!.]?[ \t]*\n[\s>]*|, +|,? ?[-–—] ?)(?i:ihre? |deine? )?{skipped}"
        rf"|{pattern('wrote', language='de')} +{skipped}",
    }
    return {kind: regex.compile(shape) for kind, shape in shapes.items()}


@cache
def _after_a_name() -> regex.Pattern[str]:
    return regex.compile(rf"[\"']? ?(?:[<(\[](?:mailto:)?[^\s<>@]+@|{pattern('wrote')} ?:)")


@cache
def _two_fields() -> regex.Pattern[str]:
    first, last = (rf"{pattern(part)}\W{{1,5}}(?P<{part}>\p{{L}}+)" for part in ("first", "last"))
    return regex.compile(rf"(?s){first}.{{1,80}}?{last}|{last}.{{1,80}}?{first}")


def mark_by_wording(scan: Scan) -> None:
    for kind, shape in _before_a_name(scan.language).items():
        for match in shape.finditer(scan.text):
            place = scan.first_from(match.end())
            if place < len(scan.words) and scan.words[place].start == match.end():
                scan.mark(_name_after(scan, place, kind, match[0]), WORDING)
    for match in _after_a_name().finditer(scan.text):
        last = scan.first_from(match.start()) - 1
        if last >= 0 and scan.words[last].end == match.start():
            scan.mark(_name_before(scan, last), WORDING)
    for form in _two_fields().finditer(scan.text):
        given, family = (scan.within(*form.span(part)) for part in ("first", "last"))
        scan.pairs.update((scan.words[a].key, scan.words[b].key) for a in given for b in family)
    speakers = [match.span(1) for match in _SPEAKER.finditer(scan.text)]
    turns = Counter(scan.text[start:end] for start, end in speakers)
    for start, end in speakers:
        places = scan.within(start, end)
        if turns[scan.text[start:end]] > 1 and scan.has_dictionary and not any(map(scan.is_ordinary, places)):
            scan.mark(places, WORDING)


def _is_known(scan: Scan, place: int) -> bool:
    word = scan.words[place]
    return max(lexicon.first_name_bearers(word), lexicon.surname_bearers(word)) >= _COMMON


def _could_be(scan: Scan, place: int, alone: bool = False) -> bool:
    """`alone`: nothing but a name would stand here."""
    word = scan.words[place]
    if lexicon.is_never_a_name(word) or len(word.text) < 2:
        return scan.is_initial(place)
    if not scan.is_ordinary(place):
        return alone or not word.text.islower() or scan.has_dictionary or _is_known(scan, place)
    if scan.is_stop(place):
        return lexicon.first_name_bearers(word) >= 10 * _COMMON and (alone or scan.stands_out(place))
    return _is_known(scan, place) and (alone or word.text[0].isupper())


def _name_after(scan: Scan, start: int, kind: str, cue: str) -> list[int]:
    phrase = [start]
    while scan.joined(phrase[-1] + 1) and len(phrase) <= _MOST_WORDS:
        phrase.append(phrase[-1] + 1)
    whole = len(phrase) <= _MOST_WORDS and scan.ends_phrase(phrase[-1])
    if kind == "naming":  # "this is xiuying," but not "this is urgent,"
        unknown = len(scan.words[start].text) > 3 and not any(map(scan.is_ordinary, phrase))
        unknown = unknown and (scan.has_dictionary or scan.words[start].text.istitle())
        return phrase if whole and len(phrase) < 3 and unknown else []
    if whole and kind != "title" and all(_could_be(scan, at, len(phrase) < 3) or scan.is_particle(at) for at in phrase):
        # As in "From: Okafor, Ada".
        turned = kind == "line" and ":" in cue and scan.gap(phrase[-1] + 1) == ", " and phrase[-1] + 1 < len(scan.words)
        named = phrase + [phrase[-1] + 1] * (turned and _could_be(scan, phrase[-1] + 1))
        return named if any(_could_be(scan, at, True) for at in phrase) else []
    # What follows the first word is left to the rules that complete every finder's names.
    first = next((at for at in phrase if not (scan.is_particle(at) or scan.is_initial(at))), start)
    word = scan.words[first]
    if kind == "title":
        # "meine Frau" is a wife, and "miss" in lower case a verb.
        is_word = cue.startswith("miss") or scan.after(start - 1, "determiner", 1)
        plain = not word.text.islower() and not (scan.is_stop(first) or lexicon.is_never_a_name(word))
        fits = lexicon.first_name_bearers(word) > _COMMON and _could_be(scan, first) if is_word else plain
        fits = fits or (not is_word and not scan.is_stop(first) and _could_be(scan, first, scan.has_dictionary))
    elif kind == "introduction":
        fits = _could_be(scan, first, not scan.is_stop(first))
    else:
        fits = lexicon.first_name_bearers(word) >= _COMMON and _could_be(scan, first)
    return list(range(start, first + 1)) if fits else []


def _name_before(scan: Scan, last: int) -> list[int]:
    places = [last]
    while (scan.joined(places[0]) or scan.gap(places[0]) == ", ") and places[0] and len(places) < _MOST_WORDS:
        before = places[0] - 1
        if scan.gap(places[0]) == ", " and not scan.gap(before).endswith(('"', ": ")):
            break
        if not (scan.is_particle(before) or (_could_be(scan, before) and not scan.words[before].text.islower())):
            break
        places.insert(0, before)
    return places if _could_be(scan, last) and not scan.words[last].text.islower() else []
