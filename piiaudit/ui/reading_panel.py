"""The panel that every upload has: what was understood of the file, its first rows, and the ways to correct it.

It knows no kind of file. All that it draws comes from the `Reading` that the file's reader gives.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import pandas as pd
import streamlit as st

from piiaudit.errors import InputError, Question
from piiaudit.inputs.files import abridged_list, is_legacy
from piiaudit.inputs.reading import IGNORED, Control, Reading, understood_before
from piiaudit.records import Record
from piiaudit.ui import reading_controls, state, widgets

Content = TypeVar("Content")
Options = TypeVar("Options", bound=Record)

ROWS_SHOWN = 4
_RARELY_NEEDED = {"header_row", "where", "encoding", "shares", "whole_lines", "sections", "capitalise"}
# The readers' advice names options of the command line. Longer phrases come first.
APP_WORDS = {
    "name every column in --text-column": "tick it above",
    "(--message-break lines)": "under “Messages”",
    "--message-break": "“Messages”",
    "--text-column": "“Text”",
    "--where": "“Only the rows where”",
}


@dataclass(frozen=True, eq=False)
class ReadFile(Generic[Content]):
    """What was read from a file, with what the panel shows of it."""

    content: Content
    reading: Reading
    # The first `ROWS_SHOWN` rows, as they were understood.
    first_rows: pd.DataFrame
    notes: Sequence[str] = ()


def reading_panel(
    key: str,
    options_type: type[Options],
    read: Callable[[Options], ReadFile[Content]],
    app_words: Mapping[str, str] = APP_WORDS,
) -> tuple[Options, Content] | None:
    """Read a file with the user's corrections, and show how it was understood. Return the corrections and the content.

    Return None while a question or an error is shown. The corrections are remembered under `key`, which must
    therefore be another for each file.
    """
    options = options_type.model_validate(state.remembered(key, {}))
    # Each part keeps its place whatever is drawn, so that an expander which the user has opened stays open.
    with st.container(border=True):
        outcome_area, controls_area, notes_area, expander_area = (st.container() for _ in range(4))
    try:
        with outcome_area:
            file = read(options)
    except InputError as error:
        reading = understood_before(error)
        is_question = isinstance(error, Question)
        with outcome_area:
            show_problem(key, error, partial(reading_controls.correct, key), app_words)
            _show_raw_rows(reading)
        # A question has its own buttons, beside which the other controls would only distract.
        in_view = [] if is_question else _usually_needed(reading)
        with controls_area:
            reading_controls.draw(key, reading, in_view)
        with expander_area:
            _draw_expander(key, reading, in_view, is_open=not is_question and not in_view)
        return None

    added_labels = options.model_dump().get("person_labels", ())
    reading = file.reading.updated(more_controls=reading_controls.label_controls(file.reading, added_labels))
    in_view = _usually_needed(reading)
    with outcome_area:
        _show_understood(file)
    with controls_area:
        reading_controls.draw(key, reading, in_view)
    if file.notes:
        notes_area.info("  \n".join(widgets.escape(reworded(note, app_words)) for note in file.notes))
    with expander_area, _draw_expander(key, reading, in_view, is_open=False):
        _show_reasons(reading)
        _show_raw_rows(reading)
    return options, file.content


def show_problem(
    key: str, problem: InputError, answer: Callable[[dict[str, Any]], None], app_words: Mapping[str, str]
) -> None:
    """Show an error, or ask a question with a button for each answer. `answer` gets the settings of the chosen one."""
    if not isinstance(problem, Question):
        st.error(widgets.escape(reworded(str(problem), app_words)))
        return

    def answer_as_typed(field: str, widget_key: str) -> None:
        answer({field: st.session_state[widget_key]})

    st.warning(widgets.escape(problem.text), icon=":material/help:")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for position, choice in enumerate(problem.choices):
            label, widget_key = widgets.escape(choice.label), f"{key}.answer.{position}"
            if choice.typed:
                widget_key += ".typed"
                st.text_input(label, key=widget_key, on_change=answer_as_typed, args=(choice.typed, widget_key))
            else:
                st.button(label, key=widget_key, on_click=answer, args=(choice.columns,))


def reworded(message: str, app_words: Mapping[str, str]) -> str:
    """Replace the command line's options in a message by the page's steps and controls."""
    phrases = "|".join(rf"{re.escape(phrase)}(?![\w-])" for phrase in app_words)
    return re.sub(phrases, lambda phrase: app_words[phrase[0]], message)


def _usually_needed(reading: Reading) -> list[Control]:
    """List the controls that stay in view. A rare one does while it is in use, and so does a guessed encoding."""

    def is_in_view(control: Control) -> bool:
        if control.field == "encoding":
            return bool(control.selected) and is_legacy(str(control.selected))
        return control.field not in _RARELY_NEEDED or (isinstance(control.selected, tuple) and bool(control.selected))

    return list(filter(is_in_view, reading.controls))


def _show_understood(file: ReadFile[Any]) -> None:
    reading = file.reading
    st.markdown(f"**{widgets.escape(reading.summary)}**")
    # Where there is no table, this would only name the encoding, which has its own control.
    caption = reading.origin() if reading.first_rows else ""
    if ignored := reading.having(IGNORED):
        caption += f" Not used: {abridged_list(ignored)}."
    if caption:
        st.caption(widgets.escape(caption))
    st.dataframe(file.first_rows, hide_index=True)


def _show_reasons(reading: Reading) -> None:
    if reading.columns:
        rows = [(column.heading, column.role, column.reason) for column in reading.columns]
        widgets.text_table(pd.DataFrame(rows, columns=["Column", "Role", "Why"]))


def _show_raw_rows(reading: Reading) -> None:
    """Show the top of the file as it stands, with the numbers by which questions and errors name its rows."""
    if not reading.first_rows:
        return
    cells_by_row = {
        str(number or "Keys"): {f"Column {place}": cell for place, cell in enumerate(cells, 1)}
        for number, cells in reading.first_rows
    }
    st.caption("The top of the file, as it stands:")
    st.dataframe(pd.DataFrame.from_dict(cells_by_row, orient="index").fillna("").rename_axis("Row"), row_height=28)


def _draw_expander(key: str, reading: Reading, in_view: Sequence[Control], *, is_open: bool) -> Any:
    """Draw the controls that are not in view, and the button that undoes all corrections. Return the expander."""
    others = [control for control in reading.controls if control not in in_view]
    expander = st.expander("More ways to correct this", expanded=is_open) if others else st.container()
    with expander:
        reading_controls.draw(key, reading, others)
    if state.remembered(key):
        st.button("Undo my changes", key=f"{key}.undo", type="tertiary", on_click=state.remember, args=(key, {}))
    return expander
