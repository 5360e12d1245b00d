"""Turns text with slots into passages: `{first1} {last1}`, `{initial2} {last2}`, or any slot that templates take."""

import re
from collections.abc import Iterable
from typing import NamedTuple, cast

from piiaudit.corpus import slots as slot_parser
from piiaudit.corpus.slots import Placeholder, PlaceholderGroup
from piiaudit.errors import InputError
from piiaudit.studies.passages.model import Mention, Part, Passage

# The numbered slots, which only passages have.
SLOT = re.compile(r"\{(first|initial|last)(\d{0,3})\}")
_WORD_IN_BRACES = re.compile(r"\{+\s*\w+\s*\}+")
_PII_MARK = re.compile(r"\{\{(?:pii|other\d*):[^{}]*\}*", re.IGNORECASE)
_PARAGRAPH = re.compile(r"^.*\S.*(?:\n.*\S.*)*", re.MULTILINE)
_HOW_TO_WRITE = "Write {first1}, {last1} or {initial1}, with another number for each person, or {{Name}}."


class _Bearer(NamedTuple):
    """Whose name a slot takes. `{last2}` and `{{person2}}` are one person, and `{{agent_name}}` is another."""

    role: str
    number: int


class _PassageSlot(NamedTuple):
    start: int
    end: int
    bearer: _Bearer
    parts: tuple[Part, ...]


def has_only_numbered_slots(texts: Iterable[str]) -> bool:
    """Say whether numbered slots are a file's only words in braces. Then all else, such as [NAME], is text."""
    words = [word for text in texts for word in _WORD_IN_BRACES.findall(text)]
    return bool(words) and all(map(SLOT.fullmatch, words))


def parse_slots(text: str, source: str) -> list[Passage]:
    """Read a file's text as passages, which blank lines separate."""
    numbered_only = has_only_numbered_slots([text])
    passages: list[Passage] = []
    line, position = 1, 0
    for paragraph in _PARAGRAPH.finditer(text):
        line += text.count("\n", position, paragraph.start())
        position = paragraph.start()
        where = f"{source}, passage at line {line}"
        passages.append(parse_passage(paragraph.group().strip(), len(passages), where, numbered_only=numbered_only))
    return passages


def parse_passage(text: str, document: int, where: str, *, numbered_only: bool = True) -> Passage:
    """Find the mentions in one passage. Slots with only spaces between them are one mention.

    `numbered_only` is what `has_only_numbered_slots` says of the passage's file.
    """
    slots = _numbered_slots(text)
    placeholders = [match.span() for match in _WORD_IN_BRACES.finditer(text)]
    if not numbered_only:
        slots = sorted(slots + _named_slots(text, where))
        placeholders += _template_placeholders(text)
    # The masker would read an unfilled one as text.
    for start, end in sorted(placeholders):
        if not any(slot.start <= start and end <= slot.end for slot in slots):
            raise InputError(f"{where}: {text[start:end]} is not a slot for a name. {_HOW_TO_WRITE}")

    persons: dict[_Bearer, int] = {}
    mentions = []
    for run in _adjacent_runs(text, slots):
        start, end = run[0].start, run[-1].end
        if any(slot.bearer != run[0].bearer for slot in run):
            raise InputError(
                f"{where}: {text[start:end]} joins two people into one name. "
                "Give the slots the same number, or put a comma between them."
            )
        person = persons.setdefault(run[0].bearer, len(persons))
        mentions.append(Mention(start, end, person, tuple(part for slot in run for part in slot.parts)))
    return Passage(text, tuple(mentions), document)


def _numbered_slots(text: str) -> list[_PassageSlot]:
    return [
        _PassageSlot(match.start(), match.end(), _Bearer("", int(match[2] or 1)), (cast(Part, match[1]),))
        for match in SLOT.finditer(text)
    ]


def _named_slots(text: str, where: str) -> list[_PassageSlot]:
    """Find the slots that are spelt as in templates."""
    groups = slot_parser.find_name_groups(_without_numbered_slots(text))
    slots: list[_PassageSlot] = []
    for index, group in enumerate(groups):
        if group.form.case or group.form.part == "reversed":
            raise InputError(
                f"{where}: {text[group.start : group.end]} asks for a form of the name that only templates have. "
                f"Passages write a name as its list does. {_HOW_TO_WRITE}"
            )
        first = group.placeholders[0]
        bearer = _Bearer(first.bearer, first.number)
        repeats_previous = index > 0 and group.keys == groups[index - 1].keys and not group.is_native
        if repeats_previous and slot_parser.are_listed(text, groups[index - 1].end, group.start):
            bearer = _Bearer(f"listed at {group.start}", 1)
        slots += _slots_of_group(group, bearer, text)
    return slots


def _slots_of_group(group: PlaceholderGroup, bearer: _Bearer, text: str) -> list[_PassageSlot]:
    """Make one slot of a name's placeholders, unless a comma or their numbers part them."""
    if group.form.part in ("first", "last"):
        return [_PassageSlot(group.start, group.end, bearer, (group.form.part,))]
    if len({placeholder.number for placeholder in group.placeholders}) > 1:
        return [
            _PassageSlot(piece.start, piece.end, _Bearer(piece.bearer, piece.number), _parts_of(piece))
            for piece in group.placeholders
        ]
    parts = tuple(dict.fromkeys(part for placeholder in group.placeholders for part in _parts_of(placeholder)))
    first, *others = group.placeholders
    if others and text[first.end : others[0].start].strip() == ",":
        return [
            _PassageSlot(first.start, first.end, bearer, ("last",)),
            _PassageSlot(others[0].start, group.end, bearer, ("first",)),
        ]
    return [_PassageSlot(group.start, group.end, bearer, parts)]


def _parts_of(placeholder: Placeholder) -> tuple[Part, ...]:
    if placeholder.extent == "whole":
        return ("first", "last")
    return ("last",) if placeholder.is_surname else ("first",)


def _template_placeholders(text: str) -> list[tuple[int, int]]:
    """Return the range of everything that a template would plainly not read as text."""
    placeholders = slot_parser.find_placeholders(_without_numbered_slots(text))
    ranges = [(placeholder.start, placeholder.end) for placeholder in placeholders if not placeholder.is_weak]
    return ranges + [match.span() for match in _PII_MARK.finditer(text)]


def _without_numbered_slots(text: str) -> str:
    """Blank them, or the templates' parser would take {initial1} between two placeholders for a part of their name."""
    return SLOT.sub(lambda match: "\0" * len(match[0]), text)


def _adjacent_runs(text: str, slots: list[_PassageSlot]) -> list[list[_PassageSlot]]:
    runs: list[list[_PassageSlot]] = []
    for slot in slots:
        if runs and not text[runs[-1][-1].end : slot.start].strip(" \xa0"):
            runs[-1].append(slot)
        else:
            runs.append([slot])
    return runs
