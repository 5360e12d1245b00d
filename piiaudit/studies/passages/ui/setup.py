"""Lets the user choose the passages, name sets and maskers of a passage study. Retraining shares the first two."""

from itertools import islice
from pathlib import Path

import pandas as pd
import streamlit as st

from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.tables import TABLE_TYPES
from piiaudit.presentation.wording import count
from piiaudit.studies.passages import name_sets
from piiaudit.studies.passages.design import PassageDesign, PassageSetup, create_study, design
from piiaudit.studies.passages.model import PassageSet
from piiaudit.studies.passages.sources import PASSAGE_SETS, load_passages
from piiaudit.ui import errors, file_panels, running, source_picker, state, widgets
from piiaudit.ui.maskers import picker
from piiaudit.ui.reading_panel import ROWS_SHOWN, ReadFile

_UPLOAD = "upload"
_WAYS = PASSAGE_SETS | {_UPLOAD: "Upload your own"}
_FORMATS = (
    "Annotated text, whose people become slots for names: a token file (CoNLL), or an export of Label Studio, doccano "
    "or Prodigy. Or passages with slots such as {first1} {last1}, one a row of a table or with blank lines between."
)
_DOWNLOADS = ("wikipedia", "uk-first", "nltk-first")
_OWN_SETS_CHOSEN = 12


def set_up() -> None:
    """Draw the form for a new passage study, and the button that starts it."""
    picked = pick_passages("passages")
    sets = pick_sets("passages")
    left, right, _ = st.columns(3)
    fills = state.persisted_widget(
        left.number_input,
        "Fillings",
        key="passages.fills",
        default=50,
        min_value=1,
        help="How often each passage is filled with names from each set. Fewer is quicker.",
    )
    seed = state.persisted_widget(
        right.number_input, "Random seed", key="passages.seed", default=0, min_value=0, help="It draws the names."
    )
    if not picked or not sets:
        return
    source, reading, passages = picked
    setup = PassageSetup(passages=source, reading=reading, sets=sets, fills=fills, seed=seed)

    def texts() -> list[str]:
        return [case.text for case in _design(setup.model_dump_json()).cases]

    maskers = tuple(picker.pick_maskers("passages.maskers", texts=texts))
    size = sum(bool(passage.mentions) for passage in passages.passages) * len(sets) * fills
    st.caption(f"Each masker will read {count(size, 'passage')}.")
    if running.start_button(
        "Run the study",
        "passages.start",
        maskers,
        texts,
        lambda: create_study(design(setup.model_copy(update={"maskers": maskers})), owner=state.owner()),
    ):
        st.rerun()


def pick_passages(key: str) -> tuple[str, ReadingOptions, PassageSet] | None:
    """Ask for the passages. Returns their source, how to read it and the passages, or None while a file is awaited."""
    source = state.persisted_widget(
        st.radio, "Passages", key=f"{key}.way", default="policy", options=_WAYS, format_func=_WAYS.get, horizontal=True
    )
    if source == _UPLOAD:
        # CoNLL files have all sorts of endings.
        path = state.persisted_upload("File of passages", f"{key}.upload", [])
        if path is None:
            st.caption(widgets.escape(_FORMATS))
            return None
        source = str(path)
    if source in PASSAGE_SETS:
        passages = _passages(source, "{}")
        mentions = sum(len(passage.mentions) for passage in passages.passages)
        size = f"{count(len(passages.passages), 'passage')}, with {count(mentions, 'place')} for a name."
        st.caption(widgets.escape(" ".join([size, *passages.notes])))
        return source, ReadingOptions(), passages
    upload = file_panels.file_panel(key, Path(source), _read_file)
    if upload is None:
        return None
    reading, passages = upload
    source_picker.show_notes(passages.notes, Path(source))
    return source, reading, passages


def _read_file(path: Path, options: ReadingOptions) -> ReadFile[PassageSet]:
    source = _passages(str(path), options.model_dump_json())
    first = list(islice((passage for passage in source.passages if passage.mentions), ROWS_SHOWN))
    names = [", ".join(passage.text[start:end] for start, end, _, _ in passage.mentions) for passage in first]
    columns = {"Names" if source.annotated else "Slots": names, "Passage": [passage.text for passage in first]}
    return ReadFile(source, source.how_read, pd.DataFrame(columns))


def pick_sets(key: str) -> tuple[str, ...]:
    """Ask for the name sets, and return their specs."""
    place = st.container()
    titles = {name_sets.COMMON: name_sets.common_names(0).title, "double-barrelled": "Double-barrelled surnames"}
    titles |= {"double-barrelled:single": "Single surnames"} | _offered("census") | _offered("faker")
    with st.container(horizontal=True):
        downloads = state.persisted_widget(
            st.toggle,
            "Offer downloaded lists too",
            key=f"{key}.downloads",
            default=False,
            help="Wikipedia's names by country, baby names of England and Wales, and the NLTK names corpus.",
        )
        with_file = state.persisted_widget(st.toggle, "Add a file of names", key=f"{key}.own", default=False)
    if downloads:
        with errors.shown_in_place():
            for source in _DOWNLOADS:
                titles |= _offered(source)
    chosen = state.persisted_widget(
        place.multiselect,
        "Name sets",
        key=f"{key}.sets",
        default=list(name_sets.DEFAULT_SETS),
        options=titles,
        format_func=titles.get,
        help="Names associated with a gender, ethnicity, country or continent. Type to search.",
    )
    sets = tuple(chosen)
    if with_file:
        sets += tuple(_pick_own_sets(key))
    if not sets:
        st.info("Choose at least one name set.")
    return sets


def _pick_own_sets(key: str) -> list[str]:
    """Ask for a file of names, and return the specs of the sets that are chosen from it."""
    explanation = "First names, surnames or full names. Each group in another column becomes a name set."
    path: Path | None = state.persisted_upload("File of names", f"{key}.names", list(TABLE_TYPES), help=explanation)
    if path is None:
        return []
    upload = file_panels.names_panel(f"{key}.names", path)
    if not upload:
        return []
    columns, names = upload
    source_picker.show_notes(names.notes, path)
    source = f"{path}{columns.query()}"
    if state.persisted_widget(st.checkbox, "These are surnames", key=f"{key}.surnames", default=False):
        source = f"surnames={source}"
    titles = _offered(source)
    chosen: list[str] = state.persisted_widget(
        st.multiselect,
        "Name sets from your file",
        key=f"{key}.own_sets.{source_picker.short_hash(source)}",
        default=list(titles)[:_OWN_SETS_CHOSEN],
        options=titles,
        format_func=titles.get,
    )
    return chosen


# An upload's path holds a hash of its content, so the path is enough of a key.
@st.cache_resource(max_entries=4, ttl="1h", show_spinner="Reading the passages")
def _passages(source: str, choices: str) -> PassageSet:
    return load_passages(source, choices=ReadingOptions.model_validate_json(choices))


@st.cache_data(max_entries=16, ttl="1h", show_spinner="Reading the name lists")
def _offered(source: str) -> dict[str, str]:
    return name_sets.available_sets(source)


@st.cache_resource(max_entries=2, ttl=600, show_spinner="Filling the passages")
def _design(setup: str) -> PassageDesign:
    return design(PassageSetup.model_validate_json(setup))
