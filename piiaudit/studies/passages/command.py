"""The command `piiaudit passages`."""

from typing import Annotated

import typer

from piiaudit.commands import common, reading_options
from piiaudit.maskers.spec import DEFAULT_MASKER

Passages = Annotated[
    str,
    typer.Option(metavar="ID|FILE", help="policy, wikigold, or a file: annotated text, or text or a table with slots."),
]
Sets = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="SET",
        help="A name set, such as us-common, census:Black, faker:Nigeria or names.csv:GROUP; repeat for several. "
        "Default: eleven sets that need no download.",
    ),
]
Seed = Annotated[int, typer.Option(min=0, help="Draws the names.")]


def set_sources(sets: list[str] | None) -> list[str]:
    """Return all that may be a path in the values of --set, which give a file as FILE or FILE:GROUP."""
    return [source for value in sets or () for source in (value, value.rpartition(":")[0])]


@reading_options.reads(passage_reading=reading_options.PASSAGES)
def passages(
    out: common.Out,
    maskers: common.Maskers = None,
    passages: Passages = "policy",
    sets: Sets = None,
    pairs: Annotated[
        list[str] | None,
        typer.Option(
            "--pair",
            metavar="'SET vs SET'",
            help="Two sets to test; repeat for several. Default: the first against each other, and women against men.",
        ),
    ] = None,
    fills: Annotated[int, typer.Option(min=1, help="How often each passage is filled for each set.")] = 50,
    threshold: Annotated[float, typer.Option(min=0, help="Ignore detections with a lower score.")] = 0.0,
    seed: Seed = 0,
    no_cache: common.NoCache = False,
    reuse: common.Reuse = False,
    yes: common.Yes = False,
    *,
    passage_reading: reading_options.Given,
) -> None:
    """Score name finding in passages by name set: precision, recall, F1, and tests for pairs of sets."""
    from piiaudit.commands.execution import checked_folder, execute_run
    from piiaudit.engine import result_files
    from piiaudit.inputs.options import ReadingOptions
    from piiaudit.records import check_threshold, validate_input
    from piiaudit.studies.passages.design import PassageSetup, create_study, design
    from piiaudit.studies.passages.name_sets import DEFAULT_SETS
    from piiaudit.studies.passages.results import parse_pairs
    from piiaudit.studies.passages.study import STUDY

    check_threshold(threshold)
    common.check_reuse(reuse, no_cache)
    folder = checked_folder(out, result_files.PASSAGES, [passages, *set_sources(sets)], maskers)
    choices = validate_input(ReadingOptions, passage_reading, "The options")
    setup = PassageSetup(
        passages=passages,
        reading=choices,
        sets=tuple(sets or DEFAULT_SETS),
        maskers=tuple(maskers or [DEFAULT_MASKER]),
        fills=fills,
        seed=seed,
    )
    with common.progress_bar() as progress:
        study = design(setup, progress)
    study.plan.threshold = threshold
    study.plan.pairs = parse_pairs(study.plan, pairs or ())
    common.warn(study.plan.notes)
    common.confirm_remote(setup.maskers, [case.text for case in study.cases], yes)
    execute_run(STUDY, create_study(study, use_cache=not no_cache), folder, reuse=reuse)
