"""Choosing the sentences that the names are put into."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from piiaudit.audit.views.template_notes import unreviewed_note
from piiaudit.corpus import catalog
from piiaudit.corpus.model import Template, TemplateSet
from piiaudit.corpus.template_syntax import show_template
from piiaudit.corpus.templates import read_templates_with_reading
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import Reading
from piiaudit.messages.ui import held_messages
from piiaudit.messages.ui.templates_panel import templates_from_messages
from piiaudit.presentation.excerpts import excerpt
from piiaudit.ui import errors, file_panels, source_picker, state, widgets
from piiaudit.ui.reading_panel import ROWS_SHOWN, ReadFile

_MESSAGES = "Your messages"
_AS_WRITTEN = "Audit them as they are written"
_USES = {
    _AS_WRITTEN: "Recommended. It gives the true rates, and says who is still named.",
    "Make templates from them": "Prefer this to try other names in your kind of text, or if a service must not see it.",
}
# So many characters are shown on each side of a long template's slots.
_CONTEXT = 50
_SLOT = re.compile(r"\{\{Name[^{}]*\}\}")
_HINT = (
    "One text a line, with {{Name}}, {{person}}, [NAME] or the like where the name goes. Write other personal details "
    "as {{pii:Leeds}}, so that a masker is not faulted for hiding them. Write other people as {{other:Ada Okafor}}, so "
    "that missing them counts."
)
_PLACEHOLDER = "left a voicemail for {{Name}}, no answer yet\nDear {{Name}}, your application has been received."


@dataclass(frozen=True)
class PickedTemplates:
    """The templates that the user has chosen, and how they were read."""

    # A built-in set's id, or a file's path.
    source: str
    templates: TemplateSet
    reading: ReadingOptions | None = None
    # What was understood of a file.
    sentence: str = ""


def wants_messages_as_written(key: str) -> bool:
    """Tell whether the user has chosen their own messages, and not to make templates from them."""
    return bool(
        state.remembered(f"{key}.way") == _MESSAGES and state.remembered(f"{key}.use", _AS_WRITTEN) == _AS_WRITTEN
    )


def draw_choice_of_messages(key: str) -> None:
    """Draw the questions of `pick_templates` that led to real messages, so that they can be answered anew."""
    source_picker.pick_way(key, "templates", _MESSAGES)
    _draw_uses(key)


def _draw_uses(key: str) -> None:
    state.persisted_widget(
        st.radio,
        "What is done with the messages",
        key=f"{key}.use",
        default=_AS_WRITTEN,
        options=_USES,
        captions=list(_USES.values()),
        horizontal=True,
        label_visibility="collapsed",
    )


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
        _draw_uses(key)
        return _from_messages(f"{key}.messages", own_names)
    picked = pick_from_file(key, source) if isinstance(source, Path) else _built_in(source)
    if picked is None:
        return None
    with st.container() if isinstance(source, Path) else advanced.container():
        _preview(picked.templates.templates)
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
    # Held with the messages, and not in a cache that would outlive them.
    read = partial(read_templates_with_reading, path, ReadingOptions())
    templates, _ = held_messages.current().cached("templates", path, read)
    _preview(templates.templates)
    return PickedTemplates(str(path), templates)


def pick_from_file(key: str, path: Path) -> PickedTemplates | None:
    """Draw the panel of a file of templates, and return them once they can be read."""
    upload = file_panels.file_panel(key, path, _read_file)
    if upload is None:
        return None
    _, picked = upload
    return picked


def _read_file(path: Path, options: ReadingOptions) -> ReadFile[PickedTemplates]:
    templates, reading = _read(path, source_picker.file_version(path), options.model_dump_json())
    first = [_shortened(show_template(one)) for one in templates.templates[:ROWS_SHOWN]]
    picked = PickedTemplates(str(path), templates, options, reading.summary)
    return ReadFile(picked, reading, pd.DataFrame({"Template": first}))


def _preview(templates: Sequence[Template]) -> None:
    whole = pd.DataFrame({"Number": range(1, len(templates) + 1), "Template": list(map(show_template, templates))})
    source_picker.preview(whole.assign(Template=whole["Template"].map(_shortened)), "template", download=whole)


def _shortened(written: str) -> str:
    """Put a template on one line. A long one is shown by the passages round its slots, and by its length."""
    passages = excerpt(written, [slot.span() for slot in _SLOT.finditer(written)], _CONTEXT)
    length = "" if passages == written else f"({len(written):,} characters) "
    return length + " ".join(passages.split())


@st.cache_resource(max_entries=8, ttl="1h", show_spinner="Reading the file…")
def _read(path: Path, version: str, choices: str) -> tuple[TemplateSet, Reading]:
    return read_templates_with_reading(path, ReadingOptions.model_validate_json(choices))
