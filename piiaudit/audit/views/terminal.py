"""An audit's results in the terminal."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.views import findings, tables, template_notes, verdicts
from piiaudit.audit.views.caveats import caveats, details
from piiaudit.audit.views.unit_and_scope import basis
from piiaudit.commands.common import console, print_table
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.presentation.run_notes import reuse_note
from piiaudit.presentation.wording import level, p_value, percent, plural, points


def print_origin(results: AuditResults) -> None:
    """Which audit this is, and what is not as it was run."""
    audit, header = results.audit, results.audit.header
    said = [f"Audit {header.id or 'without an id'}, run on {header.created:%Y-%m-%d at %H:%M} UTC: {audit.title}."]
    if changes := verdicts.changes(results, audit.setup.settings):
        said.append(f"Not the audit's own settings: {changes}.")
    for line in (*said, *results.notes, *filter(None, (reuse_note(masker.record) for masker in results.maskers))):
        console.print(line, soft_wrap=True)


def print_rates(results: AuditResults) -> None:
    for masker in results.maskers:
        for by in results.groupings:
            rates, table = masker.rates(by), tables.group_table(results, by, [masker]).drop(columns="Masker")
            print_table(table, findings.headline(masker, by))
            figures = [
                f"All {plural(results.unit)} {percent(rates.fnr)}",
                f"gap {points(rates.gap)}",
                f"FNED {points(rates.fned)}",
            ]
            if by_name := masker.name_test(by):
                figures.append(f"across {plural(results.unit)} {p_value(by_name.p)}")
                if by_template := masker.template_test(by):
                    figures.append(f"{by_template.name.capitalize()} {p_value(by_template.p)}")
                figures.append(f"level {level(results.level)}")
            console.print("  " + "; ".join(figures), soft_wrap=True)
            if note := findings.disagreement(masker, by):
                console.print(f"  {note}", soft_wrap=True)
            console.print()
        for split in results.splits:
            table = template_notes.kinds_table(masker, split, NO_GROUPING).drop(columns="Group")
            print_table(table, f"{masker.title}, by {split}")


def print_verdicts(results: AuditResults, folder: Path, maskers: Iterable[MaskerResults] | None = None) -> None:
    console.print(f"Policy: {verdicts.policy_sentence(results)}\n{basis(results)}\n", soft_wrap=True)
    for masker in results.maskers if maskers is None else maskers:
        verdict = masker.verdict()
        console.print(f"{verdicts.label(masker).upper()}: {masker.title}", style="bold", soft_wrap=True)
        reasons = (
            verdicts.reasons(results, verdict) if verdict else [] if results.complete else ["The run has not finished."]
        )
        said = [verdicts.lead(masker), *reasons, *caveats(masker), *details(masker)]
        if options := _mending_options(masker):
            said.append(f"To judge it so: {shlex.join(['piiaudit', 'gate', str(folder), *options])}")
        for sentence in said:
            console.print(f"  {sentence}", soft_wrap=True)
        if verdict and len(deciding := verdicts.deciding_checks(results, verdict)):
            print_table(deciding)


def _mending_options(masker: MaskerResults) -> list[str]:
    uncounted = masker.uncounted()
    labels = [*masker.settings.count_labels, *uncounted.labels] if uncounted else []
    threshold = [] if masker.highest_discarded() is None else ["--threshold", "0"]
    return [*(part for label in labels for part in ("--count-label", label)), *threshold]
