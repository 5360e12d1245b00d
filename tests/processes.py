"""Looks at processes, any of which may end between being listed and being read."""

from contextlib import suppress

import psutil


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def command_lines(recursive=True):
    """Return the command line of each living child of this process."""
    found = {}
    for child in psutil.Process().children(recursive=recursive):
        with suppress(psutil.Error):
            found[child] = " ".join(child.cmdline())
    return found
