from pathlib import Path

import streamlit as st

from piiaudit.engine import store, stored, uploads
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError
from piiaudit.studies.names import audit_file
from piiaudit.studies.names.decisions import checking, files, wording
from piiaudit.studies.names.results.audit import Audit
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.stored import SETTINGS
from piiaudit.studies.names.study import STUDY
from piiaudit.studies.names.ui import current, decision_list
from piiaudit.studies.names.ui.verdict_panel import badged
from piiaudit.studies.names.views import differences
from piiaudit.studies.registry import study_of
from piiaudit.ui import faults, saved_list, state, steps, widgets
from piiaudit.views.wording import count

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
    review = Review(Audit.of(Run(folder)))
    return "  \n".join(badged(review, masker) for masker in review.maskers), differences.facts(review)


def open_run(run: Run) -> None:
    state.remember(f"saved.{run.kind}", run.id)
    state.forget(f"{run.kind}.new")
    st.switch_page(steps.path(study_of(run).page))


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
            decision_list.show_entry(entry)
if filed := state.kept_upload("Check a filed record", "saved.record", ["html", "htm"]):
    with faults.in_place():
        decision_list.show_checked(checking.check(filed))
        st.caption(wording.NO_SIGNATURE)

st.header("Open a colleague's audit", anchor=False)
st.caption("An audit file holds results only: opening it runs no masker, and needs no model or credentials.")
if path := state.kept_upload("Audit file", "saved.upload", ["piiaudit"]):
    try:
        with st.spinner("Checking the file"):
            checked = Audit.open(path).source
            assert isinstance(checked, audit_file.AuditFile)
            opened = audit_file.save(checked, state.owner())
    except AuditError as error:
        st.error(widgets.escape(error))
    else:
        state.drop_draft("saved.upload")
        current.show(opened)

if stored_files := uploads.stored(state.owner()):
    st.header("Uploaded files", anchor=False)
    st.caption(
        f"{count(len(stored_files), 'uploaded or pasted file')} kept for Set up. Saved audits open without them."
    )
    if st.button("Delete the uploaded files"):
        uploads.discard_all(state.owner())
        st.rerun()

steps.next_step("set_up", "Set up an audit")
with list_place:
    saved_list.saved_list(runs if everything else runs[:SHOWN], about, open_run)
