"""Charts and tables that answer a click with what lies behind a figure."""

from collections.abc import Callable
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from piiaudit.presentation.charts import CLICK_SELECTION
from piiaudit.ui import errors, widgets

_LAST_CLICK = "last click"
_CLICKABLE_MARKS = ("bar", "point", "rect")


def chart(drawing: alt.Chart | alt.LayerChart, key: str, *fields: str) -> dict[str, Any] | None:
    """Draw a chart, and return the `fields` of the mark that was clicked, until `clear_click` is called."""
    widget_key = _widget_key(key)

    def record_selection() -> None:
        points = st.session_state[widget_key]["selection"].get(CLICK_SELECTION)
        point = dict(points[0]) if points else {}
        is_mark = all(point.get(field) is not None for field in fields)
        _record_click(key, point if is_mark else None)

    widgets.chart(_with_selection(drawing, fields), widget_key, on_select=record_selection)
    clicked: dict[str, Any] | None = _last_click_on(key)
    return clicked


def _with_selection(drawing: alt.Chart | alt.LayerChart, fields: tuple[str, ...]) -> alt.Chart | alt.LayerChart:
    """In a layered chart only the first layer of bars, points or cells takes clicks."""
    selection = alt.selection_point(CLICK_SELECTION, fields=list(fields), toggle=False)
    if not isinstance(drawing, alt.LayerChart):
        return drawing.add_params(selection)
    layers = list(drawing.layer)
    position = next(position for position, layer in enumerate(layers) if _mark_type(layer) in _CLICKABLE_MARKS)
    layers[position] = layers[position].add_params(selection)
    return alt.LayerChart(data=drawing.data, layer=layers, height=drawing.height, padding=drawing.padding)


def _mark_type(layer: Any) -> str:
    return str(getattr(layer.mark, "type", layer.mark))


def table(data: pd.DataFrame, name: str, **options: Any) -> int | None:
    """Draw a table, and return the position of the row that was clicked, until `clear_click` is called."""
    key = f"table of {name}"
    widget_key = _widget_key(key)

    def record_selection() -> None:
        rows = [row for row, _ in st.session_state[widget_key].selection.cells]
        _record_click(key, rows[0] if rows else None)

    widgets.table(data, name, key=widget_key, on_select=record_selection, selection_mode="single-cell", **options)
    row: int | None = _last_click_on(key)
    if row is None or row >= len(data):
        return None
    return row


def _click_count(key: str) -> int:
    return int(st.session_state.get(f"{key}.clicks", 0))


def _widget_key(key: str) -> str:
    """Return a key that is new after every click, so that the same mark can be clicked twice."""
    return f"{key} {_click_count(key)}"


def _record_click(key: str, clicked: object) -> None:
    st.session_state[f"{key}.clicks"] = _click_count(key) + 1
    st.session_state[_LAST_CLICK] = {key: clicked}


def _last_click_on(key: str) -> Any:
    return st.session_state.get(_LAST_CLICK, {}).get(key)


def clear_click() -> None:
    """Forget the last click, which closes its dialog."""
    st.session_state.pop(_LAST_CLICK, None)


def show_in_dialog(draw: Callable[[], None]) -> None:
    """Show the answer to a click in a dialog, which stays open while a run redraws the page under it."""

    @st.dialog("Behind this figure", width="large", on_dismiss=clear_click)
    def dialog() -> None:
        with errors.shown_in_place(), widgets.files_made_at_once():
            draw()

    dialog()
