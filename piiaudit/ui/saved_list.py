"""The list of saved runs, with buttons to open, rename and delete each."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from piiaudit.engine import cleanup, stored
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError
from piiaudit.presentation.masker_names import names_in_run
from piiaudit.presentation.wording import count
from piiaudit.ui import widgets
from piiaudit.ui.confirmation import confirmed_button
from piiaudit.ui.shared_text import SharedText

# A run's verdicts as Markdown, and the facts in which it may differ from other runs.
RunDescription = tuple[str, Mapping[str, str]]
# These mostly differ because something else does, so they are a last resort.
_LAST_RESORTS = ("names", "templates", "versions", "tests")
NAME_LENGTH = 80


def saved_list(runs: Sequence[Run], about: Callable[[Run], RunDescription], open_run: Callable[[Run], None]) -> None:
    """Draw a row for each run. All rows are drawn before any is filled, because verdicts take a while to work out."""
    rows = {run.id: _draw_row(run, open_run) for run in runs}
    facts: dict[str, dict[str, str]] = {}
    for run in runs:
        try:
            verdicts, run_facts = about(run)
        except AuditError as error:
            rows[run.id].error(widgets.escape(error))
            continue
        rows[run.id].markdown(verdicts or widgets.escape(" · ".join(names_in_run(run))))
        facts[run.id] = {"maskers": " ".join(masker.title for masker in run.maskers()), **run_facts}
    readable = [run for run in runs if run.id in facts]
    for run in readable:
        namesakes = [facts[other.id] for other in readable if other.head.title == run.head.title]
        if differences := what_sets_apart(facts[run.id], namesakes):
            rows[run.id].caption(widgets.escape(differences))


def what_sets_apart(facts: Mapping[str, str], namesakes: Sequence[Mapping[str, str]]) -> str:
    """Say how a run differs from `namesakes`, which are the facts of all runs with its title, its own included."""
    if len(namesakes) < 2:
        return ""
    sentences = []
    if keys := _differing_keys(facts, namesakes):
        # The row shows the maskers anyway.
        differences = ["its maskers" if key == "maskers" else facts[key] for key in keys]
        sentences.append(f"Unlike the similar ones, it has: {'; '.join(differences)}.")
    if namesakes.count(facts) > 1:
        sentences.append("Another has the same set-up.")
    return " ".join(sentences)


def _differing_keys(facts: Mapping[str, str], namesakes: Sequence[Mapping[str, str]]) -> list[str]:
    def differs(key: str, others: Sequence[Mapping[str, str]]) -> bool:
        return any(other.get(key) != facts[key] for other in others)

    keys = [key for key in facts if key not in _LAST_RESORTS and differs(key, namesakes)]
    twins = [other for other in namesakes if all(other.get(key) == facts[key] for key in keys)]
    return keys + [key for key in _LAST_RESORTS if key in facts and differs(key, twins)]


def _draw_row(run: Run, open_run: Callable[[Run], None]) -> Any:
    """Draw a run's title and buttons, and return the container for what follows the title."""
    name = SharedText(
        f"name of {run.id}", "the name", partial(run.get, stored.NAME), partial(run.put, stored.NAME), separator=" / "
    )
    row = st.container(border=True)
    left, right = row.columns([5, 3], vertical_alignment="center")
    container = left.container(gap="xsmall")
    container.markdown(f"**{widgets.escape(run.title)}**  \n:small[{widgets.escape(_subtitle(run))}]")
    with right.container(horizontal=True, horizontal_alignment="right"):
        if st.button("Open", key=f"open {run.id}"):
            open_run(run)
        _rename_button(run, name)
        delete_button(run)
    if name.awaits_choice():
        with row:
            name.draw_choice()
    return container


def _subtitle(run: Run) -> str:
    parts = []
    if run.title != run.head.title:
        parts.append(run.head.title)
    parts.append(f"{run.created.astimezone():%d %b %Y, %H:%M}")
    parts.append(count(run.size, "text"))
    parts.append("opened from a file" if run.imported else run.status().state)
    return " · ".join(parts)


def _rename_button(run: Run, name: SharedText) -> None:
    shown = run.get(stored.NAME)
    # With the name in its key, the field never keeps one that another tab has replaced.
    key = f"{name.key} {shown}"

    def rename() -> None:
        name.save(" ".join(st.session_state[key].split()), shown)

    with st.popover("Rename", key=f"rename {run.id}"):
        st.text_input("Its name", shown, max_chars=max(NAME_LENGTH, len(shown)), key=key, on_change=rename)


def delete_button(run: Run) -> None:
    """Draw the button that deletes a run, once the user has confirmed it."""
    confirmed_button(
        "Delete",
        "This also removes the cached texts and uploads that no other audit uses. For real messages, it removes "
        "the audits that Fix made from them too. It cannot be undone. Recorded decisions stay.",
        "Delete for good",
        key=run.id,
        action=partial(cleanup.delete, run),
    )
