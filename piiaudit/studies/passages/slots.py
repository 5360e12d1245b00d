"""Passages written with slots: `{first1} {last1}`, `{initial2} {last2}`, `{last1}`."""

import re
from typing import cast

from piiaudit.errors import InputError
from piiaudit.studies.passages.model import Mention, Part, Passage

SLOT = re.compile(r"\{(first|initial|last)(\d{0,3})\}")
_MARKER = re.compile(r"\{+\s*\w+\s*\}+")
_ADJACENT = re.compile(rf"{SLOT.pattern}(?:[ \xa0]*{SLOT.pattern})*")
_PARAGRAPH = re.compile(r"^.*\S.*(?:\n.*\S.*)*", re.MULTILINE)


def parse_slots(text: str, source: str) -> list[Passage]:
    """Blank lines separate passages."""
    passages: list[Passage] = []
    line, position = 1, 0
    for paragraph in _PARAGRAPH.finditer(text):
        line += text.count("\n", position, paragraph.start())
        position = paragraph.start()
        passages.append(parse_passage(paragraph.group().strip(), len(passages), f"{source}, passage at line {line}"))
    return passages


def parse_passage(text: str, document: int, where: str) -> Passage:
    for marker in _MARKER.findall(text):
        if not SLOT.fullmatch(marker):
            raise InputError(
                f"{where}: {marker} is not a slot. Write {{first1}}, {{last1}} or {{initial1}}, "
                "with another number for each person."
            )
    persons: dict[int, int] = {}
    mentions = []
    for run in _ADJACENT.finditer(text):
        slots = SLOT.findall(run.group())
        numbers = {int(number or 1) for _, number in slots}
        if len(numbers) > 1:
            raise InputError(
                f"{where}: {run.group()} joins two people into one name. "
                "Give the slots the same number, or put a comma between them."
            )
        person = persons.setdefault(numbers.pop(), len(persons))
        mentions.append(Mention(run.start(), run.end(), person, tuple(cast(Part, part) for part, _ in slots)))
    return Passage(text, tuple(mentions), document)
