"""Choosing the sentences that the names are put into."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import streamlit as st

from piiaudit.corpus import catalog
from piiaudit.corpus.model import TemplateSet
from piiaudit.corpus.templates import read_templates, show_template
from piiaudit.ui import faults, source_picker, widgets

_HINT = (
    "One sentence a line, with {{Name}}, {name}, <NAME> or [NAME] where the name goes. "
    "Write other personal details as {{pii:Leeds}}, so that hiding them does not count as over-masking."
)
_PLACEHOLDER = "left a voicemail for {{Name}}, no answer yet\nDear {{Name}}, your application has been received."


@dataclass(frozen=True)
class PickedTemplates:
    # A built-in set's id, or a file's path.
    source: str
    templates: TemplateSet


def pick_templates(key: str) -> PickedTemplates | None:
    """None until there are usable templates; the page then says what is missing."""
    source = source_picker.pick_source(
        key,
        "templates",
        catalog.TEMPLATE_SETS,
        catalog.DEFAULT_TEMPLATES,
        hint=_HINT,
        placeholder=_PLACEHOLDER,
        examples={"templates.txt": "Example templates"},
    )
    if source is None:
        return None
    templates = None
    with faults.in_place():
        if isinstance(source, Path):
            templates = _read(source, source_picker.version(source))
        else:
            with widgets.progress_bar() as progress:
                templates = catalog.load_templates(source, progress)
    if templates is None:
        return None
    lines = [show_template(template) for template in templates.templates]
    source_picker.preview(pd.DataFrame({"Number": range(1, len(lines) + 1), "Template": lines}), "template")
    source_picker.show_notes(templates.notes, source)
    return PickedTemplates(str(source), templates)


@st.cache_resource(max_entries=8, ttl="1h", show_spinner="Reading the file…")
def _read(path: Path, version: str) -> TemplateSet:
    return read_templates(path)
