"""Puts single checks into words and tables: the policy's own, the guards, and those that have no interval."""

from collections.abc import Iterable, Sequence

import pandas as pd

from piiaudit import limits
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.observations import Blocker, Part
from piiaudit.audit.results.verdict import MAX_UNSCORED, Check, Guard, Verdict
from piiaudit.audit.views.unit_and_scope import group_or_everyone, group_phrase
from piiaudit.corpus import languages
from piiaudit.corpus.model import Unit
from piiaudit.corpus.variants import VARIANTS
from piiaudit.presentation.palette import group_label, grouping_label
from piiaudit.presentation.wording import count, listed, percent, percent_range, plural, points, points_range

ABOUT_CHECKS = (
    "For each limit, the check that comes closest to breaking it. A limit is broken when the whole interval lies over "
    "it, and kept when the whole interval lies within it. These intervals hold together at 95%, so they are wider "
    "than those in the charts. A guard watches one part of the audit, such as a language, and counts only if that "
    "part is shown to be over the limit."
)
_BLOCKS = "Blocks a pass"
_CHECK_RESULTS = {"pass": "Within", "fail": "Over", "not enough evidence": "Unsettled"}
_COLUMNS = ["Check", "Found", "Interval", "Limit", "Result"]
# The most parts that one sentence names.
_MOST_PARTS = 3
_FIXED_PLACES = {
    "other people": "for the other people named in the text",
    "second answers": "when asked a second time",
    "slots found by others": "in the slots that its own model did not find",
}


def where_measured(unit: Unit, part: Part, by: str, group: str) -> str:
    """Say where a rate was measured, as in "in German text" or "for Black-associated names"."""
    if part in _FIXED_PLACES:
        return _FIXED_PLACES[part]
    if part == "no group":
        return f"for {plural(unit)} with no {grouping_label(by)} given"
    if part == "language":
        return "in text of unknown language" if group == languages.title("") else f"in {group} text"
    if part == "kind of text":
        return f"in text whose {by} is “{group}”"
    if part == "variant":
        return f"for the name variant “{VARIANTS.get(group, group).lower()}”"
    return f"for {group_or_everyone(unit, group, by)}"


def _off_list(check: Check) -> str:
    """Return the words that follow a group if it was measured off the deny list, and otherwise ""."""
    return " off its deny list" if check.off_list else ""


def place(check: Check, unit: Unit) -> str:
    """Say where a check's miss rate was measured, as in "in German text"."""
    where = where_measured(unit, check.part, check.by, check.groups[0])
    if check.off_list and not where.startswith("for "):
        where += f" for {plural(unit)}"
    return f"{where}{_off_list(check)}"


def between(check: Check, unit: Unit) -> str:
    """Say which groups a gap is of, as in "between women and men"."""
    worse, better = check.groups
    pair = f"{group_phrase(unit, worse, check.by)} and {group_phrase(unit, better, check.by, 'ones')}"
    return f"between {pair}{_off_list(check)}"


def failures(verdict: Verdict) -> list[Check]:
    """Return the failed checks that are worth naming: the worst for each of the policy's limits, then the parts."""
    worst = [verdict.worst(criterion) for criterion in ("gap", "fnr", "over-masking")]
    failed = [check for check in worst if check is not None and check.decision == "fail"]
    parts = sorted((check for check in verdict.failed if check.part != "group"), key=lambda check: -check.low)
    # A masker that misses too many in a whole group does so in many parts, which then add nothing.
    if any(check.criterion == "fnr" for check in failed):
        return failed + [check for check in parts if check.part == "other people"]
    return failed + parts


def failure_sentences(verdict: Verdict, unit: Unit) -> list[str]:
    """Say what a masker fails on. There is no sentence if it fails on nothing."""
    failed = failures(verdict)
    of_groups = [_failed_group_phrase(check, unit) for check in failed if check.part == "group"]
    parts = [check for check in failed if check.part != "group"]
    sentences = [f"It fails on {listed(of_groups)}."] if of_groups else []
    sentences += [
        f"It fails {place(check, unit)}: {percent(check.value)} missed; the limit is {check.limit * 100:g}%."
        for check in parts[:_MOST_PARTS]
    ]
    if len(parts) > _MOST_PARTS:
        sentences.append(f"It fails in {count(len(parts) - _MOST_PARTS, 'more part')} of the audit too.")
    return sentences


