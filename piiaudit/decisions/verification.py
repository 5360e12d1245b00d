"""Checks that a record still holds, by working out its verdicts again from the outcomes in it."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.decisions import files, wording
from piiaudit.decisions.evidence import AnonymousOutcomes
from piiaudit.decisions.first_rules import verdict_by_first_rules
from piiaudit.decisions.model import Decision, RecordedCheck, RecordedVerdict, recorded_checks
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

    @property
    def facts(self) -> list[tuple[str, str]]:
        """The recorded facts as labels and values, followed by what was worked out again."""
        facts = wording.facts(self.decision)
        if self.verdict:
            facts.append(("Verdict now", self.verdict.capitalize()))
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
        evidence = [AnonymousOutcomes.model_validate(values) for values in files.embedded_json(html, "evidence")]
        recalculations = [
            _recalculate(recorded, outcomes, recorded_with=decision.piiaudit)
            for recorded, outcomes in zip(decision.results, evidence, strict=True)
        ]
    except _DAMAGE_ERRORS:
        problems.append("The outcomes in it are damaged, so no verdict can be worked out.")
        return Verification(decision, verdict="", fingerprint="", problems=problems)
    problems += [recalculation.problem for recalculation in recalculations if recalculation.problem]
    subject = recalculations[0]
    return Verification(decision, subject.verdict, subject.fingerprint, problems)


def _recalculate(recorded: RecordedVerdict, evidence: AnonymousOutcomes, recorded_with: str) -> _Recalculation:
    """Work out one verdict again. `recorded_with` is the version of piiaudit that made the record."""
    settings = recorded.settings
    groupings = settings.groupings or (NO_GROUPING,)
    fingerprint = evidence.fingerprint()
    current = verdict_by_first_rules(evidence.outcomes(settings.scope), groupings, settings.policy, settings.min_group)

    both_verdicts = f"The verdict is now “{current.decision}”, and was “{recorded.verdict}”."
    problem = None
    if fingerprint != recorded.fingerprint:
        problem = f"The results of {recorded.title} are not those that were recorded. {both_verdicts}"
    elif current.decision != recorded.verdict or not _agree(recorded_checks(current, groupings), recorded.figures):
        problem = f"The results of {recorded.title} do not give the recorded figures. {both_verdicts}"
        if recorded_with != __version__:
            problem += f" It was recorded with piiaudit {recorded_with}, and this is {__version__}."
    return _Recalculation(current.decision, fingerprint, problem)


def _agree(current: tuple[RecordedCheck, ...], recorded: tuple[RecordedCheck, ...]) -> bool:
    """Compare figures loosely: the last digits, and which of two tied groups is named, may differ between machines."""
    return len(current) == len(recorded) and np.allclose(_numbers(current), _numbers(recorded), rtol=0, atol=1e-6)


def _numbers(checks: tuple[RecordedCheck, ...]) -> list[tuple[float, float, float]]:
    return [(figure.value, figure.low, figure.high) for figure in checks]


def audit_matches(recorded: RecordedVerdict, audit: Audit) -> bool:
    """Say whether an audit gives the recorded results today, under the recorded settings."""
    attributes = {part for by in recorded.settings.groupings or () for part in by.split("+")}
    if recorded.masker >= len(audit.maskers) or not attributes <= set(audit.names.attributes):
        return False
    masker = AuditResults(audit, recorded.settings).maskers[recorded.masker]
    return AnonymousOutcomes.of(masker).fingerprint() == recorded.fingerprint
