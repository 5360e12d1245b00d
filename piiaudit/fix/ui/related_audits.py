"""An audit and the proofs of its fixes belong together, whichever of them is open."""

from pathlib import Path

from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.ui import current_audit
from piiaudit.engine import store
from piiaudit.engine.store import Run
from piiaudit.fix import attempts, available_maskers, handover
from piiaudit.fix.attempts import AttemptEntry
from piiaudit.ui import state


def attempts_folder(audit: Audit) -> Path:
    return audit.source.folder if isinstance(audit.source, Run) else store.owner_folder("attempts", state.owner())


def attempts_on(audit: Audit) -> list[AttemptEntry]:
    """Oldest first."""
    key = available_maskers.key_of(audit.plan)
    earlier = attempts.read([attempts_folder(audit)], key)
    if current_audit.key_of(audit) != current_audit.EXAMPLE:
        return earlier
    recorded = AttemptEntry.of(key, current_audit.load(current_audit.EXAMPLE_FIX))
    return [recorded, *(entry for entry in earlier if entry.attempt.id != recorded.attempt.id)]


def saved_as(audit_id: str) -> str | None:
    """Its key among the visitor's audits, if it is still there."""
    if audit_id in current_audit.choices():
        return audit_id
    return next(
        (
            key
            for key in (current_audit.EXAMPLE, current_audit.EXAMPLE_FIX)
            if current_audit.load(key).header.id == audit_id
        ),
        None,
    )


def first_of(proof: Audit) -> str | None:
    """The audit that led to a proof."""
    assert proof.header.validation
    if current_audit.key_of(proof) == current_audit.EXAMPLE_FIX:
        return current_audit.EXAMPLE
    return saved_as(proof.header.validation.before.audit)


def validations_of(audit: Audit) -> list[str]:
    """Those that are still saved, oldest first."""
    return [key for entry in attempts_on(audit) if (key := saved_as(entry.attempt.id))]


def recipe_of(proof: Audit) -> Path | None:
    """The files of its recipe, unless it was run elsewhere."""
    source = proof.source
    kept = (
        handover.recipe_archive_path(source) if isinstance(source, Run) else current_audit.RECORDED / "fixed-recipe.zip"
    )
    return kept if kept.is_file() else None
