"""Works out what was hidden in a text that may be long and name several people, such as a real message.

Unlike `ranges.hidden_ranges`, it judges each mention by what stands in its own place. A surname that is hidden for one
person and visible for another is hidden once and visible once.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from piiaudit.alignment import invalid_replies
from piiaudit.alignment.anchors import pair_long_texts
from piiaudit.alignment.char_ranges import Range, covered_characters, merged, uncovered, within
from piiaudit.alignment.gaps import Alignment, Gap, align
from piiaudit.alignment.passages import is_ordinary_word, why_invalid
from piiaudit.alignment.placeholders import ranges_under_placeholders
from piiaudit.alignment.tokens import WORD, Token, fold, is_known_tag
from piiaudit.alignment.traces import Traces, find_traces
from piiaudit.alignment.wrapping import unescape, unwrap
from piiaudit.maskers.base import Failure

# Looking for a preamble or a note round the reply takes quadratic time.
_LONGEST_WRAPPED = 5_000
# Two like words that are more characters apart than this are not mistaken for each other.
_FARTHEST_RIVAL = 300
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


def adds_marks_or_remarks(text: str, reply: str) -> bool:
    """Tell whether the reply has a placeholder that the text lacks, or a header or a note before or after the text."""
    gaps = align(text, reply, [], partial(pair_long_texts, text, reply), strict=True).gaps
    return any(gap.is_marked or _is_header_or_note(gap) for gap in gaps)


def _is_header_or_note(gap: Gap) -> bool:
    replaces_a_mask = any(token.is_mark for token in gap.lost)
    return (gap.at_start or gap.at_end) and _is_remark(gap) and not replaces_a_mask


def _aligned(text: str, body: str, reply: str, people: Sequence[Sequence[Range]]) -> Redaction | Failure:
    """Compare the text with `body`, which is the reply or the part of it that answers to the text."""
    mentions = sorted(mention for person in people for mention in person)
    alignment = align(text, body, mentions, partial(pair_long_texts, text, body), strict=True)
    failure = why_invalid(text, body, alignment)
    if failure is not None:
        return failure

    in_place = _traces_in_place(text, body, alignment.gaps, mentions)
    remarks = [_added_text(body, gap) for gap in alignment.gaps if _is_remark(gap)]
    if body != reply:
        remarks.append(reply.replace(body, "\n", 1))
    elsewhere = _traces_elsewhere(text, "\n".join(remarks), people)
    visible = covered_characters(text, in_place.visible + elsewhere.visible)
    uncertain = _doubts_that_matter(text, alignment, people) + in_place.uncertain + elsewhere.uncertain
    if uncertain:
        in_name = covered_characters(text, mentions)
        if any(in_name.find(1, start, end) >= 0 for start, end in uncovered(text, uncertain, visible)):
            return invalid_replies.UNCLEAR

    replaced = [gap for gap in alignment.gaps if gap.new_words and gap.lost]
    return Redaction(
        hidden=uncovered(text, alignment.hidden, visible),
        new_words=tuple(word for gap in replaced for word in gap.new_words),
        substitutes_a_name=any(gap.has_name and not gap.is_marked for gap in replaced),
        is_reworded=any(_is_reworded(text, body, gap) for gap in replaced),
    )


def _doubts_that_matter(text: str, alignment: Alignment, people: Sequence[Sequence[Range]]) -> list[Range]:
    """Return the uncertain words, but for those where the only doubt is which of one person's mentions is visible."""
    if not alignment.uncertain:
        return []
    owners = {word.span(): number for number, person in enumerate(people) for word in _words_in(text, person)}
    hidden = covered_characters(text, alignment.hidden)
    rivals: list[list[Range]] = []
    latest: dict[str, list[Range]] = {}
    for start, end in sorted(alignment.uncertain):
        key = fold(text[start:end])
        if key not in latest or start - latest[key][-1][1] > _FARTHEST_RIVAL:
            latest[key] = []
            rivals.append(latest[key])
        latest[key].append((start, end))

    def matters(words: Sequence[Range]) -> bool:
        return len({owners.get(word) for word in words}) > 1 or len({hidden[start] for start, _ in words}) == 1

    return [word for words in rivals if matters(words) for word in words]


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
        if gap.lost_context and not gap.new_words:  # an initial may have been taken for that of a word beside the name
            letters = {token.text for token in gap.added if len(token.text) == 1}
            initials = (word.start() for word in _words_in(text[start:end], names) if word[0][0] in letters)
            traces.visible.extend((start + at, start + at + 1) for at in initials)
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
    lost = any(is_ordinary_word(text, token) for token in gap.lost_context)
    return lost and any(token.text in gap.new_words and is_ordinary_word(reply, token) for token in gap.added)
