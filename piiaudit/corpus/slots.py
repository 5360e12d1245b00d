"""The one parser of name slots: which placeholders of a template or passage stand for a name, and for whose."""

import re
from collections.abc import Iterator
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
# piiaudit's own slot as it writes it, and then in every spelling that it documents.
_STRICT = re.compile(r"\{\{ *name((?: *\| *(?:first|last|full|reversed|lower|upper))*) *\}\}", re.IGNORECASE)
_NATIVE = re.compile(rf"{_STRICT.pattern}|\{{name\}}|<name>|\[name\]", re.IGNORECASE)
# Labels of a name that, as placeholders, stand for something else.
_NOT_ONE_PERSON = ("people", "persons", "names", "staff", "per")
_SURNAME = re.compile(r"last|sur|family|maiden|nach|lname")
# All of a key but the words that say whose name it is.
_NOT_THE_BEARER = re.compile(
    r"first|last|full|given|family|sur|maiden|middle|nick|fore|vor|nach|proper|person|prenom|[fl]?name|[\W\d_]"
)
_WITHIN_A_NAME = re.compile(r"[ \xa0]*([^\w\s]+ *[\w.]*(initial|middle)[\w ]*[^\w\s]+[ \xa0]*)?", re.IGNORECASE)
_MOST_WITHIN_A_NAME = 200
_LIST_SEPARATOR = re.compile(r" *+(,|,? *+(and|or|&)) *+")
_STAND_INS = (("Robin", "Ashdown"), ("Casey", "Whitlock"), ("Jamie", "Thornbury"), ("Morgan", "Ellery"))


class Placeholder(NamedTuple):
    """A marked field in a text, such as `{{first_name}}` or `[CITY]`."""

    start: int
    end: int
    text: str
    # What stands between the marks, in lower case.
    key: str
    # Its marks are ones that ordinary text has too.
    is_weak: bool

    @property
    def extent(self) -> Extent | None:
        """Whether its key stands for a whole name or a part of one; None for anything else."""
        # Of a path such as ticket.requester.name the end tells, but `name` alone may be a company's.
        *owners, last = self.key.split(".")
        end_tells = not owners or (last != "name" and "name" in last)
        if end_tells and extent(last):
            return extent(last)
        return extent(".".join([*owners[-1:], last]))

    @property
    def is_name(self) -> bool:
        # In a transcript, [Doctor] says who speaks.
        if self.key in _NOT_ONE_PERSON or (self.is_weak and not re.search("name|person", self.key)):
            return False
        return self.extent is not None

    @property
    def is_surname(self) -> bool:
        """For a part of a name: whether it is the surname."""
        return _SURNAME.search(self.key) is not None

    @property
    def bearer(self) -> str:
        """Whose name it is: "agent" for `{{agent_first_name}}`, and "" for `{{first_name}}`."""
        return _NOT_THE_BEARER.sub("", self.key)

    @property
    def number(self) -> int:
        """The person's number, as in `{{person2}}`. Without one it is 1."""
        digits = re.search(r"\d+$", self.key)
        return int(digits[0]) if digits else 1


class PlaceholderGroup(NamedTuple):
    """Neighbouring placeholders that together are one name, such as `{{first_name}} {{last_name}}`."""

    placeholders: tuple[Placeholder, ...]

    @property
    def start(self) -> int:
        return self.placeholders[0].start

    @property
    def end(self) -> int:
        return self.placeholders[-1].end

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(placeholder.key for placeholder in self.placeholders)

    @property
    def is_native(self) -> bool:
        """Whether it is written as piiaudit's own slot."""
        return any(_NATIVE.fullmatch(placeholder.text) for placeholder in self.placeholders)

    @property
    def form(self) -> SlotForm:
        """The part and case that it asks for, as in `{{Name|first|lower}}`."""
        return _form_of(self.placeholders[0].text) if len(self.placeholders) == 1 else SlotForm()


class NameSlot(NamedTuple):
    """A stretch of a template that a name replaces."""

    start: int
    end: int
    # For another person than the audited one: the name that is put here.
    stand_in: str | None
    form: SlotForm = SlotForm()


