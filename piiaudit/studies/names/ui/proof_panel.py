"""A recipe's verdict on fresh names, before and after, and the download for the engineers."""

import tempfile
from functools import partial
from pathlib import Path

import streamlit as st

from piiaudit.engine.store import Run
from piiaudit.studies.names.fixing import handover
from piiaudit.studies.names.output import AuditOutput
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.ui import current, frame
from piiaudit.studies.names.ui.verdict_panel import verdict_panel
from piiaudit.studies.names.views import proof
from piiaudit.ui import state, widgets
from piiaudit.views import charts


def proof_page(review: Review) -> None:
    assert review.audit.header.proof
    proof_panel(review)
    first = review.audit.header.proof.before.audit
    if first not in current.choices():
        first = current.EXAMPLE if first == current.load(current.EXAMPLE).header.id else ""
    if first:
        st.button("Back to the search", on_click=state.remember, args=(current.CHOICE, first), icon=":material/search:")


def proof_panel(review: Review) -> None:
    assert review.audit.header.proof
    frame.finding(review, proof.headline(review))
    st.markdown(f"**The recipe.** {widgets.escape(review.audit.header.proof.recipe)}")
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
            widgets.chart(charts.rate_bars(rates, limit=review.settings.policy.max_fnr, unit=review.unit))
    st.caption(widgets.escape(f"{proof.small_print(review)} The dashed line is the policy's ceiling."))
    verdict_panel(review, 0)
    with st.expander("Before and after, for every group"):
        widgets.table(proof.before_and_after(review), "before and after")


def _offer_handover(review: Review) -> None:
    source = review.audit.source
    kept = handover.kept_with(source) if isinstance(source, Run) else current.RECORDED / "fixed-recipe.zip"
    if not kept.is_file():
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
