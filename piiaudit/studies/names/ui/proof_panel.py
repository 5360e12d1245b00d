"""A recipe's verdict on fresh names, before and after, and the download for the engineers."""

import tempfile
from functools import partial
from pathlib import Path

import streamlit as st

from piiaudit.studies.names.fixing import handover
from piiaudit.studies.names.output import AuditOutput
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.ui import current, frame, lineage
from piiaudit.studies.names.ui.name_browser import behind
from piiaudit.studies.names.ui.verdict_panel import verdict_panel
from piiaudit.studies.names.views import proof
from piiaudit.ui import clicks, state, widgets
from piiaudit.views import charts
from piiaudit.views.masker_names import plain


def proof_page(review: Review) -> None:
    proof_panel(review)
    if first := lineage.first_of(review.audit):
        st.button("Back to the search", on_click=state.remember, args=(current.CHOICE, first), icon=":material/search:")


def proof_panel(review: Review) -> None:
    assert review.audit.header.proof
    frame.finding(review, proof.headline(review))
    st.markdown(f"**The recipe.** {widgets.escape(plain(review.audit.header.proof.recipe))}")
    if not review.outcomes(0).scored.any():
        frame.show_caveats(review, [0])
        return
    left, right = st.columns([3, 2])
    with right:
        by = frame.pick_grouping(review)
        if review.complete:
            _offer_handover(review)
    with left:
        if len(review.rates(0, by).table):
            rates = proof.chart_rates(review, by)
            bars = charts.rate_bars(rates, limit=review.settings.policy.max_fnr, unit=review.unit, height=300)
            if clicked := clicks.chart(bars, "before and after", "masker", "group"):
                _show_names(review, by, clicked["masker"], clicked["group"])
    st.caption(widgets.escape(f"Click a bar for its names. {proof.small_print(review)}"))
    verdict_panel(review, 0)
    with st.expander("Before and after, for every group"):
        widgets.table(proof.before_and_after(review), "before and after")


def _show_names(review: Review, by: str, side: str, group: str) -> None:
    assert review.audit.header.proof
    masker, before = 0, plain(review.audit.header.proof.before.masker)
    if side == proof.BEFORE:
        first = lineage.first_of(review.audit)
        if not first or before not in (review := current.reviewed(first)).titles:
            clicks.answer(lambda: st.write("These names are in the first audit, which is not saved here."))
            return
        masker = review.titles.index(before)
    behind(review, masker, review.outcomes(masker), side.lower(), by, group)


def _offer_handover(review: Review) -> None:
    if (kept := lineage.recipe_of(review.audit)) is None:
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
