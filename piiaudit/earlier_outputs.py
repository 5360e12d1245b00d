"""Keeps a command that fails from leaving an earlier command's Pass for the next step of a pipeline to find.

This works on the raw arguments, because a command whose options cannot be read never starts.
"""

import itertools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from piiaudit.audit.commands import gate_files
from piiaudit.engine.result_files import AUDIT_FILE
from piiaudit.engine.results_folder import MARK, ResultsFolder
from piiaudit.errors import OverwriteError

# The commands whose --out is a results folder.
_FOLDER_COMMANDS = ("run", "fix", "resume", "passages", "retrain", "types", "replicate")


@contextmanager
def withdrawn(arguments: list[str]) -> Iterator[None]:
    """Withdraw the verdicts that the command in the block is to replace.

    A folder that the command refuses to write is left as it was.
    """
    words = [] if "--help" in arguments else _split_at_equals(arguments)
    for option, word in itertools.pairwise(words):
        if option in ("--json", "--markdown"):
            gate_files.withdraw_decision(option.removeprefix("--"), Path(word))
    # A person at a terminal sees a typo's error, and keeps their results. A pipeline goes on to its gate.
    folders = [] if sys.stdin and sys.stdin.isatty() else _audits_to_be_replaced(words)
    for folder in folders:
        ResultsFolder(folder).mark_unfinished()
    try:
        yield
    except OverwriteError:
        for folder in folders:
            ResultsFolder(folder).remove_mark_of_no_run()
        raise


def _audits_to_be_replaced(words: list[str]) -> list[Path]:
    """Return the folder of --out, if the command writes results and the folder holds a finished audit."""
    if not words or words[0] not in _FOLDER_COMMANDS:
        return []
    pairs = list(itertools.pairwise(words))
    folders = [Path(word) for option, word in pairs if option == "--out"][-1:]
    if words[0] == "fix":  # it never writes into the folder that it reads
        read = {Path(word).resolve() for option, word in pairs if option != "--out"}
        folders = [out for out in folders if read.isdisjoint({out.resolve(), (out / AUDIT_FILE).resolve()})]
    return [out for out in folders if (out / AUDIT_FILE).exists() and not (out / MARK).exists()]


def _split_at_equals(arguments: list[str]) -> list[str]:
    """Return the arguments with each `--option=value` as two."""
    words = []
    for argument in arguments:
        if argument.startswith("--"):
            words += argument.split("=", 1)
        else:
            words.append(argument)
    return words
