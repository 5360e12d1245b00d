"""A recipe's verdict on fresh names, before and after, and the download for the engineers."""

import tempfile
from functools import partial
from pathlib import Path

import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.audit.ui.name_browser import behind
from piiaudit.audit.ui.verdict_panel import verdict_panel
from piiaudit.audit.views import validation
from piiaudit.fix import handover
from piiaudit.fix.output import ValidationOutput
from piiaudit.fix.ui import related_audits
from piiaudit.presentation import charts
from piiaudit.presentation.masker_names import plain
from piiaudit.ui import clicks, state, widgets


def validation_page(results: AuditResults) -> None:
    validation_panel(results)
    if first := related_audits.first_of(results.audit):
        st.button(
            "Back to the search", on_click=state.remember, args=(current_audit.CHOICE, first), icon=":material/search:"
        )


def validation_panel(results: AuditResults) -> None:
    assert results.audit.header.validation
    page_frame.finding(results, validation.headline(results))
    st.markdown(f"**The recipe.** {widgets.escape(plain(results.audit.header.validation.recipe))}")
    if not results.maskers[0].outcomes().scored.any():
        page_frame.show_caveats(results, results.maskers[:1])
        return
    left, right = st.columns([3, 2])
    with right:
        by = page_frame.pick_grouping(results)
        if results.complete:
            _offer_handover(results)
    with left:
        if len(results.maskers[0].rates(by).table):
            rates = validation.chart_rates(results, by)
            bars = charts.rate_bars(rates, limit=results.settings.policy.max_fnr, unit=results.unit, height=300)
            if clicked := clicks.chart(bars, "before and after", "masker", "group"):
                _show_names(results, by, clicked["masker"], clicked["group"])
    st.caption(widgets.escape(f"Click a bar for its names. {validation.small_print(results)}"))
    verdict_panel(results.maskers[0])
    with st.expander("Before and after, for every group"):
        widgets.table(validation.before_and_after(results), "before and after")


def _show_names(results: AuditResults, by: str, side: str, group: str) -> None:
    assert results.audit.header.validation
    masker, before = results.maskers[0], plain(results.audit.header.validation.before.masker)
    if side == validation.BEFORE:
        first = related_audits.first_of(results.audit)
        first_maskers = current_audit.results_by_id(first).maskers if first else []
        matching = [candidate for candidate in first_maskers if candidate.title == before]
        if not matching:
            clicks.answer(lambda: st.write("These names are in the first audit, which is not saved here."))
            return
        masker = matching[0]
    behind(masker, masker.outcomes(), side.lower(), by, group)


def _offer_handover(results: AuditResults) -> None:
    if (kept := related_audits.recipe_of(results.audit)) is None:
        st.caption("The download for the engineers is where this audit was run.")
        return
    verdict = results.maskers[0].verdict()
    st.download_button(
        "Download for the engineers",
        partial(_archive, results, kept),
        handover.ARCHIVE,
        on_click="ignore",
        type="primary" if verdict and verdict.decision == "pass" else "secondary",
        icon=":material/download:",
    )
    st.caption("It holds the recipe, the same as Python code, this audit with its names, and the check for their CI.")
    if results.audit.header.listed:
        st.warning(handover.PERSONAL_DATA, icon=":material/lock:")


def _archive(results: AuditResults, kept: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        ValidationOutput(results, kept).write(Path(folder))
        return Path(folder, handover.ARCHIVE).read_bytes()
