"""Which placeholders of a template stand for a name, and for whose."""

import re
from itertools import cycle
from typing import NamedTuple

from piiaudit.corpus.slot_forms import SlotForm
from piiaudit.name_labels import Extent, extent

_KEY = r"([^\W\d][\w. -]{0,60})"
# How template engines and mail merges mark a field. A filter may follow the key: {{ first_name | capitalize }}.
_FIELDS = (
    r"\{\{\{ *KEY\}\}\}",
    r"\$?\{\{ *KEY(?:\|[^{}]{0,80})?\}\}",
    r"\$?\{!?KEY\}",
    r"\*\|KEY\|\*",
    r"%\(KEY\)s",
    r"%([A-Za-z_]{3,60})%",
    r"<<KEY>>",
    r"\[\[KEY\]\]",
)
# These are as often text, or what is left of an earlier masking.
_WEAK_FIELDS = ("<KEY>", r"\[KEY\]", "«KEY»", r"\$([A-Za-z_]{3,60})")
_PLACEHOLDER = re.compile("|".join((*_FIELDS, *_WEAK_FIELDS)).replace("KEY", _KEY))
_STRICT = re.compile(r"\{\{ *name((?: *\| *(?:first|last|full|reversed|lower|upper))*) *\}\}", re.IGNORECASE)
_OWN = re.compile(rf"{_STRICT.pattern}|\{{name\}}|<name>|\[name\]", re.IGNORECASE)
# Labels of a name that, as placeholders, stand for something else.
_NOT_ONE_PERSON = ("people", "persons", "names", "staff", "per")
_SURNAME = re.compile(r"last|sur|family|maiden|nach|lname")
_WITHIN_A_NAME = re.compile(r"[ \xa0]*([^\w\s]+ *[\w.]*(initial|middle)[\w ]*[^\w\s]+[ \xa0]*)?", re.IGNORECASE)
_LISTED = re.compile(r" *(,|,? *(and|or|&)) *")
_STAND_INS = (("Robin", "Ashdown"), ("Casey", "Whitlock"), ("Jamie", "Thornbury"), ("Morgan", "Ellery"))


class NameSlot(NamedTuple):
    start: int
    end: int
    # For another person than the audited one: the name that is put here.
    stand_in: str | None
    form: SlotForm = SlotForm()


class _PlaceholderGroup(NamedTuple):
    """Placeholders that together are one name."""

    start: int
    end: int
    keys: tuple[str, ...]
    # Written as piiaudit's own slot.
    own: bool
    weak: bool


def find_slots(line: str, strict: bool = False) -> list[NameSlot]:
    """The audited name goes where the first slot is, and wherever that is repeated. Other slots are other people's.

    `strict` is for a template made from a real message, in which whatever else looks like a placeholder is text.
    """
    if strict and (found := list(_STRICT.finditer(line))):
        return [NameSlot(*match.span(), None, _form(match[0])) for match in found]
    runs = _runs(line)
    audited = next((run for run in runs if run.own), runs[0] if runs else None)
    slots: list[NameSlot] = []
    people = cycle(_STAND_INS)
    for run in runs:
        # Nobody is listed beside themselves.
        listed = slots and _LISTED.fullmatch(line, slots[-1].end, run.start)
        if run.own or (audited and run.keys == audited.keys and not listed):
            slots.append(NameSlot(run.start, run.end, None, _form(line[run.start : run.end])))
            continue
        first, last = next(people)
        is_part = len(run.keys) == 1 and _extent(run.keys[0]) == "part"
        stand_in = f"{first} {last}" if not is_part else last if _SURNAME.search(run.keys[0]) else first
        slots.append(NameSlot(run.start, run.end, stand_in))
    return slots


def _form(slot: str) -> SlotForm:
    own = _STRICT.fullmatch(slot)
    return SlotForm.of(re.findall(r"\w+", own[1].lower()) if own else ())


def has_slot(line: str) -> bool:
    return any(_name_key(match) for match in _PLACEHOLDER.finditer(line))


def has_foreign_slot(line: str) -> bool:
    """One that is written as another tool writes it."""
    return any(not run.own for run in _runs(line))


def other_placeholders(line: str) -> list[str]:
    """A weak mark is taken for one only round a key in capitals."""
    filled = {place for run in _runs(line) for place in range(run.start, run.end)}
    found = (match for match in _PLACEHOLDER.finditer(line) if match.start() not in filled)
    return [match[0] for match in found if not _is_weak(match) or (match[0].isupper() and len(match[0]) > 4)]


def _runs(line: str) -> list[_PlaceholderGroup]:
    runs: list[_PlaceholderGroup] = []
    for match in _PLACEHOLDER.finditer(line):
        if key := _name_key(match):
            run = _PlaceholderGroup(match.start(), match.end(), (key,), bool(_OWN.fullmatch(match[0])), _is_weak(match))
            if runs and _continues(runs[-1], line[runs[-1].end : run.start], key):
                run = runs[-1]._replace(end=run.end, own=runs[-1].own or run.own, keys=(*runs.pop().keys, key))
            runs.append(run)
    return [run for run in runs if run.own or not run.weak] or runs


def _continues(run: _PlaceholderGroup, between: str, key: str) -> bool:
    """First name and surname, or surname, comma and first name."""
    # In German, Vorname Name.
    if key in run.keys or "part" not in (_extent(key), key == "name" and _extent(run.keys[-1])):
        return False
    if between.strip() == ",":
        return len(run.keys) == 1 and bool(_SURNAME.search(run.keys[0])) and not _SURNAME.search(key)
    return bool(_WITHIN_A_NAME.fullmatch(between))


def _is_weak(match: re.Match[str]) -> bool:
    return (match.lastindex or 0) > len(_FIELDS)


def _name_key(match: re.Match[str]) -> str | None:
    key = match[match.lastindex or 0].strip().casefold()
    # In a transcript, [Doctor] says who speaks.
    if key in _NOT_ONE_PERSON or (_is_weak(match) and not re.search("name|person", key)):
        return None
    return key if _extent(key) else None


def _extent(key: str) -> Extent | None:
    """Of a path such as ticket.requester.name the end tells, but `name` alone may be a company's."""
    *owners, last = key.split(".")
    alone = extent(last) if not owners or (last != "name" and "name" in last) else None
    return alone or extent(".".join([*owners[-1:], last]))
