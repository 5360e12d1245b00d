"""This module tries a name, when someone opens it, in the templates that the audit did not assign to it.

Those results never enter the statistics.
"""

from dataclasses import replace

from piiaudit.audit.results import probe
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.corpus.model import TemplateSet
from piiaudit.engine import attachments
from piiaudit.engine.store import Run
from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Precomputed, Remote
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import Progress, silent


def runnable_spec(audit: Audit, masker: int) -> str | None:
    """Return the spec with which the audit's masker can be run again unasked, or None if it cannot.

    It cannot if it is a service, which may charge, or recorded results, or a masker of someone else's audit.
    """
    if not isinstance(audit.source, Run) or audit.source.imported:
        return None
    spec = attachments.spec_with_own_copies(audit.source, audit.maskers[masker].spec)
    return None if isinstance(build_masker(spec), Remote | Precomputed) else spec


def templates_to_try(audit: Audit, numbers: list[int]) -> TemplateSet:
    """Return the audit's templates with these numbers, or as many of them as can be run while the user waits."""
    return probe.few_enough(replace(audit.templates, templates=audit.plan.templates_to_fill), numbers)


def run_remaining(
    audit: Audit, masker: int, spec: str, name: str, templates: TemplateSet, progress: Progress = silent
) -> Audit:
    """Run one name through these templates, and return the results as an audit of their own."""
    record = audit.maskers[masker]
    if build_masker(spec).prepare(progress) != record.identity:
        raise MaskerError(f"{record.title} has changed since this audit, so its answers today would not belong here.")
    plan = probe.name_plan(name, templates, [spec], audit.settings)
    # The name is split as the audit split it, which may have been by the list's own columns.
    audited_form = audit.plan.forms[audit.plan.forms["text"] == name].head(1)
    return probe.probe(replace(plan, forms=audited_form.assign(name=0).reset_index(drop=True)), progress)
