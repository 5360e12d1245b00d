"""The audit that the pages show, and the settings it is shown with."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import streamlit as st

from piiaudit import paths
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import Settings
from piiaudit.audit.stored import SETTINGS
from piiaudit.audit.study import STUDY
from piiaudit.engine import attachments, store
from piiaudit.engine.store import Run
from piiaudit.engine.stored import StoreKey
from piiaudit.errors import AuditError
from piiaudit.ui import running, state

EXAMPLE, EXAMPLE_FIX = "example", "example-fix"
RECORDED = paths.BUILT_IN / "recorded"
CHOICE = f"saved.{STUDY.kind}"

T = TypeVar("T")


def choices() -> dict[str, str]:
    """The visitor's audits by id, newest first, then the recorded example and its fix."""
    saved = running.run_labels(store.list_runs(state.owner(), STUDY.kind))
    return saved | {
        EXAMPLE: "Example: US Census first names, recorded",
        EXAMPLE_FIX: "Example: its fix, on fresh names, recorded",
    }


def chosen_id() -> str:
    state.take_from_address(CHOICE, "audit")
    return str(state.remembered(CHOICE, EXAMPLE))


def show(run: Run) -> None:
    state.remember(CHOICE, run.id)
    st.switch_page("pages/verdict.py")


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
    return audit.source.id if isinstance(audit.source, Run) else EXAMPLE_FIX if audit.header.validation else EXAMPLE


def saved_value(audit: Audit, slot: StoreKey[T], otherwise: T) -> T:
    """What the reviewers have stored with an audit. `otherwise` is what its header says."""
    kept = _kept_with(audit)
    return otherwise if kept is audit.source or not kept.folder.is_dir() else kept.get(slot) or otherwise


def save_value(audit: Audit, slot: StoreKey[T], value: T) -> None:
    kept = _kept_with(audit)
    if kept is not audit.source and not kept.folder.is_dir():
        Run.create(kept.folder)
    kept.put(slot, value)


def _kept_with(audit: Audit) -> Run:
    """All visitors share an example, so each has a store of their own for it."""
    source = audit.source
    return source if isinstance(source, Run) else Run(store.owner_folder("examples", state.owner()) / key_of(audit))


def settings_of(audit: Audit) -> Settings:
    """The stored ones are the only ones, so that no tab undoes what another has set."""
    return saved_value(audit, SETTINGS, audit.settings) or audit.settings


def runnable(audit: Audit, spec: str) -> str | None:
    """None for the maskers of a colleague's audit, which are never run."""
    if not isinstance(run := audit.source, Run):  # the example
        return spec
    with suppress(AuditError):
        return None if run.imported else attachments.runnable(run, spec)
    return None


def results_by_id(audit_id: str) -> AuditResults:
    audit = load(audit_id)
    return results_of(audit, settings_of(audit))


def results_of(audit: Audit, settings: Settings) -> AuditResults:
    return _review(id(audit), audit.serial, audit.complete, settings.model_dump_json(), audit, settings)


@st.cache_resource(max_entries=8, show_spinner=False)
def _review(
    identity: int, serial: int, complete: bool, spelled: str, _audit: Audit, _settings: Settings
) -> AuditResults:
    """The first four arguments are the cache's key."""
    return AuditResults(_audit, _settings)
