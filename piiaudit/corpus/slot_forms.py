"""How a slot writes the name that is put into it: which part, and in which case."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from piiaudit.corpus.name_parts import PersonName, split_name

# "" is the name as the list has it. `full` is that too, and records that the message had more than one part.
Part = Literal["", "first", "last", "full", "reversed"]
Case = Literal["", "lower", "upper"]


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

    def takes_whole(self, name: PersonName) -> bool:
        """Say whether the slot holds the name as it is written, which it also does if the name has no parts."""
        return self.part in ("", "full") or not (name.given or name.family)

    def write(self, name: str | PersonName) -> str:
        """Return what the slot holds for this name. A name that lacks the wanted part gives the one that it has."""
        if isinstance(name, str):
            if self.part in ("", "full"):
                return self.in_case(name)
            name = split_name(name)
        if self.takes_whole(name):
            return self.in_case(name.written)
        if self.part == "reversed" and name.given and name.family:
            return self.in_case(f"{name.family}, {name.given}")
        if self.part == "first":
            return self.in_case(name.given or name.family)
        return self.in_case(name.family or name.given)

    def in_case(self, text: str) -> str:
        """Return text in the slot's case."""
        if self.case == "lower":
            return text.lower()
        if self.case == "upper":
            return text.upper()
        return text
