"""This module tells whether stating that a list is everybody would settle a verdict."""

from weakref import WeakKeyDictionary

from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.verdict import Verdict
from piiaudit.audit.setup import Settings
from piiaudit.audit.tested_shares import knows_share_tested
from piiaudit.corpus.catalog import NAME_SETS

# A page asks again whenever it is drawn, and a large audit takes seconds to judge.
_verdicts: WeakKeyDictionary[MaskerResults, dict[str, Verdict | None]] = WeakKeyDictionary()


def closed_settings(plan: Plan, settings: Settings) -> list[Settings]:
    """Return the ways in which the user could close their list, the smallest claim first.

    There is none for a built-in set, which is nobody's whole list. Real messages can also be all that matter.
    """
    if plan.setup.names in NAME_SETS or not knows_share_tested(plan.names, plan.as_written):
        return []
    closed = settings.model_copy(update={"closed_list": True})
    ways = [] if settings.closed_list else [closed]
    if plan.as_written and settings.scope == "similar":
        ways.append(closed.model_copy(update={"scope": "these"}))
    return ways


def verdict_under(masker: MaskerResults, settings: Settings) -> Verdict | None:
    """Return the verdict that the masker would get under other settings."""
    known = _verdicts.setdefault(masker, {})
    key = settings.model_dump_json()
    if key not in known:
        known[key] = AuditResults(masker.audit, settings).maskers[masker.position].verdict()
    return known[key]


def settings_that_settle(masker: MaskerResults) -> Settings | None:
    """Return the settings with a closed list that turn "not enough evidence" into a pass or a fail, if any do."""
    verdict = masker.verdict()
    if verdict is None or verdict.decision != "not enough evidence":
        return None
    for settings in closed_settings(masker.audit.plan, masker.settings):
        closed = verdict_under(masker, settings)
        if closed is not None and closed.decision != "not enough evidence":
            return settings
    return None
