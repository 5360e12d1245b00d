"""What the commands share: options, progress, tables and the question before a remote run."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import rich.progress
import typer
from rich.console import Console
from rich.table import Table

from piiaudit.errors import InputError
from piiaudit.maskers.languages import folded
from piiaudit.maskers.registry import kinds
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

# Users' text is never markup. Progress and warnings go to stderr, so that stdout can be piped.
console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 160)
errors = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)


def _folded(specs: list[str] | None) -> list[str] | None:
    return specs and list(folded(specs))


Maskers = Annotated[
    list[str] | None,
    typer.Option(
        "--masker",
        metavar="SPEC",
        help=f"A masker: {', '.join(f'`{kind.usage}`' for kind in kinds().values() if not kind.joins)}. "
        "Repeat for several, or with `de=SPEC` and `en=SPEC` for a masker for each language. "
        f"`piiaudit maskers` shows their options. Default: {DEFAULT_MASKER}.",
        callback=_folded,
    ),
]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder for the results.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Send texts to a paid service without asking.")]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write the cache of detections.")]
Reuse = Annotated[
    bool, typer.Option("--reuse", help="Take a service's or function's earlier answers from the cache, to save money.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Spread the batches over a Dask cluster.")]


def given(**values: Any) -> dict[str, Any]:
    """The options that were set, so that the rest keep their stored or default value."""
    return {key: value for key, value in values.items() if value is not None and value != {} and value != []}


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        errors.print(f"Note: {note}")


def check_reuse(reuse: bool, no_cache: bool) -> None:
    if reuse and no_cache:
        raise InputError("--reuse takes answers from the cache, and --no-cache forbids that. Leave one out.")


def confirm_remote(specs: Sequence[str], texts: Iterable[str] | Callable[[], Iterable[str]], yes: bool) -> None:
    """Say what a remote run will take, and ask. Without a terminal, only a paid service needs `yes`."""
    from piiaudit.engine.preflight import preflight
    from piiaudit.presentation.costs import describe

    found = preflight(specs, texts)
    warn(found.warnings)
    for title, estimate in found.remote:
        errors.print(describe(title, estimate))
    if yes or not found.remote:
        return
    if sys.stdin.isatty():
        if not typer.confirm("Send the texts?", err=True):
            raise InputError("Nothing was sent.")
    elif any(estimate.paid for _, estimate in found.remote):
        raise InputError("This service charges for its use, so nothing was sent. Add --yes to go ahead.")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    columns = (rich.progress.BarColumn(), rich.progress.TextColumn("{task.description}", markup=False))
    with rich.progress.Progress(*columns, console=errors, transient=True, redirect_stdout=False) as bar:
        task, logged = bar.add_task("", total=None), None

        def show(message: str, fraction: float | None) -> None:
            nonlocal logged
            bar.update(task, description=message, completed=fraction or 0, total=1)
            step = message if fraction is None else (int(fraction * 10), message.partition(". ")[2])
            if not errors.is_terminal and step != logged:  # a log gets a line at each tenth, and for each alarm
                logged = step
                errors.print(message)

        yield show


def print_table(table: "pd.DataFrame", title: str = "") -> None:
    from rich import box
    from rich.text import Text

    shown = Table(*map(str, table.columns), box=box.SIMPLE_HEAD)
    for row in table.itertuples(index=False):
        shown.add_row(*(Text(f"{value:.4g}" if isinstance(value, float) else str(value)) for value in row))
    if title:
        console.print(title, style="bold", soft_wrap=True)
    console.print(shown)
