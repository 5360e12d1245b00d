"""The audit that the pages show, and the settings it is shown with."""

from pathlib import Path

import streamlit as st

from piiaudit import paths
from piiaudit.engine import store
from piiaudit.engine.store import Run
from piiaudit.studies.names.results.audit import Audit
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.setup import Settings
from piiaudit.studies.names.stored import SETTINGS
from piiaudit.studies.names.study import STUDY
from piiaudit.ui import running, state

EXAMPLE, EXAMPLE_FIX = "example", "example-fix"
RECORDED = paths.BUILT_IN / "recorded"
CHOICE = f"saved.{STUDY.kind}"


def choices() -> dict[str, str]:
    """The visitor's audits by id, newest first, then the recorded example and its fix."""
    saved = running.run_labels(store.list_runs(state.owner(), STUDY.kind))
    return saved | {
        EXAMPLE: "Example: US Census first names, recorded",
        EXAMPLE_FIX: "Example: its fix, on fresh names, recorded",
    }


def chosen_id() -> str:
    """After a reload, the page's address says which audit was open."""
    if state.remembered(CHOICE) is None:
        state.remember(CHOICE, st.query_params.get("audit", EXAMPLE))
    return str(state.remembered(CHOICE))


def show(run: Run) -> None:
    state.remember(CHOICE, run.id)
    st.switch_page("pages/overview.py")


def load(audit_id: str) -> Audit:
    if audit_id in (EXAMPLE, EXAMPLE_FIX):
        return _example("default" if audit_id == EXAMPLE else "fixed")
    audit = _saved(store.open_run(audit_id, state.owner()).folder)
    audit.refresh()
    return audit


@st.cache_resource(show_spinner="Opening the example")
def _example(name: str) -> Audit:
    return Audit.open(RECORDED / f"{name}.piiaudit")


@st.cache_resource(max_entries=6, show_spinner="Opening the audit")
def _saved(folder: Path) -> Audit:
    return Audit.of(Run(folder))


def key_of(audit: Audit) -> str:
    """Starts the keys of choices that belong to one audit."""
    return audit.source.id if isinstance(audit.source, Run) else EXAMPLE_FIX if audit.header.proof else EXAMPLE


def opening_settings(audit: Audit) -> Settings:
    """As they were when this tab opened the audit, so that another tab's changes do not move this one."""
    key = f"{key_of(audit)}.opened with"
    if state.remembered(key) is None:
        state.remember(key, audit.settings)
    settings: Settings = state.remembered(key)
    return settings


def keep_settings(audit: Audit, settings: Settings) -> None:
    key = f"{key_of(audit)}.settings"
    if settings != state.remembered(key, opening_settings(audit)) and isinstance(audit.source, Run):
        audit.source.put(SETTINGS, settings)
    state.remember(key, settings)


def review_of(audit: Audit, settings: Settings) -> Review:
    return _review(id(audit), audit.serial, audit.complete, settings.model_dump_json(), audit, settings)


@st.cache_resource(max_entries=8, show_spinner=False)
def _review(identity: int, serial: int, complete: bool, spelled: str, _audit: Audit, _settings: Settings) -> Review:
    """The first four arguments are the cache's key."""
    return Review(_audit, _settings)
