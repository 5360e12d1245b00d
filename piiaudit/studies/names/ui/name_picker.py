"""Choosing the names of an audit: a built-in set, or a user's file and how to read it."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from piiaudit.corpus import catalog
from piiaudit.corpus.counts import CountTable
from piiaudit.corpus.model import NameSet, Selection
from piiaudit.corpus.name_files import reader as name_files
from piiaudit.corpus.name_files.reader import Columns
from piiaudit.studies.names.ui import sampling_panel
from piiaudit.ui import faults, name_upload, source_picker, widgets

_HINT = (
    "One name a line, or a table with a column of names. Any other column becomes a way to group. "
    "Tables of counts or percentages by group work too."
)
_PLACEHOLDER = "name,region\nAdaeze,West Africa\nJoaquín,Latin America"
_EXAMPLES = {
    "names.csv": "Example list",
    "counts-long.csv": "Example counts",
    "percentages-wide.csv": "Example percentages",
}


@dataclass(frozen=True, eq=False)
class PickedNames:
    # A built-in set's id, or a file's path.
    source: str
    columns: Columns | None
    selection: Selection
    names: NameSet


def pick_names(key: str) -> PickedNames | None:
    """None until there are usable names; the page then says what is missing."""
    source = source_picker.pick_source(
        key, "names", catalog.NAME_SETS, catalog.DEFAULT_NAMES, hint=_HINT, placeholder=_PLACEHOLDER, examples=_EXAMPLES
    )
    if source is None:
        return None
    columns = names = None
    with faults.in_place():
        if isinstance(source, Path):
            if not (read := name_upload.read_upload(key, source)):
                return None
            columns, rows = read
            pool = _pool(source, columns.model_dump_json(), rows)
        else:
            with widgets.progress_bar() as progress:
                pool = catalog.load_pool(source, progress)
        selection, names = sampling_panel.sampling_panel(key, pool, uploaded=isinstance(source, Path))
    if names is None:
        return None
    source_picker.preview(names.table, "name")
    source_picker.show_notes(names.notes, source)
    return PickedNames(str(source), columns, selection, names)


# An upload's path holds a hash of its content.
@st.cache_resource(max_entries=8, ttl="1h", show_spinner="Reading the names…")
def _pool(path: Path, columns: str, _rows: name_files.Rows) -> CountTable | NameSet:
    return name_files.by_name(_rows)
