"""The form that records a decision."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Any, Literal

import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import audit_family, current_audit
from piiaudit.audit.ui.summary_panels import ranking_of
from piiaudit.audit.views import summary_cards, verdicts
from piiaudit.decisions import files
from piiaudit.decisions.dossier import Dossier
from piiaudit.decisions.model import MAX_TEXT_LENGTH, USUAL_DAYS_TO_REVIEW, Resolution
from piiaudit.decisions.wording import CHOICES
from piiaudit.errors import InputError
from piiaudit.fix import handover
from piiaudit.fix.ui import related_audits
from piiaudit.maskers.recipe.file import FILE_NAME as RECIPE_FILE
from piiaudit.ui import state, widgets
from piiaudit.ui.shared_text import SharedText
from piiaudit.ui.source_picker import short_hash

# The form's typed fields by the end of their keys, each with what it is and what parts two texts that are both kept.
_DRAFT_TEXTS = {"by": ("who decides", ", "), "why": ("the reasons", "\n\n"), "conditions": ("the conditions", "\n\n")}


@dataclass(frozen=True, eq=False)
class Meeting:
    """What a decision is about: an audit, and the validations of its fixes."""

    # The ids under which its decisions may be kept, starting with that of the first audit.
    keys: tuple[str, ...]
    # None where a validation is open whose audit is gone.
    original: AuditResults | None
    # Those with a verdict, oldest first.
    validations: list[AuditResults]

    @classmethod
    def of(cls, results: AuditResults) -> "Meeting":
        """Gather the audits that belong with the open one, which may be the original or a validation."""
        keys = audit_family.keys(results.audit)
        family = list(map(current_audit.results_by_id, keys))
        original = next((member for member in family if not member.audit.header.validation), None)
        validations = [member for member in family if member is not original and member.maskers[0].verdict()]
        return cls(tuple(dict.fromkeys([audit_family.first_key(results.audit), *keys])), original, validations)

    @property
    def key(self) -> str:
        """The id under which its next decision is kept."""
        return self.keys[0]

    def subjects(self) -> dict[str, MaskerResults]:
        """Return the maskers that can be decided on, which are those with a verdict. The latest fix comes first."""
        audits = self.validations[::-1]
        if self.original:
            audits.append(self.original)
        return {_subject_id(masker): masker for results in audits for masker in results.maskers if masker.verdict()}

    def dossier(self, masker: MaskerResults) -> Dossier:
        """Gather what the record of a decision on one masker shows."""
        if masker.audit.header.validation:
            validation = masker.results
        elif self.validations:
            validation = self.validations[-1]
        else:
            return Dossier(masker, self.original, None, "")
        recipe_path = related_audits.recipe_archive_of(validation.audit)
        recipe = handover.read_recipe_files(recipe_path)[RECIPE_FILE].decode() if recipe_path else ""
        return Dossier(masker, self.original, validation, recipe)


def _subject_id(masker: MaskerResults) -> str:
    return f"{current_audit.key_of(masker.audit)} {masker.position}"


def _subject_label(masker: MaskerResults) -> str:
    return f"{masker.title} (verdict: {verdicts.label(masker).lower()})"


def _likeliest_subject(meeting: Meeting, opened: AuditResults) -> str:
    """Return the open validation, else the latest fix that passed, else the open audit's best masker."""
    passed = [validation for validation in meeting.validations if verdicts.label(validation.maskers[0]) == "Pass"]
    results = opened if opened.audit.header.validation or not passed else passed[-1]
    best = summary_cards.best_standing(ranking_of(results))
    return _subject_id(best.masker if best else results.maskers[0])


def decision_form(meeting: Meeting, opened: AuditResults, number: int) -> None:
    """Draw the form for the meeting's entry with this number, and record the decision when it is submitted."""
    key = f"{meeting.key}.decision"
    subjects = meeting.subjects()
    # These two are outside the form, because the form's fields depend on them.
    left, right = st.columns(2, gap="large")
    subject = state.persisted_widget(
        left.selectbox,
        "For",
        key=f"{key}.subject",
        default=_likeliest_subject(meeting, opened),
        options=subjects,
        format_func=lambda chosen: _subject_label(subjects[chosen]),
    )
    choice = state.persisted_widget(
        right.segmented_control,
        "Decision",
        key=f"{key}.choice",
        options=CHOICES,
        format_func=CHOICES.get,
        required=False,
    )
    masker = subjects[subject]
    # Enter in a field must not record what cannot be edited.
    with st.form(f"{key}.form", border=False, enter_to_submit=False):
        fields = _draw_fields(f"{key}.{number}", with_conditions=choice == "accept with conditions")
        # A click counts only for the figures that were on the screen, whatever another tab has changed since.
        clicked = _draw_buttons(short_hash(subject, masker.settings, masker.audit.serial))
    drafts = [_draft_text(f"{key}.{number}", field) for field in _DRAFT_TEXTS]
    unsettled = [draft for draft in drafts if draft.awaits_choice()]
    for draft in unsettled:
        draft.draw_choice()
    if unsettled:
        st.error("Nothing can be recorded until you have chosen.")
        return
    if clicked == "save":
        st.toast("The draft is saved.", icon=":material/check:")
    if clicked != "record":
        return
    try:
        _record(meeting, masker, choice, fields)
    except InputError as error:
        st.error(widgets.escape(error))
        return
    state.forget(f"{key}.")
    st.rerun()


