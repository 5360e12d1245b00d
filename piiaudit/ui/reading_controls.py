"""Draws the controls of a file's reading, and remembers the corrections that the user makes with them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from piiaudit.inputs.files import counted, quoted
from piiaudit.inputs.messages.keys import unrepeated
from piiaudit.inputs.reading import Control, Reading, TextPath
from piiaudit.ui import source_picker, state, widgets

_CONTROLS_IN_A_ROW = 3
# More paths than these get a scroll bar, in a box of so many pixels.
_PATHS_IN_VIEW = 6
_PATHS_HEIGHT = 240
# With another layout a table may have other columns, so what was said of its columns no longer holds.
_LAYOUT = {"sheet", "header_row", "whole_lines", "sections"}
_ABOUT_THE_WHOLE_FILE = {"encoding", "capitalise"}
# For a field, the earlier corrections that a change of it makes void.
_REPLACES = {
    "groups": {"picked", "ignored"},
    "tag_column": {"person_labels"},
    "tag_names": {"person_labels"},
    "type_column": {"person_labels"},
}
_HELP = {
    "encoding": "How the file's letters are stored. If accents look wrong, try another.",
    "where": "Choose a value, or type one, as in Year=2024. A row needs one of the chosen values in each such column.",
    "name": "Several columns are joined, in the order in which you choose them.",
    "shares": "Columns that each hold one group's count or percentage of a name's bearers.",
    "capitalise": "Maskers treat capitals differently. Automatic changes them only if the file was exported so.",
    "person_labels": "Usual labels such as PER, NAME and FIRST_NAME are known already.",
}


def correct(key: str, changes: Mapping[str, Any]) -> None:
    """Add to the corrections under `key`, and drop those that no longer hold. A change to None takes one back."""
    earlier = state.remembered(key, {})
    kept = set(earlier).difference(*(_REPLACES.get(field, ()) for field in changes))
    if "sheet" in changes:
        kept &= _ABOUT_THE_WHOLE_FILE
    elif _LAYOUT & changes.keys():
        kept &= _ABOUT_THE_WHOLE_FILE | _LAYOUT
    corrections = {field: earlier[field] for field in kept} | dict(changes)
    state.remember(key, {field: value for field, value in corrections.items() if value is not None})


def label_controls(reading: Reading, chosen: tuple[str, ...]) -> list[Control]:
    """Make the control for annotated text with labels that may mark a person too."""
    titles = {label: f"{label} ({count:,})" for label, count in reading.other_labels}
    return [Control("person_labels", "Other labels that mark a person", titles, chosen)] if titles else []


def draw(key: str, reading: Reading, controls: Sequence[Control]) -> None:
    """Draw some of a reading's controls. Each shows what was used, whether that was guessed or chosen."""
    in_rows = []
    for control in controls:
        if control.field == "text_column" and len(reading.text_paths) > 1:
            _draw_text_paths(key, reading.text_paths)
        else:
            in_rows.append(control)
    for start in range(0, len(in_rows), _CONTROLS_IN_A_ROW):
        columns = st.columns(_CONTROLS_IN_A_ROW, vertical_alignment="bottom")
        for column, control in zip(columns, in_rows[start:], strict=False):
            with column:
                _draw_control(key, control)


def _draw_control(key: str, control: Control) -> None:
    field, label, titles, selected = control
    widget_key = f"{key}.{field}"

    def store() -> None:
        value = st.session_state[widget_key]
        correct(key, {field: None if value == "" else value})

    def draw_widget(widget: Callable[..., Any], value: Any, **options: Any) -> None:
        st.session_state[widget_key] = value
        widget(label, key=widget_key, on_change=store, help=_HELP.get(field), **options)

    if isinstance(selected, tuple):
        draw_widget(
            st.multiselect,
            list(selected),
            options=list(dict.fromkeys((*titles, *selected))),
            format_func=lambda value: titles.get(value, value),
            accept_new_options=field == "where",
            placeholder="All rows" if field == "where" else "None",
        )
    elif titles:
        draw_widget(
            st.selectbox, selected if selected in titles else None, options=list(titles), format_func=titles.get
        )
    else:
        draw_widget(st.text_input, selected)


def _draw_text_paths(key: str, paths: Sequence[TextPath]) -> None:
    """Draw a tick box for each column or path that holds text. Columns with the same heading are read together."""
    by_heading: dict[str, list[TextPath]] = {}
    for path in paths:
        by_heading.setdefault(unrepeated(path.path), []).append(path)
    widget_keys = {heading: f"{key}.text.{source_picker.short_hash(heading)}" for heading in by_heading}

    def store() -> None:
        ticked = [heading for heading, widget_key in widget_keys.items() if st.session_state[widget_key]]
        correct(key, {"text_column": ticked or None})

    st.caption("Tick all the text that should be read.")
    with st.container(height=_PATHS_HEIGHT if len(by_heading) > _PATHS_IN_VIEW else "content", gap="xxsmall"):
        for heading, alike in by_heading.items():
            texts = counted(sum(path.texts for path in alike), "text")
            described = widgets.escape(f"{texts}, such as {quoted(alike[0].example, 70)}")
            st.session_state[widget_keys[heading]] = any(path.is_read for path in alike)
            st.checkbox(
                f"**{widgets.escape(heading.strip())}**: {described}", key=widget_keys[heading], on_change=store
            )
