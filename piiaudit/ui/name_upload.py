"""What was understood of a user's file of names, and the controls that correct it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.corpus.name_files import columns as name_columns
from piiaudit.corpus.name_files.reader import Columns, Rows, rows_from
from piiaudit.errors import InputError
from piiaudit.reading.sheets import Sheet
from piiaudit.reading.tables import Table
from piiaudit.ui import source_picker, state

_CAPITALS = {"Automatic": None, "Write as Oliver": True, "Keep as OLIVER": False}


def read_upload(key: str, path: Path) -> tuple[Columns, Rows]:
    """The controls stay on the page when reading fails, since another choice may mend it."""
    version = source_picker.version(path)
    sheets = _sheets(path, version)
    with st.expander("Sheet and columns" if len(sheets) > 1 else "Columns"):
        columns = _pick_layout(f"{key}.{version}", path, version, sheets)
        table = _table(path, version, columns.sheet, columns.header_row)
        st.dataframe(table.frame.head(4).rename_axis("Row"))
        columns = _pick_columns(f"{key}.{source_picker.short_hash(version, columns)}", table, columns)
    return columns, _rows(path, version, columns.model_dump_json())


def _pick_layout(key: str, path: Path, version: str, sheets: list[Sheet]) -> Columns:
    """The sheet and the header's row, each left at None unless the user changes the guess."""
    left, right = st.columns(2)
    sheet = None
    if len(sheets) > 1:
        guess = name_columns.likeliest_sheet(sheets).name
        options = [each.name for each in sheets]
        with left:
            sheet = state.kept(st.selectbox, "Sheet", key=f"{key}.sheet", default=guess, options=options)
        sheet = None if sheet == guess else sheet
    if sheets[0].keys is not None:
        return Columns()
    try:
        found = _table(path, version, sheet, None).header_row
    except InputError:
        found = None
    with right if len(sheets) > 1 else left:
        row = state.kept(
            st.number_input,
            "Row with the headings",
            key=f"{key}.{sheet}.header",
            default=found,
            min_value=0,
            step=1,
            help="0 if the file has no headings.",
        )
    return Columns(sheet=sheet, header_row=None if row == found else row)


def _pick_columns(key: str, table: Table, columns: Columns) -> Columns:
    """Each control starts at the best guess given the choices before it."""

    def choose(field: str, widget: Callable[..., Any], label: str, options: list[str], explanation: str) -> None:
        nonlocal columns
        guess = getattr(_guess(key, columns.model_dump_json(), table), field)
        value = state.kept(
            widget,
            label,
            key=f"{key}.{field}.{source_picker.short_hash(guess)}",
            default=list(guess) if isinstance(guess, tuple) else guess,
            options=["", *options] if field == "name" and not guess else options,
            format_func=lambda column: column or "(none)",
            help=explanation,
        )
        value = tuple(value) if isinstance(value, list) else value
        if value != guess:
            columns = columns.model_copy(update={field: value})

    left, right = st.columns(2)
    with left:
        choose("name", st.selectbox, "Names", table.columns, "The first or the whole name.")
    if len(table.columns) > 1:
        optional = ["", *table.columns]
        with right:
            choose("last_name", st.selectbox, "Last names", optional, "If they have a column of their own.")
        left, right = st.columns(2)
        with left:
            choose("count", st.selectbox, "Number of bearers", optional, "How many people have the name.")
        with right:
            explanation = "For a table with one column of counts or percentages for each group."
            choose("shares", st.multiselect, "Counts or percentages by group", table.columns, explanation)
        choose("groups", st.multiselect, "Group by", table.columns, "Columns with labels, such as race or country.")
    capitals = state.kept(
        st.radio,
        "Names in capitals",
        key=f"{key}.capitals",
        default="Automatic",
        options=list(_CAPITALS),
        horizontal=True,
        help="Maskers treat capitals differently. Automatic changes them only if the file was exported so.",
    )
    return columns.model_copy(update={"capitalise": _CAPITALS[capitals]})


@st.cache_resource(max_entries=4, ttl="1h", show_spinner="Reading the file…")
def _sheets(path: Path, version: str) -> list[Sheet]:
    return name_columns.read_name_sheets(path)


@st.cache_resource(max_entries=8, ttl="1h", show_spinner=False)
def _table(path: Path, version: str, sheet: str | None, header_row: int | None) -> Table:
    return name_columns.find_table(_sheets(path, version), Columns(sheet=sheet, header_row=header_row))


@st.cache_resource(max_entries=64, ttl="1h", show_spinner=False)
def _guess(table_key: str, columns: str, _table: Table) -> Columns:
    try:
        return name_columns.complete(_table, Columns.model_validate_json(columns))[0]
    except InputError:
        # The controls must still appear. Reading the names reports the fault.
        return Columns(name="", last_name="", count="", shares=(), groups=())


@st.cache_resource(max_entries=8, ttl="1h", show_spinner="Reading the names…")
def _rows(path: Path, version: str, columns: str) -> Rows:
    chosen = Columns.model_validate_json(columns)
    return rows_from(_sheets(path, version), chosen)
