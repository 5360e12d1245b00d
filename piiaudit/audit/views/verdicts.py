"""Puts a verdict and its policy into words and tables."""

from pathlib import Path

import pandas as pd

from piiaudit.audit.as_written.account import search_limits
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.closed_list import settings_that_settle
from piiaudit.audit.results.early_fail import early_fail
from piiaudit.audit.results.sample_size import MOST_NAMES, required_size
from piiaudit.audit.results.verdict import MAX_UNSCORED, Decision, Verdict
from piiaudit.audit.setup import PolicyLimits, Settings
from piiaudit.audit.views import checks, closed_list, exposure, findings
from piiaudit.audit.views.forecast import describe_required_size
from piiaudit.audit.views.unit_and_scope import ONE_MESSAGE, everyone, scopes
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.presentation.palette import group_label, grouping_label
from piiaudit.presentation.run_notes import reuse_note
from piiaudit.presentation.wording import count, in_100, listed, percent, plural, points

NO_VERDICT = "No verdict"
NO_VERDICT_YET = "No verdict yet"
# Follows "passes the policy" wherever a closed list passes.
FOR_CLOSED_LIST = "for a closed list, which says nothing of newcomers"
ONLY_AN_ESTIMATE = (
    "This is an estimate from names put into templates. On public labelled text such estimates were 2 to 5 points from "
    "the true rate on average, and usually too high. To measure your messages, audit them as they are written: on Set "
    "up, or with “piiaudit run --messages”."
)


def label(masker: MaskerResults) -> str:
    """Return a masker's verdict as a heading, such as "Pass" or "No verdict yet"."""
    verdict = masker.verdict()
    if verdict is not None:
        return verdict.decision.capitalize()
    return NO_VERDICT if masker.results.complete else NO_VERDICT_YET


def describe_changed_settings(results: AuditResults, earlier: Settings, later: Settings | None = None) -> str:
    """Say how the results' settings, or the `later` ones, differ from `earlier` ones. Return "" if they do not."""

    def described(settings: Settings) -> dict[str, str]:
        return {
            "score threshold": f"{settings.threshold:g}",
            "rule": settings.rule,
            "further labels counted": ", ".join(settings.count_labels) or "none",
            "scope": scopes(results.audit.plan.as_written)[settings.scope].lower(),
            "list": "closed" if settings.closed_list else "open",
            "minimum group size": str(settings.min_group),
            "significance level": f"{settings.alpha:g}",
            "groupings": "; ".join(map(grouping_label, results.audit.groupings(settings))),
            "gap limit": f"{settings.policy.max_gap * 100:g} points",
            "miss-rate ceiling": f"{settings.policy.max_fnr * 100:g}%",
            "over-masking limit": f"{settings.policy.max_over_masking * 100:g}%",
        }

    before = described(earlier)
    after = described(later or results.settings)
    return "; ".join(f"{key} from {before[key]} to {after[key]}" for key in before if before[key] != after[key])


def notes_on_the_run(results: AuditResults) -> list[str]:
    """Return the run's own warnings, and a note for each masker whose answers were reused."""
    reuse_notes = [reuse_note(masker.record) for masker in results.maskers]
    return results.notes + [note for note in reuse_notes if note]


def notes_on_settings_and_run(results: AuditResults) -> list[str]:
    """Return `notes_on_the_run`, after a warning if the audit is judged by other settings than its own."""
    notes = []
    changed = describe_changed_settings(results, results.audit.setup.settings)
    if changed:
        notes.append(f"Not the audit's own settings: {changed}.")
    return notes + notes_on_the_run(results)


def limits_sentence(policy: PolicyLimits) -> str:
    """State a policy's three limits in one sentence."""
    return (
        f"No two groups' miss rates may differ by more than {policy.max_gap * 100:g} points, no group's miss rate may "
        f"exceed {policy.max_fnr * 100:g}%, and at most {policy.max_over_masking * 100:g}% of the other text may be "
        "hidden."
    )


def policy_sentence(results: AuditResults) -> str:
    """State the policy's limits, and the groupings to which they apply."""
    groupings = "; ".join(grouping_label(by) for by in results.groupings)
    return f"{limits_sentence(results.settings.policy)} Grouped by: {groupings}."


