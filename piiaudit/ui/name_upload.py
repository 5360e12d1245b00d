"""What was understood of a user's file of names, and the controls that correct it."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from piiaudit.errors import InputError, Question
from piiaudit.inputs import files
from piiaudit.inputs.names import layout, roles
from piiaudit.inputs.names.columns import Columns
from piiaudit.inputs.names.layout import TableLayout
from piiaudit.inputs.names.reading import ROLES, ColumnReading, Role
from piiaudit.inputs.names.roles import Roles
from piiaudit.inputs.names.rows import Rows, rows_of
from piiaudit.inputs.sheets import Sheet
from piiaudit.inputs.tables import Table
from piiaudit.ui import file_questions, source_picker, state, widgets
from piiaudit.ui.file_questions import pick_encoding

_CAPITALS = {"Automatic": None, "Write as Oliver": True, "Keep as OLIVER": False}
_LAYOUT = {"encoding", "sheet", "header_row", "whole_lines", "sections"}
_ABREAST, _FIRST_ROWS = 5, 3


def read_upload(key: str, path: Path) -> tuple[Columns, Rows] | None:
    """None while a question or a fault is shown. The controls stay, since another choice may mend it."""
    key = f"{key}.{source_picker.version(path)}.reading"
    with st.container(border=True):
        top, letters, middle = st.container(), st.container(), st.container()
        with letters:
            encoding = pick_encoding(key, path)
        asked: Columns = state.remembered(key, Columns()).model_copy(update={"encoding": encoding})
        sheets: list[Sheet] = []
        found = assigned = rows = None
        try:
            sheets = _sheets(path, encoding)
            found = _layout(path, asked.model_dump_json(include=_LAYOUT | {"name"}), sheets)
            assigned = _roles(path, asked.model_dump_json(), found)
            rows = _rows(path, asked.model_dump_json(), found, assigned)
        except Question as question:
            with top:
                file_questions.ask(key, question, partial(_change, key, asked))
                _first_rows(layout.pick_sheet(sheets, asked.sheet))
        except InputError as error:
            top.error(widgets.escape(error))
            if found and not assigned:
                assigned = _unassigned(found.table)
        if rows:
            with top:
                _summarise(rows)
        if found and assigned:
            with middle:
                _show_roles(key, asked, found.table, assigned)
        if sheets:
            _show_layout(key, asked, sheets, found)
    return (asked, rows) if rows else None


def _summarise(rows: Rows) -> None:
    reading = rows.reading
    st.markdown(f"**{widgets.escape(reading.sentence())}**")
    said = reading.origin()
    if found := files.is_legacy(reading.encoding) and rows.accented:
        said += f" Names with accents: {', '.join(files.quoted(name, 30) for name in found)}."
    st.caption(widgets.escape(said))


def _first_rows(sheet: Sheet) -> None:
    head = pd.DataFrame({number: dict(enumerate(cells)) for number, cells in sheet.rows[:8]}).T.fillna("")
    titles = [f"Column {place + 1}" for place in head.columns]
    st.dataframe(head.set_axis([*(sheet.keys or ()), *titles][: len(titles)], axis=1).rename_axis("Row"))


def _change(key: str, asked: Columns, changes: dict[str, Any]) -> None:
    if changes.keys() & _LAYOUT:  # the columns may be others then
        kept = {"capitalise"} | (set() if "sheet" in changes else _LAYOUT)
        asked = Columns.model_validate(asked.model_dump(include=kept))
    state.remember(key, asked.model_copy(update=changes))


def _unassigned(table: Table) -> Roles:
    return Roles((), tuple(ColumnReading(heading=title, role="ignored", reason="") for title in table.columns))


def _show_roles(key: str, asked: Columns, table: Table, assigned: Roles) -> None:
    """Each column's first cells under its role. In a wide export, the ignored ones are folded away."""

    def change(widget: str, title: str) -> None:
        state.remember(key, roles.changed(asked, assigned, title, st.session_state[widget]))

    def show(columns: list[ColumnReading]) -> None:
        for start in range(0, len(columns), _ABREAST):
            for place, column in zip(st.columns(_ABREAST), columns[start : start + _ABREAST], strict=False):
                title, widget = column.heading, f"{key}.role.{source_picker.short_hash(column.heading)}"
                options: list[Role] = [role for role in ROLES if role != "weight" or column.role == role]
                st.session_state[widget] = column.role
                label = widgets.escape(title)
                place.selectbox(
                    label, options, format_func=ROLES.__getitem__, key=widget, on_change=change, args=(widget, title)
                )
                cells = table.frame[title].head(_FIRST_ROWS)
                place.text("\n".join(files.quoted(cell, 19)[1:-1] or "–" for cell in cells))
                place.caption(widgets.escape(column.reason[:1].upper() + column.reason[1:]))

    is_wide = len(assigned.columns) > _ABREAST and bool(assigned.name)
    folded = [column for column in assigned.columns if is_wide and column.role == "ignored"]
    show([column for column in assigned.columns if column not in folded])
    if folded:
        titles = files.some([column.heading for column in folded], 4)
        with st.expander(widgets.escape(f"Ignored: {titles}")):
            show(folded)


