"""Leads from an audit in the app to the validations of its fixes and back, whichever of them is open.

Audits are referred to by their keys in `current_audit`: a saved run's id, or the key of an example.
"""

from pathlib import Path

from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.ui import audit_family, current_audit
from piiaudit.engine import store
from piiaudit.engine.store import Run
from piiaudit.fix import handover
from piiaudit.fix.access import AuditAccess, access_to_saved_audit
from piiaudit.fix.attempts import AttemptEntry
from piiaudit.ui import state


def access_to(audit: Audit) -> AuditAccess:
    """Say what a fix may use of one of the user's audits, or of the recorded example."""
    if isinstance(audit.source, Run):
        return access_to_saved_audit(audit)
    recorded_fix = current_audit.load(current_audit.EXAMPLE_FIX)
    return AuditAccess(
        audit=audit,
        label="The example",
        owner=state.owner(),
        masker_specs=tuple(masker.spec for masker in audit.maskers),
        names_location=audit.setup.names,
        # All users share the example, so each has a record of their own.
        attempt_folders=(store.owner_folder("attempts", state.owner()),),
        built_in_attempts=(AttemptEntry.of(audit.plan, recorded_fix),),
    )


def key_of_audit_id(audit_id: str) -> str | None:
    """Return the key of the audit with this id, or None if it is no longer among the user's audits."""
    if audit_id in current_audit.audit_labels():
        return audit_id
    for key in (current_audit.EXAMPLE, current_audit.EXAMPLE_FIX):
        if current_audit.load(key).header.id == audit_id:
            return key
    return None


def original_audit_key(validation: Audit) -> str | None:
    """Return the key of the audit that led to a validation, or None if that is not saved here."""
    key = audit_family.first_key(validation)
    is_saved = key != current_audit.key_of(validation) and key in current_audit.audit_labels()
    return key if is_saved else None


def recipe_archive_of(validation: Audit) -> Path | None:
    """Return the archive with a validation's recipe, or None if it was run elsewhere."""
    if isinstance(validation.source, Run):
        archive = handover.recipe_archive_path(validation.source)
    else:
        archive = current_audit.RECORDED_FOLDER / "fixed-recipe.zip"
    return archive if archive.is_file() else None
