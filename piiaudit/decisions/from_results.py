"""Records a decision on a results folder or an audit file, for the command line and the library."""

import hashlib
import re
from datetime import date, timedelta
from pathlib import Path

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.gate import positions_of
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.study import STUDY
from piiaudit.decisions import files
from piiaudit.decisions.dossier import Dossier
from piiaudit.decisions.files import DecisionFile
from piiaudit.decisions.model import MAX_TEXT_LENGTH, USUAL_DAYS_TO_REVIEW, Choice, Resolution
from piiaudit.engine import store
from piiaudit.errors import InputError, OverwriteError
from piiaudit.maskers.recipe.file import FILE_NAME as RECIPE_FILE
from piiaudit.records import validate_input


def resolution_of(choice: Choice, by: str, why: str, conditions: str, review_on: date | None) -> Resolution:
    """Check what was typed for a decision."""
    if conditions.strip() and choice != "accept with conditions":
        raise InputError("Conditions go with the decision “accept with conditions”. Choose that, or leave them out.")
    if max(len(why), len(conditions)) > MAX_TEXT_LENGTH:
        raise InputError(f"The reason and the conditions may each have {MAX_TEXT_LENGTH} characters. Shorten them.")
    values = {
        "choice": choice,
        "by": by.strip(),
        "why": why.strip(),
        "conditions": conditions.strip(),
        "review_on": review_on or date.today() + timedelta(USUAL_DAYS_TO_REVIEW),
    }
    return validate_input(Resolution, values, "The decision")


def record(
    results: AuditResults,
    source: Path,
    resolution: Resolution,
    *,
    masker: str | None = None,
    first_audit: Path | None = None,
    out: Path | None = None,
) -> DecisionFile:
    """Save a decision among the user's own, and write its record to `out` or into the working folder.

    `results` were read from `source`. For the validation of a fix, `first_audit` is the audit that led to it.
    """
    if out and out.exists():
        raise OverwriteError(f"{out} exists, and a record never replaces a file. Name another.")
    if out and not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent}. Make it, or write the record elsewhere.")
    subject = _subject(results, masker)
    if results.audit.header.validation:
        recipe = source / RECIPE_FILE
        recipe_text = recipe.read_text(encoding="utf-8") if recipe.is_file() else ""
        dossier = Dossier(subject, _first_audit(results.audit, first_audit), results, recipe_text)
    elif first_audit:
        raise InputError(f"{source} is not the validation of a fix, so it has no first audit. Leave that out.")
    else:
        dossier = Dossier(subject, results)

    saved = files.save_decision(dossier, resolution, store.LOCAL, _key(results.audit))
    copy = out or Path(f"decision-{saved.decision.id}.html")
    copy.write_bytes(saved.path.read_bytes())
    return DecisionFile(copy, saved.decision)


def _subject(results: AuditResults, name: str | None) -> MaskerResults:
    """Return the masker that is decided on, which must have a verdict."""
    positions = positions_of(results.audit, name, "This audit") if name else range(len(results.maskers))
    if len(positions) > 1:
        choices = ", ".join(f"{position + 1} for {results.maskers[position].title}" for position in positions)
        raise InputError(f"A decision is about one masker. Say which, by its number: {choices}.")
    masker = results.maskers[positions[0]]
    if masker.verdict() is None:
        cause = "nothing could be scored" if results.complete else "its run has not finished"
        raise InputError(f"{masker.title} has no verdict to decide on, because {cause}.")
    return masker


def _first_audit(validation: Audit, path: Path | None) -> AuditResults | None:
    """Return the audit that led to a validation: the one at `path`, or else the saved one if it is still here."""
    assert validation.header.validation
    wanted = validation.header.validation.before.audit
    if path is None:
        run = next((run for run in store.list_runs(store.LOCAL, STUDY.kind) if run.id == wanted), None)
        return AuditResults(Audit.of(run)) if run else None
    audit = Audit.open(path)
    if audit.header.id != wanted:
        raise InputError(f"{path} is not the audit that this fix was found for, which is {wanted}.")
    return AuditResults(audit)


def _key(audit: Audit) -> str:
    """Return the id under which the app too keeps the decisions on an audit and its fixes."""
    header = audit.header
    audit_id = header.validation.before.audit if header.validation else header.id
    # The id may come from anybody's file, and is used in the name of a file.
    if re.fullmatch(r"[\w-]+", audit_id):
        return audit_id
    return hashlib.sha256(f"{audit_id} {header.created}".encode()).hexdigest()[:16]
