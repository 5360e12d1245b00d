"""The panel with one masker's verdict and its reasons."""

from typing import Literal

import streamlit as st

from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.closed_list import settings_that_settle
from piiaudit.audit.results.sample_size import required_size
from piiaudit.audit.results.verdict import Verdict
from piiaudit.audit.ui import audit_family, current_audit, follow_up, page_frame, people_browser
from piiaudit.audit.views import checks, closed_list, early_fail, verdicts
from piiaudit.audit.views.caveats import notes_under
from piiaudit.maskers.redacted import is_release
from piiaudit.presentation.wording import plural
from piiaudit.ui import state, widgets

_BADGES: dict[str, tuple[Literal["green", "red", "orange", "gray"], str]] = {
    "Pass": ("green", ":material/check_circle:"),
    "Fail": ("red", ":material/cancel:"),
    early_fail.LABEL: ("red", ":material/cancel:"),
    "Not enough evidence": ("orange", ":material/help:"),
    verdicts.NO_VERDICT: ("gray", ":material/block:"),
    verdicts.NO_VERDICT_YET: ("gray", ":material/hourglass_empty:"),
}


def badged_title(masker: MaskerResults) -> str:
    """Return a masker's title after a badge with its verdict, as Markdown."""
    label = early_fail.LABEL if early_fail.announcement(masker) else verdicts.label(masker)
    colour, icon = _BADGES[label]
    return f":{colour}-badge[{icon} {label}] {widgets.escape(masker.title)}"


def verdict_panel(masker: MaskerResults) -> None:
    """Draw a masker's verdict with its reasons, caveats and checks, and what can be done about it."""
    verdict = masker.verdict()
    with st.container(border=True):
        st.markdown(f"### {badged_title(masker)}", anchors=False)
        # The page opens with the answer of its only masker.
        is_alone = len(masker.results.maskers) == 1
        opening = verdicts.opening_sentences(masker) if is_alone else verdicts.finding_in_full(masker)
        reasons = verdicts.reasons(masker)
        if announcement := early_fail.announcement(masker):
            reasons += [announcement, early_fail.ABOUT]
        st.markdown("\n- ".join(map(widgets.escape, [opening, *reasons])))
        if verdict and not masker.audit.header.validation:
            _offer_closed_list(masker)
        _show_notes(masker)
        identity = masker.record.identity
        if identity and not is_release(masker.record.spec):
            st.caption(widgets.escape(f"Model: {identity.model}. Version: {identity.version or 'not given'}."))
        if verdict is None:
            return
        _show_checks(masker, verdict)
        people_browser.missed_others_panel(masker)
        # A follow-up to the validation of a fix would be an attempt that nobody counts.
        if not masker.audit.header.validation:
            _offer_next_step(masker, verdict)


def _offer_closed_list(masker: MaskerResults) -> None:
    if closed := settings_that_settle(masker):
        st.button(
            closed_list.claim_of(masker.settings, closed).button,
            key=page_frame.key(masker.results, f"close {masker.position}"),
            help=closed_list.HELP,
            on_click=audit_family.save_settings,
            args=(masker.audit, closed),
        )


def _show_notes(masker: MaskerResults) -> None:
    notes = notes_under(masker)
    page_frame.show_warnings(masker, notes.warnings)
    if notes.details:
        st.caption(widgets.escape(" ".join(notes.details)))
    page_frame.fold_notes(notes.folded)


def _show_checks(masker: MaskerResults, verdict: Verdict) -> None:
    with st.expander("The checks behind this verdict"):
        all_checks = checks.all_checks_table(masker.results, verdict)
        deciding = checks.deciding_checks(masker.results, verdict)
        st.caption(f"{checks.about_checks([deciding])} The download has the other checks too.")
        widgets.table(deciding, f"checks {masker.position + 1}", download=all_checks)


def _offer_next_step(masker: MaskerResults, verdict: Verdict) -> None:
    if verdict.failed or verdict.blocking_guards:
        if st.button("Find a fix for this masker", key=page_frame.key(masker.results, f"fix {masker.position}")):
            state.remember(page_frame.key(masker.results, "before"), masker.position)
            st.switch_page("pages/fix.py")
    elif not verdict.is_blocked and (verdict.unsettled or verdict.too_few_names):
        _offer_larger_audit(masker, verdict)


def _offer_larger_audit(masker: MaskerResults, verdict: Verdict) -> None:
    # Neither a closed list nor a file of real messages has fresh names for a follow-up.
    if masker.settings.closed_list or masker.audit.plan.as_written:
        st.page_link("pages/set_up.py", label="Set up a larger audit", icon=":material/arrow_forward:")
        return
    needed = required_size(verdict, masker.settings.min_group)
    if needed and needed.templates:
        st.page_link("pages/set_up.py", label="Set up an audit with more messages", icon=":material/arrow_forward:")
    elif needed and needed.names:
        _offer_follow_up(masker, needed.names)


def _offer_follow_up(masker: MaskerResults, names: int) -> None:
    key = page_frame.key(masker.results, f"follow-up {masker.position}")
    panel = st.expander("Get more evidence with a follow-up audit", key=f"{key}.open", on_change="rerun")
    if panel.open:
        with panel:
            st.caption(
                f"It uses only fresh {plural(masker.unit)}. Adding to the old ones until a verdict appears would make "
                "a wrong verdict more likely."
            )
            if run := follow_up.offer(masker, names, key, "Run the follow-up audit"):
                current_audit.show(run)
