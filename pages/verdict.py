import streamlit as st

from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.audit.ui.summary_panels import glance_panel, group_chart
from piiaudit.audit.ui.verdict_panel import verdict_panel
from piiaudit.audit.views import findings, unit_and_scope, validation, verdicts
from piiaudit.audit.views.caveats import mixed_rules
from piiaudit.presentation.wording import NO_PROXY, TERMS
from piiaudit.ui import navigation, widgets

review = page_frame.open_page("Verdict")
audit = review.audit
leading = findings.leading_masker(review)
by = findings.leading_grouping(review, leading)
page_frame.finding(review, validation.headline(review) if audit.header.proof else verdicts.overall_headline(review))
page_frame.show_changed_settings(review)
glance_panel(review, leading, by)

group_chart(review, by, height=270)
size = unit_and_scope.size(audit.plan)
if not review.complete:
    size = f"So far {len(review.outcomes(leading).people):,} of {size}"
st.caption(
    f"{size}. Click a bar for its names. Lines show 95% intervals.", help=f"{TERMS['fnr']}\n\n{TERMS['interval']}"
)
if mixed := mixed_rules(review):
    st.warning(mixed, icon=":material/info:")
page_frame.show_name_notes(review)
if current_audit.key_of(audit) == current_audit.EXAMPLE:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(f"This is an example, recorded on {audit.header.created:%d %B %Y}. No model is loaded to show it.")
        st.page_link(navigation.path("set_up"), label="Set up your own audit", icon=":material/arrow_forward:")
if audit.header.proof:
    label = "This is the proof of a fix: see before and after"
    st.page_link(navigation.path("fix"), label=label, icon=":material/healing:")

st.header("Each masker", anchor=False)
st.markdown(f"**The policy.** {widgets.escape(verdicts.policy_sentence(review))} Change it under Settings.")
for masker in review.maskers:
    verdict_panel(review, masker)
if review.unit == "name":
    st.caption(NO_PROXY)
navigation.next_step("who_and_why", "Who and why")
