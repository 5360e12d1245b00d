"""Finds the people in real messages, shows who was found, and lets the user correct the columns that tie them."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from piiaudit.audit.as_written.account import match_sentences
from piiaudit.audit.as_written.matching import MatchedMessages
from piiaudit.audit.as_written.person_columns import columns_of
from piiaudit.audit.as_written.preparation import MessageInputs, match_inputs
from piiaudit.audit.setup import NO_COLUMN, MessageSource, Settings, Setup
from piiaudit.audit.ui.message_inputs import PickedList, PickedMessages
from piiaudit.audit.ui.message_problems import OTHER_COLUMNS, PERSON_COLUMN, problems_in_place
from piiaudit.audit.views.match_preview import matches_html
from piiaudit.inputs.messages.record import Messages
from piiaudit.messages.ui import held_messages
from piiaudit.presentation.wording import listed_in_quotes
from piiaudit.ui import source_picker, state, widgets

_AUTOMATIC = ""


@dataclass(frozen=True, eq=False)
class PickedMatches:
    """The people who were found in the messages, and the choices by which they were."""

    source: MessageSource
    matched: MatchedMessages
    # What the matches depend on, which is neither a masker nor a setting.
    version: Hashable


def pick_matches(
    key: str, people: PickedList, picked: PickedMessages, output_column: str | None
) -> PickedMatches | None:
    """Show who was found. Return None while there is a question, or if hardly anyone was.

    `output_column` holds redacted output, and so says nothing of whose a message is.
    """
    # An answer about one list means nothing for another.
    key = f"{key}.{source_picker.short_hash(picked.files.version, people.source)}"
    messages = picked.messages
    if output_column:
        messages = messages.without_output(output_column)
    panel = st.container(border=True)
    outcome_area = panel.container()
    with panel:
        columns, groupings = _pick_columns(key, messages, has_list=people.people is not None)
    source = MessageSource(reading=picked.reading, **columns)
    version = (picked.version, output_column, people.source, people.columns, source, groupings)

    def match() -> MatchedMessages:
        setup = Setup(messages=source, settings=Settings(groupings=groupings))
        with widgets.progress_bar() as progress:
            return match_inputs(setup, MessageInputs(picked.files.title, messages, people.people, None), progress)

    with outcome_area, problems_in_place(key):
        matched = held_messages.current().cached("matches", version, match)
        _show(matched)
        return PickedMatches(source, matched, version)
    return None


def _pick_columns(key: str, messages: Messages, *, has_list: bool) -> tuple[dict[str, Any], tuple[str, ...] | None]:
    """Ask which columns give people. Return the fields of a `MessageSource`, and the columns of groups if chosen."""
    headings = {str(heading): str(heading) for heading in columns_of(messages)}
    if messages.spans is not None or not headings:
        return {}, None
    areas = st.columns(2 if has_list else 3)
    own = {_AUTOMATIC: "Automatic", **headings}
    if has_list:
        own[NO_COLUMN] = "No column of ids"
    person = state.persisted_widget(
        areas[0].selectbox,
        PERSON_COLUMN,
        key=f"{key}.person_column",
        default=_AUTOMATIC,
        options=own,
        format_func=own.get,
        help="A column of names, or of ids or addresses that the list has too. In their own messages, a person is "
        "also found by a first name or a surname alone.",
    )
    other = {**headings, NO_COLUMN: "No column"}
    others = state.persisted_widget(
        areas[1].multiselect,
        OTHER_COLUMNS,
        key=f"{key}.other_columns",
        default=[],
        options=other,
        format_func=other.get,
        placeholder="Automatic",
        help="The columns that name people who are not on the list. Their names must be hidden too.",
    )
    columns = {"person_column": person or None, "other_columns": tuple(others) or None}
    if has_list:
        return columns, None
    groups = state.persisted_widget(
        areas[2].multiselect,
        "Group the people by",
        key=f"{key}.groups",
        default=[],
        options=[heading for heading in headings if heading in messages.other_columns],
        placeholder="Automatic: race and gender",
        help="Without a list, each person's groups are read from these columns of the messages.",
    )
    return columns, tuple(groups) or None


def _show(matched: MatchedMessages) -> None:
    headline, *details = match_sentences(matched.counts)
    if matched.counts.source == "column" and matched.names.attributes:
        details.append(f"The people are grouped by {listed_in_quotes(matched.names.attributes)}.")
    st.markdown(f"**{widgets.escape(headline)}**")
    st.html(matches_html(matched))
    st.markdown(widgets.escape(" ".join([*details, *matched.metadata.notes])))
