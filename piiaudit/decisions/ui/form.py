"""Recording a decision."""

from dataclasses import dataclass
from datetime import date, timedelta

import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import current_audit
from piiaudit.audit.ui.summary_panels import ranking_of
from piiaudit.audit.views import summary_cards, verdicts
from piiaudit.decisions import files
from piiaudit.decisions.dossier import Dossier
from piiaudit.decisions.model import LONGEST, Resolution
from piiaudit.decisions.wording import CHOICES
from piiaudit.errors import InputError
from piiaudit.fix import handover
from piiaudit.fix.ui import related_audits
from piiaudit.maskers.recipe.file import FILE_NAME as RECIPE_FILE
from piiaudit.ui import state, widgets
from piiaudit.ui.source_picker import short_hash


@dataclass(frozen=True, eq=False)
class Meeting:
    """The open audit with those that belong to it."""

    # Under which its decisions are kept.
    key: str
    first: AuditResults | None
    # Those with a verdict, oldest first.
    proofs: list[AuditResults]

    @classmethod
    def of(cls, results: AuditResults) -> "Meeting":
        own = current_audit.key_of(results.audit)
        key = related_audits.first_of(results.audit) if results.audit.header.validation else own
        first = current_audit.results_by_id(key) if key else None
        keys = [*(related_audits.validations_of(first.audit) if first else ()), *[own] * (key != own)]
        proofs = map(current_audit.results_by_id, dict.fromkeys(keys))
        return cls(key or own, first, [proof for proof in proofs if proof.maskers[0].verdict()])

    def subjects(self) -> dict[str, MaskerResults]:
        reviews = [*self.proofs[::-1], *filter(None, [self.first])]
        return {
            f"{current_audit.key_of(results.audit)} {masker.position}": masker
            for results in reviews
            for masker in results.maskers
            if masker.verdict()
        }

    def dossier(self, masker: MaskerResults) -> Dossier:
        proof = masker.results if masker.audit.header.validation else self.proofs[-1] if self.proofs else None
        kept = proof and related_audits.recipe_of(proof.audit)
        return Dossier(masker, self.first, proof, handover.recipe_in(kept)[RECIPE_FILE].decode() if kept else "")


def _label(masker: MaskerResults) -> str:
    proof = masker.audit.header.validation
    attempt = f"Fix, attempt {len(proof.earlier) + 1}: " if proof else ""
    return f"{verdicts.label(masker)} · {attempt}{masker.title}"


def _likeliest(meeting: Meeting, opened: AuditResults) -> str:
    passing = [proof for proof in meeting.proofs if verdicts.label(proof.maskers[0]) == "Pass"]
    results = opened if opened.audit.header.validation or not passing else passing[-1]
    best = summary_cards.best(ranking_of(results))
    return f"{current_audit.key_of(results.audit)} {best.masker.position if best else 0}"


def decision_form(meeting: Meeting, opened: AuditResults) -> None:
    key, subjects, signed_in = f"{meeting.key}.decision", meeting.subjects(), state.signed_in_as()
    left, right = st.columns(2, gap="large")
    subject = state.persisted_widget(
        left.selectbox,
        "For",
        key=f"{key}.subject",
        default=_likeliest(meeting, opened),
        options=subjects,
        format_func=lambda chosen: _label(subjects[chosen]),
    )
    masker = subjects[subject]
    verdict = masker.verdict()
    assert verdict
    choice = state.persisted_widget(
        left.segmented_control,
        "Decision",
        key=f"{key}.choice",
        options=CHOICES,
        format_func=CHOICES.get,
        required=False,
    )
    who, when = left.columns([3, 2])
    if signed_in:
        who.text_input("Decided by", signed_in, disabled=True)
    by = signed_in or state.persisted_widget(who.text_input, "Decided by", key=f"{key}.by", default="", max_chars=200)
    today = date.today()
    review_on = state.persisted_widget(
        when.date_input, "Review it by", key=f"{key}.review", default=today + timedelta(365), format="YYYY-MM-DD"
    )
    text = {"default": "", "max_chars": LONGEST}
    conditions = ""
    if choice == "accept with conditions":
        conditions = state.persisted_widget(right.text_area, "Conditions", key=f"{key}.conditions", **text)
    why = state.persisted_widget(
        right.text_area, "Why", key=f"{key}.why", placeholder="Needed if you go against the verdict", **text
    )

    # A click counts only for the figures that were on the screen, whatever another tab has changed since.
    shown = short_hash(subject, masker.settings, masker.audit.serial)
    with st.container(horizontal=True, vertical_alignment="center"):
        asked = st.button("Record the decision", key=f"record {shown}", type="primary", icon=":material/gavel:")
        st.caption("It freezes the policy and the figures, and cannot be edited. A later decision is a new entry.")
    if not asked:
        return
    try:
        if not (choice and review_on):
            raise InputError("Choose a day to review the decision." if choice else "Choose accept or reject.")
        said = {"by": by.strip(), "why": why.strip(), "conditions": conditions.strip()}
        resolution = Resolution(choice=choice, signed_in=bool(signed_in), review_on=review_on, **said)
        resolution.check(verdict.decision, today)
        with st.spinner("Writing the record"):
            files.record(meeting.dossier(masker), resolution, state.owner(), meeting.key)
    except InputError as error:
        st.error(widgets.escape(error))
        return
    state.forget(f"{key}.")
    st.rerun()
