"""A verdict and its policy in words."""

import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.sample_size import MOST_NAMES, required_size
from piiaudit.audit.results.verdict import MAX_UNSCORED, Check, Criterion, Verdict
from piiaudit.audit.setup import PolicyLimits, Settings
from piiaudit.audit.views import findings
from piiaudit.audit.views.forecast import more_of
from piiaudit.audit.views.unit_and_scope import ONE_MESSAGE, SCOPES, everyone, whom
from piiaudit.corpus.model import Unit
from piiaudit.presentation.palette import group_label, grouping_label
from piiaudit.presentation.wording import in_100, listed, percent, percent_range, plural, points, points_range

NO_VERDICT, NO_VERDICT_YET = "No verdict", "No verdict yet"
_CRITERIA: tuple[Criterion, ...] = ("gap", "fnr", "over-masking")
_RESULTS = {"pass": "Within", "fail": "Over", "not enough evidence": "Unsettled"}


def label(masker: MaskerResults) -> str:
    verdict = masker.verdict()
    return verdict.decision.capitalize() if verdict else NO_VERDICT if masker.results.complete else NO_VERDICT_YET


def changes(results: AuditResults, earlier: Settings, later: Settings | None = None) -> str:
    """How the review's settings, or the `later` ones, differ from earlier ones; "" if not at all."""

    def described(settings: Settings) -> dict[str, str]:
        return {
            "score threshold": f"{settings.threshold:g}",
            "rule": settings.rule,
            "further labels counted": ", ".join(settings.count_labels) or "none",
            "scope": SCOPES[settings.scope].lower(),
            "minimum group size": str(settings.min_group),
            "significance level": f"{settings.alpha:g}",
            "groupings": "; ".join(map(grouping_label, results.audit.groupings(settings))),
            "gap limit": f"{settings.policy.max_gap * 100:g} points",
            "miss-rate ceiling": f"{settings.policy.max_fnr * 100:g}%",
            "over-masking limit": f"{settings.policy.max_over_masking * 100:g}%",
        }

    before, now = described(earlier), described(later or results.settings)
    return "; ".join(f"{key} from {before[key]} to {now[key]}" for key in before if before[key] != now[key])


def limits_sentence(policy: PolicyLimits) -> str:
    return (
        f"No two groups' miss rates may differ by more than {policy.max_gap * 100:g} points, no group's miss rate may "
        f"exceed {policy.max_fnr * 100:g}%, and at most {policy.max_over_masking * 100:g}% of the other text may be "
        "hidden."
    )


def policy_sentence(results: AuditResults) -> str:
    return (
        f"{limits_sentence(results.settings.policy)} Grouped by: {'; '.join(map(grouping_label, results.groupings))}."
    )


def lead(masker: MaskerResults) -> str:
    """The worst-served group against the best, with the rate over all names beside the gap."""
    by = findings.leading_grouping(masker)
    rates, sentence = masker.rates(by), findings.headline(masker, by)
    if len(rates.ranked) > 1:
        luck = ", which could be luck" * findings.could_be_luck(masker, by)
        overall = f"it misses {in_100(rates.fnr)}" if masker.unit == "name" else f"it is {percent(rates.fnr)}"
        sentence += f" That is a gap of {points(rates.gap)}{luck}; over {everyone(masker.unit)} {overall}."
    return sentence + f" {ONE_MESSAGE}" * (masker.unit == "person" and not pd.isna(rates.fnr))


def overall_headline(results: AuditResults, *, named: bool = True) -> str:
    verdicts = [masker.verdict() for masker in results.maskers]
    decisions = [verdict.decision for verdict in verdicts if verdict]
    if not results.complete:
        return "There is no verdict until the run has finished."
    if not decisions:
        return "There is no verdict, because nothing could be scored."
    titles = [masker.title for masker in results.maskers]
    if silent := [title for title, verdict in zip(titles, verdicts, strict=True) if verdict is None]:
        judged = [f"{title}: {verdict.decision}." for title, verdict in zip(titles, verdicts, strict=True) if verdict]
        return f"There is no verdict on {listed(silent)}, because nothing could be scored. {' '.join(judged)}"
    if len(decisions) == 1:
        subject, title = (results.maskers[0].title,) * 2 if named else ("It", "it")
        return {
            "pass": f"{subject} passes the policy.",
            "fail": f"{subject} fails the policy.",
            "not enough evidence": f"There is not enough evidence to pass or fail {title}.",
        }[decisions[0]]
    everyone = "Both maskers" if len(decisions) == 2 else f"All {len(decisions)} maskers"
    if len(set(decisions)) == 1 and decisions[0] in ("pass", "fail"):
        return f"{everyone} {decisions[0]} the policy."
    passed, failed = decisions.count("pass"), decisions.count("fail")
    parts = [
        f"{passed} pass{'es' if passed == 1 else ''} the policy" if passed else "none passes the policy",
        *([f"{failed} fail{'s' if failed == 1 else ''} it"] if failed else []),
        *([f"for {rest} there is not enough evidence"] if (rest := len(decisions) - passed - failed) else []),
    ]
    return f"Of {len(decisions)} maskers, {listed(parts)}."


