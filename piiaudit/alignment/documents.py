"""Works out what was hidden in a text that may be long and name several people, such as a real message.

Unlike `ranges.hidden_ranges`, it judges each mention by what stands in its own place. A surname that is hidden for one
person and visible for another is hidden once and visible once.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from piiaudit.alignment import invalid_replies
from piiaudit.alignment.anchors import pair_long_texts
from piiaudit.alignment.char_ranges import Range, covered_characters, merged, uncovered, within
from piiaudit.alignment.gaps import Alignment, Gap, align
from piiaudit.alignment.placeholders import ranges_under_placeholders
from piiaudit.alignment.tokens import FULL_STOPS, WORD, Token, fold, is_known_tag
from piiaudit.alignment.traces import Traces, find_traces
from piiaudit.alignment.wrapping import unescape, unwrap
from piiaudit.maskers.base import Failure

PASSAGE_MISSING = Failure("A passage of the text is missing from the reply, with nothing in its place.")

# Looking for a preamble or a note round the reply takes quadratic time.
_LONGEST_WRAPPED = 5_000
# A deletion of personal details takes fewer ordinary words than this with it, or than that across a sentence's end.
_PASSAGE_WORDS = 8
_SENTENCE_WORDS = 3
# A reply that silently lacks more of the ordinary words than this is a summary.
_MOST_DELETED = 0.3
# A substitute has at most so many more words than what it replaced. More are a remark, or a key to the names.
_SUBSTITUTE_EXTRA_WORDS = 2


class Redaction(NamedTuple):
    """What a reply hides of its text, and what it has that is not in the text."""

    hidden: list[Range]
    # The words that it puts in the place of others, as substitutes for names and numbers are.
    new_words: tuple[str, ...] = ()
    # Whether some name gave way to other words, and not to a placeholder or to nothing.
    substitutes_a_name: bool = False
    # Whether some ordinary word gave way to another.
    is_reworded: bool = False


def read_redaction(text: str, reply: str, people: Sequence[Sequence[Range]]) -> Redaction | Failure:
    """Return what the reply hides of the text, or why it is no redaction of it. `people` has each one's mentions."""
    if reply == text:
        return Redaction([])
    if not reply.strip():
        return invalid_replies.EMPTY
    hidden = ranges_under_placeholders(text, reply)
    if hidden:
        return Redaction(hidden)

    reply = unescape(reply, text)
    redaction = _aligned(text, reply, reply, people)
    if isinstance(redaction, Failure) and max(len(text), len(reply)) <= _LONGEST_WRAPPED:
        body = unwrap(reply, text)
        if body != reply:
            return _aligned(text, body, reply, people)
    return redaction


def _aligned(text: str, body: str, reply: str, people: Sequence[Sequence[Range]]) -> Redaction | Failure:
    """Compare the text with `body`, which is the reply or the part of it that answers to the text."""
    mentions = sorted(mention for person in people for mention in person)
    alignment = align(text, body, mentions, pair_long_texts)
    failure = invalid_replies.why_invalid(text, body, alignment) or _missing_passage(alignment)
    if failure is not None:
        return failure

    in_place = _traces_in_place(text, body, alignment.gaps, mentions)
    remarks = [_added_text(body, gap) for gap in alignment.gaps if _is_remark(gap)]
    if body != reply:
        remarks.append(reply.replace(body, "\n", 1))
    elsewhere = _traces_elsewhere(text, "\n".join(remarks), people)
    visible = covered_characters(text, in_place.visible + elsewhere.visible)
    uncertain = uncovered(text, alignment.uncertain + in_place.uncertain + elsewhere.uncertain, visible)
    if uncertain:
        in_name = covered_characters(text, mentions)
        if any(in_name.find(1, start, end) >= 0 for start, end in uncertain):
            return invalid_replies.UNCLEAR

    replaced = [gap for gap in alignment.gaps if gap.new_words and gap.lost]
    return Redaction(
        hidden=uncovered(text, alignment.hidden, visible),
        new_words=tuple(word for gap in replaced for word in gap.new_words),
        substitutes_a_name=any(gap.has_name and not gap.is_marked for gap in replaced),
        is_reworded=any(_is_reworded(text, body, gap) for gap in replaced),
    )


