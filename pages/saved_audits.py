from pathlib import Path

import streamlit as st

from piiaudit.audit import audit_file
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.stored import SETTINGS
from piiaudit.audit.study import STUDY
from piiaudit.audit.ui import current_audit
from piiaudit.audit.ui.verdict_panel import badged
from piiaudit.audit.views import setup_facts
from piiaudit.decisions import files, verification, wording
from piiaudit.decisions.ui import history
from piiaudit.engine import store, stored, uploads
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError
from piiaudit.presentation.wording import count
from piiaudit.study_registry import study_of
from piiaudit.ui import errors, navigation, saved_list, state, widgets

SHOWN = 20


def about(run: Run) -> saved_list.About:
    if run.kind != STUDY.kind:
        plan = run.get(stored.PLAN)
        plain = {key: value for key, value in plan.get("setup", plan).items() if isinstance(value, int | float)}
        return "", {key: f"{key.replace('_', ' ')} {value}" for key, value in plain.items()}
    status = run.status()
    return ("", {}) if status.active else audit_about(run.folder, status.heartbeat, repr(run.get(SETTINGS)))


@st.cache_data(max_entries=500, show_spinner=False)
def audit_about(folder: Path, ended: float, settings: str) -> saved_list.About:
    results = AuditResults(Audit.of(Run(folder)))
    return "  \n".join(badged(masker) for masker in results.maskers), setup_facts.facts(results)


def open_run(run: Run) -> None:
    state.remember(f"saved.{run.kind}", run.id)
    state.forget(f"{run.kind}.new")
    st.switch_page(navigation.path(study_of(run).page))


st.title("Saved audits", anchor=False)
runs, broken = store.survey(state.owner())
widgets.finding(f"You have {count(len(runs), 'saved run')}." if runs else "You have no saved audit yet.")

for run, problem in broken:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.error(widgets.escape(problem))
        saved_list.delete_button(run)
everything = len(runs) <= SHOWN or st.toggle(f"Show all {len(runs):,}")
list_place = st.container()

st.header("Recorded decisions", anchor=False)
entries, unreadable = files.entries(state.owner())
for fault in unreadable:
    st.error(widgets.escape(fault))
for entry in reversed(entries):
    title = widgets.escape(wording.headline(entry.decision))
    if (panel := st.expander(title, key=f"decision {entry.path.name}", on_change="rerun")).open:
        with panel:
            history.show_entry(entry)
if filed := state.persisted_upload("Check a filed record", "saved.record", ["html", "htm"]):
    with errors.shown_in_place():
        history.show_checked(verification.check(filed))
        st.caption(wording.NO_SIGNATURE)

st.header("Open a colleague's audit", anchor=False)
st.caption("An audit file holds results only: opening it runs no masker, and needs no model or credentials.")
if path := state.persisted_upload("Audit file", "saved.upload", ["piiaudit"]):
    try:
        with st.spinner("Checking the file"):
            checked = Audit.open(path).source
            assert isinstance(checked, audit_file.AuditFile)
            opened = audit_file.save(checked, state.owner())
    except AuditError as error:
        st.error(widgets.escape(error))
    else:
        state.drop_draft("saved.upload")
        current_audit.show(opened)

if stored_files := uploads.stored(state.owner()):
    st.header("Uploaded files", anchor=False)
    st.caption(
        f"{count(len(stored_files), 'uploaded or pasted file')} kept for Set up. Saved audits open without them."
    )
    if st.button("Delete the uploaded files"):
        uploads.discard_all(state.owner())
        st.rerun()

navigation.next_step("set_up", "Set up an audit")
with list_place:
    saved_list.saved_list(runs if everything else runs[:SHOWN], about, open_run)
