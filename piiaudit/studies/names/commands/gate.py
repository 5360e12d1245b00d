"""`piiaudit gate`: a verdict as an exit status."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from piiaudit.commands import common
from piiaudit.errors import InputError
from piiaudit.studies.names.commands import inputs

if TYPE_CHECKING:
    from piiaudit.studies.names.results.audit import Audit
    from piiaudit.studies.names.results.review import Review
    from piiaudit.studies.names.results.verdict import Decision

PASS, FAIL, NOT_ENOUGH_EVIDENCE = 0, 1, 3


def gate(
    results: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a run, or an audit file.")],
    max_gap: inputs.MaxGap = None,
    max_fnr: inputs.MaxFnr = None,
    max_over_masking: inputs.MaxOverMasking = None,
    by: inputs.By = None,
    threshold: inputs.Threshold = None,
    count_label: inputs.CountLabels = None,
    scope: inputs.Scope = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also fail on a real regression from this.")
    ] = None,
    masker: Annotated[list[str] | None, typer.Option(metavar="SPEC", help="Judge only this masker of the run.")] = None,
) -> None:
    """Exit 0 if every masker passes the policy, 1 if any fails, 3 if there is not enough evidence.

    A limit that is not given here is the one that the audit was run with.
    """
    from piiaudit.engine.folder import summary_of
    from piiaudit.maskers.spec import without_paths
    from piiaudit.records import check_threshold, checked
    from piiaudit.studies.names.commands.printing import print_origin, print_verdicts
    from piiaudit.studies.names.plan import check_grouping
    from piiaudit.studies.names.results.audit import Audit
    from piiaudit.studies.names.results.review import Review
    from piiaudit.studies.names.setup import Settings

    audit = Audit.open(results)
    check_threshold(threshold or 0)
    options = inputs.given(
        groupings=[check_grouping(audit.names, grouping) for grouping in by or ()],
        policy=inputs.policy_options(max_gap, max_fnr, max_over_masking),
        threshold=threshold,
        count_labels=count_label,
        scope=scope,
    )
    settings = checked(Settings, inputs.merged(audit.settings.model_dump(), options), "The options")
    summary = summary_of(results if results.is_dir() else results.parent)
    review = Review(audit, settings, with_names=summary.get("with_names") is not False)
    specs = [record.spec for record in review.records]
    wanted = {spec if spec in specs else without_paths(spec) for spec in masker or specs}
    if unknown := wanted - set(specs):
        raise InputError(f"This run has no masker {unknown.pop()}. It has: {', '.join(specs)}.")
    # The folder of a masker's file is not filed, so a path stands for every masker whose file has that name.
    judged = [position for position, spec in enumerate(specs) if spec in wanted or spec.partition(" #")[0] in wanted]
    print_origin(review)
    print_verdicts(review, results, judged)
    decisions = {verdict.decision if verdict else "not enough evidence" for verdict in map(review.verdict, judged)}
    if baseline is not None:
        before = Audit.open(baseline)
        if not before.complete:
            raise InputError("The baseline's run has not finished. Resume it, and export it again.")
        decisions |= {_against(before, review, new) for new in judged}
    raise typer.Exit(FAIL if "fail" in decisions else PASS if decisions == {"pass"} else NOT_ENOUGH_EVIDENCE)


def _against(before: "Audit", review: "Review", new: int) -> "Decision":
    from piiaudit.studies.names.results.compare import compare_audits, matching_masker, thin_groups
    from piiaudit.studies.names.views import findings, tables

    audit, settings = review.audit, review.settings
    comparison = compare_audits(before, matching_masker(before, audit, new), audit, new, settings, review.people)
    thin = thin_groups(comparison, review.people, review.groupings, settings.min_group)
    regressed = review.complete and len(comparison.regressions) > 0
    headline = findings.comparison_headline(comparison, "the baseline", review.titles[new], thin)
    lead = "REGRESSION: " if regressed else "NOT ENOUGH EVIDENCE: " if thin else ""
    common.print_table(tables.change_table(comparison), f"{lead}{headline}")
    if before.header.created == audit.header.created:
        common.warn(["The baseline is this very audit, so the comparison says nothing."])
    return "fail" if regressed else "not enough evidence" if thin else "pass"
