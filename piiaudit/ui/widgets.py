"""The pieces that every page is made of. Users' text stays text in all of them."""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import streamlit as st

from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.spreadsheet import to_csv
from piiaudit.progress import Progress

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns these into emoji, icons, links and arrows after it has read the escapes.
_REWRITTEN = re.compile(r":(?=[\w+/-]+:|//)|www(?=\.)|(?<=\w)@|(?<!\S)[<>~-](?=[-=>]>?(?!\S))", re.IGNORECASE)
_WORD_JOINER = "\u2060"
_LABELS = {"labelFontSize": 13, "labelColor": "currentColor"}
_CHART_TEXT_TABLE_STYLE = {
    "axis": _LABELS | {"titleFontSize": 13, "titleColor": "currentColor"},
    "legend": _LABELS,
    "text": {"fontSize": 13},
}


def escape(text: object) -> str:
    """For wherever Streamlit reads Markdown: labels, captions, tabs, messages."""
    return _PUNCTUATION.sub(r"\\\g<0>", _REWRITTEN.sub(rf"\g<0>{_WORD_JOINER}", str(text)))


def finding(text: str) -> None:
    """The one sentence that a page opens with."""
    st.html(f'<p class="finding" style="font-size: 1.3rem; line-height: 1.4; margin: 0">{html.escape(text)}</p>')


def table(
    data: pd.DataFrame, name: str, *, download: pd.DataFrame | None = None, key: str | None = None, **options: Any
) -> Any:
    """A table with its CSV button. `download` is the whole table, where only a part is shown."""
    event = st.dataframe(data, key=key, hide_index=options.pop("hide_index", True), **options)
    download_csv(data if download is None else download, name, key)
    return event


def download_csv(data: pd.DataFrame, name: str, key: str | None = None) -> None:
    file_name = re.sub(r"\W+", "-", name.removesuffix(".csv").lower()).strip("-") + ".csv"
    st.download_button(
        "Download CSV",
        lambda: to_csv(data),
        file_name,
        "text/csv",
        key=f"download {key or name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def chart(drawing: Any, key: str | None = None, on_select: Any = "ignore") -> Any:
    styled = drawing.copy(deep=False)
    styled.config = _CHART_TEXT_TABLE_STYLE | ({} if on_select == "ignore" else {"mark": {"cursor": "pointer"}})
    return st.altair_chart(styled, key=key, width="stretch", on_select=on_select)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    place = st.empty()

    def show(message: str, fraction: float | None) -> None:
        place.progress(min(max(fraction or 0.0, 0.0), 1.0), escape(plain(message)))

    try:
        yield show
    finally:
        place.empty()


_TEXT_TABLE_STYLE = """<style>
.words { border-collapse: collapse; width: 100%; font-size: .875rem; line-height: 1.3 }
.words td, .words th { padding: .3rem .5rem; text-align: left; vertical-align: top; border-bottom: 1px solid #8884 }
.words td { white-space: pre-wrap; overflow-wrap: break-word; max-width: 30rem }
.words.headed td:first-child { font-weight: 600; white-space: nowrap }
</style>"""


def text_table(table: pd.DataFrame, *, headed_rows: bool = False) -> None:
    def row(cells: Iterable[object], tag: str) -> str:
        shown = (f"{cell:,}" if isinstance(cell, int) else html.escape(str(cell)) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in shown)}</tr>"

    rows = row(table.columns, "th") * any(table.columns) + "".join(
        row(cells, "td") for cells in table.itertuples(index=False)
    )
    style = "words headed" if headed_rows else "words"
    st.html(f'{_TEXT_TABLE_STYLE}<div style="overflow-x: auto"><table class="{style}">{rows}</table></div>')
