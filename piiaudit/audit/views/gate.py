"""Gives the gate's decision as one line, as JSON, and as Markdown for a pull request."""

import json
from typing import Any

import pandas as pd

from piiaudit.audit.results.gate import BaselineComparison, Gate, MaskerGate
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.verdict import MAX_UNSCORED, Check, Guard
from piiaudit.audit.views import checks, comparison, exposure, tables, verdicts
from piiaudit.audit.views.caveats import MOST_NOTES, caveats
from piiaudit.audit.views.check_entries import blocker_entries, check_entry
from piiaudit.audit.views.many_groups import checks_to_list
from piiaudit.audit.views.unit_and_scope import basis_sentence, group_or_everyone
from piiaudit.corpus.model import Unit
from piiaudit.presentation import markdown
from piiaudit.presentation.wording import percent, plural

FORMAT = 2
# The exit status for each decision.
EXIT_STATUS = {"pass": 0, "fail": 1, "error": 2, "not enough evidence": 3}
_HEADINGS = {"pass": "Gate passed", "fail": "Gate failed", "not enough evidence": "Gate undecided", "error": "Error"}
# The order in which a line gives the criteria, and the most checks that it names.
_CRITERIA = ("fnr", "gap", "over-masking")
_MOST_GROUNDS = 3


def one_line(gate: Gate) -> str:
    """Give the decision and its reason on one line, for the end of a log."""
    return f"{_HEADINGS[gate.decision]}: {_gate_reason(gate)}"


def _gate_reason(gate: Gate) -> str:
    """Give the reason of the first masker that decides the gate, and say how many more do."""
    first, *others = [judged for judged in gate.judged if judged.decision == gate.decision]
    if not others:
        return _masker_reason(first)
    if gate.decision == "pass":
        reason = f"{verdicts.all_maskers(len(gate.judged))} keep {_what_is_kept(first)}."
        if any(exposure.exposes_anyone(judged.masker) for judged in gate.judged):
            reason += f" {exposure.PASS_IS_NOT_NOBODY}"
        return reason
    if len(others) == 1:
        subject = "1 other masker"
        predicate = "fails" if gate.decision == "fail" else "lacks evidence"
    else:
        subject = f"{len(others):,} other maskers"
        predicate = "fail" if gate.decision == "fail" else "lack evidence"
    return f"{_masker_reason(first)} {subject} {predicate} too."


def _what_is_kept(judged: MaskerGate) -> str:
    kept = "the policy"
    if judged.masker.settings.closed_list:
        kept += f", though {verdicts.FOR_CLOSED_LIST}"
    return kept if judged.baseline is None else f"{kept}, and no group fares clearly worse than in the baseline"


def _masker_reason(judged: MaskerGate) -> str:
    """Say on one line why a masker passes, fails or is undecided."""
    if judged.decision == "pass":
        grounds = [f"keeps {_what_is_kept(judged)}"]
    elif judged.decision == "fail":
        grounds = _grounds_for_failing(judged)
    else:
        grounds = _grounds_for_no_decision(judged)
    sentence = f"{judged.masker.title} {'. It '.join(grounds)}."
    if judged.masker.results.as_written and judged.masker.outcomes().scored.any():
        sentence += f" {exposure.how_many(judged.masker)}."
    return " ".join(sentence.split())  # a title or a group's label may have line breaks


def _grounds_for_failing(judged: MaskerGate) -> list[str]:
    unit = judged.masker.unit
    verdict = judged.masker.verdict()
    grounds = []
    if verdict is not None:
        failed = sorted(checks.failures(verdict), key=_place_in_line)
        grounds += [_against_limit(check, unit) for check in failed[:_MOST_GROUNDS]]
    if judged.baseline is not None and judged.baseline.decision == "fail":
        grounds.append(_worst_regression(judged.baseline, unit))
    return grounds


def _grounds_for_no_decision(judged: MaskerGate) -> list[str]:
    masker = judged.masker
    verdict = masker.verdict()
    if verdict is None:
        cause = "nothing could be scored" if masker.results.complete else "it has not finished"
        return [f"has no verdict, as {cause}"]
    grounds = [_against_limit(guard, masker.unit) for guard in verdict.blocking_guards[:1]]
    grounds += [found for found, _ in checks.blocker_grounds(masker.results, verdict)]
    if verdict.too_many_unscored:
        groups = verdicts.groups_with_too_many_unscored(verdict)
        grounds.append(
            f"left {MAX_UNSCORED:.0%} or more of the {plural(masker.results.case_noun)} unscored for {groups}"
        )
    if verdict.too_few_names and not verdict.set_aside:
        grounds.append(f"has no group with {masker.settings.min_group} scored {plural(masker.unit)}")
    if verdict.unsettled:
        grounds.append(_against_limit(min(verdict.unsettled, key=_place_in_line), masker.unit))
    if judged.baseline is not None and judged.baseline.thin:
        grounds.append("has too little in common with the baseline to show that it is no worse")
    return grounds


def _place_in_line(check: Check) -> tuple[bool, int, float]:
    return check.part != "group", _CRITERIA.index(check.criterion), -check.value


def _against_limit(check: Check, unit: Unit) -> str:
    """Word a check that is not met, as in "misses 9.0% of women, which is over the limit of 5%"."""
    finding = checks.what_it_does(check, unit)
    limit = f"the limit of {checks.limit_of(check)}"
    if check.decision == "fail":
        return f"{finding}, which is over {limit}"
    if isinstance(check, Guard):
        return f"{finding}, which is very likely over {limit}"
    return f"{finding}, which is too close to {limit} to tell"


def _worst_regression(baseline: BaselineComparison, unit: Unit) -> str:
    row = baseline.comparison.regressions.iloc[0]
    return (
        f"is worse than the baseline for {group_or_everyone(unit, row['group'], row['by'])}: "
        f"its miss rate has gone from {percent(row['before'])} to {percent(row['after'])}"
    )


