"""The gate's decision as one line, as JSON and as Markdown for a pull request."""

import json
from typing import Any

import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.gate import BaselineComparison, Gate, MaskerGate
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.verdict import MAX_UNSCORED, Check, Criterion
from piiaudit.audit.views import findings, tables, verdicts
from piiaudit.audit.views.caveats import caveats
from piiaudit.audit.views.unit_and_scope import basis, everyone, whom
from piiaudit.presentation import markdown
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.run_notes import reuse_note
from piiaudit.presentation.wording import count, listed, percent, percent_range, plural, points, points_range

FORMAT = 1
STATUS = {"pass": 0, "fail": 1, "error": 2, "not enough evidence": 3}
_HEADINGS = {"pass": "Gate passed", "fail": "Gate failed", "not enough evidence": "Gate undecided", "error": "Error"}
_CRITERIA: tuple[Criterion, ...] = ("fnr", "gap", "over-masking")


def one_line(gate: Gate) -> str:
    return f"{_HEADINGS[gate.decision]}: {reason(gate)}"


def reason(gate: Gate) -> str:
    """The first masker that decides the gate, and how many more do."""
    first, *more = (one for one in gate.judged if one.decision == gate.decision)
    if more and gate.decision == "pass":
        return f"{'Both' if len(more) == 1 else f'All {len(gate.judged)}'} maskers keep {_kept(first)}."
    others = f" {count(len(more), 'other masker')} {'fail' if gate.decision == 'fail' else 'lack'}" if more else ""
    others += f"{'s' * (len(more) == 1)}{' evidence' * (gate.decision != 'fail')} too." * bool(more)
    return _reason(first) + others


def _kept(judged: MaskerGate) -> str:
    return "the policy" + ", with no regression from the baseline" * bool(judged.baseline)


def _reason(judged: MaskerGate) -> str:
    results = judged.masker.results
    title, verdict, against = judged.masker.title, judged.masker.verdict(), judged.baseline
    grounds = []
    if judged.decision == "pass":
        grounds.append(f"keeps {_kept(judged)}")
    elif judged.decision == "fail":
        checks = map(verdict.worst, _CRITERIA) if verdict else ()
        grounds += [_against_limit(results, check) for check in checks if check and check.decision == "fail"]
        grounds += [_regression(results, against)] if against and against.decision == "fail" else []
    elif verdict is None:
        grounds.append(f"has no verdict, as {'nothing could be scored' if results.complete else 'it has not finished'}")
    else:
        if verdict.too_many_unscored:
            groups = listed(dict.fromkeys(group_label(group, by) for by, group in verdict.too_many_unscored))
            grounds.append(f"left {MAX_UNSCORED:.0%} or more of the sentences unscored for {groups}")
        if verdict.too_few_names:
            grounds.append(f"has no group with {results.settings.min_group} scored {plural(results.unit)}")
        unsettled = (check for check in map(verdict.worst, _CRITERIA) if check in verdict.unsettled)
        grounds += [_against_limit(results, check) for check in unsettled if check][:1]
        if against and against.thin:
            grounds.append("has too little in common with the baseline to rule out a regression")
    return " ".join(f"{title} {'; '.join(grounds)}.".split())


def _against_limit(results: AuditResults, check: Check) -> str:
    stands = "over" if check.decision == "fail" else "which could be on either side of"
    if check.criterion == "gap":
        worse, better = (group_label(group, check.by) for group in check.groups)
        found = f"has a gap of {points(check.value)} between {worse} and {better}"
        return f"{found} ({points_range(check.low, check.high)}), {stands} the limit of {check.limit * 100:g}"
    what = _whom(results, check.by, check.groups[0]) if check.criterion == "fnr" else "the other text"
    found = f"{'misses' if check.criterion == 'fnr' else 'hides'} {percent(check.value)} of {what}"
    return f"{found} ({percent_range(check.low, check.high)}), {stands} the limit of {check.limit * 100:g}%"


def _regression(results: AuditResults, against: BaselineComparison) -> str:
    row = against.comparison.regressions.iloc[0]
    return (
        f"is worse than the baseline for {_whom(results, row['by'], row['group'])}: "
        f"{percent(row['after'])} missed, up from {percent(row['before'])}"
    )


def _whom(results: AuditResults, by: str, group: str) -> str:
    return whom(results.unit, group, by) if by else everyone(results.unit)


