"""The page “Saved audits” shows the user's runs, recorded decisions and uploads, and colleagues' files."""

from functools import partial
from pathlib import Path

import streamlit as st

from piiaudit.audit import audit_file
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.stored import ADDS_TO, SETTINGS
from piiaudit.audit.study import STUDY
from piiaudit.audit.ui import current_audit
from piiaudit.audit.ui.verdict_panel import badged_title
from piiaudit.audit.views import exposure, setup_facts
from piiaudit.decisions import files, verification, wording
from piiaudit.decisions.ui import history
from piiaudit.engine import store, stored, uploads
from piiaudit.engine.store import Run
from piiaudit.engine.study import TRAINING
from piiaudit.errors import AuditError
from piiaudit.fix.ui import related_audits
from piiaudit.presentation.wording import count
from piiaudit.study_registry import study_of
from piiaudit.ui import errors, navigation, saved_list, state, widgets
from piiaudit.ui.confirmation import confirmed_button

RUNS_SHOWN = 20


def describe(run: Run) -> saved_list.RunDescription:
    """Return a run's verdicts, if it has any, and the facts in which it may differ from other runs."""
    if run.kind != STUDY.kind:
        plan = run.get(stored.PLAN)
        numbers = {key: value for key, value in plan.get("setup", plan).items() if isinstance(value, int | float)}
        return "", {key: f"{key.replace('_', ' ')} {value}" for key, value in numbers.items()}
    status = run.status()
    if status.active:
        return "", {}
    return describe_audit(run.folder, status.heartbeat, repr((run.get(SETTINGS), run.get(stored.MASKER_NAMES))))


@st.cache_data(max_entries=500, show_spinner=False)
def describe_audit(folder: Path, ended: float, choices: str) -> saved_list.RunDescription:
    """Describe a finished audit. The last two arguments are for the cache's key."""
    results = AuditResults(Audit.of(Run(folder)))
    return "  \n".join(map(verdict_line, results.maskers)), setup_facts.facts(results)


def verdict_line(masker: MaskerResults) -> str:
    """Return a masker's badge and title, and for real messages how many people are still named."""
    if masker.results.as_written and masker.outcomes().scored.any():
        return f"{badged_title(masker)}: {exposure.how_many(masker)}"
    return badged_title(masker)


def open_run(run: Run) -> None:
    """Go to the page that shows this kind of run."""
    state.remember(f"saved.{run.kind}", run.id)
    state.forget(f"{run.kind}.new")
    if run.kind == TRAINING:  # it shows on the Fix page of its audit
        audit_key = related_audits.key_of_audit_id(run.get(ADDS_TO))
        if audit_key is None:
            st.toast("The audit that this model was trained for is no longer saved.")
            return
        state.remember(current_audit.OPEN_AUDIT_KEY, audit_key)
    st.switch_page(navigation.path(study_of(run).page))


st.title("Saved audits", anchor=False)
runs, broken = store.list_runs_and_damaged(state.owner())
widgets.finding(f"You have {count(len(runs), 'saved audit')}." if runs else "You have no saved audit yet.")

for run, problem in broken:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.error(widgets.escape(problem))
        saved_list.delete_button(run)
show_all = len(runs) <= RUNS_SHOWN or st.toggle(f"Show all {len(runs):,}")
list_area = st.container()

st.header("Recorded decisions", anchor=False)
entries, unreadable = files.list_decisions(state.owner())
for message in unreadable:
    st.error(widgets.escape(message))
for entry in reversed(entries):
    title = widgets.escape(wording.headline(entry.decision))
    panel = st.expander(title, key=f"decision {entry.path.name}", on_change="rerun")
    if panel.open:
        with panel:
            history.show_entry(entry)
if record_path := state.persisted_upload("Check a filed record", "saved.record", ["html", "htm"]):
    with errors.shown_in_place():
        history.show_verification(verification.verify_record(record_path))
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
    confirmed_button(
        "Delete the uploaded files",
        "This removes them from Set up in every tab, and you would have to upload them again. It cannot be undone.",
        "Delete them for good",
        key="uploads",
        action=partial(uploads.discard_all, state.owner()),
    )

navigation.next_step("set_up", "Set up an audit")
with list_area:
    saved_list.saved_list(runs if show_all else runs[:RUNS_SHOWN], describe, open_run)
