"""Writes the record of a decision as HTML. It is filed for years, so it lists no audited name."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from piiaudit.audit.files_with_names import ABOUT_NUMBERS
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.views import (
    checks,
    exposure,
    method,
    report,
    report_exposure,
    unit_and_scope,
    validation,
    verdicts,
)
from piiaudit.audit.views.caveats import caveats
from piiaudit.decisions import wording
from piiaudit.decisions.dossier import Dossier
from piiaudit.decisions.model import Decision
from piiaudit.presentation.document import Section, render_document
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.wording import count

_TO_CHECK = "To check it, open this file under Saved audits, or run `piiaudit verify` on it. That needs no model."
_NO_SECRETS = "Keys and passwords are never stored. A configuration file can hold names, so only its hash is given."


def render(decision: Decision, dossier: Dossier, earlier: Sequence[Decision], data: Mapping[str, Any]) -> str:
    """Return the record's HTML. `earlier` are the decisions on the same audit so far, and `data` goes along unseen."""
    dossier = dossier.fit_to_file()
    masker = dossier.masker
    audits = dossier.audits

    sections = [_summary_section(decision, masker), _policy_section(audits), *_audit_sections(dossier.original)]
    if dossier.validation:
        sections += _fix_sections(dossier.validation, dossier.recipe)
    sections += [
        _configurations_section(audits),
        *_prompt_sections(audits),
        Section("Limits of the evidence", [*caveats(masker), *method.limits(masker.results)]),
        Section("Method", method.method_paragraphs(masker.results), small_print=_sources(audits)),
    ]
    if earlier:
        entries = [f"Entry {entry.number}: {wording.headline(entry)}" for entry in earlier]
        sections.append(Section("Earlier decisions on this audit", entries))
    subtitle = f"This is decision {decision.number} on the audit {audits[0].audit.title}."
    return render_document("Record of a decision", subtitle, sections, data)


def _summary_section(decision: Decision, masker: MaskerResults) -> Section:
    """Return the first page, which must stand alone."""
    results = masker.results
    verdict = masker.verdict()
    assert verdict
    tables = {
        "": pd.DataFrame(wording.facts(decision), columns=["", ""]),
        "The figures that decide the verdict": checks.deciding_checks(results, verdict, brief=True),
    }
    basis = f"Tested on {unit_and_scope.size_phrase(masker.audit.plan)}. {unit_and_scope.basis_sentence(results)}"
    warnings = caveats(masker)
    if warnings:
        basis += f" Read the {count(len(warnings), 'warning')} under “Limits of the evidence”."
    small_print = [basis, f"{wording.NO_SIGNATURE} {_TO_CHECK}"]
    return Section(wording.headline(decision), _summary_paragraphs(masker), tables=tables, small_print=small_print)


def _summary_paragraphs(masker: MaskerResults) -> list[str]:
    results = masker.results
    policy = f"The policy: {verdicts.policy_sentence(results)}"
    if masker.audit.header.validation:
        paragraphs = [
            validation.headline(results),
            f"What {masker.title} does: {plain_masker_names(masker.audit.header.validation.recipe)}",
            policy,
            _changed_settings(results),
            validation.attempts(results),
        ]
    else:
        paragraphs = [verdicts.finding_in_full(masker), policy, _changed_settings(results)]
    if verdicts.label(masker) == "Pass" and exposure.exposes_anyone(masker):
        paragraphs.append(exposure.PASS_IS_NOT_NOBODY)
    if masker.settings.closed_list:
        paragraphs.append(verdicts.closed_list_sentence(results))
    return [paragraph for paragraph in paragraphs if paragraph]


def _changed_settings(results: AuditResults) -> str:
    """Say which settings were changed after the first audit was set up, or return "" if none was."""
    if results.audit.header.validation:
        return validation.changed_limits(results)
    changes = verdicts.describe_changed_settings(results, results.audit.setup.settings)
    return f"Changed since the audit was set up: {changes}." if changes else ""


def _policy_section(audits: Sequence[AuditResults]) -> Section:
    earliest = audits[0].audit
    if earliest.header.validation:
        # The first audit is not at hand, but its validation knows how it was set up.
        settings = earliest.header.validation.before.settings
        when = "As set"
    else:
        settings = earliest.setup.settings
        when = f"As set on {earliest.header.created:%d %B %Y}"
    policy = f"{when}, before the audit was run: {verdicts.policy_sentence(AuditResults(earliest, settings))}"
    changes = [change for change in dict.fromkeys(map(_changed_settings, audits)) if change]
    if not changes:
        changes = ["Nothing was changed afterwards."]
    return Section("The policy as first set", [policy, *changes], new_page=True)


def _audit_sections(results: AuditResults | None) -> list[Section]:
    if results is None:
        return [
            Section(
                "The audit",
                ["It was not available when this record was made. Its miss rates are those called “Before” below."],
            )
        ]
    header = results.audit.header
    return [
        Section("The audit", [f"{unit_and_scope.size_phrase(header.plan)}, run on {header.created:%d %B %Y}."]),
        *(report_exposure.answer_sections(results) if results.as_written else []),
        *report.verdict_sections(results, "Its verdict"),
        *(report.rates_section(results, by) for by in results.groupings),
    ]


def _fix_sections(results: AuditResults, recipe_toml: str) -> list[Section]:
    assert results.audit.header.validation
    return [
        Section(
            "The fix",
            [plain_masker_names(results.audit.header.validation.recipe)],
            verbatim=recipe_toml,
        ),
        *report.verdict_sections(results, "Its validation"),
        report.fix_section(results),
    ]


def _configurations_section(audits: Sequence[AuditResults]) -> Section:
    tables = {}
    for results in audits:
        specs = [(f"{masker.title}, set up as", masker.record.spec) for masker in results.maskers]
        caption = "The validation" if results.audit.header.validation else "The audit"
        tables[caption] = pd.concat([report.record_table(results), pd.DataFrame(specs, columns=["Item", "Value"])])
    return Section("The maskers' configurations", tables=tables, small_print=[_NO_SECRETS])


def _prompt_sections(audits: Sequence[AuditResults]) -> list[Section]:
    sections = []
    for results in audits:
        for masker in results.maskers:
            prompt = masker.record.prompt
            if prompt:
                sections.append(Section(f"The prompt of {masker.title}", verbatim=prompt, subsection=True))
    return sections


def _sources(audits: Sequence[AuditResults]) -> list[str]:
    lines = [line for results in audits for line in report.source_paragraphs(results)]
    return [*dict.fromkeys(lines), ABOUT_NUMBERS]
