"""All of an audit's maskers in one table."""

import html
from functools import lru_cache
from typing import Any

import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.ranking import MaskerRanking, one_rule, rank_maskers
from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.audit.views import ranking as words
from piiaudit.audit.views import summary_cards, tables
from piiaudit.presentation import charts
from piiaudit.ui import clicks, navigation, state, widgets
from piiaudit.ui.widgets import text_table


@lru_cache(maxsize=4)
def ranking_of(results: AuditResults) -> MaskerRanking:
    return rank_maskers(current_audit.results_of(results.audit, one_rule(results)))


def ranking_panel(found: MaskerRanking, results: AuditResults) -> None:
    text_table(words.table(found), headed_rows=True)
    if note := words.rule_note(found, results):
        st.info(widgets.escape(note), icon=":material/info:")
    st.caption(widgets.escape(" ".join(words.small_print(found))))
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.download_csv(words.figures(found), "choosing a masker")
        for standing in found.standings:
            label = widgets.escape(f"Names: {standing.masker.title}")
            if st.button(label, key=f"names of {standing.masker.position}", type="tertiary", icon=":material/search:"):
                page_frame.open_names(standing.masker, results.groupings[0], "")
    if found.pairs:
        with st.expander("Every pair, with intervals"):
            text_table(words.pair_table(found))
            widgets.download_csv(words.pair_figures(found), "pairs of maskers")


_STYLE = """<style>
.card p { margin: 0; line-height: 1.3; font-size: .9rem; overflow-wrap: anywhere }
.card .answer { font-size: 1.15rem; font-weight: 600; margin: .1rem 0 .2rem }
</style>"""


def summary_cards_panel(masker: MaskerResults, by: str) -> None:
    """`masker` and `by` are those that the verdict leads with."""
    st.html(_STYLE)
    worst, best, then = st.columns([1.5, 1.15, 1] if masker.unit == "person" else [1.2, 1.15, 1], border=True)
    _card(worst, summary_cards.served_worst(masker, by))
    _card(best, summary_cards.best_masker(ranking_of(masker.results)))
    card, page = summary_cards.what_next(masker.results)
    _card(then, card._replace(answer="") if page else card)
    if page:
        with then:
            navigation.button(page, card.answer, "what next")
    if state.remembered(page_frame.key(masker.results, "by")) is None and masker.results.complete:
        state.remember(page_frame.key(masker.results, "by"), str(by))


def _card(place: Any, card: summary_cards.Card) -> None:
    question, answer, detail = map(html.escape, card)
    lines = f'<p style="opacity: .7">{question}</p><p class="answer">{answer}</p><p>{detail}</p>'
    place.html(f'<div class="card">{lines}</div>')


def group_chart(results: AuditResults, by: str, height: int = 320) -> None:
    if (rates := tables.chart_rates(results, by, results.maskers)).empty:
        return
    bars = charts.rate_bars(rates, limit=results.settings.policy.max_fnr, unit=results.unit, height=height)
    if clicked := clicks.chart(bars, "groups", "masker", "group"):
        page_frame.open_names(results.masker_titled(clicked["masker"]), by, clicked["group"])
