"""Choosing the names of an audit: a built-in set, or a user's file and how to read it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.audit.setup import Settings, Setup
from piiaudit.audit.ui import people_panel, sampling_panel
from piiaudit.corpus import catalog, name_files
from piiaudit.corpus.counts import CountTable
from piiaudit.corpus.model import NameSet, Selection, Unit
from piiaudit.corpus.name_files import Columns, Rows
from piiaudit.corpus.people import People
from piiaudit.messages.conversion import listed_names
from piiaudit.ui import errors, name_upload, source_picker, widgets

_HINT = (
    "One name a line, or a table with a column of names. Any other column becomes a way to group. "
    "Tables of counts or percentages by group work too."
)
_PEOPLE_HINT = (
    "A list with a row for each person, in which names may repeat, or a table of how many people bear each name. "
    "A column such as gender or region becomes a way to group."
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
    # In an audit of people: everyone that `names` is drawn from.
    everyone: People | None = None

    def own_people(self) -> list[str]:
        return [] if self.source in catalog.NAME_SETS else listed_names(self.source, self.columns)

    def for_audit(self, settings: Settings) -> tuple[Setup, NameSet]:
        """People are drawn for the groupings in `settings`."""
        setup = Setup(names=self.source, columns=self.columns, selection=self.selection, settings=settings)
        return (setup, self.names) if self.everyone is None else people_panel.drawn(setup, self.everyone)


def pick_names(key: str, unit: Unit, settings: Settings, advanced: Any = st) -> PickedNames | None:
    """None until there are usable names; the page then says what is missing. `settings` say how many are needed."""
    entries, hint = (catalog.PEOPLE_SETS, _PEOPLE_HINT) if unit == "person" else (catalog.NAME_SETS, _HINT)
    source = source_picker.pick_source(
        key, "names", entries, catalog.DEFAULT_NAMES, hint=hint, placeholder=_PLACEHOLDER, examples=_EXAMPLES
    )
    if source is None:
        return None
    picked = None
    with errors.shown_in_place():
        read = name_upload.read_upload(key, source) if isinstance(source, Path) else (None, None)
        if read:
            picked = (_pick_people if unit == "person" else _pick_distinct)(
                key, str(source), read[0], read[1], settings, advanced
            )
    if picked is None:
        return None
    names = picked.names
    with st.container() if isinstance(source, Path) else advanced.container():
        source_picker.preview(names.listing(), "name")
        source_picker.show_notes(names.notes, source)
    return picked


def _pick_distinct(
    key: str, source: str, columns: Columns | None, rows: Rows | None, settings: Settings, advanced: Any
) -> PickedNames:
    with widgets.progress_bar() as progress:
        pool = catalog.load_pool(source, progress) if rows is None else _pool(source, repr(columns), rows)
    drawn = sampling_panel.sampling_panel(key, pool, settings, uploaded=rows is not None, advanced=advanced)
    return PickedNames(source, columns, *drawn)


def _pick_people(
    key: str, source: str, columns: Columns | None, rows: Rows | None, settings: Settings, advanced: Any
) -> PickedNames:
    with widgets.progress_bar() as progress:
        everyone = catalog.load_people(source, None, progress) if rows is None else _people(source, repr(columns), rows)
    summary = st.container()
    with advanced.expander("How the people are chosen"):
        selection = people_panel.controls(key)
        _, names = people_panel.drawn(
            Setup(names=source, columns=columns, selection=selection, settings=settings), everyone
        )
        people_panel.account(key, names, settings.min_group)
    summary.markdown(people_panel.summary(names))
    return PickedNames(source, columns, selection, names, everyone)


# An upload's path holds a hash of its content.
@st.cache_resource(max_entries=8, ttl="1h", show_spinner="Reading the names…")
def _pool(path: str, columns: str, _rows: Rows) -> CountTable | NameSet:
    return name_files.by_name(_rows)


@st.cache_resource(max_entries=4, ttl="1h", show_spinner="Reading the people…")
def _people(path: str, columns: str, _rows: Rows) -> People:
    return name_files.by_person(_rows)
