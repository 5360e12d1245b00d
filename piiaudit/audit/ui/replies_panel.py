"""A masker's unscored sentences with its raw replies, and a language model's prompt."""

import streamlit as st

from piiaudit.audit.results import unscored
from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.ui import page_frame
from piiaudit.audit.views.replies import grouped_reasons
from piiaudit.presentation.spreadsheet import to_csv
from piiaudit.presentation.wording import count
from piiaudit.ui import widgets
from piiaudit.ui.widgets import text_table

_SHOWN = 20


def replies_panel(masker: MaskerResults, *, titled: bool = False) -> None:
    """`titled` is for a place that does not name the masker already."""
    record, cases = masker.record, int((~masker.outcomes().scored).sum())
    whose = f"{widgets.escape(masker.title)}: " * titled
    if cases:
        key = page_frame.key(masker.results, f"unscored {masker.position}")
        panel = st.expander(f"{whose}{count(cases, 'unscored sentence')}", key=key, on_change="rerun")
        if panel.open:
            with panel:
                _show_unscored(masker)
    if record.prompt:
        with st.expander(f"{whose}the prompt" if titled else "The prompt"):
            st.code(record.prompt, language=None, wrap_lines=True)


def _show_unscored(masker: MaskerResults) -> None:
    for by in masker.results.groupings:
        text_table(grouped_reasons(masker, by))
    if len(some := unscored.replies(masker, _SHOWN)):
        st.caption(f"What it said, for up to {_SHOWN} of them. The download has them all.")
        text_table(some)
        st.download_button(
            "Download CSV",
            lambda: to_csv(unscored.replies(masker)),
            "unscored-replies.csv",
            "text/csv",
            key=f"download replies {masker.position}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
