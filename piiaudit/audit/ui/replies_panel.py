"""A masker's unscored sentences with its raw replies, and a language model's prompt."""

import streamlit as st

from piiaudit.audit.results import unscored
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.ui import page_frame
from piiaudit.audit.views.replies import grouped_reasons
from piiaudit.presentation.spreadsheet import to_csv
from piiaudit.presentation.wording import count
from piiaudit.ui import widgets
from piiaudit.ui.widgets import text_table

_SHOWN = 20


def replies_panel(results: AuditResults, masker: int, *, titled: bool = False) -> None:
    """`titled` is for a place that does not name the masker already."""
    record, cases = results.records[masker], int((~results.outcomes(masker).scored).sum())
    whose = f"{widgets.escape(results.titles[masker])}: " * titled
    if cases:
        key = page_frame.key(results, f"unscored {masker}")
        panel = st.expander(f"{whose}{count(cases, 'unscored sentence')}", key=key, on_change="rerun")
        if panel.open:
            with panel:
                _show_unscored(results, masker)
    if record.prompt:
        with st.expander(f"{whose}the prompt" if titled else "The prompt"):
            st.code(record.prompt, language=None, wrap_lines=True)


def _show_unscored(results: AuditResults, masker: int) -> None:
    for by in results.groupings:
        text_table(grouped_reasons(results, masker, by))
    if len(some := unscored.replies(results, masker, _SHOWN)):
        st.caption(f"What it said, for up to {_SHOWN} of them. The download has them all.")
        text_table(some)
        st.download_button(
            "Download CSV",
            lambda: to_csv(unscored.replies(results, masker)),
            "unscored-replies.csv",
            "text/csv",
            key=f"download replies {masker}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
