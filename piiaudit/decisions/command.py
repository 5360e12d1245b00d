"""Declares `piiaudit verify`, which checks the record of a decision."""

from pathlib import Path
from typing import Annotated

import typer

from piiaudit.commands.common import console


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
