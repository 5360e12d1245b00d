"""The audit that puts a recipe to the proof, beside the one that led to it."""

import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.setup import Settings
from piiaudit.audit.validation_record import ValidationRecord
from piiaudit.audit.views import tables, verdicts
from piiaudit.audit.views.unit_and_scope import basis, everyone, size, whom
from piiaudit.corpus.model import NO_GROUPING, group_of
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.wording import count, percent, percent_range, plural

BEFORE, AFTER = "Before", "After"
_OUTCOMES = {
    "pass": "The fix is confirmed: it passes the policy on {}.",
    "fail": "The fix is not confirmed: it fails the policy on {}.",
    "not enough evidence": "The fix is not confirmed: on {} there is not enough evidence either way.",
}


def _proof(results: AuditResults) -> ValidationRecord:
    assert results.audit.header.validation
    return results.audit.header.validation


def headline(results: AuditResults) -> str:
    names = f"{count(len(results.audit.names.table), results.unit)} that the search never saw"
    if (verdict := results.maskers[0].verdict()) is None:
        return f"Nothing could be scored of {names}." if results.complete else f"The recipe is being run on {names}."
    said, before = _OUTCOMES[verdict.decision].format(names), _proof(results).before
    rate = next((rate.fnr for rate in before.rates if rate.by == NO_GROUPING), None)
    against = "" if rate is None else f", where {plain(before.masker)} missed {percent(rate)}"
    return f"{said} It misses {percent(results.maskers[0].outcomes().fnr)}{against}."


def _changed(results: AuditResults, earlier: Settings, later: Settings) -> str:
    """What a recipe hides is its own affair, so thresholds and labels are no change of the policy."""
    same = later.model_dump(include={"threshold", "count_labels", "rule"})
    return verdicts.changes(results, earlier.model_copy(update=same), later)


def attempts(results: AuditResults) -> str:
    proof = _proof(results)
    if not proof.earlier:
        return f"This was the first attempt: one recipe, chosen from {proof.recipes_tried:,}, run once."
    earlier = [
        f"Attempt {number}, on {one.created:%d %B %Y}: {one.verdict or 'no verdict is known'}"
        + (f", with the {changes}." if (changes := _changed(results, proof.before.settings, one.settings)) else ".")
        for number, one in enumerate(proof.earlier, 1)
    ]
    return (
        f"This was attempt {len(earlier) + 1}. {' '.join(earlier)} Each had other {plural(results.unit)}, and each was "
        "a further chance of passing by luck."
    )


def changed_limits(results: AuditResults) -> str:
    changes = _changed(results, _proof(results).before.settings, results.settings)
    return changes and f"Changed since the first audit was set up: {changes}."


def caveats(results: AuditResults) -> list[str]:
    if (proof := results.audit.header.validation) is None:
        return []
    return [attempts(results)] * bool(proof.earlier) + list(filter(None, [changed_limits(results)]))


def details(results: AuditResults) -> list[str]:
    if (proof := results.audit.header.validation) is None:
        return []
    return [attempts(results)] * (not proof.earlier) + list(proof.notes)


def findings(results: AuditResults) -> list[str]:
    """All that a reader of the proof alone must know."""
    proof = _proof(results)
    return [
        headline(results),
        f"The recipe: {plain(proof.recipe)}",
        f"The policy: {verdicts.policy_sentence(results)}",
        f"It was run on {size(results.audit.plan)}. {basis(results)}",
        attempts(results),
        changed_limits(results) or "No limit was changed since the first audit was set up.",
        *proof.notes,
    ]


def small_print(results: AuditResults) -> str:
    before = _proof(results).before
    verdict = f" (verdict: {before.verdict})" * bool(before.verdict)
    return (
        f"Before is {plain(before.masker)} in audit {before.audit or 'without an id'}{verdict}. After is the "
        f"recipe, on other {plural(results.unit)}. Intervals are 95%."
    )


def _before(results: AuditResults, by: str) -> pd.DataFrame:
    """Only groups that the proof has too, under the labels that may be shown."""
    shown = dict(zip(group_of(results.audit.names.table, by), group_of(results.people, by), strict=True))
    rows = [
        (shown[rate.group], rate.names, rate.fnr, rate.low, rate.high, rate.names < results.settings.min_group)
        for rate in _proof(results).before.rates
        if rate.by == by and rate.group in shown
    ]
    return pd.DataFrame(rows, columns=["group", "names", "fnr", "low", "high", "small"])


def chart_rates(results: AuditResults, by: str) -> pd.DataFrame:
    """What `charts.rate_bars` takes."""
    sides = {BEFORE: _before(results, by), AFTER: results.maskers[0].rates(by).table}
    rates = pd.concat([table.assign(masker=side) for side, table in sides.items() if len(table)], ignore_index=True)
    return tables.labelled(rates, by, results.unit).rename(columns={"fnr": "rate"})


def before_and_after(results: AuditResults) -> pd.DataFrame:
    def cell(table: pd.DataFrame, group: str) -> str:
        rows = table[(table["group"] == group) & (table["names"] > 0)].itertuples()
        return next((f"{percent(row.fnr)} ({percent_range(row.low, row.high)})" for row in rows), "no data")

    rows: list[tuple[str, ...]] = []
    for by in dict.fromkeys((*results.groupings, NO_GROUPING)):
        before, after = _before(results, by), results.maskers[0].rates(by).table
        for group in after["group"]:
            who = whom(results.unit, group, by) if by else everyone(results.unit)
            rows.append((f"Missed: {who}", cell(before, group), cell(after, group)))
    hidden = _proof(results).before.over_masking, results.maskers[0].outcomes().over_masking
    rows.append(("Other text hidden", *("no data" if share is None else percent(share) for share in hidden)))
    return pd.DataFrame(rows, columns=["Measure", BEFORE, AFTER])
