import streamlit as st

from piiaudit.studies.names.ui import frame, name_detail
from piiaudit.studies.names.views import tables
from piiaudit.studies.names.views.names import matching, worst_names_headline
from piiaudit.ui import state, widgets
from piiaudit.views.palette import group_label

SHOWN = 500
ORDERS = ("Most missed first", "Least missed first")

review = frame.open_page("Names")
opening = st.container()
columns = st.columns([3, 2, 2.5, 2, 2.3])
masker, by = frame.pick_masker(review, columns[0]), frame.pick_grouping(review, columns[1])
outcomes = review.outcomes(masker)
group = state.kept(
    columns[2].selectbox,
    "Group",
    key=frame.key(review, f"group {by}"),
    default="",
    options=["", *(review.rates(masker, by).table["group"] if by else ())],
    format_func=lambda group: group_label(group, by) or "All groups",
)
search = state.kept(columns[3].text_input, "Search", key=frame.key(review, "search"), default="")
order = state.kept(columns[4].selectbox, "Order", key="names.order", default=ORDERS[0], options=ORDERS)

keep = matching(outcomes.people["name"], search) & ((outcomes.groups(by) == group) if group else True)
rates = outcomes.counts["rate"][keep]
with opening:
    widgets.finding(worst_names_headline(review.titles[masker], outcomes.people["name"][keep], rates, group, by))
if rates.empty:
    st.stop()

table = tables.name_table(review).loc[rates.sort_values(ascending=order == ORDERS[1], kind="stable").index]
shown, choice = table.head(SHOWN), frame.key(review, "name")
bar = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, help="The name's miss rate")


def open_clicked() -> None:
    for row, _ in st.session_state["names.table"].selection.cells:
        state.remember(choice, shown.index[row])


widgets.table(
    shown,
    "names",
    download=table,
    key="names.table",
    height=min(250, 36 * (len(shown) + 1)),
    column_config=dict.fromkeys(table.columns[-len(review.titles) :], bar),
    on_select=open_clicked,
    selection_mode="single-cell",
)
if len(table) > SHOWN:
    st.caption(f"The table shows the first {SHOWN} of {len(table):,} names. Search for the rest, or download them all.")
name = state.kept(
    st.columns([2, 3])[0].selectbox,
    "Look at one name (or click it in the table)",
    key=choice,
    default=shown.index[0],
    options=shown.index,
    format_func=lambda row: outcomes.people["name"][row],
)
name_detail.show_sentences(review, name, first=masker)
name_detail.show_senses(outcomes.people["name"][name])