def _failed_group_phrase(check: Check, unit: Unit) -> str:
    if check.criterion == "gap":
        return f"the gap {between(check, unit)} ({points(check.value)}; the limit is {check.limit * 100:g})"
    figures = f"({percent(check.value)}; the limit is {check.limit * 100:g}%)"
    if check.criterion == "over-masking":
        return f"over-masking {figures}"
    return f"the miss rate {place(check, unit)} {figures}"


def blocking_guard_sentences(verdict: Verdict, unit: Unit) -> list[str]:
    """Say which parts rule out a pass without failing the masker, and what would mend that."""
    blocking = verdict.blocking_guards
    if not blocking:
        return []
    sentences = [
        f"It cannot pass {place(guard, unit)}: {percent(guard.value)} missed, and very likely at least "
        f"{percent(guard.bound)}; the limit is {guard.limit * 100:g}%."
        for guard in blocking[:_MOST_PARTS]
    ]
    if len(blocking) > _MOST_PARTS:
        sentences.append(f"The same goes for {count(len(blocking) - _MOST_PARTS, 'more part')} of the audit.")
    advice = f"More {plural(unit)} will not mend that, and would probably turn it into a Fail."
    return [*sentences, f"{advice} The masker has to miss fewer there."]


def blocker_grounds(results: AuditResults, verdict: Verdict) -> list[tuple[str, str]]:
    """Return, for each cause that rules out a pass, what was found and what to do. The first follows "It"."""
    causes = dict.fromkeys(blocker.cause for blocker in verdict.blockers)
    return [_ground(results, [one for one in verdict.blockers if one.cause == cause]) for cause in causes]


def _ground(results: AuditResults, blockers: Sequence[Blocker]) -> tuple[str, str]:
    first = blockers[0]
    units = plural(results.unit)
    text = results.text_noun
    places = [where_measured(results.unit, blocker.part, blocker.by, blocker.group) for blocker in blockers]
    match first.cause:
        case "unscored":
            shares = (f"{percent(one.value)} {where}" for one, where in zip(blockers, places, strict=True))
            return (
                f"left too many {plural(results.case_noun)} unscored: {listed(shares, _MOST_PARTS)}",
                "They could hide misses, so find out why they were not scored, and run them again.",
            )
        case "too few off the deny list":
            return (
                f"was tested on fewer than {results.settings.min_group} {units} off its deny list "
                f"{listed(places, _MOST_PARTS)}",
                f"A pass must hold for newcomers, so audit {units} that the list does not have.",
            )
        case "wide masks":
            return (
                f"covers {percent(first.value)} of the other text if all its labels are hidden, where the limit is "
                f"{results.settings.policy.max_over_masking * 100:g}%",
                "If your system hides those labels, count them. If not, audit the masker with only the labels that "
                "your system hides.",
            )
        case "several models":
            return (
                f"got its answers from {first.value:g} different models, so the figures speak for none of them",
                "Name one version of the model, and run it again.",
            )
        case "misplaced results":
            return (
                f"has another {text}, with its name unmasked, as the result for {percent(first.value)} of {text}s",
                "Those count as hidden by a substitute. Check that each result is under its own id. If the masker "
                "does substitute names, give it substitutes that are not among the audited names.",
            )
        case "scores over 1":
            return (
                f"gives scores of up to {first.value:g}, so the threshold discards less than it is meant to",
                "Give its highest possible score (in a spec: top_score=100), and run it again.",
            )
        case "own slots only":
            return (
                "was tested only in slots that its own model had found",
                "The places where it overlooks a name are missing. Review the messages for those, or audit the "
                "messages as they are written.",
            )
        case "unchecked messages":
            return (
                f"was not checked on {count(int(first.value), 'message')} that could not be read or had over "
                f"{limits.TEMPLATE_CHARACTERS:,} characters",
                "Anybody could be named there. Mend those messages or split them, and audit them again.",
            )
        case "module not run" | "module failed" | "module differs":
            return _module_ground(results, first)
        case "unjoined output":
            return (
                f"has {count(int(first.value), 'text')} without an original among the messages",
                "Anybody could be named there. Add the originals to the messages, or take those texts out of the "
                "release, and audit it again.",
            )


def _module_ground(results: AuditResults, blocker: Blocker) -> tuple[str, str]:
    if blocker.cause == "module not run":
        return "has code for the engineers that has not been tested yet", "Resume the run to test it."
    record = results.audit.header.validation
    error = record.module_check.error if record and record.module_check else ""
    advice = (
        "A masker that changes its answers, or needs a file or a package that the code lacks, causes this. "
        "Mend that and make another attempt, or use the recipe through piiaudit."
    )
    if blocker.cause == "module failed":
        return "has code for the engineers that fails to run", f"{error} {advice}".strip()
    texts = count(int(blocker.value), results.text_noun)
    return f"has code for the engineers that treats {texts} otherwise than the recipe did", advice


