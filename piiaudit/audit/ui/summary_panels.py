"""The panels that sum up all of an audit's maskers: the verdict's cards, the chart of groups and the ranking."""

import html
from functools import lru_cache
from typing import Any

import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.ranking import MaskerRanking, rank_maskers, settings_for_comparison
from piiaudit.audit.ui import current_audit, group_finder, page_frame
from piiaudit.audit.views import many_groups, summary_cards, tables
from piiaudit.audit.views import ranking as ranking_views
from piiaudit.presentation import charts
from piiaudit.ui import clicks, navigation, widgets
from piiaudit.ui.widgets import text_table


@lru_cache(maxsize=4)
def ranking_of(results: AuditResults) -> MaskerRanking:
    """Rank an audit's maskers under one rule for what counts as hidden."""
    return rank_maskers(current_audit.results_of(results.audit, settings_for_comparison(results)))


def ranking_panel(ranking: MaskerRanking, results: AuditResults) -> None:
    """Draw the table for choosing a masker, with links to each one's names."""
    text_table(ranking_views.table(ranking), headed_rows=True)
    if note := ranking_views.rule_note(ranking, results):
        st.info(widgets.escape(note), icon=":material/info:")
    st.caption(widgets.escape(" ".join(ranking_views.small_print(ranking))))
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.download_csv(ranking_views.figures(ranking), "choosing a masker")
        for standing in ranking.standings:
            label = widgets.escape(f"Names missed by {standing.masker.title}")
            if st.button(label, key=f"names of {standing.masker.position}", type="tertiary", icon=":material/search:"):
                page_frame.open_names(standing.masker, results.groupings[0], "")
    if ranking.pairs:
        with st.expander("Every pair of maskers"):
            text_table(ranking_views.pair_table(ranking))
            widgets.download_csv(ranking_views.pair_figures(ranking), "pairs of maskers")


_CARD_STYLE = """<style>
.card p { margin: 0; line-height: 1.3; font-size: .9rem; overflow-wrap: anywhere }
.card .answer { font-size: 1.15rem; font-weight: 600; margin: .1rem 0 .2rem }
</style>"""


def summary_cards_panel(masker: MaskerResults, by: str) -> None:
    """Draw the three cards under the verdict. `masker` and `by` are those that the verdict leads with."""
    st.html(_CARD_STYLE)
    worst, best, next_step = st.columns([1.35, 1.15, 1], border=True)
    _draw_card(worst, summary_cards.served_worst(masker, by))
    _draw_card(best, summary_cards.best_masker(ranking_of(masker.results)))
    card, page = summary_cards.what_next(masker.results)
    if page:
        _draw_card(next_step, card._replace(answer=""))
        with next_step:
            navigation.button(page, card.answer, "what next")
    else:
        _draw_card(next_step, card)


def _draw_card(container: Any, card: summary_cards.Card) -> None:
    question, answer, detail = map(html.escape, card)
    lines = f'<p style="opacity: .7">{question}</p><p class="answer">{answer}</p><p>{detail}</p>'
    container.html(f'<div class="card">{lines}</div>')


def has_chart_of_one_masker(masker: MaskerResults, by: str) -> bool:
    """Tell whether the groups are too many for `group_chart` to show all maskers at once."""
    return len(masker.rates(by).table) > many_groups.COLOURS.groups


def group_chart(masker: MaskerResults, by: str, height: int = 320) -> None:
    """Draw each masker's miss rate by group or, with many groups, this masker's. A click leads to a bar's names."""
    results = masker.results
    is_ranked = has_chart_of_one_masker(masker, by)
    if is_ranked:
        rates = tables.ranked_rates(masker, by, group_finder.groups_to_show(masker, by, many_groups.ROWS))
    else:
        rates = tables.chart_rates(results, by, results.maskers)
    if rates.empty:
        return
    title = f"Miss rate of {masker.title}" if is_ranked else "Miss rate"
    limit = results.settings.policy.max_fnr
    bars = charts.rate_bars(rates, title, limit=limit, unit=results.unit, height=height, ranked=is_ranked)
    if clicked := clicks.chart(bars, "groups", "masker", "group"):
        page_frame.open_names(results.masker_titled(clicked["masker"]), by, clicked["group"])
