"""The three cards under a verdict."""

import html
from typing import Any

import streamlit as st

from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.ui import frame
from piiaudit.studies.names.ui.choice_panel import choice_of
from piiaudit.studies.names.views import glance
from piiaudit.ui import state, steps

_STYLE = """<style>
.card p { margin: 0; line-height: 1.3; font-size: .9rem; overflow-wrap: anywhere }
.card .answer { font-size: 1.15rem; font-weight: 600; margin: .1rem 0 .2rem }
</style>"""


def glance_panel(review: Review, masker: int, by: str) -> None:
    """`masker` and `by` are those that the verdict leads with."""
    st.html(_STYLE)
    worst, best, then = st.columns([1.5, 1.15, 1] if review.unit == "person" else [1.2, 1.15, 1], border=True)
    _card(worst, glance.served_worst(review, masker, by))
    _card(best, glance.best_masker(choice_of(review)))
    card, page = glance.what_next(review)
    _card(then, card._replace(answer="") if page else card)
    if page:
        with then:
            steps.button(page, card.answer, "what next")
    if state.remembered(frame.key(review, "by")) is None and review.complete:
        state.remember(frame.key(review, "by"), str(by))


def _card(place: Any, card: glance.Card) -> None:
    question, answer, detail = map(html.escape, card)
    lines = f'<p style="opacity: .7">{question}</p><p class="answer">{answer}</p><p>{detail}</p>'
    place.html(f'<div class="card">{lines}</div>')
