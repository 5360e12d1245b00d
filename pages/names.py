import pandas as pd
import streamlit as st

from piiaudit.audit.ui import name_browser, name_detail, page_frame
from piiaudit.audit.views import tables
from piiaudit.audit.views.names import exposure_headline, matching, worst_names_headline
from piiaudit.audit.views.unit_and_scope import group_heading
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import count
from piiaudit.ui import navigation, state

ORDERS = ("Most missed", "Least missed")

results = page_frame.open_page("Names")
opening = st.container()
columns = st.columns([3, 1.6, 2.2, 1.5, 2, 2.2], vertical_alignment="bottom")
masker, by = page_frame.pick_masker(results, columns[0]), page_frame.pick_grouping(results, columns[1])
outcomes, names = masker.outcomes(), results.audit.names.table["name"]
group = state.persisted_widget(
    columns[2].selectbox,
    group_heading(results.unit),
    key=page_frame.key(results, f"group {by}"),
    default="",
    options=["", *(masker.rates(by).table["group"] if by else ())],
    format_func=lambda group: group_label(group, by) or "All groups",
)
search = state.persisted_widget(columns[3].text_input, "Search", key=page_frame.key(results, "search"), default="")
reverse = (
    state.persisted_widget(columns[4].selectbox, "First", key="names.order", default=ORDERS[0], options=ORDERS)
    == ORDERS[1]
)
meanings = name_detail.meanings_of(results)
wanted = matching(names, search)
if meanings is not None and state.persisted_widget(
    columns[5].checkbox, "Ordinary words", key=page_frame.key(results, "ordinary"), default=False
):
    wanted &= meanings != ""

if results.unit == "person":
    table = tables.exposure_table(masker, by, group)
    table = table[wanted[table.index]]
    headline = exposure_headline(masker.title, table, group, by)
    table, rate_columns = tables.with_meanings(table[::-1] if reverse else table, meanings), ["Miss rate"]
else:
    keep = wanted[outcomes.people.index] & ((outcomes.groups(by) == group) if group else True)
    rates = outcomes.counts["rate"][keep]
    headline = worst_names_headline(masker.title, outcomes.people["name"][keep], rates, group, by)
    rest = tables.name_table(results).loc[rates.sort_values(ascending=reverse, kind="stable").index]
    rate_columns = list(rest.columns[-len(results.maskers) :])
    # What is asked for comes first, where it is seen without scrolling.
    rate_columns.insert(0, rate_columns.pop(masker.position))
    first = ["Name", rate_columns[0]]
    table = pd.concat([tables.with_meanings(rest[first], meanings), rest.drop(columns=first)], axis=1)
with opening:
    page_frame.finding(results, headline)

if len(table):
    choice = page_frame.key(results, "name")
    name, under = name_browser.browse(masker, outcomes, table, rate_columns, choice)
    if not results.audit.plan.crossed:
        under.caption(
            f"Each {results.unit} was tried in {count(results.audit.plan.per_name, 'template')}, so one name's rate is "
            "rough."
        )
    remaining = under.container()
navigation.next_step("why", "Why")
if len(table):
    with remaining:  # last, because it may have to load a model
        name_detail.show_remaining(masker, name, at_once=state.remembered(choice) == name)
