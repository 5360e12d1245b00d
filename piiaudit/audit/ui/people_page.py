"""The page Names for real messages: who is still named, and in which passages."""

import pandas as pd
import streamlit as st

from piiaudit.audit.results import word_meanings
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import exposure_panel, name_detail, page_frame, people_browser
from piiaudit.audit.views import exposure
from piiaudit.audit.views.names import matches_search
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.presentation.palette import group_label, grouping_label
from piiaudit.presentation.wording import plural
from piiaudit.ui import state, widgets


def show(results: AuditResults) -> None:
    """Draw the choices, the finding, and the people who fit with the chosen one's passages."""
    opening = st.container()
    masker_column, grouping_column, group_column, search_column, switches = st.columns(
        [3, 2, 2.4, 1.8, 2.2], vertical_alignment="bottom"
    )
    masker = page_frame.pick_masker(results, masker_column)
    by = page_frame.pick_grouping(results, grouping_column)
    others = masker.other_people()
    with switches.container(gap=None):
        only_words = name_detail.ensure_wordnet() and _switch(results, "Ordinary words", "ordinary")
        wants_others = others is not None and _switch(results, "Other people", "other people")
    group = state.persisted_widget(
        group_column.selectbox,
        "Group",
        key=page_frame.key(results, f"group {by}"),
        default="",
        options=["", *_groups(masker, by)],
        format_func=lambda group: group_label(group, by) or "All groups",
        disabled=wants_others,
    )
    search = state.persisted_widget(
        search_column.text_input, "Search", key=page_frame.key(results, "search"), default=""
    )

    if others is not None and wants_others:
        table, case_names = people_browser.others_table(masker, others)
        table = _filtered(table, search, only_words=only_words)
        headline = exposure.others_sentence(masker, others)
        if search.strip() or only_words:
            headline = exposure.people_headline(masker, table, "other people who fit these choices")
        if len(table):
            people_browser.browse_others(masker, others, table, case_names, page_frame.key(results, "other person"))
    else:
        headline = _show_listed(masker, by, group, search, only_words=only_words)
    with opening:
        widgets.finding(headline)
        st.caption(exposure.ABOUT)
    exposure_panel.exposed_file_button(results)


def _groups(masker: MaskerResults, by: str) -> list[str]:
    """Return the groups that can be chosen, and last the people who are in none."""
    if by == NO_GROUPING:
        return []
    groups = list(masker.rates(by).table["group"])
    return [*groups, exposure.NO_GROUP] if (masker.outcomes().groups(by) == "").any() else groups


def _show_listed(masker: MaskerResults, by: str, group: str, search: str, *, only_words: bool) -> str:
    """Draw the listed people who fit these choices, and return the sentence that sums them up."""
    outcomes = masker.outcomes()
    table = exposure.people_table(outcomes, by)
    whom = plural(exposure.person_noun(masker.results))
    if group == exposure.NO_GROUP:
        table = table[outcomes.groups(by)[table.index].isin(["", group])]
        whom += f" with no {grouping_label(by)} given"
    elif group:
        table = table[outcomes.groups(by)[table.index] == group]
        whom += f" in the {group_label(group, by)} group"
    if search.strip() or only_words:
        table = _filtered(table, search, only_words=only_words)
        whom += " who fit these choices"
    if len(table):
        people_browser.browse_listed(masker, outcomes, table, page_frame.key(masker.results, "name"))
    return exposure.people_headline(masker, table, whom)


def _switch(results: AuditResults, label: str, key: str) -> bool:
    return bool(state.persisted_widget(st.checkbox, label, key=page_frame.key(results, key), default=False))


def _filtered(table: pd.DataFrame, search: str, *, only_words: bool) -> pd.DataFrame:
    table = table[matches_search(table["Name"], search)]
    meanings = word_meanings.meanings(table["Name"]) if only_words else None
    return table if meanings is None else table[meanings != ""]
