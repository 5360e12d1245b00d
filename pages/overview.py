import streamlit as st

from piiaudit.studies.names.ui import current, frame
from piiaudit.studies.names.ui.glance_panel import glance_panel
from piiaudit.studies.names.ui.group_chart import group_chart
from piiaudit.studies.names.ui.verdict_panel import verdict_panel
from piiaudit.studies.names.views import basis, findings, proof, verdicts
from piiaudit.studies.names.views.caveats import mixed_rules
from piiaudit.ui import steps, widgets
from piiaudit.views.wording import NO_PROXY, TERMS

review = frame.open_page("Verdict")
audit = review.audit
leading = findings.leading_masker(review)
by = findings.leading_grouping(review, leading)
frame.finding(review, proof.headline(review) if audit.header.proof else verdicts.overall_headline(review))
frame.show_changed_settings(review)
glance_panel(review, leading, by)

group_chart(review, by, height=270)
size = basis.size(audit.plan)
if not review.complete:
    size = f"So far {len(review.outcomes(leading).people):,} of {size}"
st.caption(
    f"{size}. Click a bar for its names. Lines show 95% intervals.", help=f"{TERMS['fnr']}\n\n{TERMS['interval']}"
)
if mixed := mixed_rules(review):
    st.warning(mixed, icon=":material/info:")
frame.show_name_notes(review)
if current.key_of(audit) == current.EXAMPLE:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(f"This is an example, recorded on {audit.header.created:%d %B %Y}. No model is loaded to show it.")
        st.page_link(steps.path("set_up"), label="Set up your own audit", icon=":material/arrow_forward:")
if audit.header.proof:
    label = "This is the proof of a fix: see before and after"
    st.page_link(steps.path("remedies"), label=label, icon=":material/healing:")

st.header("Each masker", anchor=False)
st.markdown(f"**The policy.** {widgets.escape(verdicts.policy_sentence(review))} Change it under Settings.")
for masker in review.maskers:
    verdict_panel(review, masker)
if review.unit == "name":
    st.caption(NO_PROXY)
steps.next_step("groups", "Who and why")
