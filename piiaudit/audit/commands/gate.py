"""This module is `piiaudit gate`, which turns a verdict into an exit status."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from piiaudit.audit.commands import gate_files, inputs
from piiaudit.commands import common
from piiaudit.commands.common import drop_unset
from piiaudit.engine.overwriting import input_paths
from piiaudit.engine.result_files import read_summary_file
from piiaudit.errors import AuditError, InputError

if TYPE_CHECKING:
    from piiaudit.audit.results.audit_results import AuditResults
    from piiaudit.audit.results.gate import Gate

_BASELINE_PREFIXES = {"pass": "", "fail": "REGRESSION: ", "not enough evidence": "NOT ENOUGH EVIDENCE: "}


def gate(
    results: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a run, or an audit file.")],
    max_gap: inputs.MaxGap = None,
    max_fnr: inputs.MaxFnr = None,
    max_over_masking: inputs.MaxOverMasking = None,
    by: inputs.By = None,
    threshold: inputs.Threshold = None,
    count_label: inputs.CountLabels = None,
    scope: inputs.Scope = None,
    closed_list: inputs.ClosedList = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also fail on a real regression from this.")
    ] = None,
    baseline_masker: Annotated[
        str | None,
        typer.Option(metavar="SPEC", help="Compare with this masker of the baseline: spec, title or number."),
    ] = None,
    masker: Annotated[
        list[str] | None, typer.Option(metavar="SPEC", help="Judge only this masker of the run: spec, title or number.")
    ] = None,
    json: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the decision here as JSON.")] = None,
    markdown: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a summary for a pull request here.")
    ] = None,
) -> None:
    """Exit 0 if every masker passes the policy, 1 if any fails, 3 if there is not enough evidence.

    A limit that is not given here is the one that the audit was run with. The last line says why.
    """
    from piiaudit.audit.results.gate import judge
    from piiaudit.audit.results.saved_audit import Audit
    from piiaudit.audit.views import gate as view
    from piiaudit.commands.sanitised_messages import sanitise_error
    from piiaudit.maskers.local_paths import without_folders
    from piiaudit.presentation.numbering import Numbering

    files = drop_unset(json=json, markdown=markdown)
    gate_files.check(list(files.values()), input_paths([results, baseline]))
    try:
        if baseline_masker is not None and baseline is None:
            raise InputError("--baseline-masker picks a masker of the baseline. Give that too, with --baseline.")
        policy = inputs.policy_options(max_gap, max_fnr, max_over_masking)
        audit_results = open_results(
            results,
            by,
            policy=policy,
            threshold=threshold,
            count_labels=count_label,
            scope=scope,
            closed_list=closed_list,
        )
        baseline_audit = Audit.open(baseline) if baseline else None
        outcome = judge(audit_results, masker or (), baseline_audit, baseline_masker)
        _print_outcome(outcome, results)
        if json:
            gate_files.write(json, view.as_json(outcome))
        if markdown:
            gate_files.write(markdown, view.as_markdown(outcome))
    except AuditError as error:
        if not _has_names(results):
            sanitise_error(error, Numbering())
        for kind, path in files.items():
            gate_files.write_error(kind, path, without_folders(str(error)))
        raise
    raise typer.Exit(view.EXIT_STATUS[outcome.decision])


def open_results(results: Path, by: Sequence[str] | None, **changes: Any) -> "AuditResults":
    """Open a results folder or an audit file, under its own settings with the options that were given.

    If the folder was written without names, the results show none.
    """
    from piiaudit.audit.plan import check_grouping
    from piiaudit.audit.results.audit_results import AuditResults
    from piiaudit.audit.results.saved_audit import Audit
    from piiaudit.audit.setup import Settings
    from piiaudit.records import check_threshold, validate_input

    audit = Audit.open(results)
    check_threshold(changes["threshold"] or 0)
    options = drop_unset(groupings=[check_grouping(audit.names, grouping) for grouping in by or ()], **changes)
    settings = validate_input(Settings, inputs.merged(audit.settings.model_dump(), options), "The options")
    return AuditResults(audit, settings, with_names=_has_names(results))


def _has_names(results: Path) -> bool:
    """Say whether the results were filed with names. An audit file follows the folder that it lies in."""
    return read_summary_file(results if results.is_dir() else results.parent).get("with_names") is not False


def _print_outcome(outcome: "Gate", results: Path) -> None:
    from piiaudit.audit.views import gate as view
    from piiaudit.audit.views import tables
    from piiaudit.audit.views.terminal import print_origin, print_verdicts

    print_origin(outcome.results)
    print_verdicts(outcome.results, results, [judged.masker for judged in outcome.judged])
    for judged in outcome.judged:
        if against := judged.baseline:
            prefix = _BASELINE_PREFIXES[against.decision]
            headline = view.against_baseline(outcome, judged, against)
            common.print_table(tables.change_table(against.comparison), f"{prefix}{headline}")
    common.warn(view.baseline_notes(outcome))
    common.console.print(view.one_line(outcome), style="bold", soft_wrap=True)
