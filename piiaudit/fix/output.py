"""Adds the recipe and the hand-over to the results folder of a validation."""

from dataclasses import dataclass
from pathlib import Path

from piiaudit.audit.output import AuditOutput
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.views import validation
from piiaudit.audit.views.caveats import caveats
from piiaudit.commands.common import console, warn
from piiaudit.engine.store import Run
from piiaudit.fix import handover
from piiaudit.maskers.recipe.file import FILE_NAME as RECIPE_FILE
from piiaudit.paths import write_files
from piiaudit.presentation import markdown


@dataclass(frozen=True)
class ValidationOutput(AuditOutput):
    """The output of a validation whose recipe is at hand."""

    recipe_archive: Path

    def write(self, folder: Path) -> None:
        """Write the audit's files, then the recipe's, and then the hand-over, which holds both."""
        super().write(folder)
        write_files(folder, handover.read_recipe_files(self.recipe_archive))
        findings = dict.fromkeys([*validation.findings(self.results), *caveats(self.results.maskers[0])])
        paragraphs = [markdown.escape(finding) for finding in findings]
        (folder / handover.ARCHIVE).write_bytes(handover.build_archive(self.recipe_archive, folder, paragraphs))

    def _maskers_to_repeat(self) -> tuple[str, ...]:
        """Name the recipe beside setup.toml, so that the folder can be moved."""
        return (f"recipe:{RECIPE_FILE}",)

    def _print_findings(self, out: Path) -> None:
        super()._print_findings(out)
        console.print(f"For the engineers: {out / handover.ARCHIVE}", soft_wrap=True)
        if self.results.audit.header.listed:
            warn([handover.PERSONAL_DATA])


def output_for(results: AuditResults) -> AuditOutput:
    """Return the output of any name audit. It has a hand-over only if it is a validation that was run here."""
    run = results.audit.source
    if isinstance(run, Run) and handover.recipe_archive_path(run).is_file():
        return ValidationOutput(results, handover.recipe_archive_path(run))
    return AuditOutput(results)
