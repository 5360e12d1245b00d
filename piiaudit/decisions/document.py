"""The record of a decision, as its readers see it. It is filed for years, so it lists no audited name."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.views import method, replies, report, unit_and_scope, validation, verdicts
from piiaudit.audit.views.caveats import caveats
from piiaudit.decisions import wording
from piiaudit.decisions.dossier import Dossier
from piiaudit.decisions.model import Decision
from piiaudit.presentation.document import Section, render_document
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.sanitising import without_folders
from piiaudit.presentation.wording import count

_TO_CHECK = "To check it, open this file under Saved audits, or run `piiaudit verify` on it. That needs no model."
_NO_SECRETS = "Keys and passwords are never stored. A configuration file can hold names, so only its hash is given."


def render(decision: Decision, dossier: Dossier, earlier: Sequence[Decision], data: Mapping[str, Any]) -> str:
    nameless = {results: results.without_names() for results in dossier.reviews}
    first, fix = (results and nameless[results] for results in (dossier.first, dossier.validation))
    results, reviews = nameless[dossier.masker.results], list(nameless.values())
    masker = results.maskers[dossier.masker.position]
    sections = [
        _summary(decision, masker, fix),
        _policy(reviews),
        *_audit(first),
        *(_fix(fix, dossier.recipe) if fix else ()),
        *_configurations(reviews),
        Section("Limits of the evidence", [*caveats(masker), *method.limits(results)]),
        Section("Method", method.method_paragraphs(results), small_print=_sources(reviews)),
    ]
    if earlier:
        entries = [f"Entry {one.number}: {wording.headline(one)}" for one in earlier]
        sections.append(Section("Earlier decisions on this audit", entries))
    subtitle = f"Entry {decision.number} for {reviews[0].audit.title}."
    return render_document("Record of a decision", subtitle, sections, data)


def _summary(decision: Decision, masker: MaskerResults, fix: AuditResults | None) -> Section:
    verdict = masker.verdict()
    assert verdict
    said = [
        validation.headline(masker.results) if masker.results is fix else verdicts.lead(masker),
        f"The policy: {verdicts.policy_sentence(masker.results)}",
        *filter(None, [_changed(masker.results), validation.attempts(masker.results) if masker.results is fix else ""]),
    ]
    warnings = len(caveats(masker))
    tables = {
        "": pd.DataFrame(wording.facts(decision), columns=["", ""]),
        "The figures that decide the verdict": verdicts.deciding_checks(masker.results, verdict),
    }
    small_print = [
        f"Tested on {unit_and_scope.size(masker.audit.plan)}. {unit_and_scope.basis(masker.results)}"
        + f" Read the {count(warnings, 'warning')} under “Limits of the evidence”." * bool(warnings),
        f"{wording.NO_SIGNATURE} {_TO_CHECK}",
    ]
    return Section(wording.headline(decision), said, tables=tables, small_print=small_print)


def _changed(results: AuditResults) -> str:
    if results.audit.header.validation:
        return validation.changed_limits(results)
    changes = verdicts.changes(results, results.audit.setup.settings)
    return changes and f"Changed after the audit was set up: {changes}."


def _policy(reviews: Sequence[AuditResults]) -> Section:
    audit = reviews[0].audit
    settings = audit.header.validation.before.settings if audit.header.validation else audit.setup.settings
    changes = [*dict.fromkeys(filter(None, map(_changed, reviews)))] or ["Nothing was changed afterwards."]
    when = "" if audit.header.validation else f" on {audit.header.created:%d %B %Y}"
    said = f"As set{when}, before the audit was run: {verdicts.policy_sentence(AuditResults(audit, settings))}"
    return Section("The policy as first set", [said, *changes], new_page=True)


def _audit(results: AuditResults | None) -> list[Section]:
    if results is None:
        return [Section("The audit", ["It was not at hand. Its miss rates are those called “Before” below."])]
    header = results.audit.header
    return [
        Section("The audit", [f"{unit_and_scope.size(header.plan)}, run on {header.created:%d %B %Y}."]),
        *report.verdict_sections(results, "Its verdict"),
        *(report.rates_section(results, by) for by in results.groupings),
    ]


def _fix(results: AuditResults, recipe: str) -> list[Section]:
    assert results.audit.header.validation
    return [
        Section("The fix", [plain(results.audit.header.validation.recipe)], verbatim=without_folders(recipe)),
        *report.verdict_sections(results, "Its confirmation"),
        report.fix_section(results),
    ]


def _configurations(reviews: Sequence[AuditResults]) -> list[Section]:
    tables = {}
    for results in reviews:
        specs = [(f"{masker.title}, set up as", masker.record.spec) for masker in results.maskers]
        table = pd.concat([report.record(results), pd.DataFrame(specs, columns=["Item", "Value"])])
        tables["The confirmation" if results.audit.header.validation else "The audit"] = table
    prompts = [
        Section(f"The prompt of {masker.title}", verbatim=prompt, subsection=True)
        for results in reviews
        for masker in results.maskers
        if (prompt := replies.shown_prompt(masker))
    ]
    return [Section("The maskers' configurations", tables=tables, small_print=[_NO_SECRETS]), *prompts]


def _sources(reviews: Sequence[AuditResults]) -> list[str]:
    lines = (line for results in reviews for line in report.sources(results))
    return [line for line in dict.fromkeys(lines) if line != report.WITHOUT_NAMES]
