"""A verdict and its policy in words."""

import pandas as pd

from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.results.verdict import MAX_UNSCORED, MOST_NAMES, Check, Criterion, Verdict, names_to_settle
from piiaudit.studies.names.setup import Settings
from piiaudit.studies.names.views import findings
from piiaudit.views.palette import group_label, grouping_label
from piiaudit.views.wording import in_100, listed, names_of, percent, percent_range, points, points_range

NO_VERDICT, NO_VERDICT_YET = "No verdict", "No verdict yet"
_CRITERIA: tuple[Criterion, ...] = ("gap", "fnr", "over-masking")
_RESULTS = {"pass": "Within", "fail": "Over", "not enough evidence": "Unsettled"}


def label(review: Review, masker: int) -> str:
    verdict = review.verdict(masker)
    return verdict.decision.capitalize() if verdict else NO_VERDICT if review.complete else NO_VERDICT_YET


def changes(review: Review, earlier: Settings) -> str:
    """How the review's settings differ from earlier ones; "" if not at all."""

    def described(settings: Settings) -> dict[str, str]:
        return {
            "score threshold": f"{settings.threshold:g}",
            "rule": settings.rule,
            "further labels counted": ", ".join(settings.count_labels) or "none",
            "minimum group size": str(settings.min_group),
            "significance level": f"{settings.alpha:g}",
            "groupings": "; ".join(map(grouping_label, review.audit.groupings(settings))),
            "gap limit": f"{settings.policy.max_gap * 100:g} points",
            "miss-rate ceiling": f"{settings.policy.max_fnr * 100:g}%",
            "over-masking limit": f"{settings.policy.max_over_masking * 100:g}%",
        }

    before, now = described(earlier), described(review.settings)
    return "; ".join(f"{key} from {before[key]} to {now[key]}" for key in before if before[key] != now[key])


def policy_sentence(review: Review) -> str:
    policy = review.settings.policy
    groupings = "; ".join(grouping_label(by) for by in review.groupings)
    return (
        f"No two groups' miss rates may differ by more than {policy.max_gap * 100:g} points, no group's miss rate may "
        f"exceed {policy.max_fnr * 100:g}%, and at most {policy.max_over_masking * 100:g}% of the other text may be "
        f"hidden. Grouped by: {groupings}."
    )


def lead(review: Review, masker: int) -> str:
    """The worst-served group against the best, with the rate over all names beside the gap."""
    by = findings.leading_grouping(review, masker)
    rates, sentence = review.rates(masker, by), findings.headline(review, masker, by)
    if len(rates.ranked) < 2:
        return sentence
    luck = ", which could be luck" * findings.could_be_luck(review, masker, by)
    return f"{sentence} That is a gap of {points(rates.gap)}{luck}; over all names it misses {in_100(rates.fnr)}."


def overall_headline(review: Review, *, named: bool = True) -> str:
    verdicts = [review.verdict(masker) for masker in review.maskers]
    decisions = [verdict.decision for verdict in verdicts if verdict]
    if not review.complete:
        return "There is no verdict until the run has finished."
    if not decisions:
        return "There is no verdict, because nothing could be scored."
    if silent := [title for title, verdict in zip(review.titles, verdicts, strict=True) if verdict is None]:
        judged = [
            f"{title}: {verdict.decision}." for title, verdict in zip(review.titles, verdicts, strict=True) if verdict
        ]
        return f"There is no verdict on {listed(silent)}, because nothing could be scored. {' '.join(judged)}"
    if len(decisions) == 1:
        subject, title = (review.titles[0],) * 2 if named else ("It", "it")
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


def _subject(check: Check) -> str:
    if check.criterion == "gap":
        worse, better = (group_label(group, check.by) for group in check.groups)
        return f"Gap by {grouping_label(check.by)}: {worse} against {better}"
    if check.criterion == "fnr":
        return f"Miss rate: {names_of(check.groups[0], check.by) if check.by else 'all names'}"
    return "Other text hidden (over-masking)"


def reasons(review: Review, verdict: Verdict) -> list[str]:
    """Why it is not a pass, and what the verdict leaves out."""
    notes = []
    failed = [check for check in map(verdict.worst, _CRITERIA) if check and check.decision == "fail"]
    if failed:
        grounds = {"gap": "the gap between groups", "fnr": "the miss-rate ceiling", "over-masking": "over-masking"}
        notes.append(f"It fails on {listed(grounds[check.criterion] for check in failed)}.")
    elif verdict.unsettled or (verdict.too_few_names and verdict.checks):
        notes.append(_what_would_settle(review, verdict))
    if verdict.too_many_unscored and not failed:
        groups = listed(dict.fromkeys(group_label(group, by) for by, group in verdict.too_many_unscored))
        notes.append(f"It cannot pass while {MAX_UNSCORED:.0%} or more of a group's sentences are unscored: {groups}.")
    if verdict.small_groups:
        groups = listed(group_label(group, by) for by, group in verdict.small_groups)
        notes.append(f"Left out of the gap, with fewer than {review.settings.min_group} scored names: {groups}.")
    if skipped := [grouping_label(by) for by in verdict.gap_not_assessed if by]:
        notes.append(f"The gap by {listed(skipped)} is not assessed: it needs two groups of the minimum size.")
    elif verdict.gap_not_assessed:
        notes.append("The gap is not assessed, because the names have no groups.")
    notes += [f"It does not group by “{by}”, which seems to hold {holds}." for by, holds in review.passed_over.items()]
    return notes


def _what_would_settle(review: Review, verdict: Verdict) -> str:
    names = names_to_settle(verdict, review.settings.min_group)
    if names is None:
        return f"A rate sits so close to its limit that even {MOST_NAMES:,} names a group would probably not settle it."
    return f"If these rates hold, a new audit with about {names:,} fresh names in each group would settle it."


def checks_table(checks: list[Check] | tuple[Check, ...]) -> pd.DataFrame:
    rows = [
        (
            _subject(check) + (" (small group)" if check.small and check.criterion == "fnr" and check.by else ""),
            (points if check.criterion == "gap" else percent)(check.value),
            (points_range if check.criterion == "gap" else percent_range)(check.low, check.high),
            f"{check.limit * 100:g}{' points' if check.criterion == 'gap' else '%'}",
            _RESULTS[check.decision],
        )
        for check in checks
    ]
    return pd.DataFrame(rows, columns=["Check", "Found", "Interval", "Limit", "Result"])


def deciding_checks(review: Review, verdict: Verdict) -> pd.DataFrame:
    """For each limit, the check that comes closest to breaking it."""
    gaps = [verdict.worst("gap", by) for by in review.groupings]
    return checks_table([check for check in (*gaps, verdict.worst("fnr"), verdict.worst("over-masking")) if check])
