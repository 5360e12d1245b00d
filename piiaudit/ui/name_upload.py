"""What was understood of a user's file of names, and the controls that correct it."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from piiaudit.errors import InputError, Question
from piiaudit.inputs import files
from piiaudit.inputs.names import layout, roles
from piiaudit.inputs.names.layout import NAME_FILES
from piiaudit.inputs.names.reading import ROLES, Role
from piiaudit.inputs.names.roles import Roles
from piiaudit.inputs.names.rows import Rows, rows_of
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import ColumnReading
from piiaudit.inputs.sheets import Sheet
from piiaudit.inputs.sources import DecodedFile, open_source
from piiaudit.inputs.table_reader import pick_sheet, read_table
from piiaudit.inputs.tables import Table
from piiaudit.ui import file_questions, source_picker, state, widgets

_CAPITALS = {"Automatic": None, "Write as Oliver": True, "Keep as OLIVER": False}
_LAYOUT_FIELDS = {"encoding", "sheet", "header_row", "where", "whole_lines", "sections"}
_COLUMNS_IN_A_ROW = 5
_CELLS_SHOWN = 3
_RAW_ROWS_SHOWN = 8


@dataclass
class _ReadingSteps:
    """The result of each step of reading a file, as far as the reading got, and the error that stopped it."""

    sheets: list[Sheet] = field(default_factory=list)
    layout: Table | None = None
    roles: Roles | None = None
    rows: Rows | None = None
    error: InputError | None = None


def read_upload(key: str, path: Path, *, with_counts: bool = True) -> tuple[ReadingOptions, Rows] | None:
    """Read a file of names and show how it was understood. Return the user's choices and the rows.

    Return None while a question or an error is shown. The controls stay then, since another choice may mend it.
    Without `with_counts` each row is one person, so no column is taken for counts or shares.
    """
    key = f"{key}.{source_picker.file_version(path)}.reading"
    with st.container(border=True):
        summary_area = st.container()
        with st.container():
            encoding = file_questions.pick_encoding(key, path)
        roles_area = st.container()
        choices: ReadingOptions = state.remembered(key, ReadingOptions()).model_copy(update={"encoding": encoding})
        reading = choices if with_counts else choices.model_copy(update={"count": "", "shares": ()})
        steps = _read(path, reading)
        with summary_area:
            _show_outcome(key, choices, steps)
        if steps.layout and steps.roles:
            with roles_area:
                _show_roles(key, choices, steps.layout, steps.roles, with_counts=with_counts)
        if steps.sheets:
            _show_layout(key, choices, steps.sheets, steps.layout)
    if not steps.rows:
        return None
    return reading, steps.rows


def _read(path: Path, choices: ReadingOptions) -> _ReadingSteps:
    steps = _ReadingSteps()
    try:
        steps.sheets = _read_sheets(path, choices.encoding)
        steps.layout = _find_layout(path, choices.model_dump_json(include=_LAYOUT_FIELDS | {"name"}), steps.sheets)
        steps.roles = _assign_roles(path, choices.model_dump_json(), steps.layout)
        steps.rows = _read_rows(path, choices.model_dump_json(), steps.layout, steps.roles)
    except Question as question:
        steps.error = question
    except InputError as error:
        steps.error = error
        if steps.layout and not steps.roles:  # so that the user can give the roles
            steps.roles = _all_ignored(steps.layout)
    return steps


def _all_ignored(table: Table) -> Roles:
    return Roles((), tuple(ColumnReading(heading=title, role="ignored", reason="") for title in table.columns))


def _show_outcome(key: str, choices: ReadingOptions, steps: _ReadingSteps) -> None:
    if isinstance(steps.error, Question):
        file_questions.ask(key, steps.error, partial(_store_corrections, key, choices))
        _show_raw_rows(pick_sheet(steps.sheets, NAME_FILES, choices))
    elif steps.error:
        st.error(widgets.escape(steps.error))
    elif steps.rows:
        _summarise(steps.rows)


def _summarise(rows: Rows) -> None:
    reading = rows.reading
    st.markdown(f"**{widgets.escape(reading.sentence())}**")
    caption = reading.origin()
    if files.is_legacy(reading.encoding) and rows.accented:
        caption += f" Names with accents: {', '.join(files.quoted(name, 30) for name in rows.accented)}."
    st.caption(widgets.escape(caption))


def _show_raw_rows(sheet: Sheet) -> None:
    cells_by_row = {number: dict(enumerate(cells)) for number, cells in sheet.rows[:_RAW_ROWS_SHOWN]}
    table = pd.DataFrame(cells_by_row).T.fillna("")
    titles = list(sheet.keys or ()) + [f"Column {position + 1}" for position in table.columns]
    st.dataframe(table.set_axis(titles[: len(table.columns)], axis=1).rename_axis("Row"))


def _store_corrections(key: str, choices: ReadingOptions, changes: dict[str, Any]) -> None:
    # Another layout may have other columns, and another sheet another layout.
    if "sheet" in changes:
        choices = ReadingOptions.model_validate(choices.model_dump(include={"capitalise"}))
    elif changes.keys() & _LAYOUT_FIELDS:
        choices = ReadingOptions.model_validate(choices.model_dump(include=_LAYOUT_FIELDS | {"capitalise"}))
    state.remember(key, choices.model_copy(update=changes))


def _show_roles(key: str, choices: ReadingOptions, table: Table, assigned: Roles, *, with_counts: bool) -> None:
    """Show each column's first cells under its role. In a wide export, the ignored columns are folded away."""
    not_offered = ("weight",) if with_counts else ("weight", "count", "share")

    def store_role(widget_key: str, heading: str) -> None:
        state.remember(key, roles.with_role(choices, assigned, heading, st.session_state[widget_key]))

    def show_column(column: ColumnReading) -> None:
        widget_key = f"{key}.role.{source_picker.short_hash(column.heading)}"
        options: list[Role] = [role for role in ROLES if role not in not_offered or column.role == role]
        st.session_state[widget_key] = column.role
        st.selectbox(
            widgets.escape(column.heading),
            options,
            format_func=ROLES.__getitem__,
            key=widget_key,
            on_change=store_role,
            args=(widget_key, column.heading),
        )
        cells = table.frame[column.heading].head(_CELLS_SHOWN)
        st.text("\n".join(files.quoted(cell, 19)[1:-1] or "–" for cell in cells))
        st.caption(widgets.escape(column.reason[:1].upper() + column.reason[1:]))

    def show_in_rows(columns: list[ColumnReading]) -> None:
        for start in range(0, len(columns), _COLUMNS_IN_A_ROW):
            for container, column in zip(st.columns(_COLUMNS_IN_A_ROW), columns[start:], strict=False):
                with container:
                    show_column(column)

    is_wide = len(assigned.columns) > _COLUMNS_IN_A_ROW and bool(assigned.name)
    folded = [column for column in assigned.columns if is_wide and column.role == "ignored"]
    show_in_rows([column for column in assigned.columns if column not in folded])
    if folded:
        titles = files.abridged_list([column.heading for column in folded], 4)
        with st.expander(widgets.escape(f"Ignored: {titles}")):
            show_in_rows(folded)


