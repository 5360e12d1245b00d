"""Declares `piiaudit fix`, which searches for a recipe and validates it on held-out names."""

from pathlib import Path
from typing import Annotated

import typer

from piiaudit.audit.commands import inputs, real_messages
from piiaudit.commands import common, reading_options
from piiaudit.errors import OverwriteError


@reading_options.reads(
    columns=reading_options.NAMES,
    template_reading=reading_options.TEMPLATES,
    deny_list_reading=reading_options.DENY_LIST,
)
def fix(
    results: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder of a run. An audit file is only searched.")
    ],
    out: common.Out,
    masker: Annotated[
        list[str] | None, typer.Option(metavar="SPEC", help="A further masker that a recipe may use; repeatable.")
    ] = None,
    train: Annotated[
        bool, typer.Option("--train", help="Train a small model on this kind of text, as one more masker.")
    ] = False,
    base: Annotated[
        str | None, typer.Option(metavar="MODEL", help="With --train: the Hugging Face encoder to start from.")
    ] = None,
    real_text: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --train: text with marked names, to test the model on.")
    ] = None,
    deny_list: Annotated[Path | None, typer.Option(metavar="FILE", help="Names that a recipe may always hide.")] = None,
    names: Annotated[
        str | None, typer.Option(metavar="ID|FILE", help="Where fresh names come from. Default: the audit's source.")
    ] = None,
    templates: Annotated[
        str | None, typer.Option(metavar="ID|FILE", help="Other messages, for the validation.")
    ] = None,
    recipe: Annotated[
        int | None, typer.Option(metavar="NUMBER", min=1, help="Validate this one of the recipes listed. Default: 1.")
    ] = None,
    search_only: Annotated[bool, typer.Option("--search-only", help="List the recipes, and validate none.")] = False,
    max_gap: inputs.MaxGap = None,
    max_fnr: inputs.MaxFnr = None,
    max_over_masking: inputs.MaxOverMasking = None,
    by: inputs.By = None,
    threshold: inputs.Threshold = None,
    count_label: inputs.CountLabels = None,
    scope: inputs.Scope = None,
    closed_list: inputs.ClosedList = None,
    with_text: real_messages.WithText = False,
    no_names: inputs.NoNames = False,
    no_cache: common.NoCache = False,
    yes: common.Yes = False,
    scheduler: common.Scheduler = None,
    *,
    columns: reading_options.Given,
    template_reading: reading_options.Given,
    deny_list_reading: reading_options.Given,
) -> None:
    """Find a recipe that is likely to pass, run it on fresh names or held-back messages, and exit as `gate` does.

    Without such a run, the status is 1 if no recipe keeps to the policy by estimate, and otherwise 3.
    """
    # These load pandas, which `--help` should not wait for.
    from piiaudit.audit.commands.gate import open_results
    from piiaudit.engine.overwriting import input_paths
    from piiaudit.engine.results_folder import ResultsFolder
    from piiaudit.fix.session import FixSession, SearchInputs
    from piiaudit.fix.terminal import FixOptions, run_fix
    from piiaudit.fix.training_steps import training_options

    audit_folder = results if results.is_dir() else results.parent
    if out.resolve() == audit_folder.resolve() and (out / "summary.json").exists():
        raise OverwriteError(
            "--out is the folder of the audit itself, which the validation must not replace. Name another."
        )
    policy = inputs.policy_options(max_gap, max_fnr, max_over_masking)
    audit_results = open_results(
        results, by, policy=policy, threshold=threshold, count_labels=count_label, scope=scope, closed_list=closed_list
    )
    if no_names:
        audit_results = audit_results.without_names()

    session = FixSession.of_results(results, audit_results, use_cache=not no_cache)
    specs = [*filter(None, session.access.masker_specs), *session.unsearched_specs(), *(masker or ())]
    sources = [results, session.access.names_location, deny_list, names, templates, base, real_text]
    options = FixOptions(
        out=ResultsFolder(out, input_paths(sources, specs)),
        further_maskers=masker or [],
        training=training_options(train, base, real_text),
        recipe_number=recipe,
        search_only=search_only,
        with_text=with_text,
        yes=yes,
        scheduler=scheduler,
    )
    search_inputs = SearchInputs.from_paths(
        deny_list,
        names,
        templates,
        deny_list_reading=deny_list_reading,
        columns=columns,
        template_reading=template_reading,
    )
    raise typer.Exit(run_fix(session, search_inputs, options))
