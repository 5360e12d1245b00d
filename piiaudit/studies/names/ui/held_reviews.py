"""Each user's review of real messages, held in memory so that it outlives a reload, and only for a while."""

import threading
from pathlib import Path

from piiaudit.studies.names.messages.reviewing import Reviewing
from piiaudit.ui import state

HOURS = 2

# By the folder of their uploads, which tells both the user and the home.
_held: dict[Path, tuple[Reviewing, threading.Timer]] = {}
_lock = threading.Lock()


def held() -> Reviewing | None:
    found = _held.get(state.upload_folder())
    return found[0] if found else None


def hold(review: Reviewing) -> None:
    """For `HOURS` from now."""
    owner = state.upload_folder()
    timer = threading.Timer(HOURS * 3600, _forget, [owner])
    timer.daemon = True
    with _lock:
        if owner in _held:
            _held[owner][1].cancel()
        _held[owner] = review, timer
    timer.start()


def forget() -> None:
    _forget(state.upload_folder())


def _forget(owner: Path) -> None:
    with _lock:
        if found := _held.pop(owner, None):
            found[1].cancel()
