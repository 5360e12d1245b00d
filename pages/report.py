import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import streamlit as st

from piiaudit.engine.store import Run
from piiaudit.studies.names.config import to_toml
from piiaudit.studies.names.results import anonymity
from piiaudit.studies.names.results.summary import outcome_rows
from piiaudit.studies.names.stored import MEETING_NOTES
from piiaudit.studies.names.ui import frame
from piiaudit.studies.names.views import report, verdicts
from piiaudit.studies.names.views.workbook import render_workbook
from piiaudit.ui import state, widgets
from piiaudit.ui.source_picker import short_hash
from piiaudit.views.spreadsheet import csv_text
from piiaudit.views.wording import listed

review = frame.open_page("Report")
audit = review.audit
frame.finding(review, f"{verdicts.overall_headline(review)} The report files this with its evidence.")

notes_key = frame.key(review, "meeting notes")
notes = state.kept(
    st.text_area,
    "Notes of the meeting",
    key=notes_key,
    default=audit.header.meeting_notes,
    placeholder="Who took part, what was decided, and what happens next",
    max_chars=20_000,
)
if notes != state.remembered(f"{notes_key} saved", audit.header.meeting_notes) and isinstance(audit.source, Run):
    audit.source.put(MEETING_NOTES, notes)
    state.remember(f"{notes_key} saved", notes)
no_names = state.kept(
    st.checkbox,
    "Leave individual names out of the report and the workbook",
    key="report.no names",
    default=False,
    help="Your own templates are left out too, and a group that could point at a person gets a number.",
)
if no_names and (mentioned := anonymity.names_in(audit.plan, notes)):
    said = f"The notes mention an audited name: {listed(mentioned)}. The report will show “[name]” in its place."
    st.warning(widgets.escape(said))
ending = "-without-names" * no_names

# A file is made on another thread after the click, which is also when notes still being typed arrive.
choices = state.all_choices()


def latest() -> dict:
    # The file's name is fixed by now, and must never promise too much.
    with_names = not (no_names or choices.get("report.no names"))
    return {"meeting_notes": choices.get(notes_key, notes), "with_names": with_names}


def audit_file() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        audit.export(Path(folder) / "audit", review.settings, latest()["meeting_notes"])
        return (Path(folder) / "audit").read_bytes()


def outcomes_file() -> bytes:
    pages = (csv_text(page, header=index == 0) for index, page in enumerate(outcome_rows(review)))
    return "".join(pages).encode("utf-8-sig")


# Streamlit knows a large download by its name, its length and three samples. "hidden,0" is as long as "leaked,1", so
# under one name it could serve the outcomes of an earlier threshold.
edition = short_hash(audit.header.id, str(audit.serial), review.settings.model_dump_json())
FILES: list[tuple[str, str, Callable[[], str | bytes], str]] = [
    (
        "Download the report",
        f"report{ending}.html",
        lambda: report.render_report(review, **latest()),
        "One file that opens offline. Print it from your browser for a PDF.",
    ),
    (
        "Excel workbook",
        f"tables{ending}.xlsx",
        lambda: render_workbook(review, **latest()),
        "The report's tables, a sheet each.",
    ),
    (
        "Audit file",
        "audit.piiaudit",
        audit_file,
        "A colleague opens it under Saved audits, with no model or credentials. It holds the names.",
    ),
    (
        "Set-up as TOML",
        "setup.toml",
        lambda: to_toml(audit.plan, review.settings),
        "`piiaudit run --config` repeats this audit from it. It holds uploaded names.",
    ),
    (
        "Every outcome as CSV",
        f"outcomes-{edition}.csv",
        outcomes_file,
        "A row for each masker and sentence. It holds the names.",
    ),
]
for index, (label, file_name, make, about) in enumerate(FILES):
    left, right = st.columns([1, 3], vertical_alignment="center")
    kind: Literal["primary", "secondary"] = "secondary" if index else "primary"
    left.download_button(
        label, make, file_name, on_click="ignore", type=kind, icon=":material/download:", width="stretch"
    )
    right.markdown(about)

with st.expander("The record: masker versions, input hashes and settings"):
    widgets.table(report.record(review), "record")