def find_placeholders(text: str) -> Iterator[Placeholder]:
    """Yield every marked field of a text, whatever it stands for."""
    for match in _PLACEHOLDER.finditer(text):
        # Each way of marking a field has one capturing group, so the group's number says which matched.
        way = match.lastindex or 0
        yield Placeholder(match.start(), match.end(), match[0], match[way].strip().casefold(), way > len(_FIELDS))


def find_name_groups(text: str) -> list[PlaceholderGroup]:
    """Find the names that a text has placeholders for. Weak marks count only where it has no others."""
    groups: list[PlaceholderGroup] = []
    for placeholder in find_placeholders(text):
        if not placeholder.is_name:
            continue
        if groups and _continues(groups[-1], text[groups[-1].end : placeholder.start], placeholder):
            groups[-1] = PlaceholderGroup((*groups[-1].placeholders, placeholder))
        else:
            groups.append(PlaceholderGroup((placeholder,)))
    certain = [group for group in groups if group.is_native or not group.placeholders[0].is_weak]
    return certain or groups


def are_listed(text: str, earlier_end: int, later_start: int) -> bool:
    """Say whether only a comma, "and" or "or" parts two slots. Nobody is listed beside themselves."""
    return _LIST_SEPARATOR.fullmatch(text, earlier_end, later_start) is not None


def find_slots(line: str, strict: bool = False) -> list[NameSlot]:
    """Find a template's slots, and choose stand-in names for those of other people than the audited one.

    The audited name goes where the first slot is, and wherever that is repeated. `strict` is for a template made
    from a real message, in which whatever else looks like a placeholder is text.
    """
    if strict and _STRICT.search(line):
        return [NameSlot(match.start(), match.end(), None, _form_of(match[0])) for match in _STRICT.finditer(line)]
    groups = find_name_groups(line)
    if not groups:
        return []
    audited = next((group for group in groups if group.is_native), groups[0])
    slots: list[NameSlot] = []
    stand_ins = cycle(_STAND_INS)
    for group in groups:
        is_listed = bool(slots) and are_listed(line, slots[-1].end, group.start)
        if group.is_native or (group.keys == audited.keys and not is_listed):
            slots.append(NameSlot(group.start, group.end, None, group.form))
        else:
            slots.append(NameSlot(group.start, group.end, _stand_in(group, *next(stand_ins))))
    return slots


def has_slot(line: str) -> bool:
    """Say whether a text has a placeholder for a name."""
    return any(placeholder.is_name for placeholder in find_placeholders(line))


def has_foreign_slot(line: str) -> bool:
    """Say whether a text has a name's slot that is written as another tool writes it."""
    return any(not group.is_native for group in find_name_groups(line))


def other_placeholders(line: str) -> list[str]:
    """List the placeholders that no name fills. A weak mark is taken for one only round a key in capitals."""
    filled = {index for group in find_name_groups(line) for index in range(group.start, group.end)}
    unfilled = [placeholder for placeholder in find_placeholders(line) if placeholder.start not in filled]
    return [
        placeholder.text
        for placeholder in unfilled
        if not placeholder.is_weak or (placeholder.text.isupper() and len(placeholder.text) > 4)
    ]


def _form_of(slot: str) -> SlotForm:
    native = _STRICT.fullmatch(slot)
    return SlotForm.of(re.findall(r"\w+", native[1].lower())) if native else SlotForm()


def _stand_in(group: PlaceholderGroup, first: str, last: str) -> str:
    """Write as much of a stand-in's name as the placeholders ask for."""
    placeholder, *others = group.placeholders
    if others or placeholder.extent != "part":
        return f"{first} {last}"
    return last if placeholder.is_surname else first


def _continues(group: PlaceholderGroup, between: str, placeholder: Placeholder) -> bool:
    """Say whether a placeholder is more of the name before it: first name and surname, or surname, comma and first."""
    previous = group.placeholders[-1]
    # In German, Vorname Name.
    is_part = placeholder.extent == "part" or (placeholder.key == "name" and previous.extent == "part")
    if placeholder.key in group.keys or not is_part:
        return False
    if between.strip() == ",":
        return len(group.placeholders) == 1 and previous.is_surname and not placeholder.is_surname
    return len(between) <= _MOST_WITHIN_A_NAME and _WITHIN_A_NAME.fullmatch(between) is not None
