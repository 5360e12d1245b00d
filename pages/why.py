import streamlit as st

from piiaudit.audit.results.adjustment import adjusted_gap
from piiaudit.audit.ui import page_frame, why_tabs
from piiaudit.audit.views import findings
from piiaudit.audit.views.why import adjusted_sentence
from piiaudit.ui import state

TABS = {
    "Template": why_tabs.templates,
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
    found = adjusted_gap(masker.outcomes(), by, why_tabs.ambiguity(results), results.settings.min_group)
    if found and found.raw > 0:
        page_frame.finding(results, adjusted_sentence(found, by, results.unit))
    else:
        tangled = found is None and masker.rates(by).gap > 0
        why_not = " The groups share no like names, so their features cannot be held equal." if tangled else ""
        page_frame.finding(results, findings.headline(masker, by) + why_not)

tabs = ({"Kind of text": why_tabs.kinds_of_text} if results.splits else {}) | TABS
tab = state.persisted_widget(
    st.segmented_control,
    "Misses by (click a bar for its names)",
    key="why.tab",
    options=tabs,
    default=next(iter(tabs)),
    required=True,
)
tabs[tab](masker, by)
page_frame.next_after_looking(results)
