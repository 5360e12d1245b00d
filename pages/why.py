"""The page “Why” shows which features of names and texts go with the misses."""

import streamlit as st

from piiaudit.audit.results.adjustment import adjusted_gap
from piiaudit.audit.ui import page_frame, why_tabs
from piiaudit.audit.views import findings
from piiaudit.audit.views.why import adjusted_sentence
from piiaudit.ui import state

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
    if adjusted and adjusted.raw > 0:
        headline = adjusted_sentence(adjusted, by, results.unit)
    else:
        headline = findings.headline(masker, by)
        if adjusted is None and masker.rates(by).gap > 0:
            headline += " The groups share no like names, so their features cannot be held equal."
    page_frame.finding(results, headline)

tabs = {"Kind of text": why_tabs.kinds_of_text} if results.splits else {}
if results.as_written:
    tabs["Message length"] = why_tabs.message_length
else:
    tabs["Template"] = why_tabs.templates
tabs |= TABS_ON_NAMES
tab = state.persisted_widget(
    st.segmented_control,
    "Misses by (click a bar for its names)",
    key="why.tab",
    options=tabs,
    default=next(iter(tabs)),
    required=True,
)
tabs[tab](masker, by)
page_frame.next_step_fix_or_decide(results)
