"""What the pickers for names and templates share: a built-in set, an upload or pasted text."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from piiaudit import paths
from piiaudit.corpus.catalog import CatalogEntry
from piiaudit.inputs.files import counted
from piiaudit.inputs.tables import TABLE_TYPES
from piiaudit.ui import state, widgets

_BUILT_IN, _UPLOAD, _PASTE = "Built-in set", "Upload a file", "Paste"
# Notes past these go into an expander, to keep the page short.
_NOTES_SHOWN = 3


def pick_source(
    key: str,
    noun: str,
    entries: Mapping[str, CatalogEntry],
    default: str,
    *,
    hint: str,
    placeholder: str,
    examples: Mapping[str, str],
    further: str = "",
) -> str | Path | None:
    """A built-in set's id, a file, or None while the user has given nothing. `examples` maps files to labels.

    `further` is one more way, which comes back as it is for the caller to draw.
    """
    options: dict[str, Any] = {
        "options": filter(None, (_BUILT_IN, further, _UPLOAD, _PASTE)),
        "horizontal": True,
        "label_visibility": "collapsed",
    }
    way = state.persisted_widget(
        st.radio, f"Where the {noun} come from", key=f"{key}.way", default=_BUILT_IN, **options
    )
    if way == further:
        return further
    if way == _BUILT_IN:
        chosen = state.persisted_widget(
            st.selectbox,
            f"Built-in {noun}",
            key=f"{key}.set",
            default=default,
            options=list(entries),
            format_func=lambda source: entries[source].title,
            label_visibility="collapsed",
        )
        entry = entries[chosen]
        download = " Downloaded on first use." if entry.download else ""
        st.caption(widgets.escape(entry.description + download), help=widgets.escape(entry.source))
        return str(chosen)
    if way == _UPLOAD:
        path = state.persisted_upload(f"File of {noun}", f"{key}.upload", list(TABLE_TYPES))
    else:
        text = state.persisted_widget(
            st.text_area, f"Pasted {noun}", key=f"{key}.text", default="", placeholder=placeholder
        )
        path = _pasted(f"{key}.pasted", f"Pasted {noun}.txt", text)
    if path is None:
        st.caption(widgets.escape(hint))
    with st.container(horizontal=True):
        for file, label in examples.items():
            # The byte-order mark makes Excel read accents rightly.
            content = (paths.BUILT_IN / "examples" / file).read_text(encoding="utf-8").encode("utf-8-sig")
            style: dict[str, Any] = {"on_click": "ignore", "type": "tertiary", "icon": ":material/download:"}
            st.download_button(label, content, f"example-{file}", key=f"{key}.{file}", **style)
    return path


def version(path: Path) -> str:
    """Tells one upload from another, for caches and for the keys of choices that are about one file."""
    stamp = (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None
    return short_hash(path, stamp)


def short_hash(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def preview(table: pd.DataFrame, noun: str) -> None:
    with st.expander(f"See the {counted(len(table), noun)}"):
        widgets.table(table, f"{noun}s", height=250 if len(table) > 6 else "content")


def show_notes(notes: Sequence[str], source: str | Path) -> None:
    """Notes on a user's own file may call for action, so they stand out more than those on a built-in set."""
    if len(notes) > _NOTES_SHOWN:
        with st.expander(f"{len(notes)} things to know about this data", icon=":material/info:"):
            st.markdown("\n".join(f"- {widgets.escape(note)}" for note in notes))
    elif notes:
        show = st.info if isinstance(source, Path) else st.caption
        show("  \n".join(map(widgets.escape, notes)))


def _pasted(key: str, name: str, text: str) -> Path | None:
    if text.strip():
        return state.draft(key, name, text.encode(errors="replace"))
    state.drop_draft(key)
    return None
