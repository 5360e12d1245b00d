"""This module is `piiaudit replicate`, which repeats the study "Behind the Mask"."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from piiaudit.commands import common
from piiaudit.errors import InputError
from piiaudit.presentation.masker_names import plain_masker_names

if TYPE_CHECKING:
    from piiaudit.audit.results.replication import PublishedComparison


def replicate(
    names: Annotated[
        list[str] | None,
        typer.Option("--names", metavar="ID", help="congress, nyc, lar1 or lar2; repeat for several. Default: all."),
    ] = None,
    masker: Annotated[
        str, typer.Option("--masker", metavar="SPEC", help="The paper used Presidio on this pipeline.")
    ] = "presidio:en_core_web_trf",
    out: Annotated[Path | None, typer.Option("--out", metavar="DIR", help="Also write the tables here as CSV.")] = None,
    yes: common.Yes = False,
    no_cache: common.NoCache = False,
    reuse: common.Reuse = False,
) -> None:
    """Repeat the 2022 study "Behind the Mask", and print our figures beside the published ones."""
    from piiaudit.audit.creation import create_audit, load_plan
    from piiaudit.audit.results import replication
    from piiaudit.audit.results.saved_audit import Audit
    from piiaudit.audit.study import STUDY
    from piiaudit.commands.execution import checked_folder, execute_run
    from piiaudit.engine import result_files
    from piiaudit.presentation import spreadsheet

    chosen = list(dict.fromkeys(names or replication.GROUPINGS))
    if unknown := [name_set for name_set in chosen if name_set not in replication.GROUPINGS]:
        raise InputError(f"The paper has no name set '{unknown[0]}'. It has: {', '.join(replication.GROUPINGS)}.")
    common.check_reuse(reuse, no_cache)
    folder = checked_folder(out, result_files.REPLICATION, [], [masker]) if out else None
    with common.progress_bar() as progress:
        plans = {name_set: load_plan(replication.setup(name_set, masker), progress) for name_set in chosen}
    common.confirm_remote([masker], lambda: (text for plan in plans.values() for text in plan.texts()), yes)
    if folder:
        folder.mark_unfinished()

    outcomes = {}
    for name_set, plan in plans.items():
        run = create_audit(plan, use_cache=not no_cache)
        common.errors.print(f"{run.title}: {run.size:,} sentences")
        execute_run(replace(STUDY, watch=None), run, reuse=reuse)  # the paper has no policy to fail
        audit = Audit.of(run)
        outcomes[name_set] = audit.outcomes()
        if unscored := int((~outcomes[name_set].scored).sum()):
            common.warn([f"{unscored:,} sentences of {name_set} are unscored, and left out of its rates."])

    comparison = replication.compare(outcomes)
    _print_comparison(comparison, plain_masker_names(audit.maskers[0].title))
    if folder:
        with folder.publishing() as scratch:
            spreadsheet.write_csv(scratch / "rates.csv", [comparison.rates])
            spreadsheet.write_csv(scratch / "fned.csv", [comparison.fned])
            spreadsheet.write_csv(scratch / "tests.csv", [comparison.tests])


def _print_comparison(comparison: "PublishedComparison", masker_title: str) -> None:
    from piiaudit.audit.views import replication_tables

    common.console.print(f"Ours: {masker_title}. The columns marked 2022 are the published figures.\n")
    for title, table in replication_tables.tables(comparison).items():
        common.print_table(table, title)
    for note in replication_tables.NOTES:
        common.console.print(note, soft_wrap=True)
