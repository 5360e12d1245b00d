"""The page “Names” shows which names a masker misses, and in which sentences."""

import pandas as pd
import streamlit as st

from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.ui import name_browser, name_detail, page_frame, people_browser, people_page
from piiaudit.audit.views import tables
from piiaudit.audit.views.names import NameFilter, matches_search, missed_people_headline, names_headline
from piiaudit.audit.views.unit_and_scope import group_heading
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import count
from piiaudit.ui import navigation, state

MOST_MISSED = "Most missed"
LEAST_MISSED = "Least missed"


def table_of_names(
    masker: MaskerResults, by: str, rates: pd.Series, meanings: pd.Series | None
) -> tuple[pd.DataFrame, list[str]]:
    """Return a table of the names that have `rates`, in their order, and its columns of miss rates.

    This masker's rate, the group and the ordinary word come first, where they are seen without scrolling.
    """
    results = masker.results
    table = tables.name_table(results).loc[rates.index]
    rate_columns = list(table.columns[-len(results.maskers) :])
    rate_columns.insert(0, rate_columns.pop(masker.position))
    attribute_columns = dict(zip(results.audit.names.attributes, table.columns[1:], strict=False))
    first = ["Name", rate_columns[0], *(attribute_columns[part] for part in by.split("+") if part)]
    return pd.concat([tables.with_meanings(table[first], meanings), table.drop(columns=first)], axis=1), rate_columns


results = page_frame.open_page("Names")
if results.as_written:
    people_page.show(results)
    navigation.next_step("why", "Why")
    st.stop()

opening = st.container()
masker_column, grouping_column, group_column, search_column, order_column, words_column = st.columns(
    [3, 1.6, 2.2, 1.5, 2, 2.2], vertical_alignment="bottom"
)
masker = page_frame.pick_masker(results, masker_column)
by = page_frame.pick_grouping(results, grouping_column)
outcomes = masker.outcomes()
groups = list(masker.rates(by).table["group"]) if by else []
group = state.persisted_widget(
    group_column.selectbox,
    group_heading(results.unit),
    key=page_frame.key(results, f"group {by}"),
    default="",
    options=["", *groups],
    format_func=lambda group: group_label(group, by) or "All groups",
)
search = state.persisted_widget(search_column.text_input, "Search", key=page_frame.key(results, "search"), default="")
order = state.persisted_widget(
    order_column.selectbox, "Show first", key="names.order", default=MOST_MISSED, options=[MOST_MISSED, LEAST_MISSED]
)
meanings = name_detail.meanings_of(results)
wanted = matches_search(results.audit.names.table["name"], search)
only_words = meanings is not None and state.persisted_widget(
    words_column.checkbox, "Ordinary words", key=page_frame.key(results, "ordinary"), default=False
)
if only_words:
    wanted &= meanings != ""
name_filter = NameFilter(by, group, search, only_words, least_first=order == LEAST_MISSED)

if results.unit == "person":
    table = tables.missed_people_table(masker, by, group)
    table = table[wanted[table.index]]
    headline = missed_people_headline(masker.title, table, name_filter)
    table = tables.with_meanings(table[::-1] if name_filter.least_first else table, meanings)
    rate_columns = ["Miss rate"]
else:
    is_listed = wanted[outcomes.people.index]
    if group:
        is_listed = is_listed & (outcomes.groups(by) == group)
    rates = outcomes.counts["rate"][is_listed].sort_values(ascending=name_filter.least_first, kind="stable")
    headline = names_headline(masker.title, outcomes.people["name"], rates, name_filter)
    table, rate_columns = table_of_names(masker, by, rates, meanings)
with opening:
    page_frame.finding(results, headline)

if len(table):
    name_key = page_frame.key(results, "name")
    row, under_sentences = name_browser.browse(masker, outcomes, table, rate_columns, name_key)
    if not results.audit.plan.crossed:
        under_sentences.caption(
            f"Each {results.unit} was tried in {count(results.audit.plan.per_name, 'template')}, so the miss rate of a "
            "single name is only rough."
        )
    remaining_area = under_sentences.container()
people_browser.missed_others_panel(masker)
navigation.next_step("why", "Why")
if len(table):
    with remaining_area:  # last, because it may have to load a model
        name_detail.show_remaining(masker, row, at_once=state.remembered(name_key) == row)
