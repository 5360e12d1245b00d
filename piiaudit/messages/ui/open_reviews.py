"""Each user's real messages are held in memory, so that they outlive a reload, and are forgotten after a while."""

import threading
from pathlib import Path
from typing import NamedTuple

from piiaudit.inputs.messages.record import Upload
from piiaudit.messages.review import TemplateReview
from piiaudit.ui import state

HOURS = 2


class _HeldMessages(NamedTuple):
    content: TemplateReview | list[Upload]
    expiry: threading.Timer


# By the folder of their uploads, which tells both the user and the home.
_held: dict[Path, _HeldMessages] = {}
_lock = threading.Lock()


def current_review() -> TemplateReview | None:
    """Return the review that this user has open, if there is one."""
    entry = _held.get(state.upload_folder())
    if entry and isinstance(entry.content, TemplateReview):
        return entry.content
    return None


def current_files() -> list[Upload]:
    """Return the files that this user has given and whose review has not begun."""
    entry = _held.get(state.upload_folder())
    if entry and isinstance(entry.content, list):
        return entry.content
    return []


def hold(messages: TemplateReview | list[Upload]) -> None:
    """Hold this user's files or review for `HOURS` from now, in place of whatever was held for them."""
    owner = state.upload_folder()
    timer = threading.Timer(HOURS * 3600, _forget, [owner])
    timer.daemon = True
    with _lock:
        if owner in _held:
            _held[owner].expiry.cancel()
        _held[owner] = _HeldMessages(messages, timer)
    timer.start()


def forget() -> None:
    """Forget this user's messages at once."""
    _forget(state.upload_folder())


def _forget(owner: Path) -> None:
    with _lock:
        if entry := _held.pop(owner, None):
            entry.expiry.cancel()
