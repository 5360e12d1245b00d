"""Whether a record still holds: its verdicts are worked out again from the outcomes in it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.verdict import verdict
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.decisions import files, wording
from piiaudit.decisions.evidence import AnonymousOutcomes
from piiaudit.decisions.model import Decision, RecordedCheck, RecordedVerdict, figures_of
from piiaudit.version import __version__

_UNREADABLE = ValueError, LookupError, TypeError, ArithmeticError, RecursionError


@dataclass(frozen=True)
class Verification:
    decision: Decision
    # Of the masker that was decided on, as worked out now. Empty if its outcomes cannot be read.
    verdict: str
    fingerprint: str
    problems: list[str]

    @property
    def facts(self) -> list[tuple[str, str]]:
        now = [("Verdict now", self.verdict.capitalize()), ("Fingerprint now", wording.spaced(self.fingerprint))]
        return wording.facts(self.decision) + now * bool(self.verdict)

    @property
    def headline(self) -> str:
        if self.problems:
            return "This record no longer matches its decision."
        return f"The results match the decision. Worked out again, the verdict is “{self.verdict}”."


def check(path: Path) -> Verification:
    text = files.text_of(path)
    decision = files.decision_of(text, path.name)
    problems = ["The file has been changed since it was made, or saved again by another program."]
    problems *= not files.is_intact(text)
    try:
        evidence = [AnonymousOutcomes.model_validate(one) for one in files.data_in(text, "evidence")]
        found = [_again(*pair, decision.piiaudit) for pair in zip(decision.results, evidence, strict=True)]
    except _UNREADABLE:
        return Verification(
            decision, "", "", [*problems, "The outcomes in it are damaged, so no verdict can be worked out."]
        )
    return Verification(decision, *found[0][:2], problems + [problem for *_, problem in found if problem])


def _again(frozen: RecordedVerdict, evidence: AnonymousOutcomes, version: str) -> tuple[str, str, str]:
    """The verdict, the fingerprint, and what is wrong."""
    settings, fingerprint = frozen.settings, evidence.fingerprint()
    groupings = settings.groupings or (NO_GROUPING,)
    found = verdict(evidence.outcomes(settings.scope), groupings, settings.policy, settings.min_group)
    problem, now = "", f"The verdict is now “{found.decision}”, and was “{frozen.verdict}”."
    if fingerprint != frozen.fingerprint:
        problem = f"The results of {frozen.title} are not those that were recorded. {now}"
    elif found.decision != frozen.verdict or not _alike(figures_of(found, groupings), frozen.figures):
        versions = f" It was recorded with piiaudit {version}, and this is {__version__}." * (version != __version__)
        problem = f"The results of {frozen.title} do not give the recorded figures. {now}{versions}"
    return found.decision, fingerprint, problem


def _alike(now: tuple[RecordedCheck, ...], then: tuple[RecordedCheck, ...]) -> bool:
    """The last digits, and which of two tied groups is named, may differ between machines."""
    a, b = ([(figure.value, figure.low, figure.high) for figure in figures] for figures in (now, then))
    return len(a) == len(b) and np.allclose(a, b, rtol=0, atol=1e-6)


def audit_matches(frozen: RecordedVerdict, audit: Audit) -> bool:
    """Whether an audit gives these results today, under the settings of then."""
    used = {part for by in frozen.settings.groupings or () for part in by.split("+")}
    if frozen.masker >= len(audit.maskers) or not used <= set(audit.names.attributes):
        return False
    return (
        AnonymousOutcomes.of(AuditResults(audit, frozen.settings).maskers[frozen.masker]).fingerprint()
        == frozen.fingerprint
    )
