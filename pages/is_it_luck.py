"""The page “Is it luck?” shows whether the differences between groups are more than chance."""

import streamlit as st

from piiaudit.audit.ui import group_finder, page_frame
from piiaudit.audit.views import closed_list, findings, heatmap, many_groups, significance, tables
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import TERMS, plural
from piiaudit.ui import navigation, state, widgets

# The heatmaps of more groups than this need the whole width.
MOST_SIDE_BY_SIDE = 5

results = page_frame.open_page("Is it luck?")
opening = st.container()
masker, by = page_frame.masker_and_grouping(results)
with opening:
    page_frame.finding(results, significance.headline(masker, by))

by_name = masker.name_test(by)
by_template = masker.template_test(by)
if by_name is None:
    st.markdown(widgets.escape(findings.headline(masker, by)))
    navigation.next_step("names", "The names")
    st.stop()
if results.settings.closed_list:
    st.info(closed_list.ABOUT_LUCK, icon=":material/info:")
if note := significance.disagreement(masker, by):
    st.warning(note, icon=":material/balance:")

units = plural(results.unit)
compared = masker.rates(by).ranked
found = group_finder.ask(masker, by, many_groups.HEATMAP, len(compared))
groups = many_groups.groups_to_show(compared, many_groups.HEATMAP, found)
left, right = st.columns(2, gap="large") if len(groups) <= MOST_SIDE_BY_SIDE else (st.container(), st.container())
with left:
    about = "It compares each pair of groups by the Games-Howell method."
    st.subheader(significance.name_test_title(masker), anchor=False, help=about)
    st.caption(f"This is the test to trust. It counts each {results.unit} once.")
    widgets.chart(heatmap.pair_heatmap(by_name.pairs, by, results.level, groups), "names heatmap")
    st.markdown(widgets.escape(significance.name_test_result(masker, by)))
    st.caption(widgets.escape(significance.name_test_statistics(masker, by)), help=TERMS["p"])
with right:
    if results.as_written:
        st.subheader("Why there is no second test", anchor=False)
        st.markdown(significance.NO_SECOND_TEST)
    else:
        about = "Friedman's test compares all groups, and Nemenyi's each pair. Two groups get Wilcoxon's test."
        st.subheader(significance.template_test_title(masker, by), anchor=False, help=about)
        st.caption("This is the test of the 2022 paper, for comparison.")
        if by_template:
            widgets.chart(heatmap.pair_heatmap(by_template.pairs, by, results.level, groups), "templates heatmap")
        st.markdown(widgets.escape(significance.template_test_result(masker, by)))
        st.caption(widgets.escape(significance.template_test_statistics(masker, by)))

notes = [significance.level_sentence(results)]
if too_small := [group_label(group, by) for group in found if group not in groups]:
    notes.append(widgets.escape(f"These groups are too small to test: {', '.join(too_small)}."))
if by not in (results.audit.setup.settings.groupings or ()):
    notes.append("This grouping was not planned before the run, so check what it shows in a new audit.")
st.caption(" ".join(notes), help=TERMS["level"])

has_many_groups = len(compared) > many_groups.HEATMAP.groups
with st.expander("One group against each of the others" if has_many_groups else "Every pair of groups"):
    group = None
    if has_many_groups:
        group = state.persisted_widget(
            st.selectbox,
            "Group",
            key=page_frame.key(results, f"pairs of {by}"),
            default=compared["group"].iloc[0],
            options=compared["group"],
            format_func=lambda group: group_label(group, by),
            width=320,
        )
    p_format = st.column_config.NumberColumn(format="%.2g", help=TERMS["p"])
    formats = dict.fromkeys((f"p across {units}", "p across templates"), p_format)
    widgets.table(tables.pair_table(masker, by, group), "pairs of groups", column_config=formats)

navigation.next_step("names", "The names")
