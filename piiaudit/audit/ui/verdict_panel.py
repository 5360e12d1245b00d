"""One masker's verdict, with its reasons."""

from typing import Literal

import streamlit as st

from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.sample_size import required_size
from piiaudit.audit.ui import current_audit, follow_up, page_frame
from piiaudit.audit.views import verdicts
from piiaudit.audit.views.caveats import details
from piiaudit.presentation.wording import plural
from piiaudit.ui import state, widgets

_BADGES: dict[str, tuple[Literal["green", "red", "orange", "gray"], str]] = {
    "Pass": ("green", ":material/check_circle:"),
    "Fail": ("red", ":material/cancel:"),
    "Not enough evidence": ("orange", ":material/help:"),
    verdicts.NO_VERDICT: ("gray", ":material/block:"),
    verdicts.NO_VERDICT_YET: ("gray", ":material/hourglass_empty:"),
}


def badged(masker: MaskerResults) -> str:
    """Its verdict and its name, as Markdown."""
    colour, icon = _BADGES[label := verdicts.label(masker)]
    return f":{colour}-badge[{icon} {label}] {widgets.escape(masker.title)}"


def verdict_panel(masker: MaskerResults) -> None:
    verdict = masker.verdict()
    with st.container(border=True):
        st.markdown(f"### {badged(masker)}", anchors=False)
        said = [verdicts.lead(masker), *(verdicts.reasons(masker.results, verdict) if verdict else ())]
        st.markdown(widgets.escape(" ".join(said)))
        page_frame.show_caveats(masker.results, [masker])
        if left_out := details(masker):
            st.caption(widgets.escape(" ".join(left_out)))
        if identity := masker.record.identity:
            st.caption(widgets.escape(f"Model: {identity.model}. Version: {identity.version or 'not given'}."))
        if verdict is None or not verdict.checks:
            return
        with st.expander("The checks behind this verdict"):
            st.caption(
                "For each limit, the check that comes closest to breaking it; the download has them all. A limit is "
                "broken when the whole interval lies over it, and kept when the whole interval lies within it. These "
                "intervals hold together at 95%, so they are wider than those in the chart."
            )
            everything = verdicts.checks_table(verdict.checks, masker.unit)
            widgets.table(
                verdicts.deciding_checks(masker.results, verdict), f"checks {masker.position + 1}", download=everything
            )
        if masker.audit.header.validation:  # a follow-up would be an attempt that nobody counts
            return
        if verdict.decision == "fail" and st.button(
            "Find a fix for this masker", key=page_frame.key(masker.results, f"fix {masker.position}")
        ):
            state.remember(page_frame.key(masker.results, "before"), masker.position)
            st.switch_page("pages/fix.py")
        undecided = verdict.decision == "not enough evidence" and (verdict.unsettled or verdict.too_few_names)
        need = required_size(verdict, masker.settings.min_group) if undecided else None
        if need and need.templates:
            st.page_link("pages/set_up.py", label="Set up an audit with more messages", icon=":material/arrow_forward:")
        elif need and need.names:
            _offer_follow_up(masker, need.names)


def _offer_follow_up(masker: MaskerResults, names: int) -> None:
    key = page_frame.key(masker.results, f"follow-up {masker.position}")
    panel = st.expander("Settle it with a follow-up audit", key=f"{key}.open", on_change="rerun")
    if panel.open:
        with panel:
            st.caption(
                f"It uses fresh {plural(masker.unit)} only: adding more until a verdict appears would make wrong "
                "verdicts likelier."
            )
            if run := follow_up.offer(masker, names, key, "Run the follow-up audit"):
                current_audit.show(run)
