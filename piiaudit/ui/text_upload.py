"""What was understood of a file of templates, passages or cases, and the controls that correct it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from piiaudit.errors import InputError, Question
from piiaudit.inputs.texts import Control, MisreadError, TextChoices, TextReading
from piiaudit.ui import file_questions, source_picker, state, widgets
from piiaudit.ui.file_questions import pick_encoding

Read = TypeVar("Read")
Choices = TypeVar("Choices", bound=TextChoices)
# How many of the first rows a preview needs.
ROWS_SHOWN = 4
_IN_A_ROW = 4


def read_upload(
    key: str,
    path: Path,
    read: Callable[[TextChoices], Read],
    describe: Callable[[Read], tuple[TextReading, pd.DataFrame]],
) -> tuple[TextChoices, Read] | None:
    """None while the file cannot be read. `describe` gives the reading and the first rows."""
    key = f"{key}.{source_picker.version(path)}"
    return read_with_controls(key, TextChoices, partial(pick_encoding, key, path), read, describe)


def read_with_controls(
    key: str,
    kind: type[Choices],
    encoding: Callable[[], str | None],
    read: Callable[[Choices], Read],
    describe: Callable[[Read], tuple[TextReading, pd.DataFrame]],
) -> tuple[Choices, Read] | None:
    """`key` is for this one file, and `encoding` draws that choice."""
    panel = st.container(border=True)
    head, controls_place = panel.container(), panel.container()
    chosen = state.remembered(key, {})
    with controls_place:
        choices = kind.model_validate(chosen | {"encoding": encoding()})
    try:
        found = read(choices)
    except InputError as error:
        with head:
            if isinstance(error, Question):
                file_questions.ask(key, error, partial(_choose, key))
            else:
                st.error(widgets.escape(error))
        with controls_place:
            _controls(key, error.controls if isinstance(error, MisreadError) else ())
            _undo(key)
        return None
    understood, rows = describe(found)
    with head:
        st.markdown(f"**{widgets.escape(understood.sentence)}**")
        st.dataframe(rows, hide_index=True)
    with controls_place:
        _controls(key, understood.controls)
        _person_labels(key, understood, choices.person_labels)
        _undo(key)
    return choices, found


def _choose(key: str, changes: dict[str, Any]) -> None:
    # The columns of one sheet mean nothing in another, and the labels of one column of tags nothing in the next.
    earlier = {} if "sheet" in changes else dict(state.remembered(key, {}))
    if "tag_column" in changes or "type_column" in changes or "tag_names" in changes:
        earlier.pop("person_labels", None)
    state.remember(key, earlier | changes)


def _widget(widget: Callable[..., Any], label: str, key: str, field: str, value: Any, **options: Any) -> None:
    """It shows the reading as it is, whoever made it so."""
    own = f"{key}.{field}"
    st.session_state[own] = value
    widget(label, key=own, on_change=lambda: _choose(key, {field: st.session_state[own]}), **options)


def _controls(key: str, controls: tuple[Control, ...]) -> None:
    for start in range(0, len(controls), _IN_A_ROW):
        columns = st.columns(max(3, min(len(controls), _IN_A_ROW)))
        for column, (field, label, options, taken) in zip(columns, controls[start:], strict=False):
            if options:
                _widget(column.selectbox, label, key, field, taken, options=list(options), format_func=options.get)
            else:
                _widget(column.text_input, label, key, field, taken)


def _person_labels(key: str, understood: TextReading, added: tuple[str, ...]) -> None:
    if titles := {label: f"{label} ({count:,})" for label, count in understood.other_labels}:
        _widget(
            st.multiselect,
            "Other labels that mark a person",
            key,
            "person_labels",
            [label for label in added if label in titles],
            options=list(titles),
            format_func=titles.get,
            placeholder="None. Choose any that do.",
            help="Usual labels such as PER, NAME and FIRST_NAME are known already.",
        )


def _undo(key: str) -> None:
    if state.remembered(key):
        st.button("Undo my changes", key=f"{key}.undo", type="tertiary", on_click=state.remember, args=(key, {}))
