"""Everything that `piiaudit run` leaves in its folder."""

import json
from pathlib import Path

from piiaudit import paths
from piiaudit.studies.names import audit_file, config
from piiaudit.studies.names.results import summary
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.views.report import render_report
from piiaudit.studies.names.views.workbook import render_workbook
from piiaudit.views.spreadsheet import write_csv


def write_results(review: Review, folder: Path, *, with_names: bool = True) -> None:
    """`with_names` applies to the report and the workbook; the other files are the evidence, and keep the names."""
    audit = review.audit
    notes = audit.header.meeting_notes
    audit.export(folder / audit_file.FILE_NAME, review.settings)
    write_csv(folder / "outcomes.csv", summary.outcome_rows(review))
    _write(folder / "summary.json", json.dumps(summary.summary(review), indent=2, allow_nan=False).encode())
    _write(folder / "setup.toml", config.to_toml(audit.plan, review.settings).encode())
    _write(folder / "report.html", render_report(review, meeting_notes=notes, with_names=with_names).encode())
    _write(folder / "tables.xlsx", render_workbook(review, meeting_notes=notes, with_names=with_names))


def _write(path: Path, content: bytes) -> None:
    with paths.replacing(path) as scratch:
        scratch.write_bytes(content)
