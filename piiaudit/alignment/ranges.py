"""Work out what a masker hid when it returns only the redacted text."""

from collections.abc import Sequence

from piiaudit.alignment import invalid_replies
from piiaudit.alignment.char_ranges import Range, merged, within, without
from piiaudit.alignment.gaps import align
from piiaudit.alignment.shortcuts import only_focus_replaced, under_tags
from piiaudit.alignment.tokens import TAG, is_known, original_tokens
from piiaudit.alignment.traces import find_traces
from piiaudit.alignment.wrapping import body, unescaped
from piiaudit.maskers.base import Failure


def hidden_ranges(text: str, reply: str, focus: Sequence[Range] = ()) -> list[Range] | Failure:
    """The ranges of `text` that are gone from `reply`, in order, or why that cannot be told.

    `focus` has the places of the names being scored. A word of theirs that the reply holds anywhere is not gone, and
    doubt counts only where it touches them. Changes of spacing, case, accents and escaping hide nothing.
    """
    if reply == text:
        return []
    if not reply.strip():
        return invalid_replies.EMPTY
    if focus and only_focus_replaced(text, reply, sorted(focus)):
        return merged(text, focus)
    tags = set(TAG.findall(reply))
    hidden = under_tags(text, reply, tags, focus)
    if hidden and (all(map(is_known, tags)) or not any(find_traces(text, within(hidden, focus or hidden), reply))):
        return hidden

    reply = unescaped(reply, text)
    sentence = body(reply, text)
    names = focus or [(word.start, word.end) for word in original_tokens(text) if word.is_word and not word.is_plain]
    aligned = align(text, sentence, names)
    if fault := invalid_replies.why_invalid(text, sentence, aligned):
        # A faulty reply says nothing of what it lacks, but what it holds has leaked all the same.
        visible = find_traces(text, names, reply).visible
        return without(text, names, visible) if names and all(within(visible, [name]) for name in names) else fault

    added = (token for gap in aligned.gaps for token in gap.added)
    adds = sentence != reply or not all(token.is_tag and is_known(token.text) for token in added)
    traces = find_traces(text, within(aligned.hidden, focus or aligned.hidden) if adds else [], reply)
    for name in focus if adds else ():
        # Partly in its place, and whole elsewhere: `[PERSON_O'NEIL]`, or `D***` with a key.
        partly = within(aligned.hidden, [name]) and without(text, [name], aligned.hidden)
        if partly and name in find_traces(text, [name], reply).visible:
            traces.visible.append(name)
    if within(without(text, aligned.doubtful + traces.doubtful, traces.visible), names):
        return invalid_replies.UNCLEAR
    return without(text, aligned.hidden, traces.visible)
