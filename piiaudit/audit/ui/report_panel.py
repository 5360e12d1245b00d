"""The notes of a meeting, and an audit's files."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from piiaudit.audit.results import anonymity
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.setup_file import to_toml
from piiaudit.audit.stored import MEETING_NOTES
from piiaudit.audit.ui import current_audit, name_detail, page_frame
from piiaudit.audit.views import report
from piiaudit.audit.views.summary import outcome_rows
from piiaudit.audit.views.workbook import render_workbook
from piiaudit.presentation.spreadsheet import csv_text
from piiaudit.presentation.wording import listed
from piiaudit.ui import late_download, state, typed, widgets


def report_panel(results: AuditResults) -> None:
    notes = _notes(results)
    no_names = state.persisted_widget(
        st.checkbox,
        "Leave individual names out of the report and the workbook",
        key="report.no names",
        default=False,
        help="Your own templates are left out too, and a group that could point at a person gets a number.",
    )
    with st.container():
        if no_names and (mentioned := anonymity.names_in(results.audit.plan, notes)):
            said = f"The notes mention an audited name: {listed(mentioned)}. The report shows “[name]” in its place."
            st.warning(widgets.escape(said))
    ending = "-without-names" * no_names

    def filed(render: Callable[..., str | bytes]) -> str | bytes:
        if not no_names:
            name_detail.has_wordnet()
        return render(results, meeting_notes=notes, with_names=not no_names)

    offer = late_download.button
    about = "Every figure and test, with the notes. It opens offline; print it for a PDF."
    offer("Download the report", about, f"report{ending}.html", partial(filed, report.render_report))
    offer(
        "Excel workbook", "The report's tables, a sheet each.", f"tables{ending}.xlsx", partial(filed, render_workbook)
    )
    about = "A colleague opens it under Saved audits, with no model. It holds the names."
    offer("Audit file", about, "audit.piiaudit", partial(_audit_file, results, notes))
    with st.expander("For engineers: the set-up, every outcome, versions and hashes"):
        about = "`piiaudit run --config` repeats this audit from it. It holds uploaded names."
        offer("Set-up as TOML", about, "setup.toml", partial(to_toml, results.audit.plan, results.settings))
        about = "A row for each masker and sentence. It holds the names."
        offer("Every outcome as CSV", about, "outcomes.csv", partial(_outcomes_file, results))
        widgets.table(report.record(results), "record")


def _notes(results: AuditResults) -> str:
    audit, key = results.audit, page_frame.key(results, "meeting notes")
    st.session_state[key] = notes = current_audit.saved_value(audit, MEETING_NOTES, audit.header.meeting_notes)
    with st.container(key="notes", gap="xsmall"):
        st.text_area(
            "Notes of the meeting",
            key=key,
            placeholder="Who took part, and what was said",
            max_chars=20_000,
            on_change=lambda: current_audit.save_value(audit, MEETING_NOTES, st.session_state[key]),
        )
        typed.saved_state(notes, "Saved with the audit." if notes else "Notes are saved as you type.")
    return notes


def _audit_file(results: AuditResults, notes: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        results.audit.export(Path(folder) / "audit", results.settings, notes)
        return (Path(folder) / "audit").read_bytes()


def _outcomes_file(results: AuditResults) -> bytes:
    pages = (csv_text(page, header=index == 0) for index, page in enumerate(outcome_rows(results)))
    return "".join(pages).encode("utf-8-sig")
