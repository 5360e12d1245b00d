"""This module assembles the `piiaudit` command.

Its exit status is 0 for done or pass, 1 for fail, 2 for bad input or an error, and 3 for not enough evidence.
"""

import io
import sys
import traceback
from typing import Annotated

import typer

from piiaudit import earlier_outputs, saved_runs
from piiaudit.audit.commands import gate, names, probe, replicate, run
from piiaudit.commands import app, maskers
from piiaudit.commands.common import errors
from piiaudit.decisions.command import decide, verify
from piiaudit.engine.database import disk_error
from piiaudit.engine.garbage import collecting_rarely
from piiaudit.errors import AuditError
from piiaudit.fix.command import fix
from piiaudit.messages.command import templates
from piiaudit.studies.passages.command import passages
from piiaudit.studies.pii_types.command import types
from piiaudit.studies.retraining.command import retrain
from piiaudit.version import __version__

ERROR = 2

cli = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown"
)
cli.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(app.app)
for command in (
    run.run,
    gate.gate,
    fix,
    decide,
    verify,
    probe.probe,
    templates,
    names.names,
    names.sentences,
    maskers.maskers,
):
    cli.command()(command)
cli.command("list", rich_help_panel="Saved audits")(saved_runs.list_audits)
cli.command(rich_help_panel="Saved audits")(saved_runs.resume)
cli.command(rich_help_panel="Saved audits")(saved_runs.delete)
cache = typer.Typer(no_args_is_help=True, help="The cache of maskers' answers.")
cache.command("clear")(saved_runs.clear_cache)
cli.add_typer(cache, name="cache", rich_help_panel="Saved audits")
for study in (passages, retrain, types, replicate.replicate):
    cli.command(rich_help_panel="Other studies")(study)


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@cli.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Find out whose names a PII masker misses."""


@collecting_rarely()
def main() -> None:
    """Run the command line, and turn any error into a message and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a legacy console cannot show every name
    try:
        with earlier_outputs.withdrawn(sys.argv[1:]):
            cli(prog_name="piiaudit")
    except (AuditError, OSError) as error:
        errors.print(f"Error: {disk_error(error) if isinstance(error, OSError) else error}")
        sys.exit(ERROR)
    except Exception:
        traceback.print_exc()
        sys.exit(ERROR)  # Python's own status would be 1, which a pipeline reads as a failed gate
