"""Checks that a record still holds, by working out its verdicts again from the outcomes in it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.sanitised_audit import SanitisedAudit
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.verdict import Verdict, verdict
from piiaudit.audit.views.checks import failure_sentences
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.decisions import files, wording
from piiaudit.decisions.evidence import EVIDENCE, AnonymousObservations, AnonymousOutcomes
from piiaudit.decisions.first_rules import labelled_as_first, verdict_by_first_rules
from piiaudit.decisions.model import FORMAT, Decision, RecordedCheck, RecordedVerdict, recorded_checks
from piiaudit.inputs.names.personal_columns import identifies_people
from piiaudit.version import __version__

# What damaged or altered evidence can raise on its way to a verdict.
_DAMAGE_ERRORS = (ValueError, LookupError, TypeError, ArithmeticError, RecursionError)


@dataclass(frozen=True)
class Verification:
    """The result of checking a record. It holds if there are no problems."""

    decision: Decision
    # Both are worked out again for the masker that was decided on, and are empty if the outcomes cannot be read.
    verdict: str
    fingerprint: str
    problems: list[str]
    # For a record that was made under earlier rules: what today's rules say of it. That is no fault in the record.
    todays_rules: str = ""

    @property
    def facts(self) -> list[tuple[str, str]]:
        """The recorded facts as labels and values, followed by what was worked out again."""
        facts = wording.facts(self.decision)
        if self.verdict:
            label = "Verdict now" if self.decision.format == FORMAT else "Verdict now, by the rules of that time"
            facts.append((label, self.verdict.capitalize()))
            facts.append(("Fingerprint now", wording.in_blocks(self.fingerprint)))
        return facts

    @property
    def headline(self) -> str:
        if self.problems:
            return "This record no longer matches its decision."
        return f"The results match the decision. Worked out again, the verdict is “{self.verdict}”."


class _Recalculation(NamedTuple):
    verdict: str
    fingerprint: str
    # How it differs from the record, if it does.
    problem: str | None


def verify_record(path: Path) -> Verification:
    """Check a record's checksum and each of its verdicts. A file that is no record raises an error."""
    html = files.read_html(path)
    decision = files.parse_decision(html, path.name)
    problems = []
    if not files.is_intact(html):
        problems.append("The file has been changed since it was made, or saved again by another program.")
    try:
        evidence = list(map(EVIDENCE[decision.format].model_validate, files.embedded_json(html, "evidence")))
        recalculations = [
            _recalculate(decision, recorded, outcomes)
            for recorded, outcomes in zip(decision.results, evidence, strict=True)
        ]
        todays_rules = _todays_rules_on_evidence(decision, evidence[0])
    except _DAMAGE_ERRORS:
        problems.append("The outcomes in it are damaged, so no verdict can be worked out.")
        return Verification(decision, verdict="", fingerprint="", problems=problems)
    problems += [recalculation.problem for recalculation in recalculations if recalculation.problem]
    subject = recalculations[0]
    return Verification(decision, subject.verdict, subject.fingerprint, problems, todays_rules)


def _by_todays_rules(recorded: RecordedVerdict, evidence: AnonymousOutcomes) -> Verdict:
    settings = recorded.settings
    groupings = settings.groupings or (NO_GROUPING,)
    return verdict(evidence.observations(settings.scope), groupings, settings.policy, settings.min_group)


def _recalculate(decision: Decision, recorded: RecordedVerdict, evidence: AnonymousOutcomes) -> _Recalculation:
    """Work out one of a decision's verdicts again, by the rules that it was made under."""
    settings = recorded.settings
    groupings = settings.groupings or (NO_GROUPING,)
    fingerprint = evidence.fingerprint()
    if decision.format == 1:
        outcomes = evidence.outcomes(settings.scope)
        current = verdict_by_first_rules(outcomes, groupings, settings.policy, settings.min_group)
    else:
        current = _by_todays_rules(recorded, evidence)

    both_verdicts = f"The verdict is now “{current.decision}”, and was “{recorded.verdict}”."
    problem = None
    if fingerprint != recorded.fingerprint:
        problem = f"The results of {recorded.title} are not those that were recorded. {both_verdicts}"
    elif current.decision != recorded.verdict or not _agree(recorded_checks(current, groupings), recorded.figures):
        problem = f"The results of {recorded.title} do not give the recorded figures. {both_verdicts}"
        if decision.piiaudit != __version__:
            problem += f" It was recorded with piiaudit {decision.piiaudit}, and this is {__version__}."
    return _Recalculation(current.decision, fingerprint, problem)


