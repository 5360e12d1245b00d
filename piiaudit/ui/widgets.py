"""The pieces that every page is made of. Users' text stays text in all of them."""

import hashlib
import html
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import pandas as pd
import streamlit as st

from piiaudit import limits
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.spreadsheet import to_csv
from piiaudit.progress import Progress

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns these into emoji, icons, links and arrows after it has read the escapes.
_REWRITTEN = re.compile(r":(?=[\w+/-]+:|//)|www(?=\.)|(?<=\w)@|(?<!\S)[<>~-](?=[-=>]>?(?!\S))", re.IGNORECASE)
_WORD_JOINER = "\u2060"
_LABEL_STYLE = {"labelFontSize": 13, "labelColor": "currentColor"}
_CHART_STYLE = {
    "axis": _LABEL_STYLE | {"titleFontSize": 13, "titleColor": "currentColor"},
    "legend": _LABEL_STYLE,
    "text": {"fontSize": 13},
}
_TEXT_TABLE_STYLE = """<style>
.words { border-collapse: collapse; width: 100%; font-size: .875rem; line-height: 1.3 }
.words td, .words th { padding: .3rem .5rem; text-align: left; vertical-align: top; border-bottom: 1px solid #8884 }
.words td { white-space: pre-wrap; overflow-wrap: break-word; max-width: 30rem }
.words.headed td:first-child { font-weight: 600; white-space: nowrap }
</style>"""
_make_files_at_once = ContextVar("make files at once", default=False)


def escape(text: object) -> str:
    """Keep a text as it is wherever Streamlit reads Markdown: in labels, captions, tabs and messages."""
    return _PUNCTUATION.sub(r"\\\g<0>", _REWRITTEN.sub(rf"\g<0>{_WORD_JOINER}", str(text)))


def finding(text: str) -> None:
    """Draw the one sentence that a page opens with."""
    st.html(f'<p class="finding" style="font-size: 1.3rem; line-height: 1.4; margin: 0">{html.escape(text)}</p>')


def upload_field(label: str, types: Sequence[str] | None = None, **options: Any) -> Any:
    """Draw a field for one file of the usual size. The server's own limit is higher, for real messages."""
    megabytes = limits.FILE_BYTES // 2**20
    upload = st.file_uploader(label, types, max_upload_size=megabytes, **options)
    # Only the browser keeps to `max_upload_size`.
    if upload is not None and upload.size > limits.FILE_BYTES:
        st.error(escape(f"{upload.name} is over the limit of {megabytes} MB. Use a part of it."))
        return None
    return upload


def table(
    data: pd.DataFrame, name: str, *, download: pd.DataFrame | None = None, key: str | None = None, **options: Any
) -> Any:
    """Draw a table with its CSV button. `download` is the whole table, where only a part is shown."""
    options.setdefault("hide_index", True)
    event = st.dataframe(data, key=key, **options)
    download_csv(data if download is None else download, name, key)
    return event


def download_csv(data: pd.DataFrame, name: str, key: str | None = None) -> None:
    """Draw a button that downloads a table as a CSV file called after `name`."""
    file_name = re.sub(r"\W+", "-", name.removesuffix(".csv").lower()).strip("-") + ".csv"
    download_button(
        "Download CSV", lambda: to_csv(data), file_name, mime="text/csv", key=f"download {key or name}", type="tertiary"
    )


def download_button(
    label: str,
    content: str | bytes | Callable[[], str | bytes],
    file_name: str,
    *,
    mime: str = "application/octet-stream",
    **options: Any,
) -> bool:
    """Draw Streamlit's download button, which never serves another file in this one's place.

    Streamlit knows a file of over 1 MiB by its type, name, length and three samples, so two that differ elsewhere
    would be served as one. A parameter of the type tells them apart.
    """
    if callable(content) and _make_files_at_once.get():
        content = content()
    if isinstance(content, str):
        content = content.encode()
    edition = secrets.token_hex(8) if callable(content) else hashlib.sha256(content).hexdigest()[:16]
    options.setdefault("on_click", "ignore")
    options.setdefault("icon", ":material/download:")
    return st.download_button(label, content, file_name, f"{mime}; edition={edition}", **options)


@contextmanager
def files_made_at_once() -> Iterator[None]:
    """Make the files of the download buttons in this block as they are drawn, and not at a click.

    A button is disabled while its file is made. In a dialog that takes the focus away, and Escape stops closing it.
    """
    token = _make_files_at_once.set(True)
    try:
        yield
    finally:
        _make_files_at_once.reset(token)


def chart(drawing: Any, key: str | None = None, on_select: Any = "ignore") -> Any:
    """Draw an Altair chart across the page, in the app's style."""
    config = dict(_CHART_STYLE)
    if on_select != "ignore":
        config["mark"] = {"cursor": "pointer"}
    styled = drawing.copy(deep=False)
    styled.config = config
    return st.altair_chart(styled, key=key, width="stretch", on_select=on_select)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a callback that draws a progress bar, which goes when the block ends."""
    placeholder = st.empty()

    def show(message: str, fraction: float | None) -> None:
        placeholder.progress(min(max(fraction or 0.0, 0.0), 1.0), escape(plain_masker_names(message)))

    try:
        yield show
    finally:
        placeholder.empty()


def text_table(table: pd.DataFrame, *, headed_rows: bool = False) -> None:
    """Draw a table whose cells wrap, for sentences. With `headed_rows`, each row's first cell is its heading."""
    rows = [_html_row(cells, "td") for cells in table.itertuples(index=False)]
    if any(table.columns):
        rows.insert(0, _html_row(table.columns, "th"))
    style = "words headed" if headed_rows else "words"
    st.html(f'{_TEXT_TABLE_STYLE}<div style="overflow-x: auto"><table class="{style}">{"".join(rows)}</table></div>')


def _html_row(cells: Iterable[object], tag: str) -> str:
    texts = [f"{cell:,}" if isinstance(cell, int) else html.escape(str(cell)) for cell in cells]
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"
