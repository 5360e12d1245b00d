"""The `piiaudit` command. Exit status: 0 done or pass, 1 fail, 2 bad input or error, 3 not enough evidence."""

import io
import sys
import traceback
from typing import Annotated

import typer

from piiaudit import __version__
from piiaudit.commands import app, maskers, saved
from piiaudit.commands.common import errors
from piiaudit.engine.database import disk_fault
from piiaudit.errors import AuditError
from piiaudit.studies.names.commands import gate, names, probe, replicate, run
from piiaudit.studies.passages import command as passages
from piiaudit.studies.pii_types import command as pii_types
from piiaudit.studies.retraining import command as retrain

ERROR = 2

cli = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown"
)
cli.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(app.app)
for command in (run.run, gate.gate, probe.probe, names.names, names.sentences, maskers.maskers):
    cli.command()(command)
cli.command("list", rich_help_panel="Saved audits")(saved.list_audits)
for upkeep in (run.resume, saved.delete):
    cli.command(rich_help_panel="Saved audits")(upkeep)
for study in (passages.passages, retrain.retrain, pii_types.types, replicate.replicate):
    cli.command(rich_help_panel="Other studies")(study)
cli.command("retrain-job", hidden=True)(retrain.retrain_job)


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@cli.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Find out whose names a PII masker misses."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a legacy console cannot show every name
    try:
        cli(prog_name="piiaudit")
    except (AuditError, OSError) as error:
        errors.print(f"Error: {disk_fault(error) if isinstance(error, OSError) else error}")
        sys.exit(ERROR)
    except Exception:
        traceback.print_exc()
        sys.exit(ERROR)  # Python's own status would be 1, which a pipeline reads as a failed gate
