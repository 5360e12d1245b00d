"""`piiaudit fix`: search for a recipe, and put it to the proof."""

from pathlib import Path
from typing import Annotated

import typer

from piiaudit.audit.commands import inputs
from piiaudit.commands import common
from piiaudit.errors import InputError


def fix(
    results: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder of a run. An audit file is only searched.")
    ],
    out: common.Out,
    masker: Annotated[
        list[str] | None, typer.Option(metavar="SPEC", help="A further masker that a recipe may use; repeatable.")
    ] = None,
    deny_list: Annotated[Path | None, typer.Option(metavar="FILE", help="Names that a recipe may always hide.")] = None,
    names: Annotated[
        str | None, typer.Option(metavar="ID|FILE", help="Where fresh names come from. Default: the audit's source.")
    ] = None,
    templates: Annotated[str | None, typer.Option(metavar="ID|FILE", help="Other messages, for the proof.")] = None,
    recipe: Annotated[
        int | None, typer.Option(metavar="NUMBER", min=1, help="Prove this one of the recipes listed. Default: 1.")
    ] = None,
    search_only: Annotated[bool, typer.Option("--search-only", help="List the recipes, and prove none.")] = False,
    max_gap: inputs.MaxGap = None,
    max_fnr: inputs.MaxFnr = None,
    max_over_masking: inputs.MaxOverMasking = None,
    by: inputs.By = None,
    threshold: inputs.Threshold = None,
    count_label: inputs.CountLabels = None,
    scope: inputs.Scope = None,
    no_names: inputs.NoNames = False,
    no_cache: common.NoCache = False,
    yes: common.Yes = False,
    scheduler: common.Scheduler = None,
) -> None:
    """Find a recipe that is likely to pass, run it on fresh names, and exit as `gate` does on that audit.

    Without such a run, the status is 1 if no recipe keeps to the policy by estimate, and otherwise 3.
    """
    from piiaudit.audit.commands.gate import open_results
    from piiaudit.fix import terminal
    from piiaudit.fix.session import FixSession

    if out.resolve() == (results if results.is_dir() else results.parent).resolve() and (out / "summary.json").exists():
        raise InputError("--out is the folder of the audit itself, which the proof must not replace. Name another.")
    policy = inputs.policy_options(max_gap, max_fnr, max_over_masking)
    audit_results = open_results(results, by, policy=policy, threshold=threshold, count_labels=count_label, scope=scope)
    failed = FixSession(results, audit_results.without_names() if no_names else audit_results)
    job = terminal.TerminalFix(failed, yes, not no_cache, scheduler)
    search = failed.search(masker or (), job.run_further, deny_list, names, templates)
    raise typer.Exit(job.conclude(search, recipe, out, prove=not search_only))
