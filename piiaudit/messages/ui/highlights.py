"""The highlights that show a reviewer what becomes of each part of a message."""

import html
from bisect import bisect_left

from piiaudit.messages.draft import Draft
from piiaudit.messages.review import Outcome
from piiaudit.messages.word_queue import WordPlace
from piiaudit.presentation.excerpts import GAP

_SLOT = "Gets the audited name"
_REPLACED = "Is replaced"
_SUSPECT = "Stays, but could be a name"
_STAYS = "Stays as written"
_UNUSED = "In a message that gives no template"
# Told apart by their lines as well as their colours, on a light or a dark page.
_STYLES = {
    _SLOT: "background: rgba(0, 114, 178, 0.3); border: 2px solid #0072B2; font-weight: 600",
    _REPLACED: "background: rgba(204, 121, 167, 0.35); border-bottom: 2px solid #CC79A7",
    _SUSPECT: "border-bottom: 3px dotted #E69F00",
    _STAYS: "border-bottom: 3px dotted #E69F00; font-weight: 600",
    _UNUSED: "font-weight: 600",
}
_BY_OUTCOME: dict[Outcome, str] = {"slot": _SLOT, "replaced": _REPLACED, "stays": _STAYS, "unused": _UNUSED}


def _highlight(text: str, kind: str) -> str:
    return f'<span title="{kind}" style="{_STYLES[kind]}; border-radius: 2px">{html.escape(text)}</span>'


def legend() -> str:
    """Return the key to a message's highlights, as HTML."""
    return " &nbsp; ".join(_highlight(kind, kind) for kind in (_SLOT, _REPLACED, _SUSPECT))


def as_outcome(text: str, outcome: Outcome) -> str:
    """Return a text as HTML, with the highlight of an outcome."""
    return _highlight(text, _BY_OUTCOME[outcome])


def example(place: WordPlace, outcome: Outcome) -> str:
    """Return a word among its neighbours, as HTML."""
    return html.escape(place.before) + as_outcome(place.written, outcome) + html.escape(place.after)


def message(draft: Draft) -> str:
    """Return what is shown of a message, as HTML."""
    spans = [(identifier.start, identifier.end, _REPLACED) for identifier in draft.scan.identifiers]
    spans += [(word.start, word.end, _REPLACED) for word in draft.replaced_words]
    spans += [(word.start, word.end, _SUSPECT) for word in draft.doubtful_words]
    for person in draft.people:
        kind = _SLOT if person is draft.audited else _REPLACED
        spans += [(mention.start, mention.end, kind) for mention in person.mentions]
    spans.sort()
    passages = [_passage(draft.text, start, end, spans) for start, end in draft.shown_ranges]
    if draft.shown_ranges[0][0] > 0:
        passages.insert(0, "")
    if draft.shown_ranges[-1][1] < len(draft.text):
        passages.append("")
    return f'<div style="opacity: 0.6">{GAP}</div>'.join(passages)


def _passage(text: str, passage_start: int, passage_end: int, spans: list[tuple[int, int, str]]) -> str:
    """Return a range of the text as HTML, with those of the sorted spans that start in it highlighted."""
    first = bisect_left(spans, (passage_start,))
    last = bisect_left(spans, (passage_end,))
    pieces = []
    position = passage_start
    for start, end, kind in spans[first:last]:
        if start >= position:
            pieces += [html.escape(text[position:start]), _highlight(text[start:end], kind)]
            position = end
    return "".join([*pieces, html.escape(text[position:passage_end])])
