"""Words what a closed list means, and when to state that a list is one."""

import shlex
from pathlib import Path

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
    "then no need to allow for people who were not tested, so a short list can pass. The verdict does not speak for "
    "newcomers."
)
ABOUT_LUCK = (
    "With a closed list, a gap can be certain and still be luck. The verdict asks how large the gap is among the "
    "people on your list. This page asks whether it has to do with their groups, or whether groups made at random "
    "would differ as much."
)


def advice(masker: MaskerResults, folder: Path | None = None) -> str | None:
    """Say what would settle a verdict if the list is everybody. Return None where that is no help.

    With the `folder` of the results, the advice includes the command to run.
    """
    verdict = masker.verdict()
    if verdict is None or verdict.decision != "not enough evidence":
        return None
    if settings := closed_list.settings_that_settle(masker):
        return _offer(masker, settings, folder)
    if masker.settings.scope != "these" or verdict.is_blocked:
        return None
    plan = masker.audit.plan
    if masker.settings.closed_list and knows_share_tested(plan.names, plan.as_written):
        return _how_to_complete(masker, verdict, "The list is closed, so more people are not needed. To settle it,")
    for settings in closed_list.closed_settings(plan, masker.settings):
        closed = closed_list.verdict_under(masker, settings)
        if closed is not None and _tests_everybody(masker):
            opening = (
                f"For newcomers, it needs more {plural(masker.unit)} than the list has. If the list is everybody, say "
                "that it is a closed list (--closed-list), and"
            )
            return _how_to_complete(masker, closed, opening)
    return None


def _offer(masker: MaskerResults, settings: Settings, folder: Path | None) -> str:
    options = ["--closed-list"]
    condition = "your list is everybody whom the masker will meet"
    left_out = "newcomers"
    if settings.scope != masker.settings.scope:
        options += ["--scope", settings.scope]
        condition = "only these people in these messages matter"
        left_out = "other people or other messages"
    how = f"({' '.join(options)})"
    sentences = [
        f"If {condition}, judge it as a closed list {how}, which settles it without another run.",
        f"That verdict does not speak for {left_out}.",
    ]
    if folder is not None:
        sentences.append(f"To judge it so: {shlex.join(['piiaudit', 'gate', str(folder), *options])}")
    return " ".join(sentences)


def _tests_everybody(masker: MaskerResults) -> bool:
    return bool(shares_tested(masker.audit.names.table, masker.unit).min() == 1)


def _how_to_complete(masker: MaskerResults, verdict: Verdict, opening: str) -> str | None:
    """Say how much of a closed list a new audit must cover. `verdict` is the one with the list closed."""
    plan = masker.audit.plan
    if _tests_everybody(masker) and (plan.as_written or plan.crossed):
        if masker.outcomes().scored.all():
            return None
        return f"{opening} run the unscored sentences again, since only they leave the rates open."
    if plan.as_written:
        return f"{opening} audit everybody on the list."
    per_name = required_per_name(verdict, plan.per_name, plan.template_count)
    templates = "every template" if per_name == plan.template_count else count(per_name, "template")
    return f"{opening} run it again with everybody on the list in {templates} (--per-name {per_name})."


def button_label(current: Settings, closed: Settings) -> str:
    """Label the button that changes the current settings to those with a closed list."""
    if closed.scope != current.scope:
        return "Judge only these people in these messages"
    return "My list is everybody: judge it as a closed list"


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