def _draft_text(form_key: str, field: str) -> SharedText:
    """Return a typed field's draft, which outlasts a reload."""
    key = f"{form_key}.{field}"
    noun, separator = _DRAFT_TEXTS[field]
    return SharedText(key, noun, partial(state.remembered_by_any_tab, key, ""), partial(state.remember, key), separator)


def _text_field(widget: Callable[..., Any], label: str, draft: SharedText, *, max_chars: int, **options: Any) -> str:
    """Draw a typed field of the form, and save what was submitted in it as the draft."""
    saved = state.remembered(draft.key, "")
    shown_key = f"{draft.key}.shown"
    # A choice between two tabs' drafts changes the saved text, and the field must follow.
    if draft.key not in st.session_state or st.session_state.get(shown_key) != saved:
        st.session_state[draft.key] = saved
    submitted: str = widget(label, key=draft.key, max_chars=max(max_chars, len(saved)), **options)
    if submitted != saved:
        draft.save(submitted, saved)
    st.session_state[shown_key] = state.remembered(draft.key, "")
    return submitted


def _draw_fields(key: str, *, with_conditions: bool) -> dict[str, Any]:
    """Draw the form's fields, and return them under the names that a `Resolution` has for them."""
    left, right = st.columns(2, gap="large")
    who, when = left.columns([3, 2])
    signed_in_as = state.signed_in_as()
    if signed_in_as:
        by = signed_in_as
        who.text_input("Decided by", by, disabled=True)
    else:
        by = _text_field(who.text_input, "Decided by", _draft_text(key, "by"), max_chars=200)
    in_a_year = date.today() + timedelta(USUAL_DAYS_TO_REVIEW)
    saved_day = state.remembered(f"{key}.review", in_a_year)
    review_on = when.date_input("Review it by", saved_day, key=f"{key}.review", format="YYYY-MM-DD")
    if review_on != saved_day:
        state.remember(f"{key}.review", review_on)
    why = _text_field(
        right.text_area,
        "Why",
        _draft_text(key, "why"),
        placeholder="Needed if you go against the verdict",
        max_chars=MAX_TEXT_LENGTH,
    )
    conditions = ""
    if with_conditions:
        conditions = _text_field(
            right.text_area, "Conditions", _draft_text(key, "conditions"), max_chars=MAX_TEXT_LENGTH
        )
    return {
        "by": by.strip(),
        "signed_in": bool(signed_in_as),
        "review_on": review_on,
        "why": why.strip(),
        "conditions": conditions.strip(),
    }


def _draw_buttons(figures_hash: str) -> Literal["record", "save", "nothing"]:
    """Draw the form's buttons, and return what was clicked."""
    with st.container(horizontal=True, vertical_alignment="center"):
        records = st.form_submit_button(
            "Record the decision", key=f"record {figures_hash}", type="primary", icon=":material/gavel:"
        )
        st.caption("The record keeps the policy and the figures as they are now. It cannot be edited later.")
    with st.container(horizontal=True, vertical_alignment="center"):
        saves = st.form_submit_button("Save the draft")
        st.caption("Save the draft before you reload or leave this page, or what you have typed here is lost.")
    if records:
        return "record"
    return "save" if saves else "nothing"


def _record(meeting: Meeting, masker: MaskerResults, choice: Any, fields: dict[str, Any]) -> None:
    if not choice:
        raise InputError("Choose accept or reject.")
    if not fields["review_on"]:
        raise InputError("Choose a day to review the decision.")
    verdict = masker.verdict()
    assert verdict
    resolution = Resolution(choice=choice, **fields)
    resolution.check(verdict.decision, date.today())
    with st.spinner("Writing the record"):
        files.save_decision(meeting.dossier(masker), resolution, state.owner(), *meeting.keys)
