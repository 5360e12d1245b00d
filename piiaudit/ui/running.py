"""Starting a run, watching it, and picking a saved one."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import streamlit as st

from piiaudit.engine import jobs, store, stored
from piiaudit.engine.preflight import preflight
from piiaudit.engine.store import Run
from piiaudit.engine.stored import Status
from piiaudit.errors import AuditError
from piiaudit.maskers.permissions import check_allowed
from piiaudit.maskers.registry import build_masker
from piiaudit.presentation.costs import describe
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.run_notes import reuse_note
from piiaudit.presentation.wording import count
from piiaudit.ui import state
from piiaudit.ui.widgets import escape

_POLL_SECONDS = 0.5
_REDRAW_SECONDS = 2.0


def check_maskers(specs: Iterable[str]) -> None:
    for spec in specs:
        check_allowed(spec, state.is_shared(), state.upload_folder())


def consent(key: str, maskers: Sequence[str], texts: Callable[[], Iterable[str]], risk: str = "") -> bool:
    """Say what a remote run will take. True once the user agrees, or when no text leaves the machine.

    `risk` says why the texts may hold real people.
    """
    check_maskers(maskers)
    found = preflight(maskers, texts)
    for warning in found.warnings:
        st.warning(escape(plain(warning)))
    if not found.remote:
        return True
    said = [describe(title, estimate) for title, estimate in found.remote] + [risk] * bool(risk)
    st.warning("\n\n".join(map(escape, said)), icon=":material/cloud_upload:")
    # The estimate is part of the key, so that a changed run is asked about again.
    label = "I agree to send these texts" + ", although they may hold real people's names" * bool(risk)
    return st.checkbox(label, key=f"{key}.consent {hash(tuple(said))}")


def start_button(
    label: str,
    key: str,
    maskers: Sequence[str],
    texts: Callable[[], Iterable[str]],
    create: Callable[[], Run],
    risk: str = "",
) -> Run | None:
    """The run that this click started."""
    ready = bool(maskers) and consent(key, maskers, texts, risk)
    reuse = not all(build_masker(spec).traits.pinned for spec in maskers) and st.toggle(
        "Reuse earlier answers, to save money",
        key=f"{key}.reuse",
        help="A service is asked afresh in every audit, since it can change or fail without notice. With this on, "
        "sentences that it has answered for you before are not sent again, and the results say so.",
    )
    if not st.button(label, key=key, type="primary", icon=":material/play_arrow:", disabled=not ready):
        return None
    run = create()
    run.put(stored.RUN_OPTIONS, stored.RunOptions(reuse=reuse))
    jobs.start(run)
    state.remember(f"saved.{run.kind}", run.id)
    return run


def status_panel(run: Run, status: Status | None = None) -> None:
    """`status` is the one that the page is drawn from; the page is drawn again when the run has moved on."""
    status = status or run.status()
    if status.active:
        _watch(run, status, time.monotonic())
        return
    for note in status.notes:
        st.info(escape(plain(note)))
    for note in filter(None, map(reuse_note, run.maskers())):
        st.warning(escape(note), icon=":material/history:")
    if status.state == "done" and not status.failed:
        return
    if status.state == "done":
        message, action = f"The masker failed on {count(status.failed, 'sentence')}. {status.trouble}", "Try them again"
    else:
        message, action = status.message or "This run has not started.", "Resume"
    with st.container(horizontal=True, vertical_alignment="center"):
        (st.error if status.state == "failed" else st.warning)(escape(plain(message)))
        if not run.imported and st.button(action, key=f"resume {run.id}", icon=":material/play_arrow:"):
            check_maskers(masker.spec for masker in run.maskers())
            jobs.start(run)
            st.rerun()


@st.fragment(run_every=_POLL_SECONDS)
def _watch(run: Run, drawn: Status, drawn_at: float) -> None:
    try:
        status = run.status()
    except AuditError:
        st.rerun()  # the whole page says what is wrong
    waited = time.monotonic() - drawn_at
    # The first results are shown at once; after that the page holds still long enough to be read and clicked.
    moved = status.done != drawn.done and waited > (_REDRAW_SECONDS if drawn.done else _POLL_SECONDS / 2)
    if moved or not status.active:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(status.fraction or 0.0, 1.0), escape(plain(status.message)))
        # Not plain "Stop": Streamlit shows a button of that name, which only stops drawing the page.
        st.button("Stop the run", key=f"stop {run.id}", icon=":material/stop:", on_click=jobs.stop, args=(run,))
    if status.failed:
        st.warning(escape(f"{count(status.failed, 'sentence')} failed so far. {status.trouble}"))


def run_labels(runs: Sequence[Run]) -> dict[str, str]:
    """By id. No two are alike, because a select box knows its choice by the label and would switch to the twin."""

    def label(run: Run) -> str:
        first, *more = (plain(masker.title) for masker in run.maskers())
        maskers = [] if run.get(stored.NAME) else [first + f" and {len(more)} more" * bool(more)]
        return " · ".join([run.title, *maskers, f"{run.created.astimezone():%d %b %H:%M:%S}"])

    labels = {run.id: label(run) for run in runs}
    uses = Counter(labels.values())
    return {run_id: f"{label} · {run_id[-6:]}" if uses[label] > 1 else label for run_id, label in labels.items()}


def pick_saved(kind: str) -> Run | None:
    runs = {run.id: run for run in store.list_runs(state.owner(), kind)}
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
