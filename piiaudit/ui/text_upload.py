"""What was understood of a file of templates, passages or cases, and the controls that correct it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from piiaudit.errors import InputError, Question
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import Control, Reading, understood_before
from piiaudit.ui import file_questions, source_picker, state, widgets
from piiaudit.ui.file_questions import pick_encoding

Read = TypeVar("Read")
Choices = TypeVar("Choices", bound=ReadingOptions)
# How many of the first rows a preview needs.
ROWS_SHOWN = 4
_CONTROLS_IN_A_ROW = 4


def read_upload(
    key: str,
    path: Path,
    read: Callable[[ReadingOptions], Read],
    describe: Callable[[Read], tuple[Reading, pd.DataFrame]],
) -> tuple[ReadingOptions, Read] | None:
    """Read an upload and show how it was understood. Return the choices and the content, or None until it can be read.

    `describe` gives the reading and the first rows of what `read` returned.
    """
    key = f"{key}.{source_picker.file_version(path)}"
    return read_with_controls(key, ReadingOptions, partial(pick_encoding, key, path), read, describe)


def read_with_controls(
    key: str,
    kind: type[Choices],
    encoding: Callable[[], str | None],
    read: Callable[[Choices], Read],
    describe: Callable[[Read], tuple[Reading, pd.DataFrame]],
) -> tuple[Choices, Read] | None:
    """Do as `read_upload` does, for any source. `key` is for this one source, and `encoding` draws that choice."""
    panel = st.container(border=True)
    summary_area = panel.container()
    controls_area = panel.container()
    corrections = state.remembered(key, {})
    with controls_area:
        choices = kind.model_validate(corrections | {"encoding": encoding()})
    try:
        content = read(choices)
    except InputError as error:
        with summary_area:
            if isinstance(error, Question):
                file_questions.ask(key, error, partial(_store_corrections, key))
            else:
                st.error(widgets.escape(error))
        with controls_area:
            if not isinstance(error, Question):
                _draw_controls(key, understood_before(error).controls)
            _undo_button(key)
        return None
    reading, first_rows = describe(content)
    with summary_area:
        st.markdown(f"**{widgets.escape(reading.summary)}**")
        st.dataframe(first_rows, hide_index=True)
    with controls_area:
        _draw_controls(key, reading.controls)
        _pick_person_labels(key, reading, choices.person_labels)
        _undo_button(key)
    return choices, content


def _store_corrections(key: str, changes: dict[str, Any]) -> None:
    # The columns of one sheet mean nothing in another, and the labels of one column of tags nothing in the next.
    earlier = {} if "sheet" in changes else dict(state.remembered(key, {}))
    if "tag_column" in changes or "type_column" in changes or "tag_names" in changes:
        earlier.pop("person_labels", None)
    state.remember(key, earlier | changes)


def _draw_control(widget: Callable[..., Any], label: str, *, key: str, field: str, value: Any, **options: Any) -> None:
    """Draw a widget that shows one field of the reading, whether it was guessed or chosen, and corrects it."""
    widget_key = f"{key}.{field}"

    def store() -> None:
        _store_corrections(key, {field: st.session_state[widget_key]})

    st.session_state[widget_key] = value
    widget(label, key=widget_key, on_change=store, **options)


def _draw_controls(key: str, controls: tuple[Control, ...]) -> None:
    controls = tuple(control for control in controls if control.field not in ("encoding", "header_row", "where"))
    for start in range(0, len(controls), _CONTROLS_IN_A_ROW):
        columns = st.columns(max(3, min(len(controls), _CONTROLS_IN_A_ROW)))
        for column, (field, label, titles, value) in zip(columns, controls[start:], strict=False):
            draw = partial(_draw_control, key=key, field=field, value=value or None)
            if isinstance(value, tuple):
                draw(column.multiselect, label, value=list(value), options=list(titles), format_func=titles.get)
            elif titles:
                draw(column.selectbox, label, options=list(titles), format_func=titles.get)
            else:
                draw(column.text_input, label)


def _pick_person_labels(key: str, reading: Reading, chosen: tuple[str, ...]) -> None:
    titles = {label: f"{label} ({count:,})" for label, count in reading.other_labels}
    if not titles:
        return
    _draw_control(
        st.multiselect,
        "Other labels that mark a person",
        key=key,
        field="person_labels",
        value=[label for label in chosen if label in titles],
        options=list(titles),
        format_func=titles.get,
        placeholder="None. Choose any that do.",
        help="Usual labels such as PER, NAME and FIRST_NAME are known already.",
    )


def _undo_button(key: str) -> None:
    if state.remembered(key):
        st.button("Undo my changes", key=f"{key}.undo", type="tertiary", on_click=state.remember, args=(key, {}))
