"""What Set up's two kinds of audit share: the areas that they draw in, and what they hand back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from piiaudit.audit.plan import Plan
from piiaudit.audit.views import template_notes
from piiaudit.engine.store import Run
from piiaudit.ui import widgets

# Every choice on the page has a key with this prefix.
PAGE_KEY = "setup."
NAMES_KEY = "setup.names"
TEXT_KEY = "setup.templates"
MASKERS_KEY = "setup.maskers"


@dataclass(frozen=True)
class SetupAreas:
    """The page's three steps, and the expander for what few users need."""

    names: Any
    text: Any
    masker: Any
    advanced: Any


@dataclass(frozen=True)
class AuditDraft:
    """An audit as it is set up so far, which is far enough to say what to expect of it."""

    plan: Plan
    # Empty until all that were chosen are usable.
    maskers: Sequence[str]
    # The key of the form that holds its settings.
    settings_key: str
    save: Callable[[], Run]
    # Why its texts may hold real people, and what the user must agree to before they go to a service.
    risk: str = ""
    agreement: str = ""
    # Tells one upload of real messages from another, so that consent for one does not carry over.
    upload_version: str = ""


def show_warnings(plan: Plan, maskers: Sequence[str]) -> None:
    """Show what can be said against running these maskers on the plan's text."""
    for note in template_notes.warnings_before_run(plan, maskers):
        st.warning(widgets.escape(note), icon=":material/info:")
