"""A recipe's verdict on fresh names, before and after, and the download for the engineers."""

import tempfile
from functools import partial
from pathlib import Path

import streamlit as st

from piiaudit.audit.output import AuditOutput
from piiaudit.audit.results.audit_results import Review
from piiaudit.audit.ui import current_audit, page_frame
from piiaudit.audit.ui.name_browser import behind
from piiaudit.audit.ui.verdict_panel import verdict_panel
from piiaudit.audit.views import validation
from piiaudit.fix import handover
from piiaudit.fix.ui import related_audits
from piiaudit.presentation import charts
from piiaudit.presentation.masker_names import plain
from piiaudit.ui import clicks, state, widgets


def proof_page(review: Review) -> None:
    proof_panel(review)
    if first := related_audits.first_of(review.audit):
        st.button(
            "Back to the search", on_click=state.remember, args=(current_audit.CHOICE, first), icon=":material/search:"
        )


def proof_panel(review: Review) -> None:
    assert review.audit.header.proof
    page_frame.finding(review, validation.headline(review))
    st.markdown(f"**The recipe.** {widgets.escape(plain(review.audit.header.proof.recipe))}")
    if not review.outcomes(0).scored.any():
        page_frame.show_caveats(review, [0])
        return
    left, right = st.columns([3, 2])
    with right:
        by = page_frame.pick_grouping(review)
        if review.complete:
            _offer_handover(review)
    with left:
        if len(review.rates(0, by).table):
            rates = validation.chart_rates(review, by)
            bars = charts.rate_bars(rates, limit=review.settings.policy.max_fnr, unit=review.unit, height=300)
            if clicked := clicks.chart(bars, "before and after", "masker", "group"):
                _show_names(review, by, clicked["masker"], clicked["group"])
    st.caption(widgets.escape(f"Click a bar for its names. {validation.small_print(review)}"))
    verdict_panel(review, 0)
    with st.expander("Before and after, for every group"):
        widgets.table(validation.before_and_after(review), "before and after")


def _show_names(review: Review, by: str, side: str, group: str) -> None:
    assert review.audit.header.proof
    masker, before = 0, plain(review.audit.header.proof.before.masker)
    if side == validation.BEFORE:
        first = related_audits.first_of(review.audit)
        if not first or before not in (review := current_audit.reviewed(first)).titles:
            clicks.answer(lambda: st.write("These names are in the first audit, which is not saved here."))
            return
        masker = review.titles.index(before)
    behind(review, masker, review.outcomes(masker), side.lower(), by, group)


def _offer_handover(review: Review) -> None:
    if (kept := related_audits.recipe_of(review.audit)) is None:
        st.caption("The download for the engineers is where this audit was run.")
        return
    verdict = review.verdict(0)
    st.download_button(
        "Download for the engineers",
        partial(_archive, review, kept),
        handover.ARCHIVE,
        on_click="ignore",
        type="primary" if verdict and verdict.decision == "pass" else "secondary",
        icon=":material/download:",
    )
    st.caption("It holds the recipe, the same as Python code, this audit with its names, and the check for their CI.")
    if review.audit.header.listed:
        st.warning(handover.PERSONAL_DATA, icon=":material/lock:")


def _archive(review: Review, kept: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        AuditOutput(review, kept).write(Path(folder))
        return Path(folder, handover.ARCHIVE).read_bytes()
