"""The page “Verdict” shows whether each masker keeps to the policy."""

import streamlit as st

from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.audit.ui.summary_panels import group_chart, summary_cards_panel
from piiaudit.audit.ui.verdict_panel import verdict_panel
from piiaudit.audit.views import findings, unit_and_scope, validation, verdicts
from piiaudit.audit.views.caveats import mixed_rules_warning
from piiaudit.presentation.wording import NAMES_ARE_NOT_IDENTITY, TERMS
from piiaudit.ui import navigation, widgets

results = page_frame.open_page("Verdict")
audit = results.audit
leading = findings.leading_masker(results)
by = findings.leading_grouping(leading)
page_frame.finding(
    results, validation.headline(results) if audit.header.validation else verdicts.overall_headline(results)
)
page_frame.show_changed_settings(results)
summary_cards_panel(leading, by)

group_chart(results, by, height=270)
size = unit_and_scope.size_phrase(audit.plan)
if not results.complete:
    size = f"So far {len(leading.outcomes().people):,} of {size}"
st.caption(
    f"{size}. Click a bar for its names. Lines show 95% intervals.", help=f"{TERMS['fnr']}\n\n{TERMS['interval']}"
)
if mixed := mixed_rules_warning(results):
    st.warning(mixed, icon=":material/info:")
page_frame.show_name_notes(results)
if current_audit.key_of(audit) == current_audit.EXAMPLE:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(f"This is an example, recorded on {audit.header.created:%d %B %Y}. No model is loaded to show it.")
        st.page_link(navigation.path("set_up"), label="Set up your own audit", icon=":material/arrow_forward:")
if audit.header.validation:
    label = "This is the proof of a fix: see before and after"
    st.page_link(navigation.path("fix"), label=label, icon=":material/healing:")

st.header("Each masker", anchor=False)
st.markdown(
    f"**The policy.** {widgets.escape(verdicts.policy_sentence(results))} The miss-rate limit also applies to other "
    "people in the text, and to each part of the audit, such as a language. Change it under Settings."
)
for masker in results.maskers:
    verdict_panel(masker)
if results.unit == "name":
    st.caption(NAMES_ARE_NOT_IDENTITY)
navigation.next_step("who_and_why", "Who and why")
