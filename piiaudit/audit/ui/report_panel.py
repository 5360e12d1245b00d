"""The notes of a meeting, and the buttons that download an audit's report and other files."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from piiaudit.audit.files_with_names import ABOUT_NUMBERS
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.exposure import exposed_table
from piiaudit.audit.results.sanitised_audit import SanitisedAudit
from piiaudit.audit.setup_file import to_toml
from piiaudit.audit.ui import audit_family, current_audit, name_detail, page_frame
from piiaudit.audit.views import report
from piiaudit.audit.views.summary import outcome_rows
from piiaudit.audit.views.workbook import render_workbook
from piiaudit.engine.result_files import EXPOSED
from piiaudit.presentation.spreadsheet import csv_text, to_csv
from piiaudit.presentation.wording import listed
from piiaudit.ui import download_dialog, saved_text, state, widgets


def report_panel(results: AuditResults) -> None:
    """Draw the notes and the downloads. No file with notes in it can be had while the notes are being edited."""
    notes = _edit_notes(results)
    without_names = state.persisted_widget(
        st.checkbox,
        "Leave individual names out of the report and the workbook",
        key="report.no names",
        default=False,
        help=ABOUT_NUMBERS,
    )
    with_text = results.as_written and _ask_about_text(results, without_names=without_names)
    with st.container():  # always one element, so that what follows keeps its place
        if notes is None:
            st.info("Save the notes first, so that they are in the files.", icon=":material/info:")
        elif without_names:
            _show_what_is_left_out(notes, results)
    _offer_files_with_notes(
        results, notes or "", with_names=not without_names, with_text=with_text, disabled=notes is None
    )
    if results.as_written:
        download_dialog.button(
            "Places to mend",
            about="Every place where a name stays visible. It holds the names, but no other text.",
            file_name=EXPOSED,
            make=lambda: to_csv(exposed_table(results)),
        )
    with st.expander("For engineers: the set-up, every outcome, versions and hashes"):
        download_dialog.button(
            "Set-up as TOML",
            about="`piiaudit run --config` repeats this audit from it. It holds uploaded names.",
            file_name="setup.toml",
            make=partial(to_toml, results.audit.plan, results.settings),
        )
        download_dialog.button(
            "Every outcome as CSV",
            about=f"A row for each masker and {results.case_noun}. It holds the names.",
            file_name="outcomes.csv",
            make=partial(_outcomes_file, results),
        )
        widgets.table(report.record_table(results), "record")


def _ask_about_text(results: AuditResults, *, without_names: bool) -> bool:
    """Ask whether the files may quote the real messages. Each audit starts with no."""
    if current_audit.with_text(results.audit).templates.text_withheld:
        st.caption("This audit came without the text of its messages, so no file can hold it.")
        return False
    ticked = state.persisted_widget(
        st.checkbox,
        "Include the text of the messages",
        key=page_frame.key(results, "report with text"),
        default=False,
        disabled=without_names,
        help="The report and the workbook then quote the passages in which people are still named, and the audit file "
        "holds every original message. The record of a decision never holds any.",
    )
    return bool(ticked) and not without_names


def _edit_notes(results: AuditResults) -> str | None:
    """Draw the notes, and return them as they are saved, or None while they are being edited."""
    audit = results.audit
    return saved_text.edit(
        "Notes of the meeting",
        key=page_frame.key(results, "meeting notes"),
        noun="notes",
        saved=audit_family.notes(audit),
        save=partial(audit_family.save_notes, audit),
        latest=partial(audit_family.notes, audit),
        saved_message="Saved with the audit.",
        optional=True,
        placeholder="Who took part, and what was said",
        max_chars=20_000,
    )


def _show_what_is_left_out(notes: str, results: AuditResults) -> None:
    """Say which names the notes lose, and what each number in a file without names stands for."""
    audit = audit_family.with_notes(results, notes).without_names().audit
    assert isinstance(audit, SanitisedAudit)
    if mentioned := audit.names_in(notes):
        warning = f"The notes mention an audited name: {listed(mentioned)}. The report shows “[name]” in its place."
        st.warning(widgets.escape(warning))
    key = audit.key()
    if not key.empty:
        with st.expander("What the numbers in those files stand for"):
            st.caption("The record of a decision has the same numbers. This key is in none of those files.")
            widgets.table(key, "numbers")


def _offer_files_with_notes(
    results: AuditResults, notes: str, *, with_names: bool, with_text: bool, disabled: bool
) -> None:
    if with_text:
        results = AuditResults(current_audit.with_text(results.audit), results.settings)

    def render_with(render: Callable[..., str | bytes]) -> str | bytes:
        if with_names:
            name_detail.ensure_wordnet()
        source = results if with_names else audit_family.with_notes(results, notes)
        return render(source, meeting_notes=notes, with_names=with_names, with_text=with_text)

    suffix = "" if with_names else "-without-names"
    if with_text:
        suffix = "-with-text"
    holds = "the names and every original message" if with_text else "the names"
    download_dialog.button(
        "Download the report",
        about="Every figure and test, with the notes. It opens offline; print it for a PDF.",
        file_name=f"report{suffix}.html",
        make=partial(render_with, report.render_report),
        disabled=disabled,
    )
    download_dialog.button(
        "Excel workbook",
        about="The report's tables, a sheet each.",
        file_name=f"tables{suffix}.xlsx",
        make=partial(render_with, render_workbook),
        disabled=disabled,
    )
    download_dialog.button(
        "Audit file",
        about=f"A colleague opens it under Saved audits, with no model. It holds {holds}.",
        file_name="audit.piiaudit",
        make=partial(_audit_file, results, notes, with_text=with_text),
        disabled=disabled,
    )


def _audit_file(results: AuditResults, notes: str, *, with_text: bool) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        audit = audit_family.with_notes(results, notes).audit
        audit.export(Path(folder) / "audit", results.settings, notes, with_text=with_text)
        return (Path(folder) / "audit").read_bytes()


def _outcomes_file(results: AuditResults) -> bytes:
    pages = (csv_text(page, header=index == 0) for index, page in enumerate(outcome_rows(results)))
    return "".join(pages).encode("utf-8-sig")
