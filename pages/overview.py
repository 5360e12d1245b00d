import streamlit as st

from piiaudit.studies.names.ui import current, frame
from piiaudit.studies.names.ui.verdict_panel import verdict_panel
from piiaudit.studies.names.views import basis, findings, tables, verdicts
from piiaudit.studies.names.views.caveats import mixed_rules
from piiaudit.ui import widgets
from piiaudit.views import charts
from piiaudit.views.wording import NO_PROXY, TERMS

review = frame.open_page("Overview")
audit = review.audit
leading = findings.leading_masker(review)
by = findings.leading_grouping(review, leading)
frame.finding(
    review, f"{findings.qualified_headline(review, leading, by)} {verdicts.overall_headline(review, named=False)}"
)

rates = tables.chart_rates(review, by, review.maskers)
if len(rates):
    widgets.chart(charts.rate_bars(rates, limit=review.settings.policy.max_fnr, unit=review.unit))
size = basis.size(audit.plan)
if not review.complete:
    size = f"So far {len(review.outcomes(leading).people):,} of {size}"
st.caption(
    f"{size}. Lines show 95% intervals; the dashed line is the highest miss rate that the policy allows.",
    help=f"{TERMS['fnr']}\n\n{TERMS['interval']}",
)
if mixed := mixed_rules(review):
    st.warning(mixed, icon=":material/info:")
frame.show_name_notes(review)
if current.key_of(audit) == current.EXAMPLE:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(f"This is an example, recorded on {audit.header.created:%d %B %Y}. No model is loaded to show it.")
        st.page_link("pages/set_up.py", label="Set up your own audit", icon=":material/arrow_forward:")

if audit.header.proof:
    st.page_link(
        "pages/remedies.py", label="This is the proof of a fix: see before and after", icon=":material/healing:"
    )

st.header("Verdicts", anchor=False)
st.markdown(f"**The policy.** {widgets.escape(verdicts.policy_sentence(review))} Change it under Settings.")
for masker in review.maskers:
    verdict_panel(review, masker)
    if identity := review.records[masker].identity:
        st.caption(widgets.escape(f"Model: {identity.model}. Version: {identity.version or 'not given'}."))
if review.unit == "name":
    st.caption(NO_PROXY)
