"""Reads and writes one template as a line of text, with its slots and its marks.

`{{pii:Leeds}}` marks other personal data. `{{other:Ada Okafor}}` marks another person, and the marks that share a
number, as in `{{other2:Ada}}`, are mentions of one person.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from piiaudit import limits
from piiaudit.corpus import slots
from piiaudit.corpus.model import PartRange, Template
from piiaudit.corpus.slot_forms import SlotForm
from piiaudit.errors import InputError
from piiaudit.inputs.files import quoted

ADD_A_SLOT = "Write {{Name}}, {name}, <NAME> or [NAME] where the name goes."
_OTHER_PERSON = re.compile(r"\{\{other(\d{0,5}):", re.IGNORECASE)
_MARK = re.compile(r"(\{\{pii:|\{\{other\d{0,5}:|\}\})", re.IGNORECASE)


class _OpenMention(NamedTuple):
    start: int
    # The person's number as it is written, or "".
    number: str


class _TemplateBuilder:
    """Collects the text between a template's slots, and what is marked in it, from left to right."""

    def __init__(self) -> None:
        self.parts = [""]
        self.other_pii: list[list[tuple[int, int]]] = [[]]
        # The mentions of each other person, by their number or else by their name.
        self.people: dict[str, list[PartRange]] = defaultdict(list)
        # Where, in the last part, a mark starts that is not closed yet.
        self.open_pii: int | None = None
        self.open_mention: _OpenMention | None = None

    def add_text(self, text: str) -> None:
        for piece in _MARK.split(text):
            other_person = _OTHER_PERSON.fullmatch(piece)
            if piece == "}}" and self.open_mention is not None:
                self._add_mention(self.open_mention)
                self.open_mention = None
            elif piece == "}}" and self.open_pii is not None:
                self._add_pii(self.open_pii)
                self.open_pii = None
            elif other_person and self.open_mention is None:
                self.open_mention = _OpenMention(len(self.parts[-1]), other_person[1])
            elif piece.lower() == "{{pii:" and self.open_pii is None and self.open_mention is None:
                self.open_pii = len(self.parts[-1])
            else:
                self.parts[-1] += piece

    def add_stand_in(self, name: str) -> None:
        start = len(self.parts[-1])
        self.parts[-1] += name
        if self.open_mention is None:
            self._add_mention(_OpenMention(start, number=""))

    def add_slot(self) -> None:
        if self.open_mention is not None:
            raise InputError("A slot stands inside {{other:…}}, which is for another person's name. Close it first.")
        # A mark may go round a slot, as in an email address made from the name.
        if self.open_pii is not None:
            self._add_pii(self.open_pii)
            self.open_pii = 0
        self.parts.append("")
        self.other_pii.append([])

    def _add_pii(self, start: int) -> None:
        if start < len(self.parts[-1]):
            self.other_pii[-1].append((start, len(self.parts[-1])))

    def _add_mention(self, mention: _OpenMention) -> None:
        name = self.parts[-1][mention.start :]
        if not name.strip():
            raise InputError("An {{other:…}} mark is empty. Write the other person's name in it.")
        place = PartRange(len(self.parts) - 1, mention.start, len(self.parts[-1]))
        self.people[mention.number or name].append(place)


def parse_template(line: str, strict: bool = False) -> Template:
    """Parse one template. Only slots, `{{pii:…}}` and `{{other:…}}` have a meaning, and all else is text.

    `strict` is for a template made from a real message, in which only `{{Name}}` and its forms are slots.
    """
    if len(line) > limits.TEMPLATE_CHARACTERS:
        raise InputError(f"The template is over the limit of {limits.TEMPLATE_CHARACTERS:,} characters. Shorten it.")
    builder = _TemplateBuilder()
    forms = []
    position = 0
    for slot in slots.find_slots(line, strict):
        builder.add_text(line[position : slot.start])
        position = slot.end
        if slot.stand_in:
            builder.add_stand_in(slot.stand_in)
        else:
            builder.add_slot()
            forms.append(slot.form)
    builder.add_text(line[position:])
    if builder.open_pii is not None or builder.open_mention is not None:
        mark = "{{pii:" if builder.open_mention is None else "{{other:"
        raise InputError(f"{quoted(line)} opens {mark} but does not close it. Add }}}} after the marked text.")
    if not forms:
        raise InputError(f"{quoted(line)} has no slot for the name. {ADD_A_SLOT}")
    if all(form == SlotForm() for form in forms):
        forms = []
    return Template(
        parts=tuple(builder.parts),
        other_pii=tuple(map(tuple, builder.other_pii)),
        forms=tuple(forms),
        people=tuple(map(tuple, builder.people.values())),
    )


def show_template(template: Template) -> str:
    """Write the line that `parse_template` reads as this template."""
    marks_by_part: list[list[tuple[int, int, str]]] = [
        [(start, end, "{{pii:") for start, end in ranges] for ranges in template.other_pii
    ]
    for number, person in enumerate(template.people, 1):
        for part, start, end in person:
            marks_by_part[part].append((start, end, f"{{{{other{number}:"))
    shown = ["".join(_with_marks(part, marks)) for part, marks in zip(template.parts, marks_by_part, strict=True)]
    forms = template.forms or [SlotForm()] * (len(shown) - 1)
    return "".join(part + form.slot for part, form in zip(shown, forms, strict=False)) + shown[-1]


def _with_marks(text: str, marks: list[tuple[int, int, str]]) -> Iterator[str]:
    """Yield the pieces of a text with each mark, given as its start, its end and its opening, written in."""
    closings = [(end, "}}") for _, end, _ in marks]
    openings = [(start, opening) for start, _, opening in marks]
    position = 0
    # The sort is stable, so at one place a mark closes before the next opens, and other PII opens before a person.
    for edge, sign in sorted(closings + openings, key=lambda insertion: insertion[0]):
        yield text[position:edge]
        yield sign
        position = edge
    yield text[position:]
