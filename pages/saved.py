import streamlit as st

from piiaudit.engine import cleanup, store, uploads
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError
from piiaudit.studies.names import audit_file
from piiaudit.studies.names.results.audit import Audit
from piiaudit.studies.names.ui import current
from piiaudit.studies.registry import study_of
from piiaudit.ui import running, state, widgets
from piiaudit.views.wording import count

SHOWN = 50

st.title("Saved audits", anchor=False)
runs, broken = store.survey(state.owner())
widgets.finding(f"You have {count(len(runs), 'saved run')}." if runs else "You have no saved audit yet.")


def delete_button(run: Run) -> None:
    with st.popover("Delete", key=f"delete {run.id}"):
        st.write("This also removes the cached texts and uploads that no other audit uses. It cannot be undone.")
        if st.button("Delete for good", key=f"confirm {run.id}"):
            cleanup.delete(run)
            st.rerun()


for run, problem in broken:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.error(widgets.escape(problem))
        delete_button(run)

labels = running.run_labels(runs)
everything = len(runs) <= SHOWN or st.toggle(f"Show all {len(runs):,}")
for run in runs if everything else runs[:SHOWN]:
    left, right = st.container(border=True).columns([3, 1], vertical_alignment="center")
    state_now = "opened from a file" if run.imported else run.status().state
    about = " · ".join([*(masker.title for masker in run.maskers()), count(run.size, "text"), state_now])
    left.markdown(f"**{widgets.escape(labels[run.id])}**  \n{widgets.escape(about)}")
    with right.container(horizontal=True, horizontal_alignment="right"):
        if st.button("Open", key=f"open {run.id}"):
            state.remember(f"saved.{run.kind}", run.id)
            st.switch_page(f"pages/{study_of(run).page}.py")
        delete_button(run)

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

if files := uploads.stored(state.owner()):
    st.header("Uploaded files", anchor=False)
    st.caption(f"{count(len(files), 'uploaded or pasted file')} kept for Set up. Saved audits open without them.")
    if st.button("Delete the uploaded files"):
        uploads.discard_all(state.owner())
        st.rerun()
