"""`piiaudit run` and `piiaudit resume`."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from piiaudit.commands import common
from piiaudit.errors import MaskerError
from piiaudit.studies.names.commands import inputs
from piiaudit.studies.names.commands.inputs import given

if TYPE_CHECKING:
    from piiaudit.engine.store import Run

Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Spread the batches over a Dask cluster.")]
NoNames = Annotated[bool, typer.Option("--no-names", help="Leave individual names out of the report and workbook.")]


def run(
    out: common.Out,
    masker: common.Maskers = None,
    names: inputs.Names = None,
    templates: inputs.Templates = None,
    config: inputs.Config = None,
    variant: inputs.Variants = None,
    per_group: inputs.PerGroup = None,
    seed: inputs.Seed = None,
    race_threshold: inputs.RaceThreshold = None,
    gender_threshold: inputs.GenderThreshold = None,
    matching: inputs.Matching = None,
    sheet: inputs.Sheet = None,
    name_column: inputs.NameColumn = None,
    keep_capitals: inputs.KeepCapitals = False,
    by: inputs.By = None,
    threshold: inputs.Threshold = None,
    rule: inputs.Rule = None,
    min_group: inputs.MinGroup = None,
    alpha: inputs.Alpha = None,
    tests: inputs.Tests = None,
    max_gap: inputs.MaxGap = None,
    max_fnr: inputs.MaxFnr = None,
    max_over_masking: inputs.MaxOverMasking = None,
    no_names: NoNames = False,
    no_cache: common.NoCache = False,
    yes: common.Yes = False,
    scheduler: Scheduler = None,
) -> None:
    """Put every name into every template, run the maskers, and write the results and the report."""
    from piiaudit.studies.names.audits import create_audit

    thresholds = given(race_threshold=race_threshold, gender_threshold=gender_threshold)
    settings = given(groupings=by, threshold=threshold, rule=rule, min_group=min_group, alpha=alpha, tests=tests)
    options = given(
        names=names,
        templates=templates,
        maskers=masker,
        variants=variant,
        columns=inputs.column_options(sheet, name_column, keep_capitals),
        selection=thresholds | given(per_group=per_group, seed=seed, matching=matching),
        settings=settings | given(policy=inputs.policy_options(max_gap, max_fnr, max_over_masking)),
    )
    plan = inputs.plan_from(config, options)
    common.confirm_remote(plan.setup.maskers, plan.texts, yes)
    common.make_folder(out)
    saved = create_audit(plan, use_cache=not no_cache)
    common.run_with_progress(saved, scheduler)
    _finish(saved, out, with_names=not no_names)


def resume(
    audit: Annotated[str, typer.Argument(help="An id from `piiaudit list`.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write a name audit's results here.")] = None,
    no_names: NoNames = False,
    scheduler: Scheduler = None,
    owner: Annotated[str, typer.Option(hidden=True)] = "local",
) -> None:
    """Go on with a run that was stopped or cut off, and try its failed requests again."""
    from piiaudit.engine.store import open_run

    saved = open_run(audit, owner)
    if saved.kind == "retrain":
        from piiaudit.studies.retraining.command import retrain_job

        retrain_job(audit, owner)
        return
    with contextlib.chdir(saved.working_folder):
        common.run_with_progress(saved, scheduler)
    if out is None:
        return
    from piiaudit.studies.names import audits  # only now: a run that the app starts should not wait for pandas

    if saved.kind == audits.KIND:
        common.make_folder(out)
        _finish(saved, out, with_names=not no_names)


def _finish(saved: "Run", out: Path, *, with_names: bool) -> None:
    from piiaudit.studies.names.commands.printing import print_rates, print_verdicts
    from piiaudit.studies.names.results.audit import Audit
    from piiaudit.studies.names.results.review import Review
    from piiaudit.studies.names.views import findings
    from piiaudit.studies.names.views.results_folder import write_results

    review = Review(Audit.of(saved))
    write_results(review, out, with_names=with_names)
    print_rates(review)
    print_verdicts(review)
    common.console.print(f"Saved as audit {saved.id}. The report is {out / 'report.html'}.", soft_wrap=True)
    if saved.status().failed:
        common.warn([f"To try the failed sentences again: piiaudit resume {saved.id} --out {out}"])
    for masker in review.maskers:
        if not review.outcomes(masker).scored.any():
            raise MaskerError(f"{findings.caveats(review, masker)[0]} Mend the masker, then run it again.")
