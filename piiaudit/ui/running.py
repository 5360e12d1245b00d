"""Starting a run, watching it, and picking a saved one."""

import time
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence

import streamlit as st

from piiaudit.engine import jobs, store, stored
from piiaudit.engine.preflight import preflight
from piiaudit.engine.store import Run
from piiaudit.engine.stored import Status
from piiaudit.errors import AuditError
from piiaudit.maskers.permissions import check_allowed
from piiaudit.maskers.redacted import is_release
from piiaudit.maskers.registry import build_masker
from piiaudit.presentation.costs import describe_remote_estimate
from piiaudit.presentation.masker_names import names_in_run, plain_masker_names, with_short_names
from piiaudit.presentation.run_notes import reuse_note
from piiaudit.presentation.wording import count
from piiaudit.ui import download_dialog, navigation, state
from piiaudit.ui.widgets import escape, finding

_POLL_SECONDS = 0.5
_REDRAW_SECONDS = 2.0


def check_maskers(specs: Iterable[str]) -> None:
    """Raise an error for a masker that this user may not run on this server."""
    for spec in specs:
        check_allowed(spec, state.is_shared(), state.upload_folder())


def ask_consent(
    key: str, maskers: Sequence[str], texts: Callable[[], Iterable[str]], risk: str = "", *, agreement: str = ""
) -> bool:
    """Say what a remote run will take, and return whether the user agrees. Local maskers need no consent.

    `risk` says why the texts may hold real people. `agreement` takes the place of the usual words of consent.
    """
    check_maskers(maskers)
    checks = preflight(maskers, texts)
    for warning in checks.warnings:
        st.warning(escape(plain_masker_names(warning)))
    if not checks.remote:
        return True
    paragraphs = [describe_remote_estimate(title, estimate) for title, estimate in checks.remote]
    label = "I agree to send these texts"
    if risk:
        paragraphs.append(risk)
        label += ", although they may hold real people's names"
    st.warning("\n\n".join(map(escape, paragraphs)), icon=":material/cloud_upload:")
    # The estimate is part of the key, so that a changed run is asked about again.
    return st.checkbox(escape(agreement) or label, key=f"{key}.consent {hash((*paragraphs, agreement))}")


def start_button(
    label: str,
    key: str,
    maskers: Sequence[str],
    texts: Callable[[], Iterable[str]],
    create: Callable[[], Run],
    risk: str = "",
    *,
    agreement: str = "",
) -> Run | None:
    """Draw the button that starts a run, with the questions that come first. Return the run that a click started."""
    ready = bool(maskers) and ask_consent(key, maskers, texts, risk, agreement=agreement)
    reuse = _ask_about_reuse(key, maskers)
    if not st.button(label, key=key, type="primary", icon=":material/play_arrow:", disabled=not ready):
        return None
    run = create()
    run.put(stored.RUN_OPTIONS, stored.RunOptions(reuse=reuse))
    jobs.start(run)
    state.remember(f"saved.{run.kind}", run.id)
    return run


def _ask_about_reuse(key: str, maskers: Sequence[str]) -> bool:
    """Ask whether earlier answers may be used again, unless every masker always gives the same ones."""
    if all(is_release(spec) or build_masker(spec).traits.pinned for spec in maskers):
        return False
    return st.toggle(
        "Reuse earlier answers, to save money",
        key=f"{key}.reuse",
        help="A service is asked afresh in every audit, since it can change or fail without notice. With this on, "
        "texts that it has answered for you before are not sent again, and the results say so.",
    )


def status_panel(run: Run, status: Status | None = None) -> None:
    """Show a run's progress, or what kept it from finishing.

    `status` is the one that the page is drawn from. The page is drawn again when the run has moved on.
    """
    status = status or run.status()
    if status.active:
        _watch(run, status, time.monotonic())
        return
    maskers, names = run.maskers(), names_in_run(run)
    for note in status.notes:
        st.info(escape(with_short_names(note, maskers, names)))
    for masker in maskers:
        if warning := reuse_note(masker):
            st.warning(escape(with_short_names(warning, maskers, names)), icon=":material/history:")
    if status.state != "done" or status.failed:
        _offer_to_resume(run, status)