def _show_layout(key: str, asked: Columns, sheets: list[Sheet], found: TableLayout | None) -> None:
    def control(widget: Any, label: str, field: str, shown: object, **options: Any) -> None:
        def change() -> None:
            value = st.session_state[f"{key}.{field}"]
            _change(key, asked, {field: _CAPITALS[value] if field == "capitalise" else value})

        st.session_state[f"{key}.{field}"] = shown
        widget(label, key=f"{key}.{field}", on_change=change, **options)

    with st.expander("Sheet, headings and capitals" if len(sheets) > 1 else "Headings and capitals"):
        sheet = layout.pick_sheet(sheets, asked.sheet)
        left, right = st.columns(2)
        if len(sheets) > 1:
            control(right.selectbox, "Sheet", "sheet", sheet.name, options=[each.name for each in sheets])
        if sheet.keys is None:
            row, none = found.table.header_row if found else asked.header_row, "0 if the file has no headings."
            control(left.number_input, "Row with the headings", "header_row", row, min_value=0, step=1, help=none)
            steps = found.steps if found else ()
            if sheet.separator == ",":
                label = "Each line is one name, as in “Last, First”"
                control(st.checkbox, label, "whole_lines", layout.WHOLE_LINES in steps or bool(asked.whole_lines))
            label = "Rows with a single cell are the titles of groups"
            control(st.checkbox, label, "sections", layout.SECTIONS in steps or bool(asked.sections))
        why = "Maskers treat capitals differently. Automatic changes them only if the file was exported so."
        now = next(label for label, value in _CAPITALS.items() if value is asked.capitalise)
        control(st.radio, "Names in capitals", "capitalise", now, options=_CAPITALS, horizontal=True, help=why)
    if asked != Columns(encoding=asked.encoding):
        st.button("Undo my changes", key=f"{key}.undo", type="tertiary", on_click=state.remember, args=(key, Columns()))


# An upload's path holds a hash of its content, so the path is enough of a key.
@st.cache_resource(max_entries=4, ttl="1h", show_spinner="Reading the file…")
def _sheets(path: Path, encoding: str | None) -> list[Sheet]:
    return layout.read_name_sheets(path, encoding)


@st.cache_resource(max_entries=8, ttl="1h", show_spinner="Reading the file…")
def _layout(path: Path, asked: str, _sheets: list[Sheet]) -> TableLayout:
    return layout.find_table(_sheets, Columns.model_validate_json(asked))


@st.cache_resource(max_entries=16, ttl="1h", show_spinner=False)
def _roles(path: Path, asked: str, _found: TableLayout) -> Roles:
    return roles.assign(_found.table, Columns.model_validate_json(asked))


@st.cache_resource(max_entries=8, ttl="1h", show_spinner="Reading the names…")
def _rows(path: Path, asked: str, _found: TableLayout, _assigned: Roles) -> Rows:
    return rows_of(_found, _assigned, Columns.model_validate_json(asked).capitalise)