def _missing_passage(alignment: Alignment) -> Failure | None:
    """Tell whether names are gone only because the reply is an extract or a summary of the text."""
    if not alignment.surviving_words:  # nothing but placeholders is left
        return None
    deleted = 0
    for gap in alignment.gaps:
        lost = sum(word.is_plain for word in gap.lost_context)
        marks = sum(token.is_mark for token in gap.added)
        # A text that was cut after a placeholder looks like one whose whole ending was hidden.
        if gap.has_name and gap.at_end and lost >= _PASSAGE_WORDS * max(marks, 1):
            return invalid_replies.CUT_OFF
        if gap.is_marked:
            continue
        unreplaced = lost - len(gap.new_words)
        has_stop = any(token.text in FULL_STOPS for token in gap.lost) and _has_spaced_words(gap.lost)
        if gap.has_name and unreplaced >= (_SENTENCE_WORDS if has_stop else _PASSAGE_WORDS):
            return PASSAGE_MISSING
        deleted += max(unreplaced, 0)
    if deleted >= _PASSAGE_WORDS and deleted > _MOST_DELETED * (deleted + alignment.surviving_words):
        return PASSAGE_MISSING
    return None


def _has_spaced_words(tokens: Sequence[Token]) -> bool:
    """Tell prose from an address such as `ada.okafor@mail.example.org`, which has stops and small words too."""
    spaces = sum(before.end < after.start for before, after in pairwise(tokens))
    return spaces >= _SENTENCE_WORDS


def _added_text(reply: str, gap: Gap) -> str:
    return reply[gap.added[0].start : gap.added[-1].end]


def _may_hold_a_name(token: Token) -> bool:
    return not is_known_tag(token.text) if token.is_tag else token.is_word


def _traces_in_place(text: str, reply: str, gaps: Sequence[Gap], mentions: Sequence[Range]) -> Traces:
    """Find the names that can be read in what replaced them, as in `[PERSON_JONES]` or `djones@example.org`."""
    traces = Traces(visible=[], uncertain=[])
    ends = [end for _, end in mentions]
    for gap in gaps:
        if not gap.has_name or not any(map(_may_hold_a_name, gap.added)):
            continue
        start, end = gap.lost[0].start, gap.lost[-1].end
        nearby = mentions[bisect_right(ends, start) : bisect_right(ends, end) + 1]
        names = [(first - start, last - start) for first, last in within(nearby, [(start, end)])]
        found = find_traces(text[start:end], names, _added_text(reply, gap))
        traces.visible.extend((start + first, start + last) for first, last in found.visible)
        traces.uncertain.extend((start + first, start + last) for first, last in found.uncertain)
    return traces


def _is_remark(gap: Gap) -> bool:
    """Tell whether the gap adds words that stand for nothing in the text."""
    added = sum(map(_may_hold_a_name, gap.added))
    lost = sum(token.is_word for token in gap.lost)
    if gap.is_marked and (gap.at_start or gap.at_end) and gap.new_words:
        return True
    return added > lost + _SUBSTITUTE_EXTRA_WORDS if lost else added > 0


def _traces_elsewhere(text: str, remarks: str, people: Sequence[Sequence[Range]]) -> Traces:
    """Find the names that the reply gives away outside their places, such as in a list of what it replaced.

    A word that several people share goes to those of whose name the remarks hold the most.
    """
    traces = Traces(visible=[], uncertain=[])
    if not remarks:
        return traces
    words_by_person = [list(_words_in(text, person)) for person in people]
    spellings = {word[0] for words in words_by_person for word in words}
    visible, uncertain = _spellings_in(remarks, sorted(spellings))
    shown = [{fold(word[0]) for word in words if word[0] in visible} for words in words_by_person]
    most_shown: dict[str, int] = {}
    for keys in shown:
        most_shown.update({key: max(len(keys), most_shown.get(key, 0)) for key in keys})
    for words, keys in zip(words_by_person, shown, strict=True):
        traces.visible.extend(word.span() for word in words if most_shown.get(fold(word[0])) == len(keys))
        traces.uncertain.extend(word.span() for word in words if word[0] in uncertain)
    return traces


def _words_in(text: str, mentions: Sequence[Range]) -> Iterator[re.Match[str]]:
    for start, end in mentions:
        yield from WORD.finditer(text, start, end)


def _spellings_in(remarks: str, words: Sequence[str]) -> tuple[set[str], set[str]]:
    """Return those of the words that the remarks hold, and those that they may hold."""
    listing = " ".join(words)
    found = find_traces(listing, [word.span() for word in re.finditer(r"\S+", listing)], remarks)
    visible = {listing[start:end] for start, end in found.visible}
    return visible, {listing[start:end] for start, end in merged(listing, found.uncertain)} - visible


def _is_reworded(text: str, reply: str, gap: Gap) -> bool:
    lost = any(_is_ordinary_word(text, token) for token in gap.lost_context)
    return lost and any(token.text in gap.new_words and _is_ordinary_word(reply, token) for token in gap.added)


def _is_ordinary_word(text: str, token: Token) -> bool:
    """Tell whether this is a word in lower case that stands by itself, and not in an address or a code."""
    before = text[token.start - 1 : token.start]
    after = text[token.end : token.end + 2].lstrip(".,;:!?")[:1]
    return token.text.isalpha() and token.text.islower() and not before.strip() and not after.strip()
