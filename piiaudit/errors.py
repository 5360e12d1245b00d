"""Defines the errors whose messages are written for the user."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class AuditError(Exception):
    """A problem that the user can act on. The message names the cause and the fix.

    All errors that piiaudit raises on purpose are of this class or of a subclass.

    Example:
        >>> import piiaudit
        >>> try:
        ...     piiaudit.Policy(max_gap=5)
        ... except piiaudit.AuditError as error:
        ...     print(error)
        Policy: 'max_gap' cannot be used. ... Limits are fractions: for 5 points, write 0.05.
    """


class InputError(AuditError):
    """A file, option or setting cannot be used as given.

    Attributes:
        reading: What was understood of the file before the error, or None if the error is not about reading a file.
    """

    reading: Any = None


class OverwriteError(InputError):
    """An output would take the place of a file that must be kept, so it was not written."""


class PossibleAnswer(NamedTuple):
    """One of the answers that a `Question` offers.

    Attributes:
        label: The answer in words.
        columns: The settings that give this answer, which are fields of `ReadingOptions`.
        option: The same settings as options of the command line.
        typed: The field that the user must fill in, where the answer is not one of a few. Otherwise it is empty.
    """

    label: str
    columns: dict[str, Any]
    option: str
    typed: str = ""


class Question(InputError):
    """A file can be read in more than one way, and only the user knows which is right.

    To answer, repeat the call with the `columns` of the right choice as the argument that says how to read that file.

    Attributes:
        file: The name of the file.
        text: The question in words.
        choices: The possible answers, each with a `label` to show and the `columns` to pass.

    Example:
        >>> import piiaudit
        >>> try:
        ...     results = piiaudit.run_audit("contacts.csv")
        ... except piiaudit.Question as question:
        ...     results = piiaudit.run_audit("contacts.csv", columns=question.choices[0].columns)
    """

    def __init__(self, file: str, text: str, choices: Sequence[PossibleAnswer]) -> None:
        """Ask a question about a file.

        Args:
            file: The name of the file.
            text: The question in words.
            choices: The possible answers.
        """
        super().__init__(file, text, choices)
        self.file = file
        self.text = text
        self.choices = tuple(choices)

    def __str__(self) -> str:
        """Word the question for the command line.

        Returns:
            The question, and a line with the option for each answer.
        """
        answers = "".join(f"\n  {choice.label}: {choice.option}" for choice in self.choices)
        return f"{self.file}: {self.text} Add the option that is right.{answers}"


class MaskerError(AuditError):
    """A masker cannot work at all (not installed, credentials rejected), so the run stops."""


class StorageError(AuditError):
    """A saved audit or the cache cannot be read or written."""


class DownloadError(AuditError):
    """A model or data set could not be downloaded."""
