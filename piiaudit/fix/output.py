"""Adds the recipe and the hand-over to the results folder of a validation."""

import tempfile
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

import tomli_w

from piiaudit.audit.output import AuditOutput
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.views import validation
from piiaudit.audit.views.caveats import caveats
from piiaudit.commands.common import console, warn
from piiaudit.engine.store import Run
from piiaudit.fix import handover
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
        if self.results.audit.plan.as_written:
            _drop_hashes(folder / "setup.toml")
        (folder / handover.ARCHIVE).write_bytes(self._archive(folder))

    def _archive(self, folder: Path) -> bytes:
        """Pack the hand-over. It leaves the team, so it has no text of a real message even where the folder has."""
        if self.with_text and self.results.audit.holds_messages:
            with tempfile.TemporaryDirectory() as scratch:
                replace(self, with_text=False).write(Path(scratch))
                return Path(scratch, handover.ARCHIVE).read_bytes()
        findings = dict.fromkeys([*validation.findings(self.shared), *caveats(self.shared.maskers[0])])
        return handover.build_archive(self.recipe_archive, folder, [markdown.escape(finding) for finding in findings])

    def _maskers_to_repeat(self) -> tuple[str, ...]:
        """Name the recipe beside setup.toml, so that the folder can be moved."""
        return (handover.tested_spec(self.recipe_archive),)

    def _print_findings(self, out: Path) -> None:
        super()._print_findings(out)
        console.print(f"For the engineers: {out / handover.ARCHIVE}", soft_wrap=True)
        if validation.holds_deny_list(self.results):
            warn([handover.PERSONAL_DATA])


def _drop_hashes(setup_path: Path) -> None:
    """The files that it names have all the messages, while the hashes are those of the held-back ones."""
    config = tomllib.loads(setup_path.read_text(encoding="utf-8"))
    del config["sha256"]
    head = "# Audit the recipe on all the messages with: piiaudit run --config FILE --out DIR\n"
    setup_path.write_bytes((head + tomli_w.dumps(config)).encode())


def output_for(results: AuditResults) -> AuditOutput:
    """Return the output of any name audit. It has a hand-over only if it is a validation that was run here."""
    run = results.audit.source
    if isinstance(run, Run) and handover.recipe_archive_path(run).is_file():
        return ValidationOutput(results, handover.recipe_archive_path(run))
    return AuditOutput(results)
