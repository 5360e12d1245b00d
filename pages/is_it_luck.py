"""The page “Is it luck?” shows whether the differences between groups are more than chance."""

import streamlit as st

from piiaudit.audit.ui import page_frame
from piiaudit.audit.views import closed_list, findings, heatmap, tables
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import TERMS, count, format_level, plural
from piiaudit.ui import navigation, widgets

results = page_frame.open_page("Is it luck?")
opening = st.container()
masker, by = page_frame.masker_and_grouping(results)
with opening:
    page_frame.finding(results, findings.significance_headline(masker, by))

by_name = masker.name_test(by)
by_template = masker.template_test(by)
if by_name is None:
    st.markdown(widgets.escape(findings.headline(masker, by)))
    navigation.next_step("names", "The names")
    st.stop()
if results.settings.closed_list:
    st.info(closed_list.ABOUT_LUCK, icon=":material/info:")
if note := findings.disagreement(masker, by):
    st.warning(note, icon=":material/balance:")

units = plural(results.unit)
has_heatmaps = len(masker.rates(by).ranked) <= heatmap.MOST_GROUPS
if len(masker.rates(by).ranked) > 5:  # the heatmaps need the whole width
    left = st.container()
    right = st.container()
else:
    left, right = st.columns(2, gap="large")
with left:
    st.subheader(f"Across {units}", anchor=False, help=f"Pairs: Games-Howell. Verdicts rest on {units}.")
    if has_heatmaps:
        widgets.chart(heatmap.pair_heatmap(by_name.pairs, by, results.level), "names heatmap")
    st.markdown(widgets.escape(findings.plain_name_test(masker, by)))
    st.caption(widgets.escape(findings.name_test_sentence(masker, by)), help=TERMS["p"])
with right:
    if results.as_written:
        st.subheader("Why there is no second test", anchor=False)
        st.markdown(findings.NO_SECOND_TEST)
    else:
        st.subheader(
            "Across templates", anchor=False, help="The paper's tests: Friedman, then Nemenyi; Wilcoxon for two groups."
        )
        if by_template and has_heatmaps:
            widgets.chart(heatmap.pair_heatmap(by_template.pairs, by, results.level), "templates heatmap")
        st.markdown(widgets.escape(findings.plain_template_test(masker, by, pairs=has_heatmaps)))
    if caption := findings.template_test_sentence(masker, by):
        if by_template and len(by_template.pairs) > 1:
            caption += " The heatmap is Nemenyi's test."
        st.caption(widgets.escape(caption))

planned = round(results.settings.alpha / results.level)
notes = [
    f"The level is {format_level(results.level)}: {results.settings.alpha:g} divided by the {count(planned, 'test')} "
    "planned at set-up."
]
if results.as_written:
    notes.append("The test counts each person once, however many messages name them.")
elif results.settings.scope == "these":
    notes.append("Both tests speak for these templates only.")
else:
    notes.append(
        f"The test across {units} allows for the templates being a sample; the other does not allow for the {units}."
    )
if by not in (results.audit.setup.settings.groupings or ()):
    notes.append("This grouping was not planned: take it as a lead.")
if not results.complete:
    notes.append("The run has not finished, so these results may still change.")
if not has_heatmaps:
    notes.append(f"Heatmaps are drawn for up to {heatmap.MOST_GROUPS} groups.")
st.caption(" ".join(notes), help=TERMS["level"])

with st.expander(f"Differences between pairs of groups, across {units}"):
    p_format = {"Adjusted p": st.column_config.NumberColumn(format="%.2g", help=TERMS["p"])}
    widgets.table(tables.pair_table(masker, by), "pairs across names", column_config=p_format)
if by_template and has_heatmaps:
    with st.expander("Pairs of groups, across templates"):
        pairs = by_template.pairs.set_axis(["Group", "Against", "Adjusted p"], axis=1)
        for column in ("Group", "Against"):
            pairs[column] = [group_label(group, by) for group in pairs[column]]
        widgets.table(pairs, "pairs across templates", column_config=p_format)
navigation.next_step("names", "The names")
