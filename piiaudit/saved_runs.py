"""The commands `list`, `resume`, `delete` and `cache clear` look after the saved runs of any study."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from piiaudit.commands import common

RunId = Annotated[str, typer.Argument(help="An id from `piiaudit list`.")]


def list_audits() -> None:
    """List the saved audits and studies."""
    import pandas as pd

    from piiaudit.engine import store

    runs, broken = store.list_runs_and_damaged(store.LOCAL)
    common.warn(str(error) for _, error in broken)
    rows = [(run.id, run.kind, run.title, run.status().state) for run in runs]
    common.print_table(pd.DataFrame(rows, columns=["Id", "Kind", "Title", "State"]))


def resume(
    audit: RunId,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the results here. Default: the run's own --out.")
    ] = None,
    no_names: Annotated[
        bool | None,
        typer.Option(
            "--no-names/--with-names", help="As for `run`. Default: as the run was started.", show_default=False
        ),
    ] = None,
    scheduler: common.Scheduler = None,
    owner: Annotated[str, typer.Option(hidden=True, envvar="PIIAUDIT_OWNER")] = "local",
) -> None:
    """Go on with a run that was stopped or cut off, try its failed requests again, and write its results."""
    from piiaudit.commands import execution
    from piiaudit.engine.results_folder import ResultsFolder
    from piiaudit.engine.store import open_run
    from piiaudit.study_registry import study_of

    run = open_run(audit, owner)
    with_names = None if no_names is None else not no_names
    folder = ResultsFolder(out) if out else None
    execution.execute_run(study_of(run), run, folder, with_names=with_names, scheduler=scheduler)


def delete(audit: RunId) -> None:
    """Delete a saved audit, with the cached answers and the uploads that no other audit uses."""
    from piiaudit.engine import cleanup, store

    cleanup.delete(store.open_run(audit))


def clear_cache() -> None:
    """Empty the cache of maskers' answers. Saved audits keep their own."""
    from piiaudit.engine.cache import Cache

    with closing(Cache()) as cache:
        common.console.print(f"The cache is empty. Answers removed: {cache.clear():,}.")
