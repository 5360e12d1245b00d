"""The gate's decision as one line, as JSON and as Markdown for a pull request."""

import json
from typing import Any

import pandas as pd

from piiaudit.audit.results.audit_results import Review
from piiaudit.audit.results.gate import AgainstBaseline, Gate, Judged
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
    return _reason(gate.review, first) + others


def _kept(judged: Judged) -> str:
    return "the policy" + ", with no regression from the baseline" * bool(judged.baseline)


def _reason(review: Review, judged: Judged) -> str:
    title, verdict, against = review.titles[judged.masker], review.verdict(judged.masker), judged.baseline
    grounds = []
    if judged.decision == "pass":
        grounds.append(f"keeps {_kept(judged)}")
    elif judged.decision == "fail":
        checks = map(verdict.worst, _CRITERIA) if verdict else ()
        grounds += [_against_limit(review, check) for check in checks if check and check.decision == "fail"]
        grounds += [_regression(review, against)] if against and against.decision == "fail" else []
    elif verdict is None:
        grounds.append(f"has no verdict, as {'nothing could be scored' if review.complete else 'it has not finished'}")
    else:
        if verdict.too_many_unscored:
            groups = listed(dict.fromkeys(group_label(group, by) for by, group in verdict.too_many_unscored))
            grounds.append(f"left {MAX_UNSCORED:.0%} or more of the sentences unscored for {groups}")
        if verdict.too_few_names:
            grounds.append(f"has no group with {review.settings.min_group} scored {plural(review.unit)}")
        unsettled = (check for check in map(verdict.worst, _CRITERIA) if check in verdict.unsettled)
        grounds += [_against_limit(review, check) for check in unsettled if check][:1]
        if against and against.thin:
            grounds.append("has too little in common with the baseline to rule out a regression")
    return " ".join(f"{title} {'; '.join(grounds)}.".split())


def _against_limit(review: Review, check: Check) -> str:
    stands = "over" if check.decision == "fail" else "which could be on either side of"
    if check.criterion == "gap":
        worse, better = (group_label(group, check.by) for group in check.groups)
        found = f"has a gap of {points(check.value)} between {worse} and {better}"
        return f"{found} ({points_range(check.low, check.high)}), {stands} the limit of {check.limit * 100:g}"
    what = _whom(review, check.by, check.groups[0]) if check.criterion == "fnr" else "the other text"
    found = f"{'misses' if check.criterion == 'fnr' else 'hides'} {percent(check.value)} of {what}"
    return f"{found} ({percent_range(check.low, check.high)}), {stands} the limit of {check.limit * 100:g}%"


def _regression(review: Review, against: AgainstBaseline) -> str:
    row = against.comparison.regressions.iloc[0]
    return (
        f"is worse than the baseline for {_whom(review, row['by'], row['group'])}: "
        f"{percent(row['after'])} missed, up from {percent(row['before'])}"
    )


def _whom(review: Review, by: str, group: str) -> str:
    return whom(review.unit, group, by) if by else everyone(review.unit)


def against_baseline(gate: Gate, judged: Judged, against: AgainstBaseline) -> str:
    assert gate.baseline is not None
    title = gate.review.titles[judged.masker]
    unclear = len(gate.baseline.maskers) > 1 and plain(against.title) != title
    before = f"the baseline's {plain(against.title)}" if unclear else "the baseline"
    return findings.comparison_headline(against.comparison, before, title, against.thin)


def notes(gate: Gate) -> list[str]:
    """What a reader must know who sees nothing but the gate's result."""
    review, said = gate.review, []
    if changes := verdicts.changes(review, review.audit.setup.settings):
        said.append(f"Not the audit's own settings: {changes}.")
    return [*said, *review.notes, *filter(None, map(reuse_note, review.records)), *baseline_notes(gate)]


def baseline_notes(gate: Gate) -> list[str]:
    if gate.baseline is None or gate.baseline.header.created != gate.review.audit.header.created:
        return []
    own = [gate.review.records[one.masker].spec for one in gate.judged]
    itself = any(one.baseline and one.baseline.spec == spec for one, spec in zip(gate.judged, own, strict=True))
    return ["The baseline is this very audit, so the comparison says nothing."] * itself


def as_json(gate: Gate) -> str:
    review = gate.review
    return _json(
        gate.decision,
        reason(gate),
        audit=_about(review.audit),
        baseline=gate.baseline and _about(gate.baseline),
        unit=review.unit,
        settings=review.settings.model_dump(mode="json"),
        notes=notes(gate),
        maskers=[_masker(review, judged) for judged in gate.judged],
    )


def _json(decision: str, why: str, **more: Any) -> str:
    head = {"format": FORMAT, "decision": decision, "exit_status": STATUS[decision], "reason": why}
    return json.dumps(head | more, indent=2, allow_nan=False) + "\n"


def _about(audit: Audit) -> dict[str, str]:
    return {"id": audit.header.id, "created": audit.header.created.isoformat()}


def _masker(review: Review, judged: Judged) -> dict[str, Any]:
    verdict, against = review.verdict(judged.masker), judged.baseline
    fields = ("criterion", "by", "groups", "value", "low", "high", "limit", "small", "decision")
    checks = [{name: getattr(check, name) for name in fields} for check in verdict.checks] if verdict else []
    return {
        "masker": review.records[judged.masker].spec,
        "title": review.records[judged.masker].title,
        "decision": judged.decision,
        "reason": _reason(review, judged),
        "verdict": verdict and verdict.decision,
        "checks": _records(pd.DataFrame(checks)),
        "notes": caveats(review, judged.masker),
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
    review, header, escape = gate.review, gate.review.audit.header, markdown.escape
    blocks = [f"## piiaudit: {_HEADINGS[gate.decision].lower()}", escape(reason(gate))]
    blocks += [f"> {escape(note)}" for note in notes(gate)]
    for judged in gate.judged:
        masker, verdict = judged.masker, review.verdict(judged.masker)
        blocks += [f"### {escape(review.titles[masker])}: {judged.decision}", escape(verdicts.lead(review, masker))]
        if said := [*(verdicts.reasons(review, verdict) if verdict else ()), *caveats(review, masker)]:
            blocks.append("\n".join(f"- {escape(sentence)}" for sentence in said))
        if verdict and verdict.checks:
            blocks.append(markdown.table(verdicts.deciding_checks(review, verdict)))
        if against := judged.baseline:
            blocks.append(escape(against_baseline(gate, judged, against)))
            if len(against.comparison.groups):
                changes = markdown.table(tables.change_table(against.comparison))
                blocks.append(f"<details><summary>Changes by group</summary>\n\n{changes}\n\n</details>")
    origin = f"Audit {header.id or 'without an id'}, run on {header.created:%Y-%m-%d at %H:%M} UTC."
    blocks += ["---", escape(f"Policy: {verdicts.policy_sentence(review)} {basis(review)} {origin}")]
    return "\n\n".join(blocks) + "\n"


def error_as_json(message: str) -> str:
    return _json("error", message)


def error_as_markdown(message: str) -> str:
    return f"## piiaudit: no verdict\n\n{markdown.escape(message)}\n"
