"""`piiaudit passages`."""

from typing import Annotated

import typer

from piiaudit.commands import common
from piiaudit.maskers.spec import DEFAULT_MASKER

Passages = Annotated[
    str,
    typer.Option(metavar="ID|FILE", help="policy, wikigold, or a file: CoNLL, span JSON, JSONL or text with slots."),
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
    yes: common.Yes = False,
) -> None:
    """Score name finding in passages by name set: precision, recall, F1, and tests for pairs of sets."""
    from piiaudit.records import checked
    from piiaudit.studies.names.setup import Settings
    from piiaudit.studies.passages import report, wording
    from piiaudit.studies.passages.design import PassageSetup, create_study, design
    from piiaudit.studies.passages.name_sets import DEFAULT_SETS
    from piiaudit.studies.passages.results import default_pairs, parse_pairs, read_study

    checked(Settings, {"threshold": threshold}, "The options")
    setup = PassageSetup(
        passages=passages,
        sets=tuple(sets or DEFAULT_SETS),
        maskers=tuple(maskers or [DEFAULT_MASKER]),
        fills=fills,
        seed=seed,
    )
    with common.progress_bar() as progress:
        made = design(setup, progress)
    chosen = parse_pairs(made.plan, pairs) if pairs else default_pairs(made.plan)
    common.make_folder(out)
    common.confirm_remote(setup.maskers, [case.text for case in made.cases], yes)
    run = create_study(made, use_cache=not no_cache)
    common.run_with_progress(run)

    study = read_study(run, threshold)
    report.write_folder(study, chosen, out)
    for outcome in study.under("coverage"):
        common.print_table(report.set_table(study, outcome), wording.finding(outcome))
        for line in (
            wording.evidence(outcome),
            *(wording.pair_sentence(outcome, *pair) for pair in chosen),
        ):
            common.console.print(line, soft_wrap=True)
        common.warn(wording.cautions(outcome))
    common.warn([wording.RARITY])
    common.console.print(f"\nThe report, with exact-span scores too: {out / 'report.html'}", soft_wrap=True)
