"""Works out what a masker hid when it returns only the redacted text."""

from collections.abc import Sequence

from piiaudit.alignment import invalid_replies
from piiaudit.alignment.char_ranges import Range, merged, within, without
from piiaudit.alignment.gaps import Alignment, align
from piiaudit.alignment.shortcuts import only_focus_replaced, ranges_under_tags
from piiaudit.alignment.tokens import TAG, is_known_tag, original_tokens
from piiaudit.alignment.traces import Traces, find_traces
from piiaudit.alignment.wrapping import unescape, unwrap
from piiaudit.maskers.base import Failure


def hidden_ranges(text: str, reply: str, focus: Sequence[Range] = ()) -> list[Range] | Failure:
    """Return the ranges of `text` that are gone from `reply`, in order, or why that cannot be told.

    `focus` has the places of the names being scored. A word of theirs that the reply holds anywhere is not gone, and
    uncertainty counts only where it touches them. Changes of spacing, case, accents and escaping hide nothing.
    """
    if reply == text:
        return []
    if not reply.strip():
        return invalid_replies.EMPTY
    if focus and only_focus_replaced(text, reply, sorted(focus)):
        return merged(text, focus)
    tags = set(TAG.findall(reply))
    hidden = ranges_under_tags(text, reply, tags, focus)
    if hidden and not _tags_may_leak(text, reply, tags, _in_focus(hidden, focus)):
        return hidden
    return _hidden_by_alignment(text, unescape(reply, text), focus)


def _in_focus(hidden: Sequence[Range], focus: Sequence[Range]) -> Sequence[Range]:
    """Return the hidden ranges that are being scored, which are all of them if there is no focus."""
    return within(hidden, focus) if focus else hidden


def _tags_may_leak(text: str, reply: str, tags: set[str], names: Sequence[Range]) -> bool:
    """Tell whether a tag may hold a name that it replaced, as `[PERSON_JONES]` does."""
    if all(is_known_tag(tag) for tag in tags):
        return False
    traces = find_traces(text, names, reply)
    return bool(traces.visible or traces.uncertain)


def _hidden_by_alignment(text: str, reply: str, focus: Sequence[Range]) -> list[Range] | Failure:
    """Read a reply of any kind, by comparing it with the text token by token."""
    sentence = unwrap(reply, text)
    names = focus or _possible_names(text)
    alignment = align(text, sentence, names)
    failure = invalid_replies.why_invalid(text, sentence, alignment)
    if failure is not None:
        # An invalid reply says nothing of what it lacks, but what it holds has leaked all the same.
        visible = find_traces(text, names, reply).visible
        if names and all(within(visible, [name]) for name in names):
            return without(text, names, visible)
        return failure

    if sentence == reply and _adds_only_known_tags(alignment):
        traces = Traces(visible=[], uncertain=[])
    else:
        traces = _traces_of_hidden_names(text, reply, alignment.hidden, focus)
    uncertain = without(text, alignment.uncertain + traces.uncertain, traces.visible)
    if within(uncertain, names):
        return invalid_replies.UNCLEAR
    return without(text, alignment.hidden, traces.visible)


def _possible_names(text: str) -> list[Range]:
    """Return the words that may be personal data, for when the caller does not know where the names are."""
    return [token.span for token in original_tokens(text) if token.is_word and not token.is_plain]


def _adds_only_known_tags(alignment: Alignment) -> bool:
    return all(token.is_tag and is_known_tag(token.text) for gap in alignment.gaps for token in gap.added)


def _traces_of_hidden_names(text: str, reply: str, hidden: Sequence[Range], focus: Sequence[Range]) -> Traces:
    """Find the names that are gone from their place but turn up elsewhere in the reply."""
    traces = find_traces(text, _in_focus(hidden, focus), reply)
    for name in focus:
        # A name may be partly in its place and whole elsewhere: `[PERSON_O'NEIL]`, or `D***` with a key.
        is_partly_hidden = bool(within(hidden, [name]) and without(text, [name], hidden))
        if is_partly_hidden and name in find_traces(text, [name], reply).visible:
            traces.visible.append(name)
    return traces
