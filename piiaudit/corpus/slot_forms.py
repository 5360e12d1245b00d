"""How a slot writes the name that is put into it: which part, and in which case."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from piiaudit.inputs.message_words import words_of_kind

# "" is the name as the list has it. `full` is that too, and records that the message had more than one part.
Part = Literal["", "first", "last", "full", "reversed"]
Case = Literal["", "lower", "upper"]

_SUFFIX = re.compile(r",? (jr|sr|ii|iii|iv)\.?$", re.IGNORECASE)


@dataclass(frozen=True)
class SlotForm:
    """Which part of a name a slot takes, and in which case it writes it."""

    part: Part = ""
    case: Case = ""

    @classmethod
    def of(cls, words: Sequence[str]) -> "SlotForm":
        """Read the words that follow the bars in `{{Name|first|lower}}`. Other words are other tools' filters."""
        parts = [part for part in get_args(Part) if part in words]
        cases = [case for case in get_args(Case) if case in words]
        return cls(parts[0] if parts else "", cases[0] if cases else "")

    @property
    def slot(self) -> str:
        """The slot as a template spells it, such as `{{Name|first}}`."""
        words = [word for word in ("Name", self.part, self.case) if word]
        return "{{" + "|".join(words) + "}}"

    def write(self, name: str) -> str:
        """Return what the slot holds for this name."""
        if self.part in ("first", "last", "reversed") and " " in name:
            first, last = first_and_last(name)
            name = {"first": first, "last": last, "reversed": f"{last}, {first}"}[self.part]
        if self.case == "lower":
            return name.lower()
        if self.case == "upper":
            return name.upper()
        return name


def first_and_last(name: str) -> tuple[str, str]:
    """Split a full name into its first word that is no initial, and its last with any particles: Ana, de la Cruz."""
    before_comma, _, after_comma = _SUFFIX.sub("", name).partition(", ")
    words = (after_comma or before_comma).split() or [name]
    if after_comma:
        surname = before_comma
        given_names = words
    else:
        start = len(words) - 1
        while start > 1 and words[start - 1].lower() in words_of_kind("particle"):
            start -= 1
        surname = " ".join(words[start:])
        given_names = words[:start] or words
    spelt_out = [word for word in given_names if len(word.rstrip(".")) > 1]
    return (spelt_out or given_names)[0], surname
