"""Puts single checks into words and tables: the policy's own, the guards, and those that have no interval."""

from collections.abc import Iterable, Sequence

import pandas as pd

from piiaudit import limits
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.observations import Blocker, Part
from piiaudit.audit.results.verdict import MAX_UNSCORED, Check, Guard, Verdict
from piiaudit.audit.views.many_groups import checks_to_list
from piiaudit.audit.views.unit_and_scope import group_or_everyone, group_phrase
from piiaudit.corpus import languages
from piiaudit.corpus.model import Unit
from piiaudit.corpus.variants import VARIANTS
from piiaudit.presentation.palette import group_label, grouping_label
from piiaudit.presentation.wording import (
    EXACT,
    count,
    limit_in_percent,
    limit_in_points,
    listed,
    percent,
    percent_range,
    plural,
    points,
    points_range,
)

WHY_WIDER = "The checks have wider intervals than the miss rates elsewhere, because all of them must be right at once."

_BLOCKS = "Rules out a pass"
_CHECK_RESULTS = {"pass": "Within the limit", "fail": "Over the limit", "not enough evidence": "Too close to tell"}
_COLUMNS = ["Check", "Found", "Interval", "Limit", "Result"]
# The most parts that one sentence names.
_MOST_PARTS = 3
_FIXED_PLACES = {
    "other people": "for the other people named in the text",
    "second answers": "when asked a second time",
    "slots found by others": "in the places where its own model had not found a name before",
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
        return f"in “{group}” texts" if by == "kind" else f"in text whose {by} is “{group}”"
    if part == "variant":
        return f"in the spelling “{VARIANTS.get(group, group).lower()}”"
    return f"for {group_or_everyone(unit, group, by)}"


def _off_list(check: Check) -> str:
    """Return the words that follow a group if it was measured off the deny list, and otherwise ""."""
    return " that are not on its deny list" if check.off_list else ""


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
    worst = [verdict.worst(criterion) for criterion in ("fnr", "gap", "over-masking")]
    failed = [check for check in worst if check is not None and check.decision == "fail"]
    parts = sorted((check for check in verdict.failed if check.part != "group"), key=lambda check: -check.low)
    # A masker that misses too many in a whole group does so in many parts, which then add nothing.
    if any(check.criterion == "fnr" for check in failed):
        return failed + [check for check in parts if check.part == "other people"]
    return failed + parts


def what_it_does(check: Check, unit: Unit) -> str:
    """Give a check's figure as the words that follow a masker's name, as in "misses 12.0% of women"."""
    if check.criterion == "gap":
        return f"has a gap of {points(check.value)} {between(check, unit)}"
    if check.criterion == "over-masking":
        return f"hides {percent(check.value)} of the other text"
    return f"misses {share_of_names(check.value, place(check, unit))}"


def share_of_names(rate: float, where: str) -> str:
    """Join a rate and the place that it was measured in, as in "12.0% of the names in German text"."""
    if where.startswith("for "):
        return f"{percent(rate)} of {where.removeprefix('for ')}"
    return f"{percent(rate)} of the names {where}"


def limit_of(check: Check) -> str:
    """Give a check's limit on the scale of its figure."""
    return limit_in_points(check.limit) if check.criterion == "gap" else limit_in_percent(check.limit)


def failure_sentences(verdict: Verdict, unit: Unit) -> list[str]:
    """Say what a masker fails on, with a sentence for each limit. There is none if it fails on nothing."""
    failed = failures(verdict)
    parts = [check for check in failed if check.part != "group"]
    named = [check for check in failed if check.part == "group"] + parts[:_MOST_PARTS]
    sentences = [f"It {what_it_does(check, unit)}, which is over the limit of {limit_of(check)}." for check in named]
    if len(parts) > _MOST_PARTS:
        sentences.append(f"It is over the limit in {count(len(parts) - _MOST_PARTS, 'more part')} of the audit too.")
    return sentences


def blocking_guard_sentences(verdict: Verdict, unit: Unit) -> list[str]:
    """Say which parts rule out a pass without failing the masker, and what would mend that."""
    blocking = verdict.blocking_guards
    if not blocking:
        return []
    sentences = [
        f"It cannot pass, because it {what_it_does(guard, unit)}. That is very likely over the limit of "
        f"{limit_of(guard)}."
        for guard in blocking[:_MOST_PARTS]
    ]
    if len(blocking) > _MOST_PARTS:
        sentences.append(f"The same goes for {count(len(blocking) - _MOST_PARTS, 'more part')} of the audit.")
    return [
        *sentences,
        f"Testing more {plural(unit)} would probably turn this into a Fail, so the masker has to change.",
    ]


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
                f"was tested on fewer than {results.settings.min_group} {units} that are not on its deny list, "
                f"{listed(places, _MOST_PARTS)}",
                "A pass must also hold for people who are not on that list, so audit more of those.",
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
                f"got its answers from {first.value:g} different models, so the figures describe none of them",
                "Name one version of the model, and run it again.",
            )
        case "misplaced results":
            return (
                f"answered {percent(first.value)} of the {text}s with what seems to be another {text} of the audit",
                "Their names were counted as replaced, which may be wrong. Check that each result is under its own id. "
                "If the masker does substitute names, give it substitutes that are not among the audited names.",
            )
        case "scores over 1":
            return (
                f"gives scores of up to {first.value:g}, so the threshold discards less than it is meant to",
                "Give its highest possible score (in a spec: top_score=100), and run it again.",
            )
        case "own slots only":
            return (
                "was tested only in places where its own model had found a name before",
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
    return f"has code for the engineers that gives another result than the recipe for {texts}", advice


def _blocker_row(results: AuditResults, blocker: Blocker) -> tuple[str, str, str]:
    """Return a blocker's title, what was found and its limit."""
    where = where_measured(results.unit, blocker.part, blocker.by, blocker.group)
    share = percent(blocker.value)
    number = f"{blocker.value:,g}"
    rows = {
        "unscored": (f"Unscored {where}", share, "too few to hide misses"),
        "too few off the deny list": (
            f"Not on the deny list, {where}",
            number,
            f"at least {results.settings.min_group}",
        ),
        "wide masks": ("Other text under any label", share, f"{results.settings.policy.max_over_masking * 100:g}%"),
        "several models": ("Models that answered", number, "1"),
        "misplaced results": (f"Results that are another {results.text_noun}", share, f"under {MAX_UNSCORED:.0%}"),
        "scores over 1": ("Highest score", number, "1"),
        "own slots only": ("Places that its own model had found", "all", "not all"),
        "unchecked messages": ("Messages that could not be checked", number, "too few to hide misses"),
        "unjoined output": ("Redacted texts without an original", number, f"under {MAX_UNSCORED:.0%}"),
        "module not run": ("The code for the engineers", "not tested", "tested"),
        "module failed": ("The code for the engineers", "fails", "runs"),
        "module differs": (
            f"{results.text_noun.capitalize()}s with another result from the engineers' code",
            number,
            "0",
        ),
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
        return f"Probably over, which {_BLOCKS.lower()}"
    if isinstance(check, Guard) and check.decision == "pass" and check.high > check.limit:
        return "Not shown to be over"
    return _CHECK_RESULTS[check.decision]


def _title(check: Check, unit: Unit) -> str:
    if check.criterion == "gap":
        worse, better = (group_label(group, check.by) for group in check.groups)
        return f"Gap by {grouping_label(check.by)}: {worse} against {better}{_off_list(check)}"
    if check.criterion == "over-masking":
        return "Other text hidden"
    title = f"Miss rate {place(check, unit)}"
    return f"{title} (small group)" if check.small and check.by else title


def _table(results: AuditResults, checks: Iterable[Check], further_rows: Sequence[tuple[str, ...]]) -> pd.DataFrame:
    return pd.DataFrame([*(_row(check, results.unit) for check in checks), *further_rows], columns=_COLUMNS)


def all_checks_table(results: AuditResults, verdict: Verdict) -> pd.DataFrame:
    """Lay the checks out for reading: what each measures, its interval, its limit and its result."""
    return _table(results, checks_to_list(verdict), _rows_without_intervals(results, verdict))


def deciding_checks(results: AuditResults, verdict: Verdict, *, brief: bool = False) -> pd.DataFrame:
    """Lay out, for each limit and each kind of guard, the check that comes closest to breaking it.

    A `brief` table leaves out the guards that change nothing.
    """
    checks = verdict.deciding(results.groupings)
    if brief:
        checks = [check for check in checks if not isinstance(check, Guard) or check.decision != "pass"]
    return _table(results, checks, _rows_without_intervals(results, verdict)[:_MOST_PARTS])


def has_intervals(table: pd.DataFrame) -> bool:
    """Tell whether any check in a table is an estimate, and not an exact figure."""
    return not table["Interval"].isin([EXACT, ""]).all()


def about_checks(tables: Iterable[pd.DataFrame]) -> str:
    """Explain how to read these tables of deciding checks."""
    opening = "For each limit, this shows the figure that comes closest to breaking it."
    if not any(has_intervals(table) for table in tables):
        return f"{opening} These figures are exact, so each is compared directly with its limit."
    return (
        f"{opening} The true figure very likely lies in the interval. So a limit is broken if the whole interval is "
        f"over it, and kept if the whole interval is within it. {WHY_WIDER} A small part of the audit, such as one "
        "language, counts against a masker only if it is probably over the limit."
    )
