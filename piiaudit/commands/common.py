"""Commands share these options, the progress bar, tables and the question before a remote run."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import rich.progress
import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from piiaudit.errors import InputError
from piiaudit.maskers.languages import join_language_specs
from piiaudit.maskers.registry import kinds
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

# Users' text is never markup. Progress and warnings go to stderr, so that stdout can be piped.


class _MessageConsole(Console):
    """The console for progress, notes and errors. A string goes through `shown`, and a `Text` is printed as it is."""

    shown: Callable[[str], str] = str

    def print(self, *objects: Any, **options: Any) -> None:
        super().print(*(self.shown(item) if isinstance(item, str) else item for item in objects), **options)


console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 160)
errors = _MessageConsole(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)


def _join_language_specs(specs: list[str] | None) -> list[str] | None:
    """Join specs such as `de=SPEC` and `en=SPEC` into one masker that goes by language."""
    if not specs:
        return specs
    return list(join_language_specs(specs))


Maskers = Annotated[
    list[str] | None,
    typer.Option(
        "--masker",
        metavar="SPEC",
        help=f"A masker: {', '.join(f'`{kind.usage}`' for kind in kinds().values() if not kind.options_are_parts)}. "
        "Repeat for several, or with `de=SPEC` and `en=SPEC` for a masker for each language. "
        f"`piiaudit maskers` shows their options. Default: {DEFAULT_MASKER}.",
        callback=_join_language_specs,
    ),
]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder for the results.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Send texts to a paid service without asking.")]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write the cache of detections.")]
Reuse = Annotated[
    bool, typer.Option("--reuse", help="Take a service's or function's earlier answers from the cache, to save money.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Spread the batches over a Dask cluster.")]


def drop_unset(**values: Any) -> dict[str, Any]:
    """Return only the options that were set, so that the rest keep their stored or default value."""
    return {key: value for key, value in values.items() if value is not None and value != {} and value != []}


def warn(notes: Iterable[str]) -> None:
    """Print each note to stderr."""
    for note in notes:
        errors.print(f"Note: {note}")


def check_reuse(reuse: bool, no_cache: bool) -> None:
    """Refuse --reuse together with --no-cache."""
    if reuse and no_cache:
        raise InputError("--reuse takes answers from the cache, and --no-cache forbids that. Leave one out.")


def confirm_remote(specs: Sequence[str], texts: Iterable[str] | Callable[[], Iterable[str]], yes: bool) -> None:
    """Say what a remote run will take, and ask. Without a terminal, only a paid service needs `yes`."""
    from piiaudit.engine.preflight import preflight
    from piiaudit.presentation.costs import describe_remote_estimate

    checks = preflight(specs, texts)
    warn(checks.warnings)
    for title, estimate in checks.remote:
        errors.print(describe_remote_estimate(title, estimate))
    if yes or not checks.remote:
        return
    if sys.stdin.isatty():
        if not typer.confirm("Send the texts?", err=True):
            raise InputError("Nothing was sent.")
    elif any(estimate.paid for _, estimate in checks.remote):
        raise InputError("This service charges for its use, so nothing was sent. Add --yes to go ahead.")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a progress callback that draws a bar on a terminal, and writes a few lines to a log."""
    columns = (rich.progress.BarColumn(), rich.progress.TextColumn("{task.description}", markup=False))
    with rich.progress.Progress(*columns, console=errors, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        last_logged = None

        def show(message: str, fraction: float | None) -> None:
            nonlocal last_logged
            line = plain_masker_names(errors.shown(message))
            bar.update(task, description=line, completed=fraction or 0, total=1)
            step = _log_step(message, fraction)
            if not errors.is_terminal and step != last_logged:
                last_logged = step
                errors.print(Text(line))

        yield show


def _log_step(message: str, fraction: float | None) -> tuple[int | None, str]:
    """Return what must change before a log gets another line: the tenth of the work, or the alarms after the count."""
    if fraction is None:
        return None, message
    _count, _, alarms = message.partition(". ")
    return int(fraction * 10), alarms


def print_table(table: "pd.DataFrame", title: str = "") -> None:
    """Print a table to stdout, with numbers to four significant digits."""
    from rich import box
    from rich.text import Text

    rich_table = Table(*map(str, table.columns), box=box.SIMPLE_HEAD)
    for row in table.itertuples(index=False):
        rich_table.add_row(*(Text(f"{value:.4g}" if isinstance(value, float) else str(value)) for value in row))
    if title:
        console.print(title, style="bold", soft_wrap=True)
    console.print(rich_table)
