"""Each user's real messages are held in memory, so that they outlive a reload, and are forgotten after a while."""

import copy
import hashlib
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from piiaudit.errors import InputError
from piiaudit.inputs.messages.record import Upload
from piiaudit.messages.review import TemplateReview
from piiaudit.ui import state

HOURS = 2

Result = TypeVar("Result")
FileKind = Literal["messages", "redacted"]


@dataclass(frozen=True, eq=False)
class UploadedFiles:
    """One file, several, or those of a folder."""

    # A folder's name ends in a slash.
    title: str
    uploads: Sequence[Upload]

    @cached_property
    def version(self) -> str:
        """A short hash of the files, so that other files get widgets and results of their own."""
        files = [(upload.name, hash(upload.content)) for upload in self.uploads]
        return hashlib.sha256(repr((self.title, files)).encode()).hexdigest()[:16]


@dataclass(eq=False)
class HeldMessages:
    """One user's real messages, with everything that was worked out from them."""

    files: dict[FileKind, UploadedFiles] = field(default_factory=dict)
    review: TemplateReview | None = None
    # For each slow step, its last inputs and the result or error that they gave.
    _steps: dict[tuple[FileKind, str], tuple[Hashable, Any]] = field(default_factory=dict)

    def cached(
        self, step: str, inputs: Hashable, compute: Callable[[], Result], *, needs: FileKind = "messages"
    ) -> Result:
        """Return a step's result, or raise its InputError. The step is repeated only when its `inputs` change.

        The result is forgotten with the messages, and with the files that it `needs`.
        """
        entry = self._steps.get((needs, step))
        if entry is None or entry[0] != inputs:
            try:
                entry = (inputs, compute())
            except InputError as error:
                entry = (inputs, copy.copy(error))  # a copy has no traceback to keep the step's data alive
            self._steps[needs, step] = entry
        _, outcome = entry
        if isinstance(outcome, InputError):
            raise copy.copy(outcome)
        return cast(Result, outcome)

    def remove(self, kind: FileKind) -> None:
        """Forget the files of one kind, and every result that may quote them."""
        self.files.pop(kind, None)
        for needs, step in list(self._steps):
            if kind in (needs, "messages"):
                self._steps.pop((needs, step), None)

    def begin_review(self, review: TemplateReview) -> None:
        """Hold a review in place of the files. It needs only the messages that were sampled."""
        self.remove("messages")
        self.remove("redacted")
        self.review = review


# By the folder of their uploads, which tells both the user and the home.
_held: dict[Path, tuple[HeldMessages, threading.Timer]] = {}
_lock = threading.Lock()


def current() -> HeldMessages:
    """Return what is held for this user, and hold it for `HOURS` from now."""
    owner = state.upload_folder()
    expiry = threading.Timer(HOURS * 3600, _forget, [owner])
    expiry.daemon = True
    with _lock:
        held, earlier_expiry = _held.get(owner, (HeldMessages(), None))
        if earlier_expiry:
            earlier_expiry.cancel()
        _held[owner] = (held, expiry)
    expiry.start()
    return held


def forget() -> None:
    """Forget this user's messages at once."""
    _forget(state.upload_folder())


def _forget(owner: Path) -> None:
    with _lock:
        if entry := _held.pop(owner, None):
            _, expiry = entry
            expiry.cancel()
