"""Errors whose message is written for the user."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class AuditError(Exception):
    """A problem that the user can act on. The message names the cause and the fix."""


class InputError(AuditError):
    """A file, option or setting cannot be used as given."""


class PossibleAnswer(NamedTuple):
    label: str
    # The fields of `Columns` or `TextChoices` that make this choice, and the same on the command line.
    columns: dict[str, Any]
    option: str
    # The field to fill in, where the answer is not one of a few.
    typed: str = ""


class Question(InputError):
    """A file can be read in more than one way, and only the user knows which is right."""

    def __init__(self, file: str, text: str, choices: Sequence[PossibleAnswer]) -> None:
        super().__init__(file, text, choices)
        self.file, self.text, self.choices = file, text, tuple(choices)

    def __str__(self) -> str:
        answers = "".join(f"\n  {choice.label}: {choice.option}" for choice in self.choices)
        return f"{self.file}: {self.text} Add the option that is right.{answers}"


class MaskerError(AuditError):
    """A masker cannot work at all (not installed, credentials rejected), so the run stops."""


class StorageError(AuditError):
    """A saved audit or the cache cannot be read or written."""


class DownloadError(AuditError):
    """A model or data set could not be brought."""
