"""What every page of the main audit starts with."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from piiaudit.corpus.model import NO_GROUPING
from piiaudit.engine.store import Run
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.ui import current
from piiaudit.studies.names.ui.settings_form import grouping_choices, settings_form
from piiaudit.studies.names.views import findings
from piiaudit.studies.names.views.basis import ONE_MESSAGE, basis
from piiaudit.studies.names.views.caveats import caveats
from piiaudit.ui import running, source_picker, state, widgets
from piiaudit.views.palette import grouping_label
from piiaudit.views.wording import listed


def open_page(title: str) -> Review:
    """The title, the choice of audit and settings, and the run's progress. Stops here while there are no results."""
    heading, picker, settings_place = st.columns([4, 5, 1.7], vertical_alignment="bottom")
    heading.title(title, anchor=False)
    audits = current.choices()
    current.chosen_id()
    audit_id = state.kept(
        picker.selectbox,
        "Audit",
        key=current.CHOICE,
        default=current.EXAMPLE,
        options=audits,
        format_func=audits.get,
        label_visibility="collapsed",
    )
    if st.query_params.get("audit", current.EXAMPLE) != audit_id:
        st.query_params["audit"] = audit_id
    audit = current.load(audit_id)
    with settings_place.popover("Settings", icon=":material/tune:", width="stretch"), st.container(width=620):
        settings = settings_form(audit_id, current.opening_settings(audit), audit.names, audit.other_labels)
        st.caption("Changes apply at once, without running a masker again. The report says what was changed.")
    current.keep_settings(audit, settings)
    review = current.review_of(audit, settings)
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
    return f"{current.key_of(review.audit)}.{name}"


def pick_masker(review: Review, place: Any = st, label: str = "Masker") -> int:
    """One choice for all pages. It starts at the masker that the Overview leads with, and never moves by itself."""
    if state.remembered(key(review, "masker")) is None:
        state.remember(key(review, "masker"), findings.leading_masker(review) if review.titles[1:] else 0)
    return int(
        state.kept(
            place.selectbox,
            label,
            key=key(review, "masker"),
            options=review.maskers,
            format_func=review.titles.__getitem__,
        )
    )


def pick_grouping(review: Review, place: Any = st) -> str:
    """One choice for all pages."""
    offered = grouping_choices(review.audit.names, review.settings.groupings) or [NO_GROUPING]
    return str(
        state.kept(
            place.selectbox,
            "Group by",
            key=key(review, "by"),
            default=review.groupings[0],
            options=offered,
            format_func=grouping_label,
        )
    )


def masker_and_grouping(review: Review) -> tuple[int, str]:
    """Stops here if the chosen masker has nothing scored."""
    left, right, _ = st.columns([3, 2, 2])
    masker, by = pick_masker(review, left), pick_grouping(review, right)
    if not review.outcomes(masker).scored.any():
        widgets.finding(findings.headline(review, masker, by))
        show_caveats(review, [masker])
        st.stop()
    return masker, by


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
    change = (key(review, setting), value)
    st.button(widgets.escape(label), key=key(review, f"offer {setting} {masker}"), on_click=state.remember, args=change)
