"""The audit that the pages show, and the settings it is shown with."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import streamlit as st

from piiaudit import paths
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import Settings
from piiaudit.audit.stored import MEETING_NOTES, SETTINGS
from piiaudit.audit.study import STUDY
from piiaudit.engine import attachments, store
from piiaudit.engine.store import Run
from piiaudit.engine.stored import MASKER_NAMES, StoreKey
from piiaudit.errors import AuditError
from piiaudit.ui import running, state

EXAMPLE = "example"
EXAMPLE_FIX = "example-fix"
RECORDED_FOLDER = paths.BUILT_IN / "recorded"
# The key under which the open audit's id is remembered.
OPEN_AUDIT_KEY = f"saved.{STUDY.kind}"

T = TypeVar("T")


def audit_labels() -> dict[str, str]:
    """Return the labels of the visitor's audits by id, newest first, then the recorded example and its fix."""
    saved = running.run_labels(store.list_runs(state.owner(), STUDY.kind))
    return saved | {
        EXAMPLE: "Example: US Census first names, recorded",
        EXAMPLE_FIX: "Example: its fix, on fresh names, recorded",
    }


def chosen_id() -> str:
    """Return the id of the audit that is open in this tab. The page ends here if its address names an unknown one."""
    labels = audit_labels()
    running.refuse_unknown_address("audit", labels, "Show another audit")
    state.take_from_address(OPEN_AUDIT_KEY, "audit")
    audit_id = str(state.remembered(OPEN_AUDIT_KEY, EXAMPLE))
    return audit_id if audit_id in labels else EXAMPLE


def show(run: Run) -> None:
    """Open a saved audit on the Verdict page."""
    state.remember(OPEN_AUDIT_KEY, run.id)
    st.switch_page("pages/verdict.py")


def load(audit_id: str) -> Audit:
    """Return an example or one of the visitor's audits, with all the answers that its run has so far."""
    if audit_id in (EXAMPLE, EXAMPLE_FIX):
        return _open_example("default" if audit_id == EXAMPLE else "fixed")
    audit = _open_saved(store.open_run(audit_id, state.owner()).folder)
    audit.refresh()
    return audit


@st.cache_resource(show_spinner="Opening the example")
def _open_example(name: str) -> Audit:
    return Audit.open(RECORDED_FOLDER / f"{name}.piiaudit")


@st.cache_resource(max_entries=6, show_spinner="Opening the audit")
def _open_saved(folder: Path) -> Audit:
    return Audit.of(Run(folder))


def with_text(audit: Audit) -> Audit:
    """Return an audit from which to read text. One that came without it gets it from the visitor's saved original."""
    if not audit.templates.text_withheld:
        return audit
    # The text must go when the original is deleted, so the saved audits are part of the key.
    saved = tuple(run.id for run in store.list_runs(state.owner(), STUDY.kind))
    return _with_saved_text((state.owner(), key_of(audit), saved), audit)


@st.cache_resource(max_entries=2, ttl=600, show_spinner="Looking for the messages' text")
def _with_saved_text(cache_key: tuple[object, ...], _audit: Audit) -> Audit:
    return _audit.with_saved_text(state.owner())


def key_of(audit: Audit) -> str:
    """Return an audit's id in the app, which also starts the keys of the choices that belong to it."""
    if isinstance(audit.source, Run):
        return audit.source.id
    return EXAMPLE_FIX if audit.header.validation else EXAMPLE


def saved_value(audit: Audit, slot: StoreKey[T], from_header: T) -> T:
    """Return what the reviewers have stored with an audit. A saved audit's header has it already; an example's not."""
    if isinstance(audit.source, Run):
        return from_header
    example_store = _example_store(audit)
    if not example_store.folder.is_dir():
        return from_header
    return example_store.get(slot) or from_header


def stored_notes(audit_id: str) -> str:
    """Return an audit's own notes as they are stored at this moment, which may be newer than its header's."""
    if audit_id in (EXAMPLE, EXAMPLE_FIX):
        return saved_value(load(audit_id), MEETING_NOTES, "")
    return store.open_run(audit_id, state.owner()).get(MEETING_NOTES)


def save_value(audit: Audit, slot: StoreKey[T], value: T) -> None:
    """Store something of the reviewers' with an audit, such as its settings or notes."""
    if isinstance(audit.source, Run):
        audit.source.put(slot, value)
        return
    example_store = _example_store(audit)
    if not example_store.folder.is_dir():
        Run.create(example_store.folder)
    example_store.put(slot, value)


def _example_store(audit: Audit) -> Run:
    """All visitors share an example, so each has a store of their own for it."""
    return Run(store.owner_folder("examples", state.owner()) / key_of(audit))


def settings_of(audit: Audit) -> Settings:
    """Return an audit's stored settings. No tab has its own, so that none undoes what another has set."""
    return saved_value(audit, SETTINGS, audit.settings) or audit.settings


def masker_names_of(audit: Audit) -> dict[int, str]:
    """Return the names that the user has given an audit's maskers."""
    return saved_value(audit, MASKER_NAMES, audit.header.masker_names)


def runnable_spec(audit: Audit, spec: str) -> str | None:
    """Return the spec that runs one of an audit's maskers again. A colleague's maskers are never run, and get None."""
    run = audit.source
    if not isinstance(run, Run):  # an example, whose fix comes without its model
        return None if audit.header.validation else spec
    with suppress(AuditError):
        if not run.imported:
            return attachments.spec_with_own_copies(run, spec)
    return None


def results_by_id(audit_id: str) -> AuditResults:
    """Return an audit's results under its stored settings."""
    audit = load(audit_id)
    return results_of(audit, settings_of(audit))


def results_of(audit: Audit, settings: Settings) -> AuditResults:
    """Return an audit's results under some settings. They are cached until its run has more answers."""
    names = masker_names_of(audit)
    cache_key = (id(audit), audit.serial, audit.complete, audit.header.name, settings.model_dump_json())
    return _cached_results(cache_key, names, audit, settings)


@st.cache_resource(max_entries=8, show_spinner=False)
def _cached_results(
    cache_key: tuple[object, ...], masker_names: dict[int, str], _audit: Audit, _settings: Settings
) -> AuditResults:
    has_these_names = _audit.header.masker_names == masker_names  # all visitors share an example's header
    return AuditResults(_audit if has_these_names else _audit.with_masker_names(masker_names), _settings)
