"""An audit's results in the terminal."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from piiaudit.audit.results.audit_results import Review
from piiaudit.audit.views import findings, tables, template_notes, verdicts
from piiaudit.audit.views.caveats import caveats, details
from piiaudit.audit.views.unit_and_scope import basis
from piiaudit.commands.common import console, print_table
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.presentation.run_notes import reuse_note
from piiaudit.presentation.wording import level, p_value, percent, plural, points


def print_origin(review: Review) -> None:
    """Which audit this is, and what is not as it was run."""
    audit, header = review.audit, review.audit.header
    said = [f"Audit {header.id or 'without an id'}, run on {header.created:%Y-%m-%d at %H:%M} UTC: {audit.title}."]
    if changes := verdicts.changes(review, audit.setup.settings):
        said.append(f"Not the audit's own settings: {changes}.")
    for line in (*said, *review.notes, *filter(None, map(reuse_note, review.records))):
        console.print(line, soft_wrap=True)


def print_rates(review: Review) -> None:
    for masker in review.maskers:
        for by in review.groupings:
            rates, table = review.rates(masker, by), tables.group_table(review, by, [masker]).drop(columns="Masker")
            print_table(table, findings.headline(review, masker, by))
            figures = [
                f"All {plural(review.unit)} {percent(rates.fnr)}",
                f"gap {points(rates.gap)}",
                f"FNED {points(rates.fned)}",
            ]
            if by_name := review.name_test(masker, by):
                figures.append(f"across {plural(review.unit)} {p_value(by_name.p)}")
                if by_template := review.template_test(masker, by):
                    figures.append(f"{by_template.name.capitalize()} {p_value(by_template.p)}")
                figures.append(f"level {level(review.level)}")
            console.print("  " + "; ".join(figures), soft_wrap=True)
            if note := findings.disagreement(review, masker, by):
                console.print(f"  {note}", soft_wrap=True)
            console.print()
        for split in review.splits:
            table = template_notes.kinds_table(review, masker, split, NO_GROUPING).drop(columns="Group")
            print_table(table, f"{review.titles[masker]}, by {split}")


def print_verdicts(review: Review, folder: Path, maskers: Iterable[int] | None = None) -> None:
    console.print(f"Policy: {verdicts.policy_sentence(review)}\n{basis(review)}\n", soft_wrap=True)
    for masker in review.maskers if maskers is None else maskers:
        verdict = review.verdict(masker)
        console.print(
            f"{verdicts.label(review, masker).upper()}: {review.titles[masker]}", style="bold", soft_wrap=True
        )
        reasons = (
            verdicts.reasons(review, verdict) if verdict else [] if review.complete else ["The run has not finished."]
        )
        said = [verdicts.lead(review, masker), *reasons, *caveats(review, masker), *details(review, masker)]
        if options := _mending_options(review, masker):
            said.append(f"To judge it so: {shlex.join(['piiaudit', 'gate', str(folder), *options])}")
        for sentence in said:
            console.print(f"  {sentence}", soft_wrap=True)
        if verdict and len(deciding := verdicts.deciding_checks(review, verdict)):
            print_table(deciding)


def _mending_options(review: Review, masker: int) -> list[str]:
    uncounted = review.uncounted(masker)
    labels = [*review.settings.count_labels, *uncounted.labels] if uncounted else []
    threshold = [] if review.highest_discarded(masker) is None else ["--threshold", "0"]
    return [*(part for label in labels for part in ("--count-label", label)), *threshold]
