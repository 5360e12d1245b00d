"""Puts a verdict and its policy into words and tables."""

from pathlib import Path

from piiaudit.audit.as_written.account import search_limits
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.closed_list import settings_that_settle
from piiaudit.audit.results.early_fail import early_fail
from piiaudit.audit.results.sample_size import MOST_NAMES, required_size
from piiaudit.audit.results.verdict import MAX_UNSCORED, Decision, Verdict
from piiaudit.audit.setup import PolicyLimits, Settings
from piiaudit.audit.views import checks, closed_list, exposure, findings
from piiaudit.audit.views.forecast import describe_required_size
from piiaudit.audit.views.unit_and_scope import everyone, scopes
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.presentation.palette import group_label, grouping_label
from piiaudit.presentation.run_notes import reuse_note
from piiaudit.presentation.wording import RULES, count, limit_in_percent, listed, percent, plural

NO_VERDICT = "No verdict"
NO_VERDICT_YET = "No verdict yet"
# Follows "passes the policy" wherever a closed list passes.
FOR_CLOSED_LIST = "only for the people on the list"
ONLY_AN_ESTIMATE = (
    "This is only an estimate of the miss rate in your messages, since other names were put into them. On public text, "
    "such estimates were 2 to 5 points off on average, and usually too high. For the true rate, audit the messages as "
    "they are written. You can do that on Set up, or with “piiaudit run --messages”."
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
            "rule for hiding": f"“{RULES[settings.rule].lower()}”",
            "further labels counted": ", ".join(settings.count_labels) or "none",
            "text that the results apply to": f"“{scopes(results.audit.plan.as_written)[settings.scope].lower()}”",
            "list": "closed" if settings.closed_list else "open",
            "minimum group size": str(settings.min_group),
            "significance level": f"{settings.alpha:g}",
            "groupings": "; ".join(map(grouping_label, results.audit.groupings(settings))),
            "gap limit": f"{settings.policy.max_gap * 100:g} points",
            "miss-rate limit": f"{settings.policy.max_fnr * 100:g}%",
            "limit on other text hidden": f"{settings.policy.max_over_masking * 100:g}%",
        }

    before = described(earlier)
    after = described(later or results.settings)
    return "; ".join(f"{key} from {before[key]} to {after[key]}" for key in before if before[key] != after[key])


def notes_on_the_run(results: AuditResults) -> list[str]:
    """Return the run's own warnings, and a note for each masker whose answers were reused."""
    return results.notes + list(filter(None, map(reuse_sentence, results.maskers)))


def reuse_sentence(masker: MaskerResults) -> str:
    """Say how many of a masker's answers were not asked afresh, or return "" if all were."""
    return masker.results.with_short_names(reuse_note(masker.record) or "")


def notes_on_settings_and_run(results: AuditResults) -> list[str]:
    """Return `notes_on_the_run`, after a warning if the audit is judged by other settings than its own."""
    notes = []
    changed = describe_changed_settings(results, results.audit.setup.settings)
    if changed:
        notes.append(f"Changed since the audit was set up: {changed}.")
    return notes + notes_on_the_run(results)


def limits_sentence(policy: PolicyLimits) -> str:
    """State a policy's three limits."""
    return (
        f"A masker may miss at most {limit_in_percent(policy.max_fnr)} of any group's names. The gap between two "
        f"groups' miss rates may be at most {policy.max_gap * 100:g} percentage points. At most "
        f"{limit_in_percent(policy.max_over_masking)} of the other text may be hidden."
    )


def policy_sentence(results: AuditResults) -> str:
    """State the policy's limits, and the groupings to which they apply."""
    limits = limits_sentence(results.settings.policy)
    if results.groupings == (NO_GROUPING,):
        return f"{limits} All {plural(results.unit)} are one group."
    groupings = listed((f"by {grouping_label(by)}" for by in results.groupings), most=len(results.groupings))
    return f"{limits} Groups are compared {groupings}."


def opening_sentences(masker: MaskerResults) -> str:
    """Open a masker's verdict: the group missed most against the one missed least, its real gaps, and its rate."""
    by = findings.leading_grouping(masker)
    rates = masker.rates(by)
    sentences = [findings.headline(masker, by), findings.gap_sentence(masker, by)]
    sentences += [
        findings.gap_by_sentence(masker, other) for other in findings.groupings_with_real_gaps(masker) if other != by
    ]
    if rates.gap > 0:
        sentences.append(f"Of {everyone(masker.unit)} together, it misses {percent(rates.fnr)}.")
    sentences.append(findings.people_missed_sentence(masker, by))
    return " ".join(filter(None, sentences))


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
        headline += f" That holds {FOR_CLOSED_LIST}."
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
    return f"{masker.title} fails the policy, because it {checks.what_it_does(first, masker.unit)}."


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
        units += " that are not on the deny list"
    required = required_size(verdict, results.settings.min_group)
    if required is None:
        largest_audit = f"{MOST_NAMES:,} {units} a group"
        if results.settings.scope == "similar":
            largest_audit += " in thousands of messages"
        return f"A rate is so close to its limit that even {largest_audit} would probably not show which side it is on."

    if not required.templates:
        need = f"more {units}, not more messages"
    elif required.names:
        need = f"more messages and more {units}"
    else:
        need = f"more messages, not more {units}"
    size = describe_required_size(required, results.audit.plan, fresh_names=True)
    return (
        f"A figure is too close to its limit to tell which side it is on. That needs {need}. If these rates hold, a "
        f"new audit with about {size} would give a Pass or a Fail."
    )


def closed_list_sentence(results: AuditResults) -> str:
    """Say whom the verdict on a closed list speaks for."""
    return (
        f"The list is treated as complete (a closed list), so the verdict applies only to the {plural(results.unit)} "
        "on it."
    )


def _whom_it_speaks_for(results: AuditResults, verdict: Verdict) -> list[str]:
    sentences = []
    if verdict.closed_list:
        sentences.append(closed_list_sentence(results))
    if verdict.set_aside:
        listed_names = count(verdict.set_aside, results.unit)
        sentences.append(
            f"It is judged without the {listed_names} on its deny list, since a pass must hold for other people too."
        )
    if verdict.decision == "pass" and any(guard.part == "other people" for guard in verdict.guards):
        sentences.append("The text names too few other people to show that their miss rate is within the limit.")
    return sentences


def _what_is_left_out(results: AuditResults, verdict: Verdict) -> list[str]:
    units = plural(results.unit)
    sentences = _whom_it_speaks_for(results, verdict)
    if verdict.small_groups:
        groups = listed(group_label(group, by) for by, group in verdict.small_groups)
        sentences.append(
            f"Groups with fewer than {results.settings.min_group} scored {units} are not compared: {groups}."
        )
    unassessed = [grouping_label(by) for by in verdict.gap_not_assessed if by != NO_GROUPING]
    if unassessed:
        sentences.append(
            f"The gap by {listed(unassessed)} is not judged, because that needs two groups of the minimum size."
        )
    elif verdict.gap_not_assessed:
        sentences.append(f"No gap is judged, because the {units} have no groups.")
    for attribute, content in results.unused_personal_attributes.items():
        sentences.append(f"The column “{attribute}” is not used for groups, because it seems to hold {content}.")
    return sentences
