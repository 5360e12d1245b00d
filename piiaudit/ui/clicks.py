"""Charts and tables that answer a click with what lies behind a figure."""

from collections.abc import Callable
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from piiaudit.presentation.charts import PICKED
from piiaudit.ui import errors, widgets

_CLICK = "clicked"
# A download button is disabled while its file is made, which takes the focus, and so Escape, out of the dialog.
_ESCAPE = """<script>
  document.body.onkeydown = ({ key, target }) => {
    if (key !== "Escape" || target !== document.body) return;
    document.querySelector("[role=dialog] button[aria-label=Close]")?.click();
  };
</script>"""


def chart(drawing: alt.Chart | alt.LayerChart, key: str, *fields: str) -> dict[str, Any] | None:
    """The `fields` of the mark that was clicked, until `done`."""
    selection = alt.selection_point(PICKED, fields=list(fields), toggle=False)
    if isinstance(drawing, alt.LayerChart):
        marks = next(at for at, layer in enumerate(drawing.layer) if _kind(layer) in ("bar", "point", "rect"))
        layers = [layer.add_params(selection) if at == marks else layer for at, layer in enumerate(drawing.layer)]
        drawing = alt.LayerChart(data=drawing.data, layer=layers, height=drawing.height, padding=drawing.padding)
    else:
        drawing = drawing.add_params(selection)
    widget = _widget(key)

    def note() -> None:
        points = st.session_state[widget]["selection"].get(PICKED) or [{}]
        _note(key, dict(points[0]) if all(points[0].get(field) is not None for field in fields) else None)

    widgets.chart(drawing, widget, on_select=note)
    clicked: dict[str, Any] | None = _taken(key)
    return clicked


def _kind(layer: Any) -> str:
    return str(getattr(layer.mark, "type", layer.mark))


def table(data: pd.DataFrame, name: str, **options: Any) -> int | None:
    """The position of the row that was clicked, until `done`."""
    key = f"table of {name}"
    widget = _widget(key)

    def note() -> None:
        _note(key, next((row for row, _ in st.session_state[widget].selection.cells), None))

    widgets.table(data, name, key=widget, on_select=note, selection_mode="single-cell", **options)
    row: int | None = _taken(key)
    return row if row is not None and row < len(data) else None


def _widget(key: str) -> str:
    """A new one after every click, so that the same mark can be clicked twice."""
    return f"{key} {st.session_state.get(f'{key}.clicks', 0)}"


def _note(key: str, clicked: object) -> None:
    st.session_state[f"{key}.clicks"] = st.session_state.get(f"{key}.clicks", 0) + 1
    st.session_state[_CLICK] = key, clicked


def _taken(key: str) -> Any:
    where, clicked = st.session_state.get(_CLICK, (None, None))
    return clicked if where == key else None


def done() -> None:
    st.session_state.pop(_CLICK, None)


def answer(draw: Callable[[], None]) -> None:
    """In a dialog, which stays open while a run redraws the page under it."""

    @st.dialog("Behind this figure", width="large", on_dismiss=done)
    def dialog() -> None:
        with errors.shown_in_place():
            draw()
        st.html(_ESCAPE, unsafe_allow_javascript=True)

    dialog()
