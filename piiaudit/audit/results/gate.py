"""This module decides the gate: each masker against the policy, and against its counterpart in a baseline."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import Comparison, compare_audits, groups_with_too_few_pairs, matching_masker
from piiaudit.audit.results.sanitised_audit import SanitisedAudit
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.verdict import Decision
from piiaudit.audit.sanitising.labels import GroupLabels
from piiaudit.audit.setup import Settings
from piiaudit.errors import AuditError, InputError
from piiaudit.maskers.languages import fit_to_languages, join_language_specs
from piiaudit.maskers.registry import without_paths
from piiaudit.maskers.spec import Spec
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.sanitising import sanitised_maskers

# A grouping, and one of its groups.
_Group = tuple[str, str]


def worst(decisions: Sequence[Decision]) -> Decision:
    """Return "fail" if any decision is that, "pass" if all are, and otherwise "not enough evidence"."""
    if "fail" in decisions:
        return "fail"
    if set(decisions) == {"pass"}:
        return "pass"
    return "not enough evidence"


@dataclass(frozen=True, eq=False)
class BaselineComparison:
    """How a masker did against its counterpart in the baseline, and what follows for the gate."""

    # The baseline's masker, as filed.
    spec: str
    title: str
    short_name: str
    comparison: Comparison
    # The groups in which too little was compared.
    thin: list[_Group]
    decision: Decision


@dataclass(frozen=True, eq=False)
class MaskerGate:
    """The gate's decisions on one masker: by the policy and, if there is one, against the baseline."""

    masker: MaskerResults
    by_policy: Decision
    baseline: BaselineComparison | None

    @property
    def decision(self) -> Decision:
        """Return the worse of the decisions by the policy and against the baseline."""
        if self.baseline is None:
            return self.by_policy
        return worst([self.by_policy, self.baseline.decision])


@dataclass(frozen=True, eq=False)
class Gate:
    """The gate's result for all the maskers that it was asked to judge."""

    results: AuditResults
    baseline: Audit | None
    judged: list[MaskerGate]

    @property
    def decision(self) -> Decision:
        """Return the worst of the maskers' decisions."""
        return worst([masker_gate.decision for masker_gate in self.judged])


def judge(results: AuditResults, maskers: Sequence[str], baseline: Audit | None, baseline_masker: str | None) -> Gate:
    """Judge the named maskers, or all of the audit's if none is named.

    Each is compared with `baseline_masker` if that is given, and otherwise with its own counterpart in the baseline.
    If the results are without names, so is the gate's result, and any error.
    """
    if baseline is not None and not results.with_names:
        baseline = SanitisedAudit(baseline)
    positions = {
        position for name in join_language_specs(maskers) for position in positions_of(results.audit, name, "This run")
    }
    selected = [results.maskers[position] for position in sorted(positions)] or results.maskers
    if baseline is not None and not baseline.complete:
        raise InputError("The baseline's run has not finished. Resume it, and export it again.")
    judged = []
    for masker in selected:
        against = None
        if baseline is not None:
            against = _compare_with_baseline(masker, baseline, _counterpart(masker, baseline, baseline_masker))
        verdict = masker.verdict()
        judged.append(MaskerGate(masker, verdict.decision if verdict else "not enough evidence", against))
    return Gate(results, baseline, judged)


def _counterpart(masker: MaskerResults, baseline: Audit, name: str | None) -> int:
    """Return the position of the baseline's masker to compare with: the one named, or else the one that matches."""
    if name is not None:
        positions = positions_of(baseline, join_language_specs([name])[0], "The baseline")
        if len(positions) > 1:
            raise InputError(f"Several of the baseline's maskers fit. Give one's number. {_list_maskers(baseline)}")
        return positions[0]
    try:
        return matching_masker(baseline.named, masker.audit.named, masker.position)
    except InputError:
        raise InputError(
            f"The baseline has no masker that clearly matches {masker.record.spec}. Name the one to compare "
            f"with, by its spec or number, in --baseline-masker. {_list_maskers(baseline)}"
        ) from None


