"""The page “Why” shows which features of names and texts go with the misses."""

import streamlit as st

from piiaudit.audit.results.adjustment import adjusted_gap
from piiaudit.audit.ui import page_frame, why_tabs
from piiaudit.audit.views import findings, why
from piiaudit.audit.views.unit_and_scope import basis_sentence
from piiaudit.ui import state, widgets

TABS_ON_NAMES = {
    "Name length": why_tabs.length,
    "How common": why_tabs.frequency,
    "Ordinary words": why_tabs.ambiguous,
    "Taken for": why_tabs.taken_for,
    "How it is written": why_tabs.variants,
}

results = page_frame.open_page("Why")
opening = st.container()
masker, by = page_frame.masker_and_grouping(results)
with opening:
    adjusted = adjusted_gap(masker.outcomes(), by, why_tabs.ambiguity(results), results.settings.min_group)
    widgets.finding(why.adjusted_headline(masker, by, adjusted))
    has_details = adjusted and adjusted.held_equal and adjusted.raw > 0 and not findings.could_be_luck(masker, by)
    details = why.adjusted_details(adjusted, by, results.unit) if adjusted and has_details else ""
    st.caption(widgets.escape(f"{details} {basis_sentence(results)}"))

tabs = {"Kind of text": why_tabs.kinds_of_text} if results.splits else {}
if results.as_written:
    tabs["Message length"] = why_tabs.message_length
else:
    tabs["Template"] = why_tabs.templates
tabs |= TABS_ON_NAMES
tab = state.persisted_widget(
    st.segmented_control,
    "Look at the misses by",
    key="why.tab",
    options=tabs,
    default=next(iter(tabs)),
    required=True,
)
tabs[tab](masker, by)
page_frame.next_step_fix_or_decide(results)
