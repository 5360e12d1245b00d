"""Each user's real messages are held in memory, so that they outlive a reload, and are forgotten after a while."""

import copy
import hashlib
import threading
import weakref
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from piiaudit.engine import attachments, uploads
from piiaudit.errors import InputError
from piiaudit.inputs.messages.record import Upload
from piiaudit.messages.review import TemplateReview
from piiaudit.ui import private_streamlit, state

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

    owner: str
    files: dict[FileKind, UploadedFiles] = field(default_factory=dict)
    review: TemplateReview | None = None
    # The files of templates that any tab has made from the review. Nothing else here is on the disk.
    template_files: set[Path] = field(default_factory=set)
    # For each upload, by its id, what frees Streamlit's own copy. That would stay until its tab is closed.
    _received: dict[str, Callable[[], None]] = field(default_factory=dict)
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
        self._free_received()
        self.review = review

    def note_received(self, file_ids: Iterable[str]) -> None:
        """Note uploads of this tab's, so that they are freed with the messages, whichever tab forgets those."""
        self._received.update({file_id: private_streamlit.upload_remover(file_id) for file_id in file_ids})

    def release(self) -> None:
        """Remove what would outlive this object: Streamlit's copies, and the templates that no audit uses."""
        self._free_received()
        if self.template_files:
            for path in self.template_files - attachments.used_uploads(self.owner):
                uploads.discard(path)

    def _free_received(self) -> None:
        while self._received:
            _, free = self._received.popitem()
            free()


# By the folder of their uploads, which tells both the user and the home.
_held: dict[Path, tuple[HeldMessages, threading.Timer]] = {}
_lock = threading.Lock()


def current() -> HeldMessages:
    """Return what is held for this user, and hold it for `HOURS` from now."""
    folder = state.upload_folder()
    expiry = threading.Timer(HOURS * 3600, _forget, [folder])
    expiry.daemon = True
    with _lock:
        held, earlier_expiry = _held.get(folder, (HeldMessages(state.owner()), None))
        if earlier_expiry:
            earlier_expiry.cancel()
        _held[folder] = (held, expiry)
    expiry.start()
    return held


def forget() -> None:
    """Forget this user's messages at once, in all their tabs."""
    _forget(state.upload_folder())


def _forget(folder: Path) -> None:
    with _lock:
        entry = _held.pop(folder, None)
    if entry:
        held, expiry = entry
        expiry.cancel()
        held.release()


def weak_callback(method: Callable[..., None], *arguments: object) -> Callable[..., None]:
    """Return a widget's callback that calls a review's method, unless the review has been forgotten since.

    Streamlit keeps an idle tab's callbacks, so they must not keep the messages in memory.
    """
    reference = weakref.WeakMethod(method)

    def callback(*more_arguments: object) -> None:
        if alive := reference():
            alive(*arguments, *more_arguments)

    return callback