def _show_layout(key: str, choices: ReadingOptions, sheets: list[Sheet], table_layout: Table | None) -> None:
    def control(widget: Any, label: str, *, choice: str, value: object, **options: Any) -> None:
        """Draw a widget that shows `value`, and corrects the field of `ReadingOptions` that `choice` names."""
        widget_key = f"{key}.{choice}"

        def store() -> None:
            chosen = st.session_state[widget_key]
            _store_corrections(key, choices, {choice: _CAPITALS[chosen] if choice == "capitalise" else chosen})

        st.session_state[widget_key] = value
        widget(label, key=widget_key, on_change=store, **options)

    with st.expander("Sheet, headings and capitals" if len(sheets) > 1 else "Headings and capitals"):
        sheet = pick_sheet(sheets, NAME_FILES, choices)
        left, right = st.columns(2)
        if len(sheets) > 1:
            control(right.selectbox, "Sheet", choice="sheet", value=sheet.name, options=[one.name for one in sheets])
        if sheet.keys is None:
            control(
                left.number_input,
                "Row with the headings",
                choice="header_row",
                value=table_layout.header_row if table_layout else choices.header_row,
                min_value=0,
                step=1,
                help="0 if the file has no headings.",
            )
            applied = table_layout.source.steps if table_layout else ()
            if sheet.separator == ",":
                control(
                    st.checkbox,
                    "Each line is one name, as in “Last, First”",
                    choice="whole_lines",
                    value=layout.WHOLE_LINES in applied or bool(choices.whole_lines),
                )
            control(
                st.checkbox,
                "Rows with a single cell are the titles of groups",
                choice="sections",
                value=layout.SECTIONS in applied or bool(choices.sections),
            )
        control(
            st.radio,
            "Names in capitals",
            choice="capitalise",
            value=next(label for label, value in _CAPITALS.items() if value is choices.capitalise),
            options=_CAPITALS,
            horizontal=True,
            help="Maskers treat capitals differently. Automatic changes them only if the file was exported so.",
        )
    if choices != ReadingOptions(encoding=choices.encoding):
        st.button(
            "Undo my changes", key=f"{key}.undo", type="tertiary", on_click=state.remember, args=(key, ReadingOptions())
        )


# An upload's path holds a hash of its content, so the path is enough of a key.
@st.cache_resource(max_entries=4, ttl="1h", show_spinner="Reading the file…")
def _read_sheets(path: Path, encoding: str | None) -> list[Sheet]:
    return open_source(path, encoding).sheets(NAME_FILES.heading_test(ReadingOptions()))


@st.cache_resource(max_entries=8, ttl="1h", show_spinner="Reading the file…")
def _find_layout(path: Path, choices_json: str, _sheets: list[Sheet]) -> Table:
    return read_table(
        DecodedFile(_sheets[0].file, "", _sheets), NAME_FILES, ReadingOptions.model_validate_json(choices_json)
    )


@st.cache_resource(max_entries=16, ttl="1h", show_spinner=False)
def _assign_roles(path: Path, choices_json: str, _layout: Table) -> Roles:
    return roles.assign(_layout, ReadingOptions.model_validate_json(choices_json))


@st.cache_resource(max_entries=8, ttl="1h", show_spinner="Reading the names…")
def _read_rows(path: Path, choices_json: str, _layout: Table, _roles: Roles) -> Rows:
    return rows_of(_layout, _roles, ReadingOptions.model_validate_json(choices_json).capitalise)
