"""The page “Verdict” shows whether each masker keeps to the policy."""

import streamlit as st

from piiaudit.audit.ui import current_audit, exposure_panel, page_frame
from piiaudit.audit.ui.summary_panels import group_chart, summary_cards_panel
from piiaudit.audit.ui.verdict_panel import verdict_panel
from piiaudit.audit.views import exposure, findings, unit_and_scope, validation, verdicts
from piiaudit.audit.views.caveats import mixed_rules_warning
from piiaudit.presentation.wording import NAMES_ARE_NOT_IDENTITY, TERMS
from piiaudit.ui import navigation, widgets

results = page_frame.open_page("Verdict")
audit = results.audit
leading = findings.leading_masker(results)
by = findings.leading_grouping(leading)
headline = validation.headline(results) if audit.header.validation else verdicts.overall_headline(results)
if results.as_written:
    exposure_panel.answer(leading, by)
    st.markdown(f"**{widgets.escape(headline)}**")
    exposure_panel.group_charts(leading, by)
else:
    widgets.finding(headline)
    st.caption(f"The policy: {verdicts.limits_sentence(results.settings.policy)}", help=TERMS["gap"])
    summary_cards_panel(leading, by)
    group_chart(leading, by, height=270)

size = unit_and_scope.size_phrase(audit.plan)
if not results.complete:
    size = f"so far {len(leading.outcomes().people):,} of {size}"
about_text = "" if results.as_written else " A template is a sample text with a place for a name."
st.caption(
    f"The audit tested {size}.{about_text} A name counts as missed unless it is fully hidden. "
    f"{unit_and_scope.basis_sentence(results)} {unit_and_scope.about_intervals(results)} "
    f"Click a bar to see its {'people' if results.as_written else 'names'}.",
    help=f"{TERMS['fnr']}\n\n{TERMS['interval']}",
)
if results.as_written:
    summary_cards_panel(leading, by)
    exposure_panel.group_table(leading, by)
    st.caption(exposure.ABOUT)
    exposure_panel.match_counts(results)
    exposure_panel.run_notes(results)
    exposure_panel.exposed_file_button(results)
    exposure_panel.possibly_visible_panel(results)
if mixed := mixed_rules_warning(results):
    st.warning(mixed, icon=":material/info:")
page_frame.show_name_notes(results)
if current_audit.key_of(audit) == current_audit.EXAMPLE:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(f"This is an example, which was recorded on {audit.header.created:%d %B %Y}.")
        st.page_link(navigation.path("set_up"), label="Set up your own audit", icon=":material/arrow_forward:")
if audit.header.validation:
    label = "This audit validates a fix. See before and after"
    st.page_link(navigation.path("fix"), label=label, icon=":material/healing:")

st.header("Each masker", anchor=False)
st.markdown(
    f"**The policy.** {widgets.escape(verdicts.policy_sentence(results))} The miss-rate limit also applies to other "
    "people in the text, and to each part of the audit, such as a language. You can change the limits under Settings."
)
for masker in results.maskers:
    verdict_panel(masker)
if results.unit == "name":
    st.caption(NAMES_ARE_NOT_IDENTITY)
navigation.next_step("who_and_why", "Who and why")
