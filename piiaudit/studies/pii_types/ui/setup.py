"""Lets the user choose the cases and maskers of a PII-types study."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import streamlit as st

from piiaudit import paths
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import Reading
from piiaudit.presentation.wording import count
from piiaudit.studies.pii_types import generator, reading
from piiaudit.studies.pii_types.labels import widenings, with_every_type
from piiaudit.studies.pii_types.model import CaseSet
from piiaudit.studies.pii_types.results import create_study
from piiaudit.ui import errors, file_panels, running, source_picker, state, widgets
from piiaudit.ui.maskers import picker
from piiaudit.ui.reading_panel import ROWS_SHOWN, ReadFile

NEW_STUDY = "types.new"
_GENERATED, _UPLOAD, _PUBLIC = "Generated texts", "Upload your own", "presidio-research's texts"


def set_up() -> None:
    """Draw the form for a new PII-types study, and the button that starts it."""
    widgets.finding("Find out which kinds of personal data a masker misses or mislabels.")
    st.write(
        "The texts hold contact details, cards, bank details, national identifiers and more, in plain, noisy and "
        "misleading wording and in other languages."
    )
    cases = _pick_cases()
    if cases is None:
        return
    if cases.source:
        source_picker.show_notes(cases.notes, Path(cases.source))
    else:
        sizes = f"{count(len(cases.cases), 'case')} of {count(len(cases.types()), 'type')}."
        st.caption(widgets.escape(" ".join([sizes, *cases.notes])))
    specs = _pick_maskers(cases)
    started = running.start_button(
        "Run the study", "types.start", specs, cases.texts, lambda: create_study(cases, specs, owner=state.owner())
    )
    if started:
        state.remember(NEW_STUDY, False)
        st.rerun()


def _pick_maskers(cases: CaseSet) -> list[str]:
    specs = picker.pick_maskers("types.maskers", texts=cases.texts)
    optional = {
        widening.question.name: (widening, widening.question)
        for spec in specs
        for widening in widenings(spec)
        if widening.question
    }
    declined = [
        widening
        for name, (widening, question) in optional.items()
        if not state.persisted_widget(
            st.checkbox, question.label, key=f"types.{name}", default=True, help=question.help
        )
    ]
    return [with_every_type(spec, declined) for spec in specs]


def _pick_cases() -> CaseSet | None:
    ways = (_GENERATED, _UPLOAD, _PUBLIC)
    way = state.persisted_widget(
        st.radio, "Test texts", key="types.way", default=_GENERATED, options=ways, horizontal=True
    )
    with errors.shown_in_place():
        if way == _GENERATED:
            return _generated()
        if way == _UPLOAD:
            return _uploaded()
        return _public()
    return None


def _generated() -> CaseSet:
    left, right = st.columns(2)
    size = state.persisted_widget(
        left.number_input,
        "Number of texts",
        key="types.size",
        default=generator.DEFAULT_SIZE,
        min_value=1,
        max_value=generator.MAX_SIZE,
        step=96,
        help="They are spread evenly over 16 types and 6 kinds of text. 768 texts try every template with every type.",
    )
    seed = state.persisted_widget(
        right.number_input, "Random seed", key="types.seed", default=0, min_value=0, help="One seed, one set of texts."
    )
    return _generate(size, seed)


def _uploaded() -> CaseSet | None:
    path = state.persisted_upload("File of cases", "types.upload", [])  # token files have all sorts of endings
    st.caption(
        "A table with the columns text, seed (the item of personal data, exactly as in the text), type and, if you "
        "like, dimension (the kind of text). Or annotated text: a token file, or JSON with spans."
    )
    example = (paths.BUILT_IN / "pii_types" / "example-cases.csv").read_bytes()
    widgets.download_button("Example file", example, "example-cases.csv", type="tertiary")
    if path is None:
        return None
    upload = file_panels.file_panel("types", path, _read_file)
    if upload is None:
        return None
    _, cases = upload
    return cases


def _read_file(path: Path, options: ReadingOptions) -> ReadFile[CaseSet]:
    cases = _read(path, source_picker.file_version(path), options.model_dump_json())
    rows = [(case.seed, case.type, case.text) for case in cases.cases[:ROWS_SHOWN]]
    how_read = cases.how_read or Reading(summary=cases.title)
    return ReadFile(cases, how_read, pd.DataFrame(rows, columns=["Seed", "Type", "Text"]))


@st.cache_resource(max_entries=4, show_spinner="Writing the texts")
def _generate(size: int, seed: int) -> CaseSet:
    return generator.generate(size, seed)


@st.cache_resource(max_entries=4, ttl=600, show_spinner="Reading the file")
def _read(path: Path, version: str, choices: str) -> CaseSet:
    """Read an upload. `version` is there to key the cache."""
    return replace(reading.read_cases(path, ReadingOptions.model_validate_json(choices)), source=str(path))


@st.cache_resource(show_spinner="Fetching presidio-research's texts")
def _public() -> CaseSet:
    return reading.load_cases(reading.PRESIDIO_RESEARCH)
