"""Finds where several parts of one name stand together, and judges whether they name that person."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from piiaudit.corpus.matcher.name_index import ListedName
from piiaudit.corpus.matcher.readings import Form, Reading
from piiaudit.corpus.matcher.spelling import APOSTROPHES, HYPHENS, fold, is_unspaced, split_words
from piiaudit.corpus.matcher.usage import (
    Usage,
    is_capitalised,
    is_in_identifier,
    is_in_place_name,
    is_unspaced_name,
    neighbours,
)
from piiaudit.corpus.matcher.vocabulary import (
    COMMON_NAME,
    Wordiness,
    bearers,
    first_name_bearers,
    is_common_first_name,
    surname_bearers,
    titles,
    wordiness,
    words_of,
)

_LONGEST_GAP = 40
# HTML tags may make a gap longer.
_LONGEST_MARKUP = 300
_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
_TAG = re.compile(r"</?(?:b|i|u|em|strong|span|a|font|mark|td)\b[^<>]*>|\*+", re.IGNORECASE)
_JOINED = re.compile(rf"[_.+/^·・＝=\\{re.escape(HYPHENS)}]{{0,2}}")
_SPACE = re.compile(r"[^\S\r\n]+")
_LINE_BREAK = re.compile(r"[^\S\r\n]*\r?\n[> \t]*")
_COMMA = re.compile(r" ?[,،，]\s?")
_AROUND_MIDDLE = re.compile(rf"""[ \xa0_"“”(){APOSTROPHES}{re.escape(HYPHENS)}]+""")
_AFTER_INITIAL = re.compile(r"\.\s?")
# A line at least this long was probably wrapped, so a name may go on in the next.
_WRAPPED_LINE = 40


class Link(IntEnum):
    """What stands between two parts of a name, from the closest link to none."""

    JOINED = 0  # AdaOkafor, ada.okafor
    SPACE = 1  # perhaps with initials or particles
    FIELDS = 2  # "first": "Ada", "last": "Okafor"
    LINE_BREAK = 3
    MIDDLE_NAME = 4  # one that the list does not have
    COMMA = 5
    NONE = 6


class Run(NamedTuple):
    """Several parts of one name in a row, with the loosest link between them."""

    name: ListedName
    readings: tuple[Reading, ...]
    parts: int
    link: Link

    @property
    def span(self) -> tuple[int, int]:
        """The range from the first part to the last, with any prefix and ending."""
        return self.readings[0].left, self.readings[-1].right

    @property
    def starts_with_family(self) -> bool:
        """Whether a family name comes first."""
        return not self.name.forms[self.readings[0].key] & ~self.name.family

    @property
    def is_in_usual_order(self) -> bool:
        """Whether the given name comes first, or the family name does and that is the person's custom."""
        return not self.starts_with_family or self.name.family_first


@lru_cache(maxsize=10_000)
def _link(gap: str, language: str) -> Link:
    gap = _TAG.sub("", _BREAK_TAG.sub("\n", gap.replace("</td>", " ")))
    if len(gap) > _LONGEST_GAP:
        return Link.NONE
    for pattern, link in ((_JOINED, Link.JOINED), (_SPACE, Link.SPACE), (_LINE_BREAK, Link.LINE_BREAK)):
        if pattern.fullmatch(gap):
            return link
    if _COMMA.fullmatch(gap):
        return Link.COMMA
    pieces = split_words(gap)
    words = pieces[1::2]
    if words and re.search("[:=]", gap) and "".join(words).lower() in words_of("field"):
        return Link.FIELDS
    return _link_across_words(words, pieces[::2], language)


def _link_across_words(words: list[str], gaps: list[str], language: str) -> Link:
    """Judge a gap that has words in it. Initials, particles and one middle name or nickname may stand there."""
    if not words or not (_AROUND_MIDDLE.fullmatch(gaps[0]) or gaps[0] == "."):
        return Link.NONE
    others = []
    for word, gap in zip(words, gaps[1:], strict=True):
        is_initial = len(word) == 1 and (word.isupper() or "." in gap)
        if not (_AROUND_MIDDLE.fullmatch(gap) or (is_initial and _AFTER_INITIAL.fullmatch(gap))):
            return Link.NONE
        if not is_initial and word.lower() not in words_of("particle"):
            others.append(word)
    if not others:
        return Link.SPACE
    is_name = others[0][0].isupper() and wordiness(others[0], language) <= Wordiness.EITHER
    return Link.MIDDLE_NAME if is_name and len(others) == 1 else Link.NONE


