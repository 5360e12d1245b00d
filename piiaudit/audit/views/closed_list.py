"""Words what a closed list means, and when to state that a list is one."""

import shlex
from pathlib import Path
from typing import NamedTuple

from piiaudit.audit.results import closed_list
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.sample_size import required_per_name
from piiaudit.audit.results.verdict import Verdict
from piiaudit.audit.setup import Settings
from piiaudit.audit.tested_shares import knows_share_tested, shares_tested
from piiaudit.presentation.wording import count, plural

LABEL = "My list is everybody (a closed list)"
HELP = (
    "Choose this if the masker will only ever meet the people on your list, such as your present customers. There is "
    "then no need to allow for people who were not tested, so a short list can pass. The verdict then says nothing "
    "about anybody who joins later."
)
ABOUT_LUCK = (
    "The verdict asks how large the gap is among the people on your list. This page asks another question: whether "
    "groups made at random would differ as much. So a gap can be certain for your list, and still have nothing to do "
    "with the groups."
)


class Claim(NamedTuple):
    """What the user states by closing their list, and how they do so in the app and on the command line."""

    condition: str
    # Whom or what the verdict then does not speak for.
    left_out: str
    button: str
    flags: tuple[str, ...]


_THESE_PEOPLE = Claim(
    condition="your list is everybody whom the masker will meet",
    left_out="people who are not on the list",
    button="My list is everybody: judge it as a closed list",
    flags=("--closed-list",),
)
_THESE_PEOPLE_AND_MESSAGES = Claim(
    condition="only these people in these messages matter",
    left_out="other people or other messages",
    button="Judge only these people in these messages",
    flags=("--closed-list", "--scope", "these"),
)


def claim_of(current: Settings, closed: Settings) -> Claim:
    """Return what the user would state by going from the current settings to those with a closed list."""
    return _THESE_PEOPLE if closed.scope == current.scope else _THESE_PEOPLE_AND_MESSAGES


def advice(masker: MaskerResults, folder: Path | None = None) -> str | None:
    """Say what would settle a verdict if the list is everybody. Return None where that is no help.

    With the `folder` of the results, the advice is for the command line, and names its flags.
    """
    verdict = masker.verdict()
    if verdict is None or verdict.decision != "not enough evidence":
        return None
    if settings := closed_list.settings_that_settle(masker):
        return _offer(claim_of(masker.settings, settings), folder)
    if masker.settings.scope != "these" or verdict.is_blocked:
        return None
    if masker.settings.closed_list:
        return _advice_for_closed_list(masker, verdict, with_flags=folder is not None)
    return _offer_with_more_templates(masker, with_flags=folder is not None)


def _offer(claim: Claim, folder: Path | None) -> str:
    sentences = [
        f"If {claim.condition}, you can judge it as a closed list. That gives a Pass or a Fail without another run.",
        f"That verdict says nothing about {claim.left_out}.",
    ]
    if folder is not None:
        sentences.append(f"To judge it so: {shlex.join(['piiaudit', 'gate', str(folder), *claim.flags])}")
    return " ".join(sentences)


def _offer_with_more_templates(masker: MaskerResults, with_flags: bool) -> str | None:
    """Offer a closed list that was all tested, but in too few templates for closing it to settle the verdict."""
    plan = masker.audit.plan
    ways = closed_list.closed_settings(plan, masker.settings)
    if not ways or not _tests_everybody(masker) or plan.as_written or plan.crossed:
        return None
    closed = closed_list.verdict_under(masker, ways[0])
    if closed is None or closed.is_blocked:
        return None
    return (
        f"To hold for other people too, a verdict needs more {plural(masker.unit)} than the list has. If "
        f"{_THESE_PEOPLE.condition}, run it again as a closed list, with {_fuller_audit(masker, closed, with_flags)}."
    )


def _advice_for_closed_list(masker: MaskerResults, verdict: Verdict, with_flags: bool) -> str | None:
    plan = masker.audit.plan
    if not knows_share_tested(plan.names, plan.as_written):
        return None
    if _tests_everybody(masker) and (plan.as_written or plan.crossed):
        if masker.outcomes().scored.all():
            return None
        return "Only the unscored results leave the verdict open. Have them scored to get a Pass or a Fail."
    if plan.as_written:
        return (
            "The list is closed, but only some of it was tested. An audit of everybody on it would give a Pass or a "
            "Fail."
        )
    return (
        f"If these rates hold, a new audit with {_fuller_audit(masker, verdict, with_flags)} would give a Pass or a "
        "Fail."
    )


def _tests_everybody(masker: MaskerResults) -> bool:
    return bool(shares_tested(masker.audit.names.table, masker.unit).min() == 1)


def _fuller_audit(masker: MaskerResults, closed: Verdict, with_flags: bool) -> str:
    """Say how much of a closed list a new audit must cover. `closed` is the verdict with the list closed."""
    plan = masker.audit.plan
    per_name = required_per_name(closed, plan.per_name, plan.template_count)
    templates = "every template" if per_name == plan.template_count else count(per_name, "template")
    flags = f" (--closed-list --per-name {per_name})" if with_flags else ""
    return f"everybody on the list in {templates}{flags}"


def method_sentences(results: AuditResults) -> list[str]:
    """State how a closed list enters the intervals. There is no sentence for an open one."""
    plan = results.audit.plan
    if not results.settings.closed_list:
        return []
    if not knows_share_tested(plan.names, plan.as_written):
        return [
            "The list is stated to be closed, but the share of it that was tested is not known, so nothing is scaled."
        ]
    units = plural(results.unit)
    return [
        f"The list is stated to be closed, so the variance between {units} is scaled by the share of each group that "
        "was not tested or not scored. The luck of which text each was tested in remains, unless that was all of it.",
        "The significance tests are those of an open list, since they ask whether groups made at random would differ "
        "as much.",
    ]
