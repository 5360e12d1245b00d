"""How a slot writes the name that is put into it: which part, and in which case."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from piiaudit.inputs.message_words import listed

# "" is the name as the list has it. `full` is that too, and records that the message had more than one part.
Part = Literal["", "first", "last", "full", "reversed"]
Case = Literal["", "lower", "upper"]

_SUFFIX = re.compile(r",? (jr|sr|ii|iii|iv)\.?$", re.IGNORECASE)


@dataclass(frozen=True)
class SlotForm:
    part: Part = ""
    case: Case = ""

    @classmethod
    def of(cls, words: Sequence[str]) -> "SlotForm":
        """From what follows the bars in `{{Name|first|lower}}`. Other words are other tools' filters."""
        part, case = (next((known for known in get_args(kind) if known in words), "") for kind in (Part, Case))
        return cls(part, case)  # type: ignore[arg-type]

    @property
    def slot(self) -> str:
        return "{{" + "|".join(filter(None, ("Name", self.part, self.case))) + "}}"

    def write(self, name: str) -> str:
        if self.part in ("first", "last", "reversed") and " " in name:
            first, last = first_and_last(name)
            name = first if self.part == "first" else last if self.part == "last" else f"{last}, {first}"
        return name.lower() if self.case == "lower" else name.upper() if self.case == "upper" else name


def first_and_last(name: str) -> tuple[str, str]:
    """The first word that is no initial, and the last with its particles: Ana and de la Cruz."""
    last, comma, given = _SUFFIX.sub("", name).partition(", ")
    words = (given or last).split() or [name]
    if not (comma and given):
        start = len(words) - 1
        while start > 1 and words[start - 1].lower() in listed("particle"):
            start -= 1
        words, last = words[:start] or words, " ".join(words[start:])
    return next((word for word in words if len(word.rstrip(".")) > 1), words[0]), last