def opening_sentences(masker: MaskerResults) -> str:
    """Open a masker's verdict: the worst-served group against the best, then the gap and the overall rate."""
    by = findings.leading_grouping(masker)
    rates = masker.rates(by)
    sentences = [findings.headline(masker, by)]
    if len(rates.ranked) > 1:
        gap = points(rates.gap)
        if findings.could_be_luck(masker, by):
            gap += f", which {findings.luck_phrase(masker, by)}"
        overall = f"it misses {in_100(rates.fnr)}" if masker.unit == "name" else f"it is {percent(rates.fnr)}"
        sentences.append(f"That is a gap of {gap}; over {everyone(masker.unit)} {overall}.")
    if masker.unit == "person" and not pd.isna(rates.fnr) and not masker.results.as_written:
        sentences.append(ONE_MESSAGE)
    return " ".join(sentences)


def finding_in_full(masker: MaskerResults) -> str:
    """Open a verdict that is read by itself: who is still named in real messages, and then `opening_sentences`."""
    if masker.results.as_written and masker.outcomes().scored.any():
        return f"{exposure.paragraph(masker)} {opening_sentences(masker)}"
    return opening_sentences(masker)


def overall_headline(results: AuditResults) -> str:
    """Sum up the verdicts on all of an audit's maskers."""
    headline = _headline(results)
    passed = [masker for masker in results.maskers if label(masker) == "Pass"]
    if passed and results.settings.closed_list:
        headline += f" That is {FOR_CLOSED_LIST}."
    if any(map(exposure.exposes_anyone, passed)):
        headline += f" {exposure.PASS_IS_NOT_NOBODY}"
    return headline


def _headline(results: AuditResults) -> str:
    if any(early_fail(masker) for masker in results.maskers):
        return "There is no final verdict until the run has finished."
    if not results.complete:
        return "There is no verdict until the run has finished."
    judged: list[tuple[str, Decision]] = []
    unjudged: list[str] = []
    for masker in results.maskers:
        verdict = masker.verdict()
        if verdict is None:
            unjudged.append(masker.title)
        else:
            judged.append((masker.title, verdict.decision))

    if not judged:
        return "There is no verdict, because nothing could be scored."
    if unjudged:
        others = " ".join(f"{title}: {decision}." for title, decision in judged)
        return f"There is no verdict on {listed(unjudged)}, because nothing could be scored. {others}"
    if len(judged) == 1:
        return _headline_for_one(results.maskers[0])
    return _headline_for_several([decision for _, decision in judged])


def _headline_for_one(masker: MaskerResults) -> str:
    verdict = masker.verdict()
    assert verdict is not None
    if verdict.decision == "pass":
        return f"{masker.title} passes the policy."
    if not verdict.failed:
        return f"There is not enough evidence to pass or fail {masker.title}."
    first = checks.failures(verdict)[0]
    if first.part == "group":
        return f"{masker.title} fails the policy."
    # The chart of groups under the headline does not show this cause.
    return f"{masker.title} fails the policy {checks.place(first, masker.unit)}."


def _headline_for_several(decisions: list[Decision]) -> str:
    total = len(decisions)
    passed = decisions.count("pass")
    failed = decisions.count("fail")
    undecided = total - passed - failed
    if passed == total:
        return f"{all_maskers(total)} pass the policy."
    if failed == total:
        return f"{all_maskers(total)} fail the policy."

    clauses = []
    if passed == 0:
        clauses.append("none passes the policy")
    elif passed == 1:
        clauses.append("1 passes the policy")
    else:
        clauses.append(f"{passed} pass the policy")
    if failed == 1:
        clauses.append("1 fails it")
    elif failed > 1:
        clauses.append(f"{failed} fail it")
    if undecided:
        clauses.append(f"for {undecided} there is not enough evidence")
    return f"Of {total} maskers, {listed(clauses)}."


def all_maskers(number: int) -> str:
    """Open a sentence about two or more maskers, with "Both maskers" or as in "All 3 maskers"."""
    return "Both maskers" if number == 2 else f"All {number} maskers"


def reasons(masker: MaskerResults, folder: Path | None = None) -> list[str]:
    """Say why a masker's verdict is not a pass, and what it leaves out. There is no sentence without a verdict.

    With the `folder` of the results, advice includes the command to run.
    """
    verdict = masker.verdict()
    if verdict is None:
        return []
    sentences = _why_not_a_pass(masker, verdict, folder)
    if verdict.decision == "pass" and exposure.exposes_anyone(masker):
        sentences.append(exposure.PASS_IS_NOT_NOBODY)
    sentences += _what_is_left_out(masker.results, verdict)
    matches = masker.audit.plan.matches
    if matches and not verdict.failed:
        sentences += search_limits(matches)
    if masker.audit.templates.from_messages:
        sentences.append(ONLY_AN_ESTIMATE)
    return sentences


