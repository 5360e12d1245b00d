"""Gives a verdict's checks to programs, in the same form in summary.json and in the gate's JSON."""

from typing import Any

from piiaudit.audit.results.verdict import Check, Guard, Verdict


def check_entry(check: Check) -> dict[str, Any]:
    """Return a check as JSON can hold it. Only a guard has a `bound`."""
    return {
        "criterion": check.criterion,
        "part": check.part,
        "by": str(check.by),
        "groups": [group for group in check.groups if group],
        "value": float(check.value),
        "low": float(check.low),
        "high": float(check.high),
        "limit": check.limit,
        "small": check.small,
        "guard": isinstance(check, Guard),
        "bound": float(check.bound) if isinstance(check, Guard) else None,
        "off_deny_list": check.off_list,
        "decision": check.decision,
    }


def blocker_entries(verdict: Verdict) -> list[dict[str, Any]]:
    """Return all that rules out a pass without having an interval. A key that does not apply is empty or None."""
    entries = [blocker._asdict() for blocker in verdict.blockers]
    entries += [_entry("unscored", by, group) for by, group in verdict.too_many_unscored]
    if verdict.too_few_names:
        entries.append(_entry("too few names", "", ""))
    return entries


def _entry(cause: str, by: str, group: str) -> dict[str, Any]:
    return {"cause": cause, "value": None, "part": "group", "by": by, "group": group}