def _offer_to_resume(run: Run, status: Status) -> None:
    if status.state == "done":
        message = f"The masker failed on {count(status.failed, 'text')}. {status.trouble}"
        action = "Try them again"
    else:
        message = status.message or "This run has not started."
        action = "Resume"
    show = st.error if status.state == "failed" else st.warning
    with st.container(horizontal=True, vertical_alignment="center"):
        show(escape(plain_masker_names(message)))
        if not run.imported and st.button(action, key=f"resume {run.id}", icon=":material/play_arrow:"):
            check_maskers(masker.spec for masker in run.maskers())
            jobs.start(run)
            st.rerun()


@st.fragment(run_every=_POLL_SECONDS)
def _watch(run: Run, drawn: Status, drawn_at: float) -> None:
    """Draw the progress of a run. `drawn` is the status that the page shows, since the time `drawn_at`."""
    try:
        status = run.status()
    except AuditError:
        st.rerun()  # the whole page says what is wrong
    # The first results are shown at once; after that the page holds still long enough to be read and clicked.
    pause = _REDRAW_SECONDS if drawn.done else _POLL_SECONDS / 2
    has_news = status.done != drawn.done and time.monotonic() - drawn_at > pause
    if (has_news or not status.active) and not download_dialog.is_open():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(status.fraction or 0.0, 1.0), escape(plain_masker_names(status.message)))
        # Not plain "Stop": Streamlit shows a button of that name, which only stops drawing the page.
        st.button("Stop the run", key=f"stop {run.id}", icon=":material/stop:", on_click=jobs.stop, args=(run,))
    if status.failed:
        st.warning(escape(f"{count(status.failed, 'text')} failed so far. {status.trouble}"))


def run_labels(runs: Sequence[Run]) -> dict[str, str]:
    """Return a label for each run, by its id.

    No two are alike, because a select box knows its choice by the label and would switch to the twin.
    """
    labels = {run.id: _run_label(run) for run in runs}
    uses = Counter(labels.values())
    return {run_id: f"{label} · {run_id[-6:]}" if uses[label] > 1 else label for run_id, label in labels.items()}


def _run_label(run: Run) -> str:
    parts = [run.title]
    if not run.get(stored.NAME):
        first, *others = names_in_run(run)
        parts.append(f"{first} and {len(others)} more" if others else first)
    parts.append(f"{run.created.astimezone():%d %b %H:%M:%S}")
    return " · ".join(parts)


def refuse_unknown_address(parameter: str, known: Container[str], way_out: str) -> None:
    """End the page if its address names a run that the visitor does not have, so that no other is taken for it."""
    wanted = st.query_params.get(parameter)
    if wanted is None or wanted in known:
        return
    finding("The audit in this address is not among your saved audits.")
    st.markdown(
        "It may have been deleted, or be saved on another computer or for another user. To see a colleague's audit, "
        "ask for its audit file, and open that under Saved audits."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(way_out, on_click=st.query_params.clear)
        st.page_link(navigation.path("saved_audits"), label="Saved audits", icon=":material/arrow_forward:")
    st.stop()


def pick_saved(kind: str) -> Run | None:
    """Draw a list of the user's saved runs of one kind, and return the chosen one, or None if there is none."""
    runs = {run.id: run for run in store.list_runs(state.owner(), kind)}
    refuse_unknown_address("run", runs, "Leave this address")
    if not runs:
        return None
    state.take_from_address(f"saved.{kind}", "run")
    chosen = state.persisted_widget(
        st.selectbox,
        "Saved run",
        key=f"saved.{kind}",
        default=next(iter(runs)),
        options=runs,
        format_func=run_labels(list(runs.values())).get,
    )
    state.put_in_address("run", chosen)
    return runs[chosen]
