"""What the gate decides: each masker against the policy, and against its counterpart in a baseline."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import Comparison, compare_audits, matching_masker, thin_groups
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.verdict import Decision
from piiaudit.errors import AuditError, InputError
from piiaudit.maskers.languages import folded, for_languages
from piiaudit.maskers.registry import without_paths
from piiaudit.maskers.spec import Spec
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.sanitising import filed_maskers


def worst(decisions: Sequence[Decision]) -> Decision:
    return "fail" if "fail" in decisions else "pass" if set(decisions) == {"pass"} else "not enough evidence"


@dataclass(frozen=True, eq=False)
class BaselineComparison:
    # The baseline's masker, as filed.
    spec: str
    title: str
    comparison: Comparison
    # Each (grouping, group) in which too little was compared.
    thin: list[tuple[str, str]]
    decision: Decision


@dataclass(frozen=True, eq=False)
class MaskerGate:
    masker: MaskerResults
    by_policy: Decision
    baseline: BaselineComparison | None

    @property
    def decision(self) -> Decision:
        return worst([self.by_policy, *([self.baseline.decision] if self.baseline else [])])


@dataclass(frozen=True, eq=False)
class Gate:
    results: AuditResults
    baseline: Audit | None
    judged: list[MaskerGate]

    @property
    def decision(self) -> Decision:
        return worst([one.decision for one in self.judged])


def judge(results: AuditResults, maskers: Sequence[str], baseline: Audit | None, baseline_masker: str | None) -> Gate:
    """Without `maskers`, all of the audit's."""
    named = {position for name in folded(maskers) for position in _named(results.audit, name, "This run")}
    old = None
    if baseline is not None and not baseline.complete:
        raise InputError("The baseline's run has not finished. Resume it, and export it again.")
    if baseline is not None and baseline_masker is not None:
        old, *others = _named(baseline, folded([baseline_masker])[0], "The baseline")
        if others:
            raise InputError(f"Several of the baseline's maskers fit. Give one's number. {_listing(baseline)}")
    judged = []
    for masker in [results.maskers[position] for position in sorted(named)] or results.maskers:
        verdict = masker.verdict()
        against = None if baseline is None else _against(baseline, old, masker)
        judged.append(MaskerGate(masker, verdict.decision if verdict else "not enough evidence", against))
    return Gate(results, baseline, judged)


def _named(audit: Audit, name: str, whose: str) -> list[int]:
    """By number, title or spec. A file's folder is not filed, so a path stands for every file of that name."""
    records = filed_maskers(audit.maskers)
    exact = [at for at, record in enumerate(records) if name in (str(at + 1), record.title, plain(record.title))]
    spellings = [name]
    if not exact:
        with suppress(AuditError):  # it may be as typed, before the masker was told the templates' languages
            spellings += for_languages([name], [template.language for template in audit.templates.templates])
    wanted = [Spec.parse(each) for spelling in spellings for each in (spelling, without_paths(spelling))]
    by_spec = (
        at
        for at, record in enumerate(records)
        if Spec.parse(record.spec) in wanted or Spec.parse(record.spec.partition(" #")[0]) in wanted
    )
    if found := exact or list(by_spec):
        return found
    raise InputError(f"{whose} has no masker {without_paths(name)}. {_listing(audit)}")


def _listing(audit: Audit) -> str:
    specs = (f"{record.spec} (number {at})" for at, record in enumerate(filed_maskers(audit.maskers), 1))
    return f"It has: {', '.join(specs)}."


def _against(before: Audit, old: int | None, new: MaskerResults) -> BaselineComparison:
    results, audit, settings = new.results, new.audit, new.settings
    if old is None:
        try:
            old = matching_masker(before, audit, new.position)
        except InputError:
            raise InputError(
                f"The baseline has no masker that clearly matches {new.record.spec}. Name the one to compare "
                f"with, by its spec or number, in --baseline-masker. {_listing(before)}"
            ) from None
    comparison = compare_audits(before, old, audit, new.position, settings, results.people)
    thin = thin_groups(comparison, results.people, results.groupings, settings.min_group)
    regressed = results.complete and len(comparison.regressions) > 0
    record = filed_maskers(before.maskers)[old]
    decision: Decision = "fail" if regressed else "not enough evidence" if thin else "pass"
    return BaselineComparison(record.spec, record.title, comparison, thin, decision)
