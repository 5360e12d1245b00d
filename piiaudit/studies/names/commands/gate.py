"""`piiaudit gate`: a verdict as an exit status."""

from pathlib import Path
from typing import Annotated

import typer

from piiaudit.commands import common
from piiaudit.errors import InputError
from piiaudit.studies.names.commands import inputs

PASS, FAIL, NOT_ENOUGH_EVIDENCE = 0, 1, 3


def gate(
    results: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a run, or an audit file.")],
    max_gap: inputs.MaxGap = None,
    max_fnr: inputs.MaxFnr = None,
    max_over_masking: inputs.MaxOverMasking = None,
    by: inputs.By = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also fail on a real regression from this.")
    ] = None,
    masker: Annotated[list[str] | None, typer.Option(metavar="SPEC", help="Judge only this masker of the run.")] = None,
) -> None:
    """Exit 0 if every masker passes the policy, 1 if any fails, 3 if there is not enough evidence.

    A limit that is not given here is the one that the audit was run with.
    """
    from piiaudit.records import checked
    from piiaudit.studies.names.commands.printing import print_verdicts
    from piiaudit.studies.names.plan import check_grouping
    from piiaudit.studies.names.results.audit import Audit
    from piiaudit.studies.names.results.compare import compare_audits, matching_masker
    from piiaudit.studies.names.results.review import Review
    from piiaudit.studies.names.setup import Settings
    from piiaudit.studies.names.views import findings, tables

    audit = Audit.open(results)
    groupings = [check_grouping(audit.names, grouping) for grouping in by or ()]
    options = inputs.given(groupings=groupings, policy=inputs.policy_options(max_gap, max_fnr, max_over_masking))
    settings = checked(Settings, inputs.merged(audit.settings.model_dump(), options), "The options")
    specs = [record.spec for record in audit.maskers]
    if unknown := set(masker or ()) - set(specs):
        raise InputError(f"This run has no masker {unknown.pop()}. It has: {', '.join(specs)}.")
    judged = [position for position, spec in enumerate(specs) if spec in (masker or specs)]
    review = Review(audit, settings)
    print_verdicts(review, judged)
    decisions = {verdict.decision if verdict else "not enough evidence" for verdict in map(review.verdict, judged)}

    if baseline is not None:
        before = Audit.open(baseline)
        if not before.complete:
            raise InputError("The baseline's run has not finished. Resume it, and export it again.")
        for new in judged:
            comparison = compare_audits(before, matching_masker(before, audit, new), audit, new, settings)
            headline = findings.comparison_headline(comparison, "the baseline", review.titles[new])
            regressed = review.complete and len(comparison.regressions) > 0
            common.print_table(tables.change_table(comparison), f"{'REGRESSION: ' if regressed else ''}{headline}")
            if regressed:
                decisions.add("fail")
    raise typer.Exit(FAIL if "fail" in decisions else PASS if decisions == {"pass"} else NOT_ENOUGH_EVIDENCE)