def runs_of(text: str, name: ListedName, readings: list[Reading], language: str) -> Iterator[Run]:
    """Yield every row of two or more linked readings in which no part comes twice."""
    for first, opening in enumerate(readings):
        parts, loosest = _new_parts(name, opening, 0), Link.JOINED
        for last in range(first + 1, len(readings)):
            added = _new_parts(name, readings[last], parts)
            start, end = readings[last - 1].right, readings[last].left
            longest = _LONGEST_MARKUP if text.find("<", start, start + 2) >= 0 else _LONGEST_GAP
            if not added or end - start > longest:
                break
            loosest = max(loosest, _link(text[start:end], language))
            if loosest == Link.NONE:
                break
            parts |= added
            yield Run(name, tuple(readings[first : last + 1]), parts, loosest)


def _new_parts(name: ListedName, reading: Reading, seen: int) -> int:
    """Return the parts that a reading adds. In Li Li, one Li is the given name and the other the family name."""
    parts = name.forms[reading.key] & ~seen
    return parts & ~name.family or parts


def is_used_as_name(text: str, run: Run, language: str, is_tied: bool) -> bool:
    """Say whether a run is a name, and not ordinary words that happen to spell one."""
    if is_unspaced(run.readings[0].key):
        is_in_order = run.is_in_usual_order and run.link <= Link.FIELDS
        return is_in_order and is_unspaced_name(text, *run.span, language, is_expected=is_tied)
    if not _has_fitting_links(text, run, is_tied) or not (is_tied or _has_fitting_forms(text, run)):
        return False
    levels = [reading.wordiness for reading in run.readings]
    if max(levels) == Wordiness.NAME or run.link == Link.FIELDS:
        return True
    usage = Usage(text, *run.span, language)
    if all(is_capitalised(text, reading) for reading in run.readings) or usage.stands_out_in_capitals():
        return min(levels) < Wordiness.WORD or is_tied or _is_name_in_capitals(run, usage)
    return _is_name_without_capitals(text, run, usage, is_tied)


def _has_fitting_links(text: str, run: Run, is_tied: bool) -> bool:
    if run.link == Link.COMMA:
        if is_tied:  # the list may have had the surname first, with nothing to show that
            return run.starts_with_family or not any(text[reading.start].islower() for reading in run.readings)
        first = run.readings[0].key
        return run.starts_with_family and surname_bearers(first) >= first_name_bearers(first) / 10
    if run.link == Link.MIDDLE_NAME:
        return run.is_in_usual_order and all(text[reading.start].isupper() for reading in run.readings)
    if run.link == Link.LINE_BREAK and _is_common(run):
        end = run.readings[0].right
        return run.is_in_usual_order and end >= _WRAPPED_LINE and "\n" not in text[end - _WRAPPED_LINE : end]
    return True


def _has_fitting_forms(text: str, run: Run) -> bool:
    """Say whether the endings agree, and any initial does. Andreas Müller is not a form of Andrea Müller."""
    forms = [reading.form for reading in run.readings]
    if Form.LOOKALIKE in forms and Form.WHOLE in forms:
        return False
    if Form.GLUED in forms:
        return set(forms) == {Form.GLUED} and (is_in_identifier(text, *run.span) or _is_telling_when_glued(run))
    between = text[run.readings[0].right : run.readings[1].left]
    middle = [fold(word)[:1] for word in split_words(between)[1::2] if word[0].isupper()]
    listed = run.name.initials[1:]
    return not (middle and listed) or run.link == Link.FIELDS or middle[0] in listed


def _is_telling_when_glued(run: Run) -> bool:
    """Say whether a word in prose, such as adaokafor, is too long and too rare to be two names by chance."""
    start, end = run.span
    return (
        min(reading.wordiness for reading in run.readings) == Wordiness.NAME
        and end - start >= 8
        and run.is_in_usual_order
    )


def _is_name_in_capitals(run: Run, usage: Usage) -> bool:
    """Tell "Will Mark called" from the heading "A Long Day At Work"."""
    if usage.is_addressed():
        return True
    if not run.is_in_usual_order and run.link != Link.COMMA:
        return False
    return not (usage.follows("determiner") or usage.is_in_longer_name() or usage.is_date())


