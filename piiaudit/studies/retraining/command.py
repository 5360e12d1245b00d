"""`piiaudit retrain`, and the process behind the app's retraining page."""

from typing import Annotated

import typer

from piiaudit.commands import common
from piiaudit.errors import InputError
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.studies.passages.command import Passages, Sets


def retrain(
    out: common.Out,
    maskers: Annotated[
        list[str] | None,
        typer.Option(
            "--masker", metavar="SPEC", help=f"Whose worst-served sets to train on. Default: {DEFAULT_MASKER}."
        ),
    ] = None,
    passages: Passages = "policy",
    sets: Sets = None,
    base: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|PATH|blank",
            help="The spaCy pipeline to start from. Default: the masker's own, or else blank.",
        ),
    ] = None,
    worst: Annotated[int, typer.Option(min=1, help="How many of the worst-served sets get synthetic copies.")] = 4,
    seeds: Annotated[int, typer.Option(min=2, max=50, help="How often both models are trained.")] = 3,
    steps: Annotated[int, typer.Option(min=1, help="Updates for each model, of 16 texts each.")] = 200,
    mentions: Annotated[int, typer.Option(min=10, help="About how many test mentions each set gets.")] = 600,
    seed: Annotated[int, typer.Option(min=0, help="Divides passages and names into training and test.")] = 0,
    resume: Annotated[
        str | None, typer.Option(metavar="ID", help="Finish or export a saved retraining, with its own settings.")
    ] = None,
    no_cache: common.NoCache = False,
    yes: common.Yes = False,
) -> None:
    """Train spaCy's name finder with and without synthetic copies from the worst-served name sets, and compare."""
    from piiaudit.engine.store import open_run
    from piiaudit.studies.passages.name_sets import DEFAULT_SETS
    from piiaudit.studies.retraining import export, job, report, wording
    from piiaudit.studies.retraining.design import RetrainSetup, create_retraining, design
    from piiaudit.studies.retraining.results import read_retraining

    if maskers and len(maskers) > 1:
        raise InputError(
            "A retraining is about one masker. Give --masker once, and run the command again for the next."
        )
    common.make_folder(out)
    if resume:
        run = open_run(resume)
    else:
        setup = RetrainSetup(
            passages=passages,
            sets=tuple(sets or DEFAULT_SETS),
            masker=maskers[0] if maskers else DEFAULT_MASKER,
            base=base,
            worst=worst,
            seeds=seeds,
            steps=steps,
            mentions=mentions,
            seed=seed,
        )
        with common.progress_bar() as progress:
            made = design(setup, progress)
        common.confirm_remote([setup.masker], [case.text for case in made.cases], yes)
        run = create_retraining(made, use_cache=not no_cache)
    if not job.finished(run):
        try:
            with common.progress_bar() as progress:
                job.retrain(run, progress)
        except BaseException:
            common.errors.print(f"The run is saved. To go on with it: piiaudit retrain --resume {run.id} --out {out}")
            raise

    result = read_retraining(run)
    export.copy_to(run, out)
    report.write_folder(result, out)
    trade = result.trades["coverage"]
    common.print_table(report.measure_table(result, trade), wording.finding(result, trade))
    common.warn([*run.status().notes, *wording.cautions(result, trade)])
    common.console.print(f"The report: {out / 'report.html'}", soft_wrap=True)
    common.console.print(f"To audit the model: --masker spacy:{out / export.MODELS['with']}", soft_wrap=True)


def retrain_job(run_id: str, owner: str = "local") -> None:
    """Work on a saved retraining. The app starts this."""
    from piiaudit.engine.store import open_run
    from piiaudit.studies.retraining import job

    job.retrain(open_run(run_id, owner))
