"""The record of a decision, as its readers see it. It is filed for years, so it lists no audited name."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from piiaudit.audit.results.audit_results import Review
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
    nameless = {review: review.without_names() for review in dossier.reviews}
    first, fix = (review and nameless[review] for review in (dossier.first, dossier.proof))
    review, reviews = nameless[dossier.review], list(nameless.values())
    sections = [
        _summary(decision, review, dossier.masker, fix),
        _policy(reviews),
        *_audit(first),
        *(_fix(fix, dossier.recipe) if fix else ()),
        *_configurations(reviews),
        Section("Limits of the evidence", [*caveats(review, dossier.masker), *method.limits(review)]),
        Section("Method", method.method_paragraphs(review), small_print=_sources(reviews)),
    ]
    if earlier:
        entries = [f"Entry {one.number}: {wording.headline(one)}" for one in earlier]
        sections.append(Section("Earlier decisions on this audit", entries))
    subtitle = f"Entry {decision.number} for {reviews[0].audit.title}."
    return render_document("Record of a decision", subtitle, sections, data)


def _summary(decision: Decision, review: Review, masker: int, fix: Review | None) -> Section:
    verdict = review.verdict(masker)
    assert verdict
    said = [
        validation.headline(review) if review is fix else verdicts.lead(review, masker),
        f"The policy: {verdicts.policy_sentence(review)}",
        *filter(None, [_changed(review), validation.attempts(review) if review is fix else ""]),
    ]
    warnings = len(caveats(review, masker))
    tables = {
        "": pd.DataFrame(wording.facts(decision), columns=["", ""]),
        "The figures that decide the verdict": verdicts.deciding_checks(review, verdict),
    }
    small_print = [
        f"Tested on {unit_and_scope.size(review.audit.plan)}. {unit_and_scope.basis(review)}"
        + f" Read the {count(warnings, 'warning')} under “Limits of the evidence”." * bool(warnings),
        f"{wording.NO_SIGNATURE} {_TO_CHECK}",
    ]
    return Section(wording.headline(decision), said, tables=tables, small_print=small_print)


def _changed(review: Review) -> str:
    if review.audit.header.proof:
        return validation.changed_limits(review)
    changes = verdicts.changes(review, review.audit.setup.settings)
    return changes and f"Changed after the audit was set up: {changes}."


def _policy(reviews: Sequence[Review]) -> Section:
    audit = reviews[0].audit
    settings = audit.header.proof.before.settings if audit.header.proof else audit.setup.settings
    changes = [*dict.fromkeys(filter(None, map(_changed, reviews)))] or ["Nothing was changed afterwards."]
    when = "" if audit.header.proof else f" on {audit.header.created:%d %B %Y}"
    said = f"As set{when}, before the audit was run: {verdicts.policy_sentence(Review(audit, settings))}"
    return Section("The policy as first set", [said, *changes], new_page=True)


def _audit(review: Review | None) -> list[Section]:
    if review is None:
        return [Section("The audit", ["It was not at hand. Its miss rates are those called “Before” below."])]
    header = review.audit.header
    return [
        Section("The audit", [f"{unit_and_scope.size(header.plan)}, run on {header.created:%d %B %Y}."]),
        *report.verdict_sections(review, "Its verdict"),
        *(report.rates_section(review, by) for by in review.groupings),
    ]


def _fix(review: Review, recipe: str) -> list[Section]:
    assert review.audit.header.proof
    return [
        Section("The fix", [plain(review.audit.header.proof.recipe)], verbatim=without_folders(recipe)),
        *report.verdict_sections(review, "Its confirmation"),
        report.fix_section(review),
    ]


def _configurations(reviews: Sequence[Review]) -> list[Section]:
    tables = {}
    for review in reviews:
        specs = [
            (f"{title}, set up as", record.spec) for title, record in zip(review.titles, review.records, strict=True)
        ]
        table = pd.concat([report.record(review), pd.DataFrame(specs, columns=["Item", "Value"])])
        tables["The confirmation" if review.audit.header.proof else "The audit"] = table
    prompts = [
        Section(f"The prompt of {review.titles[masker]}", verbatim=prompt, subsection=True)
        for review in reviews
        for masker in review.maskers
        if (prompt := replies.shown_prompt(review, masker))
    ]
    return [Section("The maskers' configurations", tables=tables, small_print=[_NO_SECRETS]), *prompts]


def _sources(reviews: Sequence[Review]) -> list[str]:
    lines = (line for review in reviews for line in report.sources(review))
    return [line for line in dict.fromkeys(lines) if line != report.WITHOUT_NAMES]
