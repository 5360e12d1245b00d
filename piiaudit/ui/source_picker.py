"""What the pickers for names and templates share: a built-in set, an upload or pasted text."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
import streamlit as st

from piiaudit import paths
from piiaudit.corpus.catalog import CatalogEntry
from piiaudit.inputs.files import counted
from piiaudit.inputs.tables import TABLE_TYPES
from piiaudit.ui import saved_text, state, widgets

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
    """Ask where names or templates come from, and return a built-in set's id, a file, or None while there is neither.

    `examples` maps the files of examples to their labels. `further` is one more way to offer: where it is chosen, it
    is returned as it is, for the caller to draw.
    """
    way = pick_way(key, noun, further)
    if way == further:
        return further
    if way == _BUILT_IN:
        return _pick_built_in(key, noun, entries, default)
    return _take_file(key, noun, way, hint=hint, placeholder=placeholder, examples=examples)


def pick_own_file(key: str, noun: str, *, hint: str, placeholder: str, examples: Mapping[str, str]) -> Path | None:
    """Do as `pick_source` does, where no built-in set would make sense."""
    way = _draw_ways(key, noun, [_UPLOAD, _PASTE])
    path = _take_file(key, noun, way, hint=hint, placeholder=placeholder, examples=examples)
    if path is not None:  # so that `pick_source` keeps to this file, and does not go back to a built-in set
        state.remember(f"{key}.way", way)
    return path


def pick_way(key: str, noun: str, further: str = "") -> str:
    """Draw only the first question of `pick_source`, and return its answer."""
    ways = [_BUILT_IN, _UPLOAD, _PASTE]
    if further:
        ways.insert(1, further)
    return _draw_ways(key, noun, ways)


def _draw_ways(key: str, noun: str, ways: Sequence[str]) -> str:
    way = state.persisted_widget(
        st.radio,
        f"Where the {noun} come from",
        key=f"{key}.way",
        default=ways[0],
        options=ways,
        horizontal=True,
        label_visibility="collapsed",
    )
    return str(way)


def _take_file(
    key: str, noun: str, way: str, *, hint: str, placeholder: str, examples: Mapping[str, str]
) -> Path | None:
    if way == _UPLOAD:
        path = state.persisted_upload(f"File of {noun}", f"{key}.upload", list(TABLE_TYPES))
    else:
        path = _take_pasted(key, noun, placeholder)
    if path is None:
        st.caption(widgets.escape(hint))
    offer_examples(key, examples)
    return path


def _pick_built_in(key: str, noun: str, entries: Mapping[str, CatalogEntry], default: str) -> str:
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
    description = entry.description
    if entry.download:
        description += " Downloaded on first use."
    st.caption(widgets.escape(description), help=widgets.escape(entry.source))
    return str(chosen)


def _take_pasted(key: str, noun: str, placeholder: str) -> Path | None:
    """Draw a field to paste into, and return the file that holds its text, once that is saved."""
    text = saved_text.persisted(f"Pasted {noun}", key=f"{key}.text", noun=noun, placeholder=placeholder)
    if text is not None:
        return state.store_draft(f"{key}.pasted", f"Pasted {noun}.txt", text.encode(errors="replace"))
    if not state.remembered(f"{key}.text", "").strip():
        state.drop_draft(f"{key}.pasted")
    return None


def offer_examples(key: str, examples: Mapping[str, str]) -> None:
    """Draw a download button for each file of examples, under its label."""
    with st.container(horizontal=True):
        for file, label in examples.items():
            # The byte-order mark makes Excel read accents rightly.
            content = (paths.BUILT_IN / "examples" / file).read_text(encoding="utf-8").encode("utf-8-sig")
            widgets.download_button(label, content, f"example-{file}", key=f"{key}.{file}", type="tertiary")


def file_version(path: Path) -> str:
    """Return a hash that tells one upload from another, for caches and for the keys of choices about one file."""
    stamp = (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None
    return short_hash(path, stamp)


def short_hash(*values: object) -> str:
    """Return a short hash of any values, for a widget's key."""
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def preview(table: pd.DataFrame, noun: str, *, download: pd.DataFrame | None = None) -> None:
    """Draw a table of names or templates behind an expander. `download` has them whole, where they are shortened."""
    with st.expander(f"See the {counted(len(table), noun)}"):
        widgets.table(table, f"{noun}s", download=download, height=250 if len(table) > 6 else "content")


def show_notes(notes: Sequence[str], source: str | Path) -> None:
    """Show notes on a data set. Those on a user's own file may call for action, so they stand out more."""
    if len(notes) > _NOTES_SHOWN:
        with st.expander(f"{len(notes)} things to know about this data", icon=":material/info:"):
            st.markdown("\n".join(f"- {widgets.escape(note)}" for note in notes))
    elif notes:
        show = st.info if isinstance(source, Path) else st.caption
        show("  \n".join(map(widgets.escape, notes)))
