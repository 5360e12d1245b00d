"""Each user's real messages, as files or under review, held in memory to outlive a reload, and only for a while."""

import threading
from pathlib import Path

from piiaudit.inputs.messages.record import Upload
from piiaudit.messages.review import TemplateReview
from piiaudit.ui import state

HOURS = 2

# By the folder of their uploads, which tells both the user and the home.
_held: dict[Path, tuple[TemplateReview | list[Upload], threading.Timer]] = {}
_lock = threading.Lock()


def held() -> TemplateReview | None:
    found = _held.get(state.upload_folder())
    return found[0] if found and isinstance(found[0], TemplateReview) else None


def held_files() -> list[Upload]:
    found = _held.get(state.upload_folder())
    return found[0] if found and isinstance(found[0], list) else []


def hold(messages: TemplateReview | list[Upload]) -> None:
    """For `HOURS` from now."""
    owner = state.upload_folder()
    timer = threading.Timer(HOURS * 3600, _forget, [owner])
    timer.daemon = True
    with _lock:
        if owner in _held:
            _held[owner][1].cancel()
        _held[owner] = messages, timer
    timer.start()


def forget() -> None:
    _forget(state.upload_folder())


def _forget(owner: Path) -> None:
    with _lock:
        if found := _held.pop(owner, None):
            found[1].cancel()
