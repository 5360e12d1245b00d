"""A name audit's results folder, and what the terminal says of it."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from piiaudit.audit import audit_file, setup_file
from piiaudit.audit.results import anonymity
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.views import summary, validation
from piiaudit.audit.views.caveats import caveats
from piiaudit.audit.views.report import WITHOUT_NAMES, render_report
from piiaudit.audit.views.terminal import print_rates, print_verdicts
from piiaudit.audit.views.workbook import render_workbook
from piiaudit.commands.common import console, print_table, warn
from piiaudit.engine import results_folder, stored
from piiaudit.engine.store import Run
from piiaudit.fix import handover
from piiaudit.maskers.recipe.file import FILE_NAME as RECIPE_FILE
from piiaudit.paths import write_files
from piiaudit.presentation import markdown
from piiaudit.presentation.spreadsheet import write_csv


@dataclass(frozen=True)
class AuditOutput:
    results: AuditResults
    # For a proof that was run here, the files of its recipe.
    recipe: Path | None = None

    @classmethod
    def of(cls, run: Run) -> "AuditOutput":
        return cls.showing(AuditResults(Audit.of(run), with_names=run.get(stored.RUN_OPTIONS).with_names))

    @classmethod
    def showing(cls, results: AuditResults) -> "AuditOutput":
        run = results.audit.source
        return cls(results, kept if isinstance(run, Run) and (kept := handover.kept_with(run)).is_file() else None)

    @property
    def unscored(self) -> list[str]:
        results = self.results
        empty = [masker for masker in results.maskers if not masker.outcomes().scored.any()]
        return [note for masker in empty for note in caveats(masker)[:1]]

    def write(self, folder: Path) -> None:
        results, audit = self.results, self.results.audit
        notes = audit.header.meeting_notes
        beside = (f"recipe:{RECIPE_FILE}",) if self.recipe else audit.setup.maskers
        plan = replace(audit.plan, setup=audit.setup.model_copy(update={"maskers": beside}))
        (folder / "setup.toml").write_bytes(setup_file.to_toml(plan, results.settings).encode())
        audit.export(folder / audit_file.FILE_NAME, results.settings)
        write_csv(folder / "outcomes.csv", summary.outcome_rows(results))
        (folder / results_folder.SUMMARY).write_bytes(
            json.dumps(summary.summary(results), indent=2, allow_nan=False).encode()
        )
        (folder / "tables.xlsx").write_bytes(render_workbook(results, meeting_notes=notes))
        (folder / "report.html").write_bytes(render_report(results, meeting_notes=notes).encode())
        if self.recipe:
            write_files(folder, handover.recipe_in(self.recipe))
            said = map(markdown.escape, dict.fromkeys([*validation.findings(results), *caveats(results.maskers[0])]))
            (folder / handover.ARCHIVE).write_bytes(handover.archive(self.recipe, folder, list(said)))

    def show(self, out: Path) -> None:
        results, audit = self.results, self.results.audit
        print_rates(results)
        if audit.header.validation:
            print_table(validation.before_and_after(results), validation.headline(results))
        print_verdicts(results, out)
        if self.recipe:
            console.print(f"For the engineers: {out / handover.ARCHIVE}", soft_wrap=True)
            warn([handover.PERSONAL_DATA] * bool(audit.header.listed))
        if not results.with_names:
            warn([WITHOUT_NAMES])
            if anonymity.names_in(audit.plan, audit.header.meeting_notes):
                warn(["The notes of the meeting mention an audited name. The report shows “[name]” in its place."])