def against_baseline(gate: Gate, judged: MaskerGate, against: BaselineComparison) -> str:
    """Say how a masker compares with its counterpart in the baseline, which is named if it is not obvious."""
    assert gate.baseline is not None
    title = judged.masker.title
    counterpart = against.short_name
    if len(gate.baseline.maskers) > 1 and counterpart != title:
        before = f"the baseline's {counterpart}"
    else:
        before = "the baseline"
    headline = comparison.headline(against.comparison, before, title, against.thin)
    return " ".join([headline, *comparison.scoring_notes(against.comparison)])


def baseline_notes(gate: Gate) -> list[str]:
    """Warn if a masker was compared with itself in the same audit."""
    if gate.baseline is None or gate.baseline.header.created != gate.results.audit.header.created:
        return []
    for judged in gate.judged:
        if judged.baseline is not None and judged.baseline.spec == judged.masker.record.spec:
            return ["The baseline is this very audit, so the comparison says nothing."]
    return []


def _notes(gate: Gate) -> list[str]:
    """Return what a reader must know who sees nothing but the gate's result."""
    return verdicts.notes_on_settings_and_run(gate.results) + baseline_notes(gate)


def as_json(gate: Gate) -> str:
    """Return the decision and all the checks behind it as JSON, for programs."""
    results = gate.results
    return _decision_json(
        gate.decision,
        _gate_reason(gate),
        audit=_audit_entry(results.audit),
        baseline=None if gate.baseline is None else _audit_entry(gate.baseline),
        unit=results.unit,
        settings=results.settings.model_dump(mode="json"),
        notes=_notes(gate),
        maskers=[_masker_entry(judged) for judged in gate.judged],
    )


def error_as_json(message: str) -> str:
    """Return the JSON for a gate that could not judge at all."""
    return _decision_json("error", message)


def _decision_json(decision: str, reason: str, **details: Any) -> str:
    document = {
        "format": FORMAT,
        "decision": decision,
        "exit_status": EXIT_STATUS[decision],
        "reason": reason,
        **details,
    }
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def _audit_entry(audit: Audit) -> dict[str, str]:
    return {"id": audit.header.id, "created": audit.header.created.isoformat()}


def _masker_entry(judged: MaskerGate) -> dict[str, Any]:
    masker = judged.masker
    verdict = masker.verdict()
    return {
        "masker": masker.record.spec,
        "title": masker.record.title,
        "decision": judged.decision,
        "reason": _masker_reason(judged),
        "verdict": None if verdict is None else verdict.decision,
        "checks": [] if verdict is None else list(map(check_entry, checks_to_list(verdict))),
        "blockers": [] if verdict is None else blocker_entries(verdict),
        "notes": caveats(masker),
        "baseline": None if judged.baseline is None else _baseline_entry(judged.baseline),
    }


def _baseline_entry(baseline: BaselineComparison) -> dict[str, Any]:
    return {
        "masker": baseline.spec,
        "title": baseline.title,
        "decision": baseline.decision,
        "changes": _json_rows(baseline.comparison.groups),
    }


def _json_rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a table's rows as JSON can hold them, with null for a figure that is not known."""
    return list(json.loads(table.to_json(orient="records", double_precision=15)))


def as_markdown(gate: Gate) -> str:
    """Return the decision as Markdown, for a comment on a pull request."""
    results = gate.results
    blocks = [f"## piiaudit: {_HEADINGS[gate.decision].lower()}", markdown.escape(_gate_reason(gate))]
    blocks += [f"> {markdown.escape(note)}" for note in _notes(gate)]
    for judged in gate.judged:
        blocks += _verdict_blocks(judged)
        if judged.baseline is not None:
            blocks += _baseline_blocks(gate, judged, judged.baseline)
    header = results.audit.header
    origin = f"Audit {header.id or 'without an id'}, run on {header.created:%Y-%m-%d at %H:%M} UTC."
    blocks += [
        "---",
        markdown.escape(f"Policy: {verdicts.policy_sentence(results)} {basis_sentence(results)} {origin}"),
    ]
    return "\n\n".join(blocks) + "\n"


def error_as_markdown(message: str) -> str:
    """Return the Markdown for a gate that could not judge at all."""
    return f"## piiaudit: no verdict\n\n{markdown.escape(message)}\n"


def _verdict_blocks(judged: MaskerGate) -> list[str]:
    masker = judged.masker
    verdict = masker.verdict()
    blocks = [
        f"### {markdown.escape(masker.title)}: {judged.decision}",
        markdown.escape(verdicts.finding_in_full(masker)),
    ]
    reasons = verdicts.reasons(masker)
    notes = caveats(masker)
    if reasons or notes:
        blocks.append(_bullets(reasons + notes[:MOST_NOTES]))
    if notes[MOST_NOTES:]:
        blocks.append(f"<details><summary>More notes</summary>\n\n{_bullets(notes[MOST_NOTES:])}\n\n</details>")
    if verdict is not None:
        blocks.append(markdown.table(checks.deciding_checks(masker.results, verdict)))
    return blocks


def _bullets(sentences: list[str]) -> str:
    return "\n".join(f"- {markdown.escape(sentence)}" for sentence in sentences)


def _baseline_blocks(gate: Gate, judged: MaskerGate, baseline: BaselineComparison) -> list[str]:
    blocks = [markdown.escape(against_baseline(gate, judged, baseline))]
    if not baseline.comparison.groups.empty:
        changes = markdown.table(tables.change_table(baseline.comparison))
        blocks.append(f"<details><summary>Changes by group</summary>\n\n{changes}\n\n</details>")
    return blocks
