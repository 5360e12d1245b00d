"""In this panel a user accepts or drops each sampled message, and marks the names that the finders missed."""

import html
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from piiaudit.corpus import languages
from piiaudit.messages.draft import Draft
from piiaudit.messages.review import TemplateReview
from piiaudit.presentation.excerpts import GAP
from piiaudit.presentation.wording import count
from piiaudit.ui import widgets

_MESSAGES_SHOWN = 3
_WORDS_SHOWN = 24
_SLOT = "Gets the audited name"
_OTHER = "Gets an invented name"
_VALUE = "Gets an invented value"
_SUSPECT = "Stays, but could be a name"
# Told apart by their lines as well as their colours, on a light or a dark page.
_STYLES = {
    _SLOT: "background: rgba(0, 114, 178, 0.3); outline: 2px solid #0072B2; font-weight: 600",
    _OTHER: "background: rgba(204, 121, 167, 0.35); border-bottom: 2px solid #CC79A7",
    _VALUE: "background: rgba(128, 128, 128, 0.25)",
    _SUSPECT: "border-bottom: 3px dotted #E69F00",
}


def review_messages(key: str, review: TemplateReview) -> None:
    """Show the likeliest missed names and the next few messages, with the controls to review them."""
    waiting = review.waiting
    if words := [listed.word for listed in review.words_to_decide(_WORDS_SHOWN)]:
        label = "Could these be names? Click one to take it for a name in every message."
        _clickable_words(label, f"{key}.doubtful", words, partial(review.decide, "name"))
        label = "Click a word that is no name, and it stays as written in every message."
        _clickable_words(label, f"{key}.harmless", words, partial(review.decide, "keep"))
    if waiting:
        legend = " &nbsp; ".join(_highlight(label, label) for label in _STYLES)
        st.html(f'<p style="font-size: 0.875rem; margin: 0">{legend}</p>')
    shown = waiting[:_MESSAGES_SHOWN]
    for draft in shown:
        _show_message(f"{key}.{draft.number}", review, draft)
    with st.container(horizontal=True):
        if len(shown) > 1:
            numbers = tuple(draft.number for draft in shown)
            st.button(f"Accept these {len(shown)}", key=f"{key}.accept {numbers}", on_click=review.accept, args=numbers)
        st.button("Undo", key=f"{key}.undo", icon=":material/undo:", disabled=not review.can_undo, on_click=review.undo)
    if skimmed := review.skimmed:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                f"You accepted only the passages of {count(len(skimmed), 'long message')}. A message counts as "
                "reviewed once you have accepted all of it, since a name may stand in the rest."
            )
            st.button("Read in full", key=f"{key}.reopen", on_click=review.reopen_skimmed)


def _show_message(key: str, review: TemplateReview, draft: Draft) -> None:
    number = draft.number
    with st.container(border=True, key=f"message-{number}"):
        text, choices = st.columns([3, 2])
        about = [f"Message {number:,}", languages.title(draft.language), *(kind for _, kind in draft.kinds if kind)]
        if not draft.is_shown_whole:
            shown = sum(end - start for start, end in draft.shown_ranges)
            about.append(f"showing {shown:,} of {len(draft.text):,} characters, round the names and doubtful words")
        text.caption(widgets.escape(" · ".join(about)))
        style = "white-space: pre-wrap; overflow-wrap: anywhere; max-height: 28rem; overflow-y: auto"
        text.html(f'<div class="message" tabindex="0" style="{style}">{_highlighted_html(draft)}</div>')
        if not draft.is_shown_whole:
            text.button(
                "Show the whole message",
                key=f"{key}.unfold",
                icon=":material/unfold_more:",
                on_click=review.unfold,
                args=(number,),
            )
        with choices:
            with st.container(horizontal=True):
                label = _accept_label(draft)
                st.button(label, key=f"{key}.accept", type="primary", on_click=review.accept, args=(number,))
                if draft.audited:
                    st.button("Drop", key=f"{key}.drop", on_click=review.drop, args=(number,))
            _name_controls(key, review, draft)


def _accept_label(draft: Draft) -> str:
    if not draft.audited:
        return "No name here"
    return "Accept" if draft.is_shown_whole else "Accept the passages"


def _name_controls(key: str, review: TemplateReview, draft: Draft) -> None:
    marked = list(dict.fromkeys(word.text for word in draft.name_words))

    def set_names(words: list[str]) -> None:
        for word in set(words) ^ set(marked):
            review.decide("name" if word in words else "keep", word)

    _controlled_widget(
        st.multiselect,
        "Names in this message",
        key=f"{key}.names",
        value=marked,
        on_change=set_names,
        options=list(dict.fromkeys([*marked, *(word.text for word in draft.scan.words)])),
        placeholder="Choose a word that is a name",
    )
    names = list(dict.fromkeys(person.name for person in draft.people))
    if len(names) > 1 or (names and not draft.audited):
        pick = partial(review.pick, draft.number)
        _controlled_widget(
            st.selectbox,
            "Who gets the audited name",
            key=f"{key}.who",
            value=draft.audited.name if draft.audited else None,
            on_change=pick,
            options=names,
            placeholder="Nobody: no name seems to be a person's",
        )


def _controlled_widget(
    widget: Any, label: str, *, key: str, value: object, on_change: Callable[[Any], None], **options: Any
) -> None:
    """Show a widget whose value always comes from the review, also after an undo or a change in another tab."""
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: on_change(st.session_state[key]), **options)


def _clickable_words(label: str, key: str, words: list[str], on_click: Callable[[str], None]) -> None:
    def on_change(word: str | None) -> None:
        if word:
            on_click(word)

    _controlled_widget(
        st.pills, label, key=key, value=None, on_change=on_change, options=words, format_func=widgets.escape
    )


def _highlight(text: str, kind: str) -> str:
    return f'<span title="{kind}" style="{_STYLES[kind]}; border-radius: 2px">{html.escape(text)}</span>'


def _highlighted_html(draft: Draft) -> str:
    spans = [(identifier.start, identifier.end, _VALUE) for identifier in draft.scan.identifiers]
    spans += [(word.start, word.end, _VALUE) for word in draft.replaced_words]
    spans += [(word.start, word.end, _SUSPECT) for word in draft.doubtful_words]
    for person in draft.people:
        kind = _SLOT if person is draft.audited else _OTHER
        spans += [(mention.start, mention.end, kind) for mention in person.mentions]
    spans.sort()
    passages = [_highlighted_passage(draft.text, start, end, spans) for start, end in draft.shown_ranges]
    if draft.shown_ranges[0][0] > 0:
        passages.insert(0, "")
    if draft.shown_ranges[-1][1] < len(draft.text):
        passages.append("")
    return f'<div style="opacity: 0.6">{GAP}</div>'.join(passages)


def _highlighted_passage(text: str, passage_start: int, passage_end: int, spans: list[tuple[int, int, str]]) -> str:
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
