"""The line above a chart of many groups, which says which of them it shows and lets the user add others."""

import streamlit as st

from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.ui import page_frame
from piiaudit.audit.views import many_groups
from piiaudit.audit.views.many_groups import Room
from piiaudit.presentation.palette import group_label
from piiaudit.ui import state

_MOST_FOUND = 3


def ask(masker: MaskerResults, by: str, room: Room, total: int | None = None) -> list[str]:
    """Return the groups that the user has looked up, which all pages share. Nothing is drawn if all groups fit.

    `total` is the number of groups that the chart could show, if that is not all of them.
    """
    groups = list(masker.rates(by).table["group"])
    note = many_groups.note(len(groups) if total is None else total, room)
    if not note:
        return []
    about, field = st.columns([1, 1], vertical_alignment="center")
    about.caption(note)
    found = state.persisted_widget(
        field.multiselect,
        "Find another group",
        key=page_frame.key(masker.results, f"found {by}"),
        default=[],
        options=groups,
        format_func=lambda group: group_label(group, by),
        max_selections=_MOST_FOUND,
        placeholder="Find another group",
        label_visibility="collapsed",
    )
    return list(found)


def groups_to_show(masker: MaskerResults, by: str, room: Room) -> list[str]:
    """Return the groups for a chart with this much room, after asking for others if they do not all fit."""
    return many_groups.groups_to_show(masker.rates(by).table, room, ask(masker, by, room))
