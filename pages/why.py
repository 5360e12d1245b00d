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

review = page_frame.open_page("Why")
opening = st.container()
masker, by = page_frame.masker_and_grouping(review)
with opening:
    found = adjusted_gap(review.outcomes(masker), by, why_tabs.ambiguity(review), review.settings.min_group)
    if found and found.raw > 0:
        page_frame.finding(review, adjusted_sentence(found, by, review.unit))
    else:
        tangled = found is None and review.rates(masker, by).gap > 0
        why_not = " The groups share no like names, so their features cannot be held equal." if tangled else ""
        page_frame.finding(review, findings.headline(review, masker, by) + why_not)

tabs = ({"Kind of text": why_tabs.kinds_of_text} if review.splits else {}) | TABS
tab = state.kept(
    st.segmented_control,
    "Misses by (click a bar for its names)",
    key="why.tab",
    options=tabs,
    default=next(iter(tabs)),
    required=True,
)
tabs[tab](review, masker, by)
page_frame.next_after_looking(review)
