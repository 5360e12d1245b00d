"""A small table of words. Unlike Streamlit's grid, it wraps long cells."""

from collections.abc import Iterable
from html import escape

import pandas as pd
import streamlit as st

_STYLE = """<style>
.words { border-collapse: collapse; width: 100%; font-size: .875rem; line-height: 1.3 }
.words td, .words th { padding: .3rem .5rem; text-align: left; vertical-align: top; border-bottom: 1px solid #8884 }
.words td { white-space: pre-wrap; overflow-wrap: break-word; max-width: 30rem }
.words.headed td:first-child { font-weight: 600; white-space: nowrap }
</style>"""


def text_table(table: pd.DataFrame, *, headed_rows: bool = False) -> None:
    def row(cells: Iterable[object], tag: str) -> str:
        shown = (f"{cell:,}" if isinstance(cell, int) else escape(str(cell)) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in shown)}</tr>"

    rows = row(table.columns, "th") * any(table.columns) + "".join(
        row(cells, "td") for cells in table.itertuples(index=False)
    )
    style = "words headed" if headed_rows else "words"
    st.html(f'{_STYLE}<div style="overflow-x: auto"><table class="{style}">{rows}</table></div>')
