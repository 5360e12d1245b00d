"""`piiaudit list` and `piiaudit delete`."""

from typing import Annotated

import typer

from piiaudit.commands import common


def list_audits() -> None:
    """List the saved audits and studies."""
    import pandas as pd

    from piiaudit.engine import store

    runs, broken = store.survey(store.LOCAL)
    common.warn(str(error) for _, error in broken)
    rows = [(run.id, run.kind, run.title, run.status().state) for run in runs]
    common.print_table(pd.DataFrame(rows, columns=["Id", "Kind", "Title", "State"]))


def delete(audit: Annotated[str, typer.Argument(help="An id from `piiaudit list`.")]) -> None:
    """Delete a saved audit, with the cached texts that no other audit uses."""
    from piiaudit.engine import cleanup, store

    cleanup.delete(store.open_run(audit))
