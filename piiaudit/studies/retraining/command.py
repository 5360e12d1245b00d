"""`piiaudit retrain` runs a retraining and writes its results."""

from typing import Annotated

import typer

from piiaudit.commands import common, reading_options
from piiaudit.errors import InputError
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.studies.passages.command import Passages, Sets, set_sources


@reading_options.reads(passage_reading=reading_options.PASSAGES)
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
    no_cache: common.NoCache = False,
    reuse: common.Reuse = False,
    yes: common.Yes = False,
    *,
    passage_reading: reading_options.Given,
) -> None:
    """Train spaCy's name finder with and without synthetic copies from the worst-served name sets, and compare."""
    from piiaudit.commands.execution import checked_folder, execute_run
    from piiaudit.engine import result_files
    from piiaudit.inputs.options import ReadingOptions
    from piiaudit.records import validate_input
    from piiaudit.studies.passages.name_sets import DEFAULT_SETS
    from piiaudit.studies.retraining.design import RetrainSetup, create_retraining, design
    from piiaudit.studies.retraining.study import STUDY

    if maskers and len(maskers) > 1:
        raise InputError(
            "A retraining is about one masker. Give --masker once, and run the command again for the next."
        )
    common.check_reuse(reuse, no_cache)
    folder = checked_folder(out, result_files.RETRAINING, [passages, base, *set_sources(sets)], maskers)
    choices = validate_input(ReadingOptions, passage_reading, "The options")
    setup = RetrainSetup(
        passages=passages,
        reading=choices,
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
        planned = design(setup, progress)
    common.warn(planned.plan.notes)
    common.confirm_remote([setup.masker], [case.text for case in planned.cases], yes)
    run = create_retraining(planned, use_cache=not no_cache)
    execute_run(STUDY, run, folder, reuse=reuse or None)
