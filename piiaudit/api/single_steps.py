"""The library's functions for two steps round an audit: trying one name, and recording a decision."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import pandas as pd

from piiaudit.api.running import as_list, check_sending
from piiaudit.audit.results import probe
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.results.sentences import sentences_of_name
from piiaudit.audit.setup import Rule, Settings
from piiaudit.decisions.model import Choice
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.records import validate_input


def try_name(
    name: str,
    maskers: str | Sequence[str] = DEFAULT_MASKER,
    *,
    text: str | None = None,
    templates: str | os.PathLike[str] | None = None,
    threshold: float = 0.0,
    rule: Rule = "person",
    send_unreviewed: bool = False,
) -> pd.DataFrame:
    """Find out what maskers do with one name, as `piiaudit probe` does. Nothing is saved.

    Nobody is asked first: a remote masker sends its texts, and charges, at once.

    Args:
        name: The name to try.
        maskers: A masker's spec, or several to compare.
        text: A sentence of your own, which mentions the name or has {name} in its place.
        templates: The id of a built-in set of templates, or the path of a file of them, if there is no `text`. The
            default is the set "mixed".
        threshold: Detections with a lower score are ignored.
        rule: Which detections hide a name: those with a "person" label, or those with "any" label.
        send_unreviewed: Whether templates that were made from real messages, and that nobody has reviewed, may be sent
            to a service.

    Returns:
        A row for each `masker` and sentence, with the `template` (from 1), the `text`, the `outcome`, and whether the
        name was `missed`. That is None if the masker gave no usable answer.

    Raises:
        AuditError: If the name is not in the `text`, an argument cannot be used, or a masker cannot work.

    Example:
        >>> import piiaudit
        >>> piiaudit.try_name("Maria Lopez", text="My name is Maria Lopez.")["outcome"].tolist()
        ['hidden']
    """
    settings = validate_input(Settings, {"threshold": threshold, "rule": rule}, "try_name")
    plan = probe.plan_of_options(name, text, os.fspath(templates) if templates else None, as_list(maskers), settings)
    check_sending(plan, send_unreviewed or text is not None)
    audit = probe.probe(plan)
    rows = [
        (record.spec, sentence.template, sentence.text, sentence.outcome, sentence.missed)
        for position, record in enumerate(audit.maskers)
        for sentence in sentences_of_name(audit, position, audit.outcomes(position), 0, settings)
    ]
    return pd.DataFrame(rows, columns=["masker", "template", "text", "outcome", "missed"])


def record_decision(
    path: str | os.PathLike[str],
    decision: Choice,
    decided_by: str,
    *,
    why: str = "",
    conditions: str = "",
    review_on: date | None = None,
    masker: str | None = None,
    first_audit: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Path:
    """Record a decision on a masker, as `piiaudit decide` does. The app lists it too.

    Args:
        path: The results folder of an audit or of a fix, or an audit file.
        decision: "accept", "accept with conditions" or "reject".
        decided_by: Who answers for the decision.
        why: The reason. It is needed if the decision goes against the verdict.
        conditions: The conditions of "accept with conditions".
        review_on: The day by which to review the decision. The default is in a year.
        masker: The spec, name or number (from 1) of the masker, if the audit has several.
        first_audit: For a fix, the results of the audit that led to it. By default that is the saved audit.
        out: The file for the record, which must not exist yet. The default is decision-ID.html in the working folder.

    Returns:
        The path of the record, which is one HTML file with no audited name in it.

    Raises:
        AuditError: If the masker has no verdict, or something is missing from the decision.

    Example:
        >>> import piiaudit
        >>> record = piiaudit.record_decision("results", "reject", "The privacy board")
        >>> record.suffix
        '.html'
    """
    from piiaudit.decisions import from_results  # loads the library for charts

    resolution = from_results.resolution_of(decision, decided_by, why, conditions, review_on)
    saved = from_results.record(
        AuditResults(Audit.open(Path(path))),
        Path(path),
        resolution,
        masker=masker,
        first_audit=Path(first_audit) if first_audit else None,
        out=Path(out) if out else None,
    )
    return saved.path
