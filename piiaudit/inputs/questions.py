"""Makes the questions that are asked where a file can be read in more than one way."""

import shlex
from collections.abc import Mapping
from typing import Any

from piiaudit.errors import PossibleAnswer, Question
from piiaudit.inputs.flags import flag_of


def question(
    file: str, text: str, field: str, answers: Mapping[Any, str], *, typed: str = "", flag: str = ""
) -> Question:
    """Make the question that settles a field of `ReadingOptions`.

    `answers` has each value of the field with its label, the likeliest first. `typed` labels a last answer, which the
    user types. `flag` is for a field that belongs to some other record of options.
    """
    choices = [answer(label, field, value, flag) for value, label in answers.items()]
    if typed:
        choices.append(PossibleAnswer(typed, {}, f"{flag or flag_of(field)} …", field))
    return Question(file, text, choices)


def answer(label: str, field: str, value: Any, flag: str = "") -> PossibleAnswer:
    """Make one answer, for a question whose answers set different fields."""
    flag = flag or flag_of(field)
    if isinstance(value, bool):
        option = flag if value else flag.replace("--", "--no-", 1)
    elif isinstance(value, tuple):
        option = " ".join(f"{flag} {shlex.quote(item)}" for item in value)
    else:
        option = f"{flag} {shlex.quote(str(value) or 'none')}"
    return PossibleAnswer(label, {field: value}, option)
