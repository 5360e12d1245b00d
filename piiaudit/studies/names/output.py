"""A name audit's results folder, and what the terminal says of it."""

import json
from dataclasses import dataclass
from pathlib import Path

import pyarrow

from piiaudit.commands.common import warn
from piiaudit.engine import folder as results_folder
from piiaudit.engine import stored
from piiaudit.engine.store import Run
from piiaudit.studies.names import audit_file, config
from piiaudit.studies.names.commands.printing import print_rates, print_verdicts
from piiaudit.studies.names.results import anonymity, summary
from piiaudit.studies.names.results.audit import Audit
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.views.caveats import caveats
from piiaudit.studies.names.views.report import WITHOUT_NAMES, render_report
from piiaudit.studies.names.views.workbook import render_workbook
from piiaudit.views.spreadsheet import write_csv


@dataclass(frozen=True)
class AuditOutput:
    review: Review

    @classmethod
    def of(cls, run: Run) -> "AuditOutput":
        return cls(Review(Audit.of(run), with_names=run.get(stored.REQUEST).with_names))

    @property
    def unscored(self) -> list[str]:
        review = self.review
        empty = [masker for masker in review.maskers if not review.outcomes(masker).scored.any()]
        return [note for masker in empty for note in caveats(review, masker)[:1]]

    def write(self, folder: Path) -> None:
        review, audit = self.review, self.review.audit
        notes = audit.header.meeting_notes
        (folder / "setup.toml").write_bytes(config.to_toml(audit.plan, review.settings).encode())
        audit.export(folder / audit_file.FILE_NAME, review.settings)
        write_csv(folder / "outcomes.csv", summary.outcome_rows(review))
        (folder / results_folder.SUMMARY).write_bytes(
            json.dumps(summary.summary(review), indent=2, allow_nan=False).encode()
        )
        # The allocators keep what the steps above have freed, and the report's libraries would come on top of it.
        for pool in (pyarrow.default_memory_pool(), pyarrow.system_memory_pool()):
            pool.release_unused()
        (folder / "report.html").write_bytes(render_report(review, meeting_notes=notes).encode())
        (folder / "tables.xlsx").write_bytes(render_workbook(review, meeting_notes=notes))

    def show(self, out: Path) -> None:
        review, audit = self.review, self.review.audit
        print_rates(review)
        print_verdicts(review, out)
        if not review.with_names:
            warn([WITHOUT_NAMES])
            if anonymity.names_in(audit.plan, audit.header.meeting_notes):
                warn(["The notes of the meeting mention an audited name. The report shows “[name]” in its place."])
