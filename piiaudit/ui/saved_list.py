"""The list of saved runs."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from piiaudit.engine import cleanup, stored
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.wording import count
from piiaudit.ui import widgets

# A run's verdicts as Markdown, and what it may differ in from others.
About = tuple[str, Mapping[str, str]]
# These differ whenever anything else does, so they are a last resort.
_HASHES = ("names", "templates", "versions")
NAME_LENGTH = 80


def saved_list(runs: Sequence[Run], about: Callable[[Run], About], open_run: Callable[[Run], None]) -> None:
    """The list is drawn first, because verdicts take a while to work out."""
    places = {run.id: _row(run, open_run) for run in runs}
    facts: dict[str, dict[str, str]] = {}
    for run in runs:
        try:
            verdicts, own = about(run)
        except AuditError as error:
            places[run.id].error(widgets.escape(error))
            continue
        titles = [plain(masker.title) for masker in run.maskers()]
        places[run.id].markdown(verdicts or widgets.escape(" · ".join(titles)))
        facts[run.id] = {"maskers": " ".join(titles), **own}
    for run in (run for run in runs if run.id in facts):
        alike = [facts[other.id] for other in runs if other.id in facts and other.head.title == run.head.title]
        if apart := what_sets_apart(facts[run.id], alike):
            places[run.id].caption(widgets.escape(apart))


def what_sets_apart(own: Mapping[str, str], alike: Sequence[Mapping[str, str]]) -> str:
    """`alike` are all those with its title, itself included. The maskers are shown anyway."""
    if len(alike) < 2:
        return ""
    differing = [key for key in own if key not in _HASHES and any(other.get(key) != own[key] for other in alike)]
    twins = [other for other in alike if all(other.get(key) == own[key] for key in differing)]
    differing += [key for key in _HASHES if key in own and any(other.get(key) != own[key] for other in twins)]
    said = [own[key] if key != "maskers" else "its maskers" for key in differing]
    repeat = sum(other == own for other in alike) > 1
    return " ".join([f"Sets it apart: {'; '.join(said)}."] * bool(said) + ["Another has the same set-up."] * repeat)


def _row(run: Run, open_run: Callable[[Run], None]) -> DeltaGenerator:
    left, right = st.container(border=True).columns([5, 3], vertical_alignment="center")
    state_now = "opened from a file" if run.imported else run.status().state
    about = [run.head.title] * (run.title != run.head.title)
    about += [f"{run.created.astimezone():%d %b %Y, %H:%M}", count(run.size, "text"), state_now]
    place = left.container(gap="xsmall")
    place.markdown(f"**{widgets.escape(run.title)}**  \n:small[{widgets.escape(' · '.join(about))}]")
    with right.container(horizontal=True, horizontal_alignment="right"):
        if st.button("Open", key=f"open {run.id}"):
            open_run(run)
        with st.popover("Rename", key=f"rename {run.id}"):
            key = f"name of {run.id}"
            st.text_input(
                "Its name",
                run.get(stored.NAME),
                NAME_LENGTH,
                key,
                on_change=lambda: run.put(stored.NAME, " ".join(st.session_state[key].split())),
            )
        delete_button(run)
    return place


def delete_button(run: Run) -> None:
    with st.popover("Delete", key=f"delete {run.id}"):
        st.write(
            "This also removes the cached texts and uploads that no other audit uses. It cannot be undone. Recorded "
            "decisions stay."
        )
        if st.button("Delete for good", key=f"confirm {run.id}"):
            cleanup.delete(run)
            st.rerun()
