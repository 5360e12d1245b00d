"""Writes a name audit's results folder, and prints its findings in the terminal."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from piiaudit.audit import audit_file, files_with_names, setup_file
from piiaudit.audit.results import exposure
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.sanitised_audit import SanitisedAudit
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.views import summary, validation
from piiaudit.audit.views.caveats import caveats
from piiaudit.audit.views.report import render_report
from piiaudit.audit.views.terminal import print_exposure, print_ranking, print_rates, print_verdicts
from piiaudit.audit.views.workbook import render_workbook
from piiaudit.commands.common import print_table, progress_bar, warn
from piiaudit.engine import result_files, stored
from piiaudit.engine.store import Run
from piiaudit.presentation.numbering import shown_path
from piiaudit.presentation.spreadsheet import write_csv

if TYPE_CHECKING:
    from piiaudit.audit.results.possibly_visible import PossiblyVisible


def results_to_write(run: Run) -> AuditResults:
    """Read a saved audit's results, without names if it was run with `--no-names`."""
    return AuditResults(Audit.of(run), with_names=run.get(stored.RUN_OPTIONS).with_names)


@dataclass(frozen=True)
class AuditOutput:
    """The files and the terminal output of a name audit."""

    results: AuditResults
    # Whether the files may hold the text of real messages.
    with_text: bool = field(default=False, kw_only=True)
    # Whether to look in real messages for names that no list gives, which is slow.
    with_possibly_visible: bool = field(default=False, kw_only=True)

    @cached_property
    def named(self) -> AuditResults:
        """The results for the files that always hold names. Unless it was asked for, they have no message's text."""
        results = self.results.named()
        return results if self.with_text else results.without_text()

    @property
    def shared(self) -> AuditResults:
        """The results for the report, the workbook, the summary and the terminal."""
        return self.named if self.results.with_names else self.results

    @property
    def unscored(self) -> list[str]:
        """A sentence for each masker that has nothing scored, which says why."""
        sentences = []
        for masker in self.results.maskers:
            if not masker.outcomes().scored.any():
                sentences += caveats(masker)[:1]
        return sentences

    def write(self, folder: Path) -> None:
        """Fill an empty folder with the set-up, the audit file, the tables and the report."""
        self._write_files_with_names(folder)
        results = self.shared
        meeting_notes = self.named.audit.header.meeting_notes
        summary_json = json.dumps(summary.summary(results), indent=2, allow_nan=False)
        (folder / result_files.SUMMARY).write_bytes(summary_json.encode())
        workbook = render_workbook(results, meeting_notes=meeting_notes, with_text=self.with_text)
        (folder / result_files.WORKBOOK).write_bytes(workbook)
        report = render_report(results, meeting_notes=meeting_notes, with_text=self.with_text)
        (folder / result_files.REPORT).write_bytes(report.encode())
        if isinstance(results.audit, SanitisedAudit):
            write_csv(folder / result_files.NUMBERS, [results.audit.key()])

    def _write_files_with_names(self, folder: Path) -> None:
        results = self.named
        audit = results.audit
        setup = audit.setup.model_copy(update={"maskers": self._maskers_to_repeat()})
        setup_toml = setup_file.to_toml(replace(audit.plan, setup=setup), results.settings)
        (folder / result_files.SETUP).write_bytes(setup_toml.encode())
        audit.export(folder / audit_file.FILE_NAME, results.settings, with_text=self.with_text)
        write_csv(folder / result_files.OUTCOMES, summary.outcome_rows(results))
        if audit.plan.as_written:
            write_csv(folder / result_files.EXPOSED, [exposure.exposed_table(results)])
        if self.with_possibly_visible:
            write_csv(folder / result_files.POSSIBLY_VISIBLE, [self._possibly_visible.table])

    def show(self, out: Path) -> None:
        """Print the findings. `out` is where the files are."""
        audit = self.results.audit
        shown_folder = out if self.results.with_names else Path(shown_path(out))
        self._print_findings(shown_folder)
        if self.with_possibly_visible:
            file = shown_folder / result_files.POSSIBLY_VISIBLE
            warn([f"{self._possibly_visible.sentence()} They are in {file}, which therefore holds names."])
        if isinstance(audit, SanitisedAudit):
            warn([files_with_names.files_note()])
            if audit.names_in(audit.named.header.meeting_notes):
                warn(["The notes of the meeting mention an audited name. The report shows “[name]” in its place."])

    @cached_property
    def _possibly_visible(self) -> "PossiblyVisible":
        from piiaudit.audit.results.possibly_visible import possibly_visible  # loads the finders

        with progress_bar() as progress:
            return possibly_visible(self.results.named(), progress)

    def _maskers_to_repeat(self) -> tuple[str, ...]:
        """Return the specs that setup.toml names."""
        return self.named.audit.setup.maskers

    def _print_findings(self, out: Path) -> None:
        print_exposure(self.shared)
        print_rates(self.shared)
        print_ranking(self.shared)
        if self.results.audit.header.validation:
            print_table(validation.before_and_after(self.results), validation.headline(self.results))
        print_verdicts(self.shared, out)
