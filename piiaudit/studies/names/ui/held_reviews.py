"""Each user's review of real messages, held in memory so that it outlives a reload, and only for a while."""

import threading

from piiaudit.studies.names.messages.reviewing import Reviewing
from piiaudit.ui import state

HOURS = 2

_held: dict[str, tuple[Reviewing, threading.Timer]] = {}
_lock = threading.Lock()


def held() -> Reviewing | None:
    found = _held.get(state.owner())
    return found[0] if found else None


def hold(review: Reviewing) -> None:
    """For `HOURS` from now."""
    owner = state.owner()
    timer = threading.Timer(HOURS * 3600, _forget, [owner])
    timer.daemon = True
    with _lock:
        if owner in _held:
            _held[owner][1].cancel()
        _held[owner] = review, timer
    timer.start()


def forget() -> None:
    _forget(state.owner())


def _forget(owner: str) -> None:
    with _lock:
        if found := _held.pop(owner, None):
            found[1].cancel()