def _agree(current: tuple[RecordedCheck, ...], recorded: tuple[RecordedCheck, ...]) -> bool:
    """Compare figures loosely: the last digits, and which of two tied groups is named, may differ between machines."""
    return len(current) == len(recorded) and np.allclose(_numbers(current), _numbers(recorded), rtol=0, atol=1e-6)


def _numbers(checks: tuple[RecordedCheck, ...]) -> list[tuple[float, float, float]]:
    return [(figure.value, figure.low, figure.high) for figure in checks]


def _todays_rules_on_evidence(decision: Decision, evidence: AnonymousOutcomes) -> str:
    """Say what today's rules make of an earlier record, as far as its evidence tells. Return "" if nothing new."""
    if decision.format == FORMAT:
        return ""
    today = _by_todays_rules(decision.subject, evidence)
    sentences = []
    if today.decision != decision.subject.verdict:
        sentences.append(f"By today's rules, the evidence in this record gives the verdict “{today.decision}”.")
        sentences += failure_sentences(today, evidence.unit)
    if today.decision == "pass":
        sentences.append(
            "Today's rules also check languages, kinds of text, name variants and deny lists. This record is older "
            "and does not hold them, so only its audit can show whether it would pass today."
        )
    return " ".join(sentences)


def _results_under(recorded: RecordedVerdict, audit: Audit) -> MaskerResults | None:
    """Return the recorded masker's results under the recorded settings, or None if this audit cannot have them."""
    sanitised = SanitisedAudit(audit)
    settings = sanitised.labels.named_settings(recorded.settings)
    attributes = {part for by in settings.groupings or () for part in by.split("+")}
    if recorded.masker >= len(audit.maskers) or not attributes <= set(audit.names.attributes):
        return None
    return AuditResults(sanitised, sanitised.labels.settings(settings)).maskers[recorded.masker]


def audit_matches(recorded: RecordedVerdict, audit: Audit) -> bool:
    """Say whether an audit gives the recorded results today, under the recorded settings."""
    masker = _results_under(recorded, audit)
    if masker is None:
        return False
    return any(evidence.fingerprint() == recorded.fingerprint for evidence in _evidence_in_each_form(masker))


def _evidence_in_each_form(masker: MaskerResults) -> Iterator[AnonymousOutcomes]:
    """Yield a masker's evidence as it is recorded today, and then as earlier records may have it."""
    yield AnonymousObservations.of(masker)
    table = masker.audit.named.names.table
    for kind in EVIDENCE.values():
        named = kind.with_names_of(masker)
        if isinstance(named, AnonymousObservations):
            named = named.model_copy(update={"masker_hash": None})
        yield named
        # The test for a column of people has changed since, so both of its answers are tried too.
        of_people = [attribute for attribute in named.groups if identifies_people(table, attribute)]
        for attributes in (of_people, [], list(named.groups)):
            yield named.model_copy(update={"groups": labelled_as_first(named.groups, attributes)})


def todays_rules_on_audit(recorded: RecordedVerdict, audit: Audit) -> str:
    """Say what today's rules make of the audit that matches a record. Return "" if they give the recorded verdict."""
    masker = _results_under(recorded, audit)
    today = None if masker is None else masker.verdict()
    if today is None or today.decision == recorded.verdict:
        return ""
    finding = f"By today's rules, the audit that was decided on gets the verdict “{today.decision}”."
    return " ".join([finding, *failure_sentences(today, audit.names.unit)])


def with_audit(checked: Verification, audit: Audit, name: str) -> Verification:
    """Add to a record's check that of its audit, which knows more than an earlier record does. `name` is its path."""
    if not audit_matches(checked.decision.subject, audit):
        return replace(checked, problems=[*checked.problems, f"{name} does not have the results that were decided on."])
    return replace(checked, todays_rules=todays_rules_on_audit(checked.decision.subject, audit))