def against_baseline(gate: Gate, judged: MaskerGate, against: BaselineComparison) -> str:
    assert gate.baseline is not None
    title = judged.masker.title
    unclear = len(gate.baseline.maskers) > 1 and plain(against.title) != title
    before = f"the baseline's {plain(against.title)}" if unclear else "the baseline"
    return findings.comparison_headline(against.comparison, before, title, against.thin)


def notes(gate: Gate) -> list[str]:
    """What a reader must know who sees nothing but the gate's result."""
    results, said = gate.results, []
    if changes := verdicts.changes(results, results.audit.setup.settings):
        said.append(f"Not the audit's own settings: {changes}.")
    return [
        *said,
        *results.notes,
        *filter(None, (reuse_note(masker.record) for masker in results.maskers)),
        *baseline_notes(gate),
    ]


def baseline_notes(gate: Gate) -> list[str]:
    if gate.baseline is None or gate.baseline.header.created != gate.results.audit.header.created:
        return []
    own = [one.masker.record.spec for one in gate.judged]
    itself = any(one.baseline and one.baseline.spec == spec for one, spec in zip(gate.judged, own, strict=True))
    return ["The baseline is this very audit, so the comparison says nothing."] * itself


def as_json(gate: Gate) -> str:
    results = gate.results
    return _json(
        gate.decision,
        reason(gate),
        audit=_about(results.audit),
        baseline=gate.baseline and _about(gate.baseline),
        unit=results.unit,
        settings=results.settings.model_dump(mode="json"),
        notes=notes(gate),
        maskers=[_masker(judged) for judged in gate.judged],
    )


def _json(decision: str, why: str, **more: Any) -> str:
    head = {"format": FORMAT, "decision": decision, "exit_status": STATUS[decision], "reason": why}
    return json.dumps(head | more, indent=2, allow_nan=False) + "\n"


def _about(audit: Audit) -> dict[str, str]:
    return {"id": audit.header.id, "created": audit.header.created.isoformat()}


def _masker(judged: MaskerGate) -> dict[str, Any]:
    verdict, against = judged.masker.verdict(), judged.baseline
    fields = ("criterion", "by", "groups", "value", "low", "high", "limit", "small", "decision")
    checks = [{name: getattr(check, name) for name in fields} for check in verdict.checks] if verdict else []
    return {
        "masker": judged.masker.record.spec,
        "title": judged.masker.record.title,
        "decision": judged.decision,
        "reason": _reason(judged),
        "verdict": verdict and verdict.decision,
        "checks": _records(pd.DataFrame(checks)),
        "notes": caveats(judged.masker),
        "baseline": against
        and {
            "masker": against.spec,
            "title": against.title,
            "decision": against.decision,
            "changes": _records(against.comparison.groups),
        },
    }


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """With null for a figure that is not known."""
    return list(json.loads(table.to_json(orient="records", double_precision=15)))


def as_markdown(gate: Gate) -> str:
    results, header, escape = gate.results, gate.results.audit.header, markdown.escape
    blocks = [f"## piiaudit: {_HEADINGS[gate.decision].lower()}", escape(reason(gate))]
    blocks += [f"> {escape(note)}" for note in notes(gate)]
    for judged in gate.judged:
        masker, verdict = judged.masker, judged.masker.verdict()
        blocks += [f"### {escape(masker.title)}: {judged.decision}", escape(verdicts.lead(masker))]
        if said := [*(verdicts.reasons(results, verdict) if verdict else ()), *caveats(masker)]:
            blocks.append("\n".join(f"- {escape(sentence)}" for sentence in said))
        if verdict and verdict.checks:
            blocks.append(markdown.table(verdicts.deciding_checks(results, verdict)))
        if against := judged.baseline:
            blocks.append(escape(against_baseline(gate, judged, against)))
            if len(against.comparison.groups):
                changes = markdown.table(tables.change_table(against.comparison))
                blocks.append(f"<details><summary>Changes by group</summary>\n\n{changes}\n\n</details>")
    origin = f"Audit {header.id or 'without an id'}, run on {header.created:%Y-%m-%d at %H:%M} UTC."
    blocks += ["---", escape(f"Policy: {verdicts.policy_sentence(results)} {basis(results)} {origin}")]
    return "\n\n".join(blocks) + "\n"


def error_as_json(message: str) -> str:
    return _json("error", message)


def error_as_markdown(message: str) -> str:
    return f"## piiaudit: no verdict\n\n{markdown.escape(message)}\n"
