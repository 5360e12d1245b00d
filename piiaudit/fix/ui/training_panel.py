"""The panel that offers to train a model, and that takes a finished one into the search."""

from functools import partial

import streamlit as st

from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.ui import page_frame
from piiaudit.audit.views.trained_model import MAY_REMEMBER
from piiaudit.engine import jobs, store
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError
from piiaudit.fix import training_steps
from piiaudit.fix.available_maskers import AvailableMasker
from piiaudit.fix.session import FixSession, SearchInputs
from piiaudit.fix.training import job
from piiaudit.fix.training_steps import TrainingOptions
from piiaudit.fix.ui.comparison import chosen_to_compare_with
from piiaudit.ui import errors, running, state, widgets

_LABELLED_TYPES = ["conll", "iob2", "tsv", "txt", "json", "jsonl"]


def with_finished_model(session: FixSession, run: Run | None) -> FixSession:
    """Return the session with the run's model, if that is ready."""
    if run is None or run.status().state != "done":
        return session
    return session.with_model(_cached_masker(run.id, id(session.audit), session.audit, run.owner))


@st.cache_resource(max_entries=3, show_spinner="Reading the trained model's answers")
def _cached_masker(run_id: str, audit_identity: int, _audit: Audit, owner: str) -> AvailableMasker:
    return training_steps.trained_masker(store.open_run(run_id, owner), _audit)


def offer_training(session: FixSession, inputs: SearchInputs, latest: Run | None, *, has_model: bool = False) -> None:
    """Explain training, and draw the button that starts it, or say why it cannot be done here.

    `has_model` says that a trained model is in the search already.
    """
    if has_model:
        st.markdown("**Train again from a larger model**, such as `google-bert/bert-base-cased`, under Options.")
    else:
        st.markdown(
            "**Train a model** on your kind of text, with names from every group. It takes five to ten minutes on this "
            "computer, and then joins the search."
        )
    if latest:
        running.status_panel(latest)
        if latest.status().active:
            return
    if state.is_shared():
        st.caption("A shared server does not train. Use piiaudit on your own computer, or `piiaudit fix --train`.")
        return
    try:
        job.check_installed()
    except AuditError as error:
        st.info(widgets.escape(f"{error} Then start the app again."))
        return
    if session.audit.plan.as_written or session.audit.templates.from_messages:
        st.caption(MAY_REMEMBER)
    key = page_frame.key(session.results, "fix.train")
    with st.container(horizontal=True):
        is_clicked = st.button(
            "Train a model", key=key, type="secondary" if has_model else "primary", icon=":material/model_training:"
        )
        with st.popover("Options"):
            options = _ask_for_options(session, key)
    if is_clicked:
        with errors.shown_in_place():
            _start(session, inputs, options)
            st.rerun()


def _ask_for_options(session: FixSession, key: str) -> TrainingOptions:
    base = state.persisted_widget(
        partial(st.text_input, placeholder=training_steps.default_base(session.audit.plan)),
        "The Hugging Face model to start from",
        key=f"{key}.base",
        default="",
        help="Its name or folder. It is downloaded once. A larger model takes longer to train and to run.",
    )
    real_text = state.persisted_upload("Real text with marked names, to test it on", f"{key}.text", _LABELLED_TYPES)
    st.caption("Without a file, a model for English is tested on public text. Your file is never learned from.")
    return TrainingOptions(base=base.strip() or None, real_text=real_text)


def _start(session: FixSession, inputs: SearchInputs, options: TrainingOptions) -> None:
    before = chosen_to_compare_with(session.results) or session.masker_to_compare_with()
    with st.spinner("Setting names and texts aside for the validation"):
        holdout = session.make_holdout(inputs, for_training=True)
        run = training_steps.save_training(session, training_steps.plan_training(session, holdout, options, before))
    jobs.start(run)
