"""An audit and the validations of its fixes are one family, which shares its policy and its notes.

Audits are referred to by their keys in `current_audit`: a saved run's id, or the key of an example.
"""

import re
from typing import Any

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.sanitised_audit import SanitisedAudit
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import Settings
from piiaudit.audit.stored import MEETING_NOTES, NAMES_IN_NOTES, SETTINGS, VALIDATION
from piiaudit.audit.study import STUDY
from piiaudit.audit.ui import current_audit
from piiaudit.audit.ui.current_audit import EXAMPLE, EXAMPLE_FIX
from piiaudit.engine import store
from piiaudit.ui import state

# A recipe has its own thresholds and labels, so those are not shared.
_SHARED_SETTINGS = ("rule", "min_group", "alpha", "groupings")
# A validation's sample was drawn for its own scope and list. So of these two, only the stricter choice is passed on.
_STRICTER_CHOICES = {"scope": "similar", "closed_list": False}


def first_key(audit: Audit) -> str:
    """Return the key of the audit that started the family, whether or not that is still saved."""
    validation = audit.header.validation
    # The id may come from anybody's file, and is used in the names of files.
    if validation is None or not re.fullmatch(r"[\w-]+", validation.before.audit):
        return current_audit.key_of(audit)
    return _key_of_id(validation.before.audit)


def _key_of_id(audit_id: str) -> str:
    return EXAMPLE if audit_id == current_audit.load(EXAMPLE).header.id else audit_id


def keys(audit: Audit) -> list[str]:
    """Return the keys of the family's audits that are still saved, oldest first."""
    first = first_key(audit)
    found = [EXAMPLE, EXAMPLE_FIX] if first == EXAMPLE else []
    for run in reversed(store.list_runs(state.owner(), STUDY.kind)):
        validation = run.get(VALIDATION)
        if run.id == first or (validation and _key_of_id(validation.before.audit) == first):
            found.append(run.id)
    return found


def members(audit: Audit) -> list[Audit]:
    """Return the family's audits that are still saved, oldest first."""
    return list(map(current_audit.load, keys(audit)))


def save_settings(audit: Audit, settings: Settings) -> None:
    """Store an audit's settings, and make the same change of policy in the rest of its family."""
    earlier = current_audit.settings_of(audit)
    current_audit.save_value(audit, SETTINGS, settings)
    for member in members(audit):
        if current_audit.key_of(member) == current_audit.key_of(audit):
            continue
        own = current_audit.settings_of(member)
        limits = _changed_limits(earlier, settings, _lowered_by(audit) - _lowered_by(member))
        changes = _changed_settings(earlier, settings, member) | {"policy": own.policy.model_copy(update=limits)}
        if own.model_copy(update=changes) != own:
            current_audit.save_value(member, SETTINGS, own.model_copy(update=changes))


def _lowered_by(audit: Audit) -> float:
    """Return by how much an audit's limit on over-masking is lower than the family's."""
    return audit.header.validation.unmeasured_over_masking if audit.header.validation else 0.0


def _changed_limits(earlier: Settings, later: Settings, over_masking_shift: float) -> dict[str, float]:
    limits = {name: value for name, value in later.policy if value != getattr(earlier.policy, name)}
    if over_masking_shift and "max_over_masking" in limits:
        limits["max_over_masking"] = min(1.0, max(0.0, round(limits["max_over_masking"] + over_masking_shift, 6)))
    return limits


def _changed_settings(earlier: Settings, later: Settings, member: Audit) -> dict[str, Any]:
    changed = {name: value for name, value in later if value != getattr(earlier, name)}
    shared = {name: changed[name] for name in _SHARED_SETTINGS if name in changed}
    if shared.get("groupings"):  # other names for a validation may lack a column
        attributes = set(member.names.attributes)
        shared["groupings"] = tuple(by for by in shared["groupings"] if attributes.issuperset(by.split("+")))
    return shared | {name: value for name, value in _STRICTER_CHOICES.items() if changed.get(name) == value}


def notes(audit: Audit) -> str:
    """Return the family's notes as they are stored at this moment. Where its audits have different ones, it has all."""
    texts = dict.fromkeys(current_audit.stored_notes(key) for key in keys(audit))
    return "\n\n".join(filter(None, texts))


def save_notes(audit: Audit, text: str) -> None:
    """Store the notes with every audit of the family, so that they outlast any one of them."""
    names = _names_in(audit, text)
    for member in members(audit):
        current_audit.save_value(member, NAMES_IN_NOTES, names)
        current_audit.save_value(member, MEETING_NOTES, text)


def with_notes(results: AuditResults, text: str) -> AuditResults:
    """Return the results from which to make files with these notes, which may name people of the whole family."""
    names = _names_in(results.audit, text)
    if names == results.audit.header.names_in_notes:
        return results
    return AuditResults(results.audit.with_notes(text, names), results.settings)


def _names_in(audit: Audit, text: str) -> list[str]:
    """Return what files without names must leave out of the notes. An audit that is alone knows all of that itself."""
    family = members(audit) if text else []
    if len(family) == 1 and not audit.header.names_in_notes:
        return []
    return sorted({name for member in family for name in SanitisedAudit(member).private_words_in(text)})
