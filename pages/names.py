import streamlit as st

from piiaudit.studies.names.ui import frame, name_detail
from piiaudit.studies.names.views import tables
from piiaudit.studies.names.views.names import exposure_headline, matching, worst_names_headline
from piiaudit.ui import state, widgets
from piiaudit.views.palette import group_label
from piiaudit.views.wording import count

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

reverse = order == ORDERS[1]
if review.unit == "person":
    table = tables.exposure_table(review, masker, by, group)
    table = table[matching(table["Name"], search)]
    headline = exposure_headline(review.titles[masker], table, group, by)
    table, rate_columns = table[::-1] if reverse else table, ["Miss rate"]
else:
    keep = matching(outcomes.people["name"], search) & ((outcomes.groups(by) == group) if group else True)
    rates = outcomes.counts["rate"][keep]
    headline = worst_names_headline(review.titles[masker], outcomes.people["name"][keep], rates, group, by)
    table = tables.name_table(review).loc[rates.sort_values(ascending=reverse, kind="stable").index]
    rate_columns = list(table.columns[-len(review.titles) :])
with opening:
    frame.finding(review, headline)
if table.empty:
    st.stop()

shown, choice = table.head(SHOWN), frame.key(review, "name")
bar = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, help="The name's miss rate")
formats = dict.fromkeys(rate_columns, bar)
if review.unit == "person":
    formats["People"] = st.column_config.NumberColumn(format="%,.0f", help="Those in the whole table who bear the name")
    formats["People exposed"] = st.column_config.NumberColumn(
        format="localized", help="People times miss rate, rounded"
    )


def open_clicked() -> None:
    for row, _ in st.session_state["names.table"].selection.cells:
        state.remember(choice, shown.index[row])


widgets.table(
    shown,
    "names",
    download=table,
    key="names.table",
    height=min(250, 36 * (len(shown) + 1)),
    column_config=formats,
    on_select=open_clicked,
    selection_mode="single-cell",
)
if len(table) > SHOWN:
    st.caption(f"The table shows the first {SHOWN} of {len(table):,} names. Search for the rest, or download them all.")
if not review.audit.plan.crossed:
    st.caption(
        f"Each {review.unit} was tried in {count(review.audit.plan.per_name, 'template')}, so one name's rate is "
        "rough. Open a name to try it in the others."
    )
name = state.kept(
    st.columns([2, 3])[0].selectbox,
    "Look at one name (or click it in the table)",
    key=choice,
    default=shown.index[0],
    options=shown.index,
    format_func=lambda row: outcomes.people["name"][row],
)
sentences_place = st.container()
name_detail.show_senses(outcomes.people["name"][name], review.audit.templates)
with sentences_place:  # last, because it may have to load a model
    name_detail.show_sentences(review, name, first=masker, opened=state.remembered(choice) == name)
