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
from piiaudit.corpus.name_files import Rows
from piiaudit.corpus.people import People
from piiaudit.inputs.options import ReadingOptions
from piiaudit.messages.conversion import read_all_names
from piiaudit.ui import errors, file_panels, source_picker, state, widgets

# Whether names or people are counted. Nothing is stored under it until the user chooses.
UNIT_KEY = "setup.unit"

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
    """The names that the user has chosen, and how they were read and drawn."""

    # A built-in set's id, or a file's path.
    source: str
    columns: ReadingOptions | None
    selection: Selection
    names: NameSet
    # In an audit of people: everyone that `names` is drawn from.
    everyone: People | None = None

    def own_people(self) -> list[str]:
        """List the names in the user's own file, to be looked for in their messages."""
        return [] if self.source in catalog.NAME_SETS else read_all_names(self.source, self.columns)

    def for_audit(self, settings: Settings) -> tuple[Setup, NameSet]:
        """Return the names' part of a set-up, and the names. People are drawn for the groupings in `settings`."""
        setup = Setup(names=self.source, columns=self.columns, selection=self.selection, settings=settings)
        if self.everyone is None:
            return setup, self.names
        return people_panel.cached_draw(setup, self.everyone)


@dataclass(frozen=True, eq=False)
class _NameSource:
    """A built-in set's id, or a file's path with how it was read and its rows."""

    location: str
    columns: ReadingOptions | None = None
    rows: Rows | None = None


def pick_names(key: str, unit: Unit | None, settings: Settings, advanced: Any = st) -> PickedNames | None:
    """Draw the choice of names, and return them, or None until they are usable. The page then says what is missing.

    `unit` is None until the user has chosen one: a file with a row a person is then read as people, and all else as
    names. `settings` say how many names are needed. The controls that few users need are drawn in `advanced`.
    """
    entries = catalog.PEOPLE_SETS if unit == "person" else catalog.NAME_SETS
    hint = _PEOPLE_HINT if unit == "person" else _HINT
    source = source_picker.pick_source(
        key, "names", entries, catalog.DEFAULT_NAMES, hint=hint, placeholder=_PLACEHOLDER, examples=_EXAMPLES
    )
    if source is None:
        return None
    pick = _pick_people if unit == "person" else _pick_distinct
    picked = None
    with errors.shown_in_place():
        if not isinstance(source, Path):
            picked = pick(key, _NameSource(source), settings, advanced)
        elif upload := file_panels.names_panel(key, source):
            columns, rows = upload
            if unit is None and rows.lists_people:
                _say_that_people_are_counted()
                pick = _pick_people
            picked = pick(key, _NameSource(str(source), columns, rows), settings, advanced)
    if picked is None:
        return None
    names = picked.names
    with st.container() if isinstance(source, Path) else advanced.container():
        source_picker.preview(names.listing(), "name")
        source_picker.show_notes(names.notes, source)
    return picked


def _say_that_people_are_counted() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "This list has a row for each person, so people are counted, and a common name weighs more.",
            width="content",
        )
        st.button("Count each name once instead", on_click=state.remember, args=(UNIT_KEY, "name"))


def _pick_distinct(key: str, source: _NameSource, settings: Settings, advanced: Any) -> PickedNames:
    pool: CountTable | NameSet
    with widgets.progress_bar() as progress:
        if source.rows is None:
            pool = catalog.load_pool(source.location, progress)
        else:
            pool = _pool(source.location, repr(source.columns), source.rows)
    uploaded = source.rows is not None
    selection, names = sampling_panel.sampling_panel(key, pool, settings, uploaded=uploaded, advanced=advanced)
    return PickedNames(source.location, source.columns, selection, names)


def _pick_people(key: str, source: _NameSource, settings: Settings, advanced: Any) -> PickedNames:
    with widgets.progress_bar() as progress:
        if source.rows is None:
            everyone = catalog.load_people(source.location, None, progress)
        else:
            everyone = _people(source.location, repr(source.columns), source.rows)
    summary = st.container()
    with advanced.expander("How the people are chosen"):
        selection = people_panel.draw_controls(key)
        setup = Setup(names=source.location, columns=source.columns, selection=selection, settings=settings)
        _, names = people_panel.cached_draw(setup, everyone)
        people_panel.show_who_is_tested(key, names, settings.min_group)
    summary.markdown(people_panel.size_sentence(names))
    return PickedNames(source.location, source.columns, selection, names, everyone)


# An upload's path holds a hash of its content.
@st.cache_resource(max_entries=8, ttl="1h", show_spinner="Reading the names…")
def _pool(path: str, columns: str, _rows: Rows) -> CountTable | NameSet:
    return name_files.by_name(_rows)


@st.cache_resource(max_entries=4, ttl="1h", show_spinner="Reading the people…")
def _people(path: str, columns: str, _rows: Rows) -> People:
    return name_files.by_person(_rows)
