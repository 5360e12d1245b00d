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

_REPLIES_SHOWN = 20


def replies_panel(masker: MaskerResults, *, titled: bool = False) -> None:
    """Draw a masker's unscored replies and its prompt. `titled` is for a place that does not name the masker."""
    unscored_count = int((~masker.outcomes().scored).sum())
    prefix = f"{widgets.escape(masker.title)}: " if titled else ""
    if unscored_count:
        key = page_frame.key(masker.results, f"unscored {masker.position}")
        title = count(unscored_count, f"unscored {masker.results.case_noun}")
        panel = st.expander(f"{prefix}{title}", key=key, on_change="rerun")
        if panel.open:
            with panel:
                _show_unscored(masker)
    if masker.record.prompt:
        with st.expander(f"{prefix}the prompt" if titled else "The prompt"):
            st.code(masker.record.prompt, language=None, wrap_lines=True)


def _show_unscored(masker: MaskerResults) -> None:
    for by in masker.results.groupings:
        text_table(grouped_reasons(masker, by))
    replies = unscored.unscored_replies(masker, _REPLIES_SHOWN)
    if len(replies):
        if masker.audit.templates.text_withheld:
            st.caption(f"Up to {_REPLIES_SHOWN} of them. The audit came without their text.")
        elif masker.results.as_written:
            st.caption(f"What it said, for up to {_REPLIES_SHOWN} of them. The download has them all, without text.")
        else:
            st.caption(f"What it said, for up to {_REPLIES_SHOWN} of them. The download has them all.")
        text_table(replies)
        widgets.download_button(
            "Download CSV",
            lambda: to_csv(unscored.unscored_replies(masker.results.without_text().maskers[masker.position])),
            "unscored-replies.csv",
            mime="text/csv",
            key=f"download replies {masker.position}",
            type="tertiary",
        )