def _is_name_without_capitals(text: str, run: Run, usage: Usage, is_tied: bool) -> bool:
    """Judge a run that has an ordinary word in it, and no capitals to show that it is a name."""
    levels = [reading.wordiness for reading in run.readings]
    has_name = min(levels) <= (Wordiness.EITHER if is_tied else Wordiness.NAME)
    if run.link == Link.JOINED and is_in_identifier(text, *run.span):
        return has_name or is_tied or usage.is_addressed()
    if _has_word_in_lower_case(text, run):
        return usage.has_title() and usage.ends_clause()
    if has_name and max(levels) <= Wordiness.EITHER:
        return True
    if run.link > Link.SPACE or not run.is_in_usual_order:
        # Forms and tickets print "WHITE, MARK", while prose has "white, mark it".
        return text[slice(*run.span)].isupper() and (has_name or is_tied) and usage.ends_clause()
    return usage.is_addressed() or _reads_as_name(run, usage, has_name, is_tied)


def _reads_as_name(run: Run, usage: Usage, has_name: bool, is_tied: bool) -> bool:
    """Judge a given name and a family name in their usual order, of which one at least is an ordinary word."""
    levels = [reading.wordiness for reading in run.readings]
    if levels[-1] == Wordiness.GRAMMAR:  # "john will" mostly goes on to a verb
        return (has_name or is_tied) and usage.is_whole_phrase()
    # A script without capitals has no other way to write a name.
    if has_name or (usage.is_caseless() and min(levels) <= Wordiness.EITHER):
        return True
    if usage.follows("determiner") or usage.follows("subject"):
        return False
    if max(levels) <= Wordiness.EITHER:
        return True
    if is_tied:
        return levels[0] < Wordiness.GRAMMAR or usage.is_whole_phrase()
    # Mark is a common first name and Long is not, so "mark white has it" is a name and "long day for us" is not.
    is_usual_name = is_common_first_name(run.readings[0].key) and levels[0] < Wordiness.GRAMMAR
    return is_usual_name and usage.is_whole_phrase()


def _has_word_in_lower_case(text: str, run: Run) -> bool:
    """Say whether the writer gave one part a capital, and an ordinary word none: "Ada will", "mark Okafor"."""
    words = [reading for reading in run.readings if reading.wordiness >= Wordiness.WORD]
    has_capital = any(text[reading.start].isupper() for reading in run.readings)
    return has_capital and any(text[word.start].islower() and text[word.start - 1] not in HYPHENS for word in words)


def _is_common(run: Run) -> bool:
    """Say whether the parts are so common that they may meet by chance."""
    return all(bearers(reading.key) >= COMMON_NAME or reading.wordiness >= Wordiness.WORD for reading in run.readings)


def is_in_another_name(text: str, run: Run, taken: bytearray, language: str) -> bool:
    """Say whether a run is a stretch of someone else's name, as James Lee is in Mary James Lee-Smith.

    `taken` marks the characters of the full names that were found, which are no part of this one.
    """
    start, end = run.span
    is_loose = run.link == Link.COMMA or run.parts != run.name.whole or not run.is_in_usual_order
    if not (is_loose or _is_common(run)) or not text[start].isupper() or is_in_identifier(text, start, end):
        return False
    return is_in_place_name(text, start, end) or _has_name_beside(text, run, taken, language)


def _has_name_beside(text: str, run: Run, taken: bytearray, language: str) -> bool:
    start, end = run.span
    before, gap_before, gap_after, after = neighbours(text, start, end)
    joints = (" ", *HYPHENS, ", ") if run.link == Link.COMMA else (" ", *HYPHENS)
    if (
        before
        and gap_before in joints
        and not taken[start - len(gap_before) - 1]
        and _is_other_name(before, run, language)
    ):
        return gap_before != " " or first_name_bearers(fold(before)) > 0
    if run.link == Link.COMMA and after in words_of("and") and gap_after in joints:
        end += len(gap_after) + len(after)
        _, _, gap_after, after = neighbours(text, start, end)
    if not after or gap_after not in joints or taken[end + len(gap_after)]:
        return False
    return _is_other_name(after, run, language) and (gap_after != " " or bearers(fold(after)) > 0)


def _is_other_name(word: str, run: Run, language: str) -> bool:
    if not word[0].isupper() or len(word) < 2 or word.lower() in titles() | words_of("suffix"):
        return False
    return fold(word) not in run.name.forms and wordiness(word, language) == Wordiness.NAME