def _blocker_row(results: AuditResults, blocker: Blocker) -> tuple[str, str, str]:
    """Return a blocker's title, what was found and its limit."""
    where = where_measured(results.unit, blocker.part, blocker.by, blocker.group)
    share = percent(blocker.value)
    number = f"{blocker.value:,g}"
    rows = {
        "unscored": (f"Unscored {where}", share, "too few to hide misses"),
        "too few off the deny list": (f"Off the deny list, {where}", number, f"at least {results.settings.min_group}"),
        "wide masks": ("Other text under any label", share, f"{results.settings.policy.max_over_masking * 100:g}%"),
        "several models": ("Models that answered", number, "1"),
        "misplaced results": (f"Results that are another {results.text_noun}", share, f"under {MAX_UNSCORED:.0%}"),
        "scores over 1": ("Highest score", number, "1"),
        "own slots only": ("Slots that its own model found", "all", "not all"),
        "unchecked messages": ("Messages that could not be checked", number, "too few to hide misses"),
        "unjoined output": ("Redacted texts without an original", number, f"under {MAX_UNSCORED:.0%}"),
        "module not run": ("The code for the engineers", "not tested", "tested"),
        "module failed": ("The code for the engineers", "fails", "runs"),
        "module differs": (f"{results.text_noun.capitalize()}s that the engineers' code treats otherwise", number, "0"),
    }
    return rows[blocker.cause]


def _rows_without_intervals(results: AuditResults, verdict: Verdict) -> list[tuple[str, ...]]:
    rows = [_blocker_row(results, blocker) for blocker in verdict.blockers]
    rows += [
        (f"Unscored {where_measured(results.unit, 'group', by, group)}", "too many", f"under {MAX_UNSCORED:.0%}")
        for by, group in verdict.too_many_unscored
    ]
    return [(title, found, "", limit, _BLOCKS) for title, found, limit in rows]


def _row(check: Check, unit: Unit) -> tuple[str, ...]:
    if check.criterion == "gap":
        figures = (points(check.value), points_range(check.low, check.high), f"{check.limit * 100:g} points")
    else:
        figures = (percent(check.value), percent_range(check.low, check.high), f"{check.limit * 100:g}%")
    return (_title(check, unit), *figures, _result(check))


def _result(check: Check) -> str:
    if isinstance(check, Guard) and check.decision == "not enough evidence":
        return f"{_BLOCKS}: very likely at least {percent(check.bound)}"
    if isinstance(check, Guard) and check.decision == "pass" and check.high > check.limit:
        return "Not shown to be over"
    return _CHECK_RESULTS[check.decision]


def _title(check: Check, unit: Unit) -> str:
    if check.criterion == "gap":
        worse, better = (group_label(group, check.by) for group in check.groups)
        return f"Gap by {grouping_label(check.by)}: {worse} against {better}{_off_list(check)}"
    if check.criterion == "over-masking":
        return "Other text hidden (over-masking)"
    where = place(check, unit).removeprefix("for ")
    title = f"Guard: {where}" if isinstance(check, Guard) else f"Miss rate: {where}"
    return f"{title} (small group)" if check.small and check.by else title


def _table(results: AuditResults, checks: Iterable[Check], further_rows: Sequence[tuple[str, ...]]) -> pd.DataFrame:
    return pd.DataFrame([*(_row(check, results.unit) for check in checks), *further_rows], columns=_COLUMNS)


def all_checks_table(results: AuditResults, verdict: Verdict) -> pd.DataFrame:
    """Lay every check out for reading: what it measures, its interval, its limit and its result."""
    return _table(results, verdict.all_checks, _rows_without_intervals(results, verdict))


def deciding_checks(results: AuditResults, verdict: Verdict, *, brief: bool = False) -> pd.DataFrame:
    """Lay out, for each limit and each kind of guard, the check that comes closest to breaking it.

    A `brief` table leaves out the guards that change nothing.
    """
    checks = verdict.deciding(results.groupings)
    if brief:
        checks = [check for check in checks if not isinstance(check, Guard) or check.decision != "pass"]
    return _table(results, checks, _rows_without_intervals(results, verdict)[:_MOST_PARTS])
