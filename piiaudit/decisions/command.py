"""Declares `piiaudit decide`, which records a decision, and `piiaudit verify`, which checks such a record."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, cast

import typer

from piiaudit.audit.commands import inputs
from piiaudit.audit.commands.gate import open_results
from piiaudit.commands.common import console


def decide(
    results: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a run or a fix, or an audit file.")],
    decision: Annotated[Literal["accept", "accept-with-conditions", "reject"], typer.Option(help="What was decided.")],
    decided_by: Annotated[str, typer.Option(metavar="NAME", help="Who answers for the decision.")],
    why: Annotated[str, typer.Option(help="The reason. It is needed to go against the verdict.")] = "",
    conditions: Annotated[str, typer.Option(help="The conditions of accept-with-conditions.")] = "",
    review_on: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="When to review it. Default: in a year.")
    ] = None,
    masker: Annotated[
        str | None, typer.Option(metavar="SPEC", help="The masker that is decided on: spec, name or number.")
    ] = None,
    first_audit: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For a fix: the audit that led to it. Default: the saved one.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The record. Default: decision-ID.html.")] = None,
    max_gap: inputs.MaxGap = None,
    max_fnr: inputs.MaxFnr = None,
    max_over_masking: inputs.MaxOverMasking = None,
    by: inputs.By = None,
    threshold: inputs.Threshold = None,
    count_label: inputs.CountLabels = None,
    scope: inputs.Scope = None,
    closed_list: inputs.ClosedList = None,
) -> None:
    """Record a decision on a masker, with the figures that it rests on, as one HTML file to keep."""
    from piiaudit.decisions import from_results, wording
    from piiaudit.decisions.model import Choice

    choice = cast(Choice, decision.replace("-", " "))
    resolution = from_results.resolution_of(
        choice, decided_by, why, conditions, review_on.date() if review_on else None
    )
    audit_results = open_results(
        results,
        by,
        policy=inputs.policy_options(max_gap, max_fnr, max_over_masking),
        threshold=threshold,
        count_labels=count_label,
        scope=scope,
        closed_list=closed_list,
    )
    saved = from_results.record(
        audit_results.named(), results, resolution, masker=masker, first_audit=first_audit, out=out
    )
    console.print(wording.headline(saved.decision), style="bold", soft_wrap=True)
    console.print(f"The record is {saved.path}.", soft_wrap=True)


def verify(
    record: Annotated[Path, typer.Argument(help="The record of a decision.", exists=True, dir_okay=False)],
    audit: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also check that this audit has the results decided on.")
    ] = None,
) -> None:
    """Work out a recorded decision's verdict again, with no model. Exits 0 if it matches, and 1 if not."""
    # These load pandas, which `--help` should not wait for.
    from piiaudit.audit.results.saved_audit import Audit
    from piiaudit.decisions import verification, wording

    checked = verification.verify_record(record)
    if audit:
        checked = verification.with_audit(checked, Audit.open(audit), str(audit))
    facts = [f"{item}: {value}" for item, value in checked.facts]
    findings = filter(None, [checked.headline, *checked.problems, checked.todays_rules])
    for line in (*findings, "", *facts, "", wording.NO_SIGNATURE):
        console.print(line, soft_wrap=True)
    raise typer.Exit(1 if checked.problems else 0)
