"""What every page of the main audit starts with."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from piiaudit.audit.results.audit_results import Review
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


def open_page(title: str) -> Review:
    """The title, the choice of audit and settings, and the run's progress. Stops here while there are no results."""
    heading, picker, settings_place = st.columns([4, 5, 1.7], vertical_alignment="bottom")
    heading.title(title, anchor=False)
    audits = current_audit.choices()
    current_audit.chosen_id()
    audit_id = state.kept(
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
        current_audit.keep(audit, SETTINGS, settings)
    state.forget(f"{form}.")
    review = current_audit.review_of(audit, settings)
    with st.container():  # always one element, so that what follows keeps its place when the run ends
        if isinstance(audit.source, Run):
            running.status_panel(audit.source, status=audit.status)
    if not any(len(review.outcomes(masker).people) for masker in review.maskers):
        waiting = "The first results will show here in a moment."
        widgets.finding(waiting if audit.status.active else "This audit has no results yet.")
        st.stop()
    return review


def finding(review: Review, sentence: str) -> None:
    """What a page opens with, and what that speaks of."""
    widgets.finding(sentence)
    st.caption(basis(review) + f" {ONE_MESSAGE}" * (review.unit == "person"))


def key(review: Review, name: str) -> str:
    return f"{current_audit.key_of(review.audit)}.{name}"


def pick_masker(review: Review, place: Any = st, label: str = "Masker") -> int:
    """One choice for all pages. It starts at the masker that the verdict leads with, and never moves by itself."""
    if state.remembered(key(review, "masker")) is None:
        state.remember(key(review, "masker"), findings.leading_masker(review) if review.titles[1:] else 0)
    masker = state.kept(
        place.selectbox, label, key=key(review, "masker"), options=review.maskers, format_func=review.titles.__getitem__
    )
    look_at(review, masker)
    return int(masker)


def look_at(review: Review, masker: int, name: str | None = None) -> None:
    """For Try a name to start with."""
    state.remember(key(review, "looked at"), (masker, name or looked_at(review)[1]))


def looked_at(review: Review) -> tuple[int | None, str | None]:
    masker, name = state.remembered(key(review, "looked at"), (None, None))
    return masker, name


def pick_grouping(review: Review, place: Any = st) -> str:
    """One choice for all pages."""
    offered = grouping_choices(review.audit.names, review.settings.groupings) or [NO_GROUPING]
    by = state.kept(
        place.selectbox,
        "Group by",
        key=key(review, "by"),
        default=str(review.groupings[0]),
        options=map(str, offered),
        format_func=grouping_label,
    )
    return review.audit.grouping(by)


def masker_and_grouping(review: Review) -> tuple[int, str]:
    """Stops here if the chosen masker has nothing scored."""
    left, right, _ = st.columns([3, 2, 2])
    masker, by = pick_masker(review, left), pick_grouping(review, right)
    if not review.outcomes(masker).scored.any():
        widgets.finding(findings.headline(review, masker, by))
        show_caveats(review, [masker])
        st.stop()
    return masker, by


def show_changed_settings(review: Review) -> None:
    first = review.audit.setup.settings
    if changes := verdicts.changes(review, first):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(widgets.escape(f"Changed since the audit was set up: {changes}."), icon=":material/tune:")
            st.button(
                "Reset", icon=":material/undo:", on_click=current_audit.keep, args=(review.audit, SETTINGS, first)
            )


def next_after_looking(review: Review) -> None:
    """What follows "who and why". A masker that passes needs no fix."""
    passes = any(verdict and verdict.decision == "pass" for verdict in map(review.verdict, review.maskers))
    navigation.next_step(*(("decide", "Decide") if passes else ("fix", "Find a fix")))


def open_names(review: Review, masker: int, by: str, label: str) -> None:
    """The names of the group that a chart shows under this label."""
    choices = {"masker": masker, "by": str(by), f"group {by}": tables.group_labelled(review, by, label), "search": ""}
    for name, value in (choices | {"ordinary": False}).items():
        state.remember(key(review, name), value)
    clicks.done()
    st.switch_page(navigation.path("names"))


def show_name_notes(review: Review) -> None:
    """Such as a group that is not matched on frequency, which changes how a gap should be read."""
    names = review.audit.names
    source_picker.show_notes(names.notes, names.title)


def show_caveats(review: Review, maskers: Iterable[int]) -> None:
    for masker in maskers:
        for note in caveats(review, masker):
            st.warning(widgets.escape(note), icon=":material/info:")
        if uncounted := review.uncounted(masker):
            labels = [*review.settings.count_labels, *uncounted.labels]
            _offer(
                review,
                masker,
                f"Count {listed(f'“{label}”' for label in uncounted.labels)} as hiding the name",
                "count_labels",
                labels,
            )
        if review.highest_discarded(masker) is not None:
            _offer(review, masker, "Set the threshold to 0", "threshold", 0.0)


def _offer(review: Review, masker: int, label: str, setting: str, value: object) -> None:
    change = (key(review, f"settings.{setting}"), value)
    st.button(widgets.escape(label), key=key(review, f"offer {setting} {masker}"), on_click=state.remember, args=change)
