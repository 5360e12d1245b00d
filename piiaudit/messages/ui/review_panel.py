"""The quick review of sampled messages: accept or drop each, and mark the names that the finders missed."""

import html
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from piiaudit.corpus import languages
from piiaudit.messages.draft import Draft
from piiaudit.messages.review import TemplateReview
from piiaudit.ui import widgets

_AT_ONCE = 3
_WORDS_SHOWN = 24
# Told apart by their lines as well as their colours, on a light or a dark page.
_STYLES = {
    "Gets the audited name": "background: rgba(0, 114, 178, 0.3); outline: 2px solid #0072B2; font-weight: 600",
    "Gets an invented name": "background: rgba(204, 121, 167, 0.35); border-bottom: 2px solid #CC79A7",
    "Gets an invented value": "background: rgba(128, 128, 128, 0.25)",
    "Stays, but could be a name": "border-bottom: 3px dotted #E69F00",
}
_SLOT, _OTHER, _VALUE, _DOUBT = _STYLES


def review_messages(key: str, review: TemplateReview) -> None:
    waiting = review.waiting
    if words := review.doubtful_words(_WORDS_SHOWN):
        label = "Could these be names? Click one to take it out of every message."
        _words(label, f"{key}.doubtful", words, review.mark_everywhere)
        st.button("None of these is a name", key=f"{key}.dismiss", on_click=review.dismiss, args=(words,))
    if waiting:
        legend = " &nbsp; ".join(_marked(label, label) for label in _STYLES)
        st.html(f'<p style="font-size: 0.875rem; margin: 0">{legend}</p>')
    shown = waiting[:_AT_ONCE]
    for draft in shown:
        _message(f"{key}.{draft.number}", review, draft)
    with st.container(horizontal=True):
        if len(shown) > 1:
            numbers = tuple(draft.number for draft in shown)
            st.button(f"Accept these {len(shown)}", key=f"{key}.accept {numbers}", on_click=review.accept, args=numbers)
        st.button("Undo", key=f"{key}.undo", icon=":material/undo:", disabled=not review.can_undo, on_click=review.undo)


def _message(key: str, review: TemplateReview, draft: Draft) -> None:
    number = draft.number
    with st.container(border=True, key=f"message-{number}"):
        text, choices = st.columns([3, 2])
        about = [f"Message {number:,}", languages.title(draft.language), *(kind for _, kind in draft.kinds if kind)]
        text.caption(widgets.escape(" · ".join([*about, *["cut short"] * draft.was_cut])))
        text.html(f'<div class="message" style="white-space: pre-wrap; overflow-wrap: anywhere">{_html(draft)}</div>')
        with choices:
            with st.container(horizontal=True):
                label = "Accept" if draft.audited else "No name here"
                st.button(label, key=f"{key}.accept", type="primary", on_click=review.accept, args=(number,))
                if draft.audited:
                    st.button("Drop", key=f"{key}.drop", on_click=review.drop, args=(number,))
            _names(key, review, draft)


def _names(key: str, review: TemplateReview, draft: Draft) -> None:
    doubts = sorted(draft.open_doubts, key=lambda word: -draft.doubts[word])
    set_names = partial(review.set_names, draft.number)
    if doubts:
        _words("Click a missed name", f"{key}.doubts", doubts[:8], lambda word: set_names([*draft.marked, word]))
    _showing(
        st.multiselect,
        "Names in this message",
        f"{key}.names",
        draft.marked,
        set_names,
        options=list(dict.fromkeys([*doubts, *(word.text for word in draft.words), *draft.marked])),
        placeholder="Choose a word that is a name",
    )
    if len(names := list(dict.fromkeys(person.name for person in draft.people))) > 1 and draft.audited:
        pick = partial(review.pick, draft.number)
        _showing(st.selectbox, "Who gets the audited name", f"{key}.who", draft.audited.name, pick, options=names)


def _showing(widget: Any, label: str, key: str, value: object, change: Callable[[Any], None], **options: Any) -> None:
    """It shows the review as it is, also after an undo or a change in another tab."""
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: change(st.session_state[key]), **options)


def _words(label: str, key: str, words: list[str], mark: Callable[[str], None]) -> None:
    _showing(
        st.pills, label, key, None, lambda word: mark(word) if word else None, options=words, format_func=widgets.escape
    )


def _marked(text: str, kind: str) -> str:
    return f'<span title="{kind}" style="{_STYLES[kind]}; border-radius: 2px">{html.escape(text)}</span>'


def _html(draft: Draft) -> str:
    doubts = draft.open_doubts
    spans = [(one.start, one.end, _VALUE) for one in draft.identifiers]
    spans += [(word.start, word.end, _DOUBT) for word in draft.words if word.text in doubts]
    for person in draft.people:
        spans += [(one.start, one.end, _SLOT if person is draft.audited else _OTHER) for one in person.mentions]
    pieces, position = [], 0
    for start, end, kind in sorted(spans):
        if start >= position:
            pieces += [html.escape(draft.text[position:start]), _marked(draft.text[start:end], kind)]
            position = end
    return "".join([*pieces, html.escape(draft.text[position:])])