def _why_not_a_pass(masker: MaskerResults, verdict: Verdict, folder: Path | None) -> list[str]:
    results = masker.results
    if verdict.failed:
        return checks.failure_sentences(verdict, results.unit)
    sentences = checks.blocking_guard_sentences(verdict, results.unit)
    for found, advice in checks.blocker_grounds(results, verdict):
        sentences.append(f"It cannot pass, because it {found}. {advice}")
    # While one of those stands, a larger audit would settle nothing.
    needs_larger_audit = not sentences and (verdict.unsettled or (verdict.too_few_names and verdict.checks))
    about_closing = closed_list.advice(masker, folder)
    # An offer to close the list must not stand alone, as if a verdict that holds for newcomers were out of reach.
    if needs_larger_audit and (not about_closing or settings_that_settle(masker)):
        sentences.append(_what_would_settle(results, verdict))
    if about_closing:
        sentences.append(about_closing)
    if verdict.too_many_unscored:
        groups = groups_with_too_many_unscored(verdict)
        cases = plural(results.case_noun)
        sentences.append(
            f"It cannot pass while {MAX_UNSCORED:.0%} or more of a group's {cases} are unscored: {groups}."
        )
    return sentences


def groups_with_too_many_unscored(verdict: Verdict) -> str:
    """List in words the groups whose unscored sentences hold up a pass."""
    labels = [group_label(group, by) for by, group in verdict.too_many_unscored]
    return listed(dict.fromkeys(labels))


def _what_would_settle(results: AuditResults, verdict: Verdict) -> str:
    units = plural(results.unit)
    if verdict.set_aside:
        units += " off the deny list"
    required = required_size(verdict, results.settings.min_group)
    if required is None:
        largest_audit = f"{MOST_NAMES:,} {units} a group"
        if results.settings.scope == "similar":
            largest_audit += " in thousands of messages"
        return f"A rate sits so close to its limit that even {largest_audit} would probably not settle it."

    if not required.templates:
        need = f"more {units}, not more messages"
    elif required.names:
        need = f"more messages and more {units}"
    else:
        need = f"more messages, not more {units}"
    size = describe_required_size(required, results.audit.plan, fresh_names=True)
    return f"It needs {need}. If these rates hold, a new audit with about {size} would settle it."


def closed_list_sentence(results: AuditResults) -> str:
    """Say whom the verdict on a closed list speaks for."""
    return f"The list is closed, so the verdict speaks for the {plural(results.unit)} on it, and not for newcomers."


def _whom_it_speaks_for(results: AuditResults, verdict: Verdict) -> list[str]:
    sentences = []
    if verdict.closed_list:
        sentences.append(closed_list_sentence(results))
    if verdict.set_aside:
        listed_names = count(verdict.set_aside, results.unit)
        sentences.append(f"It is judged without the {listed_names} on its deny list, since it must hold for newcomers.")
    if verdict.decision == "pass" and any(guard.part == "other people" for guard in verdict.guards):
        sentences.append("The text names too few other people to show that their miss rate is within the limit.")
    return sentences


def _what_is_left_out(results: AuditResults, verdict: Verdict) -> list[str]:
    units = plural(results.unit)
    sentences = _whom_it_speaks_for(results, verdict)
    if verdict.small_groups:
        groups = listed(group_label(group, by) for by, group in verdict.small_groups)
        sentences.append(f"Left out of the gap, with fewer than {results.settings.min_group} scored {units}: {groups}.")
    unassessed = [grouping_label(by) for by in verdict.gap_not_assessed if by != NO_GROUPING]
    if unassessed:
        sentences.append(f"The gap by {listed(unassessed)} is not assessed: it needs two groups of the minimum size.")
    elif verdict.gap_not_assessed:
        sentences.append(f"The gap is not assessed, because the {units} have no groups.")
    for attribute, content in results.unused_personal_attributes.items():
        sentences.append(f"It does not group by “{attribute}”, which seems to hold {content}.")
    return sentences
