"""Adds the recipe and the hand-over to the results folder of a validation."""

import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from piiaudit.audit import setup_file
from piiaudit.audit.output import AuditOutput
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.views import validation
from piiaudit.audit.views.caveats import caveats
from piiaudit.audit.views.trained_model import MAY_REMEMBER
from piiaudit.commands.common import console, warn
from piiaudit.corpus.template_columns import templates_table
from piiaudit.engine import result_files
from piiaudit.engine.store import Run
from piiaudit.fix import handover
from piiaudit.paths import write_files
from piiaudit.presentation import markdown
from piiaudit.presentation.spreadsheet import write_csv


@dataclass(frozen=True)
class ValidationOutput(AuditOutput):
    """The output of a validation whose recipe is at hand."""

    recipe_archive: Path

    def write(self, folder: Path) -> None:
        """Write the audit's files, then the recipe's, and then the hand-over, which holds both."""
        super().write(folder)
        write_files(folder, handover.read_recipe_files(self.recipe_archive))
        plan = self.named.audit.plan
        _fit_setup_to_move(folder / result_files.SETUP, as_written=plan.as_written)
        if plan.templates.unreviewed and not plan.templates.text_withheld:
            write_csv(folder / result_files.PROOF_TEMPLATES, [templates_table(plan.templates.templates)])
        (folder / handover.ARCHIVE).write_bytes(self._archive(folder))

    def _archive(self, folder: Path) -> bytes:
        """Pack the hand-over. It leaves the team, so it has no notes or unreviewed text even where the folder has."""
        audit = self.named.audit
        if audit.holds_unreviewed_text or audit.header.meeting_notes:
            withheld = audit.without_unreviewed_text().with_notes("", [])
            results = AuditResults(withheld, self.named.settings, with_names=self.results.with_names)
            with tempfile.TemporaryDirectory() as scratch:
                ValidationOutput(results, self.recipe_archive).write(Path(scratch))
                return Path(scratch, handover.ARCHIVE).read_bytes()
        findings = dict.fromkeys([*validation.findings(self.shared), *caveats(self.shared.maskers[0])])
        if validation.may_remember_messages(self.shared):
            findings[MAY_REMEMBER] = None
        return handover.build_archive(self.recipe_archive, folder, list(map(markdown.escape, findings)), audit.plan)

    def _maskers_to_repeat(self) -> tuple[str, ...]:
        """Name the recipe beside setup.toml, so that the folder can be moved."""
        return (handover.tested_spec(self.recipe_archive),)

    def _print_findings(self, out: Path) -> None:
        super()._print_findings(out)
        console.print(f"For the engineers: {out / handover.ARCHIVE}", soft_wrap=True)
        if validation.holds_deny_list(self.results):
            warn([handover.PERSONAL_DATA])
        if validation.may_remember_messages(self.results):
            warn([MAY_REMEMBER])


def _fit_setup_to_move(setup_path: Path, *, as_written: bool) -> None:
    """Rewrite a validation's set-up for the engineers, who keep its files beside it on another machine."""
    text = setup_path.read_text(encoding="utf-8")
    head, _, _ = text.partition("\n")
    config = tomllib.loads(text)
    config.pop(setup_file.FOLDER_KEY, None)
    if as_written:
        # The files that it names have all the messages, while the hashes are those of the held-back ones.
        del config["sha256"]
        head = "# Audit the recipe on all the messages with: piiaudit run --config FILE --out DIR"
    setup_path.write_bytes(f"{head}\n{tomli_w.dumps(config)}".encode())


def output_for(results: AuditResults) -> AuditOutput:
    """Return the output of any name audit. It has a hand-over only if it is a validation that was run here."""
    run = results.audit.named.source
    if isinstance(run, Run) and handover.recipe_archive_path(run).is_file():
        return ValidationOutput(results, handover.recipe_archive_path(run))
    return AuditOutput(results)