def _subject(check: Check, unit: Unit) -> str:
    if check.criterion == "gap":
        worse, better = (group_label(group, check.by) for group in check.groups)
        return f"Gap by {grouping_label(check.by)}: {worse} against {better}"
    if check.criterion == "fnr":
        return f"Miss rate: {whom(unit, check.groups[0], check.by) if check.by else everyone(unit)}"
    return "Other text hidden (over-masking)"


def _ground(check: Check, unit: Unit) -> str:
    if check.criterion == "gap":
        pair = f"{whom(unit, check.groups[0], check.by)} and {whom(unit, check.groups[1], check.by, 'ones')}"
        return f"the gap between {pair} ({points(check.value)}; the limit is {check.limit * 100:g})"
    figures = f"({percent(check.value)}; the limit is {check.limit * 100:g}%)"
    if check.criterion == "over-masking":
        return f"over-masking {figures}"
    return f"the miss rate for {whom(unit, check.groups[0], check.by) if check.by else everyone(unit)} {figures}"


def reasons(results: AuditResults, verdict: Verdict) -> list[str]:
    """Why it is not a pass, and what the verdict leaves out."""
    notes = []
    failed = [check for check in map(verdict.worst, _CRITERIA) if check and check.decision == "fail"]
    if failed:
        notes.append(f"It fails on {listed(_ground(check, results.unit) for check in failed)}.")
    elif verdict.unsettled or (verdict.too_few_names and verdict.checks):
        notes.append(_what_would_settle(results, verdict))
    if verdict.too_many_unscored and not failed:
        groups = listed(dict.fromkeys(group_label(group, by) for by, group in verdict.too_many_unscored))
        notes.append(f"It cannot pass while {MAX_UNSCORED:.0%} or more of a group's sentences are unscored: {groups}.")
    if verdict.small_groups:
        groups = listed(group_label(group, by) for by, group in verdict.small_groups)
        notes.append(
            f"Left out of the gap, with fewer than {results.settings.min_group} scored "
            f"{plural(results.unit)}: {groups}."
        )
    if skipped := [grouping_label(by) for by in verdict.gap_not_assessed if by]:
        notes.append(f"The gap by {listed(skipped)} is not assessed: it needs two groups of the minimum size.")
    elif verdict.gap_not_assessed:
        notes.append(f"The gap is not assessed, because the {plural(results.unit)} have no groups.")
    notes += [f"It does not group by “{by}”, which seems to hold {holds}." for by, holds in results.passed_over.items()]
    return notes


def _what_would_settle(results: AuditResults, verdict: Verdict) -> str:
    need, units = required_size(verdict, results.settings.min_group), plural(results.unit)
    similar = results.settings.scope == "similar"
    if need is None:
        most = f"{MOST_NAMES:,} {units} a group" + " in thousands of messages" * similar
        return f"A rate sits so close to its limit that even {most} would probably not settle it."
    said = (
        f"If these rates hold, a new audit with about {more_of(need, results.audit.plan, fresh=True)} would settle it."
    )
    if need.templates:
        return f"It needs more messages{f' and more {units}' if need.names else f', not more {units}'}. {said}"
    return f"It needs more {units}, not more messages. {said}"


def checks_table(checks: list[Check] | tuple[Check, ...], unit: Unit) -> pd.DataFrame:
    rows = [
        (
            _subject(check, unit) + (" (small group)" if check.small and check.criterion == "fnr" and check.by else ""),
            (points if check.criterion == "gap" else percent)(check.value),
            (points_range if check.criterion == "gap" else percent_range)(check.low, check.high),
            f"{check.limit * 100:g}{' points' if check.criterion == 'gap' else '%'}",
            _RESULTS[check.decision],
        )
        for check in checks
    ]
    return pd.DataFrame(rows, columns=["Check", "Found", "Interval", "Limit", "Result"])


def deciding_checks(results: AuditResults, verdict: Verdict) -> pd.DataFrame:
    return checks_table(verdict.deciding(results.groupings), results.unit)