def positions_of(audit: Audit, name: str, audit_label: str) -> list[int]:
    """Return the positions of the audit's maskers that have this number, title or spec."""
    positions = _positions_called(audit.named, name) or _positions_called(audit, name)
    if not positions:
        wanted = audit.shown_sentence(without_paths(name))
        raise InputError(f"{audit_label} has no masker {wanted}. {_list_maskers(audit)}")
    return positions


def _positions_called(audit: Audit, name: str) -> list[int]:
    short_names = audit.masker_names
    positions = [
        position
        for position, record in enumerate(sanitised_maskers(audit.maskers))
        if name in (str(position + 1), short_names[position])
        or plain_masker_names(name) == plain_masker_names(record.title)
    ]
    return positions or _positions_with_spec(audit, name)


def _positions_with_spec(audit: Audit, spec: str) -> list[int]:
    """Return the positions of the maskers with this spec.

    A file's folder is not filed, so a path stands for every file of that name.
    """
    spellings = [spec]
    with suppress(AuditError):  # it may be as typed, before the masker was told the templates' languages
        spellings += fit_to_languages([spec], [template.language for template in audit.templates.templates])
    wanted = [Spec.parse(text) for spelling in spellings for text in (spelling, without_paths(spelling))]
    return [
        position
        for position, record in enumerate(sanitised_maskers(audit.maskers))
        if Spec.parse(record.spec) in wanted or Spec.parse(record.spec.partition(" #")[0]) in wanted
    ]


def _list_maskers(audit: Audit) -> str:
    specs = (f"{record.spec} (number {number})" for number, record in enumerate(sanitised_maskers(audit.maskers), 1))
    return f"It has: {', '.join(specs)}."


def _compare_with_baseline(masker: MaskerResults, baseline: Audit, counterpart: int) -> BaselineComparison:
    # Cases are paired by their names and text, which only the named audits have.
    results = masker.results.named()
    audit, settings = results.audit, results.settings
    baseline_settings = _settings_of_baseline(baseline.named, results)
    comparison = compare_audits(baseline.named, counterpart, audit, masker.position, settings, baseline_settings)
    thin = groups_with_too_few_pairs(comparison, audit.names.table, results.groupings, settings.min_group)
    if isinstance(masker.audit, SanitisedAudit):
        comparison, thin = _without_names(comparison, thin, masker.audit.labels)
    decision: Decision = "pass"
    if results.complete and len(comparison.regressions) > 0:
        decision = "fail"
    elif thin:
        decision = "not enough evidence"
    record = sanitised_maskers(baseline.maskers)[counterpart]
    return BaselineComparison(record.spec, record.title, baseline.masker_names[counterpart], comparison, thin, decision)


def _settings_of_baseline(baseline: Audit, results: AuditResults) -> Settings:
    """Return the baseline's own settings, with what the gate was told to change in those of the audit."""
    changed = {name: value for name, value in results.settings if value != getattr(results.audit.settings, name)}
    return baseline.settings.model_copy(update=changed)


def _without_names(comparison: Comparison, thin: list[_Group], labels: GroupLabels) -> tuple[Comparison, list[_Group]]:
    """Return a comparison without its single names, and with each group as it is shown."""
    groups_of = cache(labels.groups)

    def shown(by: str, group: str) -> _Group:
        return labels.grouping(by), groups_of(by)[group]

    groups = comparison.groups
    rows = list(map(shown, groups["by"], groups["group"]))
    groups = groups.assign(by=[by for by, _ in rows], group=[group for _, group in rows])
    assert comparison.settings
    before, after = map(labels.settings, comparison.settings)
    sanitised = replace(comparison, groups=groups, names=comparison.names.iloc[:0], settings=(before, after))
    return sanitised, [shown(*group) for group in thin]
