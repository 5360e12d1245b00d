"""Prints an audit's results in the terminal."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.views import checks, exposure, findings, tables, template_notes, verdicts
from piiaudit.audit.views.caveats import notes_under
from piiaudit.audit.views.unit_and_scope import basis_sentence
from piiaudit.commands.common import console, print_table
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.presentation.numbering import shown_path
from piiaudit.presentation.wording import count, format_level, p_value, percent, plural, points


def print_origin(results: AuditResults) -> None:
    """Print which audit this is, and what is not as it was run."""
    header = results.audit.header
    origin = f"Audit {header.id or 'without an id'}, run on {header.created:%Y-%m-%d at %H:%M} UTC"
    console.print(f"{origin}: {results.audit.title}.", soft_wrap=True)
    for note in verdicts.notes_on_settings_and_run(results):
        console.print(note, soft_wrap=True)


def print_exposure(results: AuditResults) -> None:
    """Print who is still named in real messages, by group. An audit of templates has nothing to print."""
    if not results.as_written:
        return
    for masker in results.maskers:
        console.print(exposure.answer(masker), style="bold", soft_wrap=True)
        for sentence in exposure.qualifications(masker):
            console.print(sentence, soft_wrap=True)
        if masker.outcomes().scored.any():
            table = exposure.group_table(masker, findings.leading_grouping(masker))
            print_table(table.drop(columns=["Miss rate for one message", "95% interval"]))


def print_rates(results: AuditResults) -> None:
    """Print each masker's miss rates and tests for every grouping, and its rates for each kind of text."""
    for masker in results.maskers:
        for by in results.groupings:
            _print_grouping(masker, by)
        for split in results.splits:
            table = template_notes.kinds_table(masker, split, NO_GROUPING).drop(columns="Group")
            print_table(table, f"{masker.title}, by {split}")


def _print_grouping(masker: MaskerResults, by: str) -> None:
    table = tables.group_table(masker.results, by, [masker]).drop(columns="Masker")
    print_table(table, findings.headline(masker, by))
    console.print(f"  {_figures_line(masker, by)}", soft_wrap=True)
    disagreement = findings.disagreement(masker, by)
    if disagreement:
        console.print(f"  {disagreement}", soft_wrap=True)
    console.print()


def _figures_line(masker: MaskerResults, by: str) -> str:
    units = plural(masker.unit)
    rates = masker.rates(by)
    figures = [f"All {units} {percent(rates.fnr)}", f"gap {points(rates.gap)}", f"FNED {points(rates.fned)}"]
    name_test = masker.name_test(by)
    if name_test is not None:
        figures.append(f"across {units} {p_value(name_test.p)}")
        template_test = masker.template_test(by)
        if template_test is not None:
            figures.append(f"{template_test.name.capitalize()} {p_value(template_test.p)}")
        figures.append(f"level {format_level(masker.results.level)}")
    return "; ".join(figures)


def print_verdicts(results: AuditResults, folder: Path, maskers: Iterable[MaskerResults] | None = None) -> None:
    """Print the policy, and the verdict on these maskers or on all. `folder` goes into any suggested command."""
    if maskers is None:
        maskers = results.maskers
    console.print(f"Policy: {verdicts.policy_sentence(results)}\n{basis_sentence(results)}\n", soft_wrap=True)
    for masker in maskers:
        console.print(f"{verdicts.label(masker).upper()}: {masker.title}", style="bold", soft_wrap=True)
        for sentence in _verdict_sentences(masker, folder):
            console.print(f"  {sentence}", soft_wrap=True)
        verdict = masker.verdict()
        if verdict is not None:
            deciding = checks.deciding_checks(results, verdict)
            if not deciding.empty:
                print_table(deciding)


def _verdict_sentences(masker: MaskerResults, folder: Path) -> list[str]:
    sentences = [verdicts.finding_in_full(masker), *verdicts.reasons(masker, folder)]
    if not masker.results.complete:
        sentences.append("The run has not finished.")
    notes = notes_under(masker)
    sentences += [*notes.warnings, *notes.details]
    if notes.folded:
        sentences.append(f"The report has {count(len(notes.folded), 'more note')} on this masker.")
    options = _options_to_count_detections(masker)
    if options:
        shown_folder = str(folder) if masker.results.with_names else shown_path(folder)
        command = shlex.join(["piiaudit", "gate", shown_folder, *options])
        sentences.append(f"To judge it so: {command}")
    return sentences


def _options_to_count_detections(masker: MaskerResults) -> list[str]:
    """Return the flags that would count what the masker found under another label, or under the threshold."""
    options = []
    uncounted = masker.uncounted()
    if uncounted:
        for label in (*masker.settings.count_labels, *uncounted.labels):
            options += ["--count-label", label]
    if masker.highest_discarded() is not None:
        options += ["--threshold", "0"]
    return options
