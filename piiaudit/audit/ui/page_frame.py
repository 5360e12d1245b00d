"""What every page of the main audit starts with."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.stored import SETTINGS
from piiaudit.audit.ui import current_audit
from piiaudit.audit.ui.settings_form import grouping_choices, settings_form
from piiaudit.audit.views import findings, tables, verdicts
from piiaudit.audit.views.caveats import caveats
from piiaudit.audit.views.unit_and_scope import ONE_MESSAGE, basis
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.engine.store import Run
from piiaudit.presentation.palette import grouping_label
from piiaudit.presentation.wording import listed
from piiaudit.ui import clicks, navigation, running, source_picker, state, widgets


def open_page(title: str) -> AuditResults:
    """The title, the choice of audit and settings, and the run's progress. Stops here while there are no results."""
    heading, picker, settings_place = st.columns([4, 5, 1.7], vertical_alignment="bottom")
    heading.title(title, anchor=False)
    audits = current_audit.choices()
    current_audit.chosen_id()
    audit_id = state.persisted_widget(
        picker.selectbox,
        "Audit",
        key=current_audit.CHOICE,
        default=current_audit.EXAMPLE,
        options=audits,
        format_func=audits.get,
        label_visibility="collapsed",
    )
    state.put_in_address("audit", audit_id)
    audit = current_audit.load(audit_id)
    stored, form = current_audit.settings_of(audit), f"{audit_id}.settings"
    with settings_place.popover("Settings", icon=":material/tune:", width="stretch"), st.container(width=620):
        settings = settings_form(form, stored, audit.names, audit.other_labels)
        st.caption("Changes apply at once, without running a masker again. The report says what was changed.")
    if settings != stored:
        current_audit.save_value(audit, SETTINGS, settings)
    state.forget(f"{form}.")
    results = current_audit.results_of(audit, settings)
    with st.container():  # always one element, so that what follows keeps its place when the run ends
        if isinstance(audit.source, Run):
            running.status_panel(audit.source, status=audit.status)
    if not any(len(masker.outcomes().people) for masker in results.maskers):
        waiting = "The first results will show here in a moment."
        widgets.finding(waiting if audit.status.active else "This audit has no results yet.")
        st.stop()
    return results


def finding(results: AuditResults, sentence: str) -> None:
    """What a page opens with, and what that speaks of."""
    widgets.finding(sentence)
    st.caption(basis(results) + f" {ONE_MESSAGE}" * (results.unit == "person"))


def key(results: AuditResults, name: str) -> str:
    return f"{current_audit.key_of(results.audit)}.{name}"


def pick_masker(results: AuditResults, place: Any = st, label: str = "Masker") -> MaskerResults:
    """One choice for all pages. It starts at the masker that the verdict leads with, and never moves by itself."""
    if state.remembered(key(results, "masker")) is None:
        first_choice = findings.leading_masker(results) if len(results.maskers) > 1 else results.maskers[0]
        state.remember(key(results, "masker"), first_choice.position)
    position = state.persisted_widget(
        place.selectbox,
        label,
        key=key(results, "masker"),
        options=range(len(results.maskers)),
        format_func=lambda position: results.maskers[position].title,
    )
    masker = results.maskers[position]
    look_at(masker)
    return masker


def look_at(masker: MaskerResults, name: str | None = None) -> None:
    """For Try a name to start with."""
    state.remember(key(masker.results, "looked at"), (masker.position, name or looked_at(masker.results)[1]))


def looked_at(results: AuditResults) -> tuple[int | None, str | None]:
    position, name = state.remembered(key(results, "looked at"), (None, None))
    return position, name


def pick_grouping(results: AuditResults, place: Any = st) -> str:
    """One choice for all pages."""
    offered = grouping_choices(results.audit.names, results.settings.groupings) or [NO_GROUPING]
    by = state.persisted_widget(
        place.selectbox,
        "Group by",
        key=key(results, "by"),
        default=str(results.groupings[0]),
        options=map(str, offered),
        format_func=grouping_label,
    )
    return results.audit.grouping(by)


def masker_and_grouping(results: AuditResults) -> tuple[MaskerResults, str]:
    """Stops here if the chosen masker has nothing scored."""
    left, right, _ = st.columns([3, 2, 2])
    masker, by = pick_masker(results, left), pick_grouping(results, right)
    if not masker.outcomes().scored.any():
        widgets.finding(findings.headline(masker, by))
        show_caveats(results, [masker])
        st.stop()
    return masker, by


def show_changed_settings(results: AuditResults) -> None:
    first = results.audit.setup.settings
    if changes := verdicts.changes(results, first):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(widgets.escape(f"Changed since the audit was set up: {changes}."), icon=":material/tune:")
            st.button(
                "Reset",
                icon=":material/undo:",
                on_click=current_audit.save_value,
                args=(results.audit, SETTINGS, first),
            )


def next_after_looking(results: AuditResults) -> None:
    """What follows "who and why". A masker that passes needs no fix."""
    masker_verdicts = [masker.verdict() for masker in results.maskers]
    passes = any(verdict and verdict.decision == "pass" for verdict in masker_verdicts)
    navigation.next_step(*(("decide", "Decide") if passes else ("fix", "Find a fix")))


def open_names(masker: MaskerResults, by: str, label: str) -> None:
    """The names of the group that a chart shows under this label."""
    choices = {
        "masker": masker.position,
        "by": str(by),
        f"group {by}": tables.group_labelled(masker.results, by, label),
        "search": "",
    }
    for name, value in (choices | {"ordinary": False}).items():
        state.remember(key(masker.results, name), value)
    clicks.done()
    st.switch_page(navigation.path("names"))


def show_name_notes(results: AuditResults) -> None:
    """Such as a group that is not matched on frequency, which changes how a gap should be read."""
    names = results.audit.names
    source_picker.show_notes(names.notes, names.title)


def show_caveats(results: AuditResults, maskers: Iterable[MaskerResults]) -> None:
    for masker in maskers:
        for note in caveats(masker):
            st.warning(widgets.escape(note), icon=":material/info:")
        if uncounted := masker.uncounted():
            labels = [*results.settings.count_labels, *uncounted.labels]
            _offer(
                masker,
                f"Count {listed(f'“{label}”' for label in uncounted.labels)} as hiding the name",
                "count_labels",
                labels,
            )
        if masker.highest_discarded() is not None:
            _offer(masker, "Set the threshold to 0", "threshold", 0.0)


def _offer(masker: MaskerResults, label: str, setting: str, value: object) -> None:
    change = (key(masker.results, f"settings.{setting}"), value)
    st.button(
        widgets.escape(label),
        key=key(masker.results, f"offer {setting} {masker.position}"),
        on_click=state.remember,
        args=change,
    )
