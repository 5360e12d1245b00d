"""Prints an audit's results in the terminal."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.ranking import rank_maskers
from piiaudit.audit.views import (
    checks,
    exposure,
    findings,
    many_groups,
    ranking,
    significance,
    tables,
    template_notes,
    verdicts,
)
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
            by = findings.leading_grouping(masker)
            table = exposure.group_table(masker, by, exposure.groups_to_show(masker, by))
            print_table(table.drop(columns=["Miss rate in a single message", "95% interval"]))
            _print_which_groups(masker, by)


def print_rates(results: AuditResults) -> None:
    """Print each masker's miss rates and tests for every grouping, and its rates for each kind of text."""
    for masker in results.maskers:
        for by in results.groupings:
            _print_grouping(masker, by)
        for split in results.splits:
            table = template_notes.kinds_table(masker, split, NO_GROUPING).drop(columns="Group")
            print_table(table, f"{masker.title}, by {split}")


def _print_grouping(masker: MaskerResults, by: str) -> None:
    groups = many_groups.groups_to_show(masker.rates(by).table, many_groups.ROWS)
    table = tables.group_table(masker.results, by, [masker], groups).drop(columns="Masker")
    print_table(table, findings.qualified_headline(masker, by))
    _print_which_groups(masker, by)
    for line in filter(None, [_figures_line(masker, by), significance.disagreement(masker, by)]):
        console.print(f"  {line}", soft_wrap=True)
    console.print()


def _print_which_groups(masker: MaskerResults, by: str) -> None:
    if note := many_groups.note(len(masker.rates(by).table), many_groups.ROWS):
        console.print(f"  {note} The report has them all.", soft_wrap=True)


def _figures_line(masker: MaskerResults, by: str) -> str:
    """Give the overall rate, FNED and the tests' p-values, where there are groups to compare."""
    name_test = masker.name_test(by)
    if name_test is None:
        return ""
    units = plural(masker.unit)
    rates = masker.rates(by)
    tests = f"The test across {units} gives {p_value(name_test.p)}"
    if template_test := masker.template_test(by):
        tests += f", and {template_test.name.capitalize()}'s across templates {p_value(template_test.p)}"
    return (
        f"It misses {percent(rates.fnr)} of all {units}, and a group is on average {points(rates.fned)} from that "
        f"(FNED). {tests}. A p-value under {format_level(masker.results.level)} rules out luck."
    )


def print_ranking(results: AuditResults) -> None:
    """Print the table for choosing between the maskers, if there are several."""
    if len(results.maskers) < 2:
        return
    ranked = rank_maskers(results)
    print_table(ranking.table(ranked), ranking.headline(ranked))
    if note := ranking.rule_note(ranked, results):
        console.print(f"  {note}\n", soft_wrap=True)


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
            if checks.has_intervals(deciding):
                console.print(f"  {checks.WHY_WIDER}\n", soft_wrap=True)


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
