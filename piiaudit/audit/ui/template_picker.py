"""Choosing the sentences that the names are put into."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from piiaudit.audit.views.template_notes import unreviewed_note
from piiaudit.corpus import catalog
from piiaudit.corpus.model import Template, TemplateSet
from piiaudit.corpus.template_syntax import show_template
from piiaudit.corpus.templates import read_templates_with_reading
from piiaudit.inputs.texts import TextChoices, TextReading
from piiaudit.messages.ui.templates_panel import templates_from_messages
from piiaudit.ui import errors, source_picker, text_upload, widgets

_MESSAGES = "Your messages"
_HINT = (
    "One sentence a line, with {{Name}}, {{person}}, [NAME] or the like where the name goes. "
    "Write other personal details as {{pii:Leeds}}, so that hiding them does not count as over-masking. "
    "Write other people as {{other:Ada Okafor}}, so that missing them counts."
)
_PLACEHOLDER = "left a voicemail for {{Name}}, no answer yet\nDear {{Name}}, your application has been received."


@dataclass(frozen=True)
class PickedTemplates:
    """The templates that the user has chosen, and how they were read."""

    # A built-in set's id, or a file's path.
    source: str
    templates: TemplateSet
    reading: TextChoices | None = None
    # What was understood of a file.
    sentence: str = ""


def pick_templates(key: str, own_names: Callable[[], list[str]] = list, advanced: Any = st) -> PickedTemplates | None:
    """Draw the choice of templates, and return them, or None until they are usable. The page then says why.

    `own_names` gives the user's own people, who are looked for in their messages.
    """
    source = source_picker.pick_source(
        key,
        "templates",
        catalog.TEMPLATE_SETS,
        catalog.DEFAULT_TEMPLATES,
        hint=_HINT,
        placeholder=_PLACEHOLDER,
        examples={"templates.txt": "Example templates"},
        further=_MESSAGES,
    )
    if source is None:
        return None
    if source == _MESSAGES:
        return _from_messages(f"{key}.messages", own_names)
    picked = _from_file(key, source) if isinstance(source, Path) else _built_in(source)
    if picked is None:
        return None
    with st.container() if isinstance(source, Path) else advanced.container():
        source_picker.preview(_numbered(picked.templates.templates), "template")
    notes = [*picked.templates.notes, unreviewed_note(picked.templates)]
    source_picker.show_notes([note for note in notes if note not in (picked.sentence, "")], source)
    return picked


def _built_in(source: str) -> PickedTemplates | None:
    with errors.shown_in_place(), widgets.progress_bar() as progress:
        return PickedTemplates(source, catalog.load_templates(source, progress))
    return None


def _from_messages(key: str, own_names: Callable[[], list[str]]) -> PickedTemplates | None:
    path = templates_from_messages(key, own_names)
    if path is None:
        return None
    templates, _ = _read(path, source_picker.file_version(path), "{}")
    source_picker.preview(_numbered(templates.templates), "template")
    return PickedTemplates(str(path), templates)


def _from_file(key: str, path: Path) -> PickedTemplates | None:
    def read(choices: TextChoices) -> tuple[TemplateSet, TextReading]:
        return _read(path, source_picker.file_version(path), choices.model_dump_json())

    def describe(content: tuple[TemplateSet, TextReading]) -> tuple[TextReading, pd.DataFrame]:
        template_set, reading = content
        return reading, _numbered(template_set.templates[: text_upload.ROWS_SHOWN])[["Template"]]

    upload = text_upload.read_upload(key, path, read, describe)
    if upload is None:
        return None
    choices, (templates, reading) = upload
    return PickedTemplates(str(path), templates, choices, reading.sentence)


def _numbered(templates: Sequence[Template]) -> pd.DataFrame:
    return pd.DataFrame({"Number": range(1, len(templates) + 1), "Template": list(map(show_template, templates))})


@st.cache_resource(max_entries=8, ttl="1h", show_spinner="Reading the file…")
def _read(path: Path, version: str, choices: str) -> tuple[TemplateSet, TextReading]:
    return read_templates_with_reading(path, TextChoices.model_validate_json(choices))
