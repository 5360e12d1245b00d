"""Templates: sentences with a slot for a name."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

import pandas as pd

from piiaudit import limits
from piiaudit.corpus import slots, template_columns
from piiaudit.corpus.model import Template, TemplateSet
from piiaudit.corpus.slot_forms import SlotForm
from piiaudit.errors import InputError
from piiaudit.inputs.files import counted, quoted, some
from piiaudit.inputs.slotted import SlottedTexts, read_slotted
from piiaudit.inputs.tables import unguarded
from piiaudit.inputs.texts import TextChoices, TextReading, offering, open_source

_MARK = re.compile(r"(\{\{pii:|\}\})", re.IGNORECASE)
_ADD_A_SLOT = "Write {{Name}}, {name}, <NAME> or [NAME] where the name goes."
_OR_MESSAGES = "If these are real messages, make templates of them: “Your messages” in Set up, or `piiaudit templates`."

Lines = list[tuple[int, str]]


def parse_template(line: str, strict: bool = False) -> Template:
    """Only slots and `{{pii:…}}` marks have a meaning; all else is text."""
    if len(line) > limits.TEXT_CHARACTERS:
        raise InputError(f"The template is over the limit of {limits.TEXT_CHARACTERS:,} characters. Shorten it.")
    parts = [""]
    ranges: list[list[tuple[int, int]]] = [[]]
    opened: int | None = None

    def mark(start: int | None) -> None:
        if start is not None and start < len(parts[-1]):
            ranges[-1].append((start, len(parts[-1])))

    position, found = 0, slots.find_slots(line, strict)
    for slot in (*found, None):
        for piece in _MARK.split(line[position : slot and slot.start]):
            if piece.lower() == "{{pii:" and opened is None:
                opened = len(parts[-1])
            elif piece == "}}" and opened is not None:
                mark(opened)
                opened = None
            else:
                parts[-1] += piece
        if slot is None:
            break
        position = slot.end
        if slot.stand_in:
            parts[-1] += slot.stand_in
            mark(len(parts[-1]) - len(slot.stand_in) if opened is None else None)
        else:
            # A mark may go round a slot, as in an email address made from the name.
            mark(opened)
            parts.append("")
            ranges.append([])
            opened = None if opened is None else 0
    if opened is not None:
        raise InputError(f"{quoted(line)} opens {{{{pii: but does not close it. Add }}}} after the marked text.")
    if len(parts) == 1:
        raise InputError(f"{quoted(line)} has no slot for the name. {_ADD_A_SLOT}")
    forms = tuple(slot.form for slot in found if not slot.stand_in)
    return Template(tuple(parts), tuple(map(tuple, ranges)), forms if set(forms) != {SlotForm()} else ())


def show_template(template: Template) -> str:
    """The line that `parse_template` reads as this template."""
    shown = []
    for part, ranges in zip(template.parts, template.other_pii, strict=True):
        for start, end in reversed(ranges):
            part = f"{part[:start]}{{{{pii:{part[start:end]}}}}}{part[end:]}"
        shown.append(part)
    forms = template.forms or [SlotForm()] * (len(shown) - 1)
    return "".join(part + form.slot for part, form in zip(shown, forms, strict=False)) + shown[-1]


def read_templates(path: Path | str, choices: TextChoices | None = None) -> TemplateSet:
    return understand_templates(path, choices or TextChoices())[0]


def understand_templates(path: Path | str, choices: TextChoices) -> tuple[TemplateSet, TextReading]:
    """One template a line, exactly as written, or one a row of a table."""
    source = open_source(path, choices.encoding)
    found = read_slotted(source, choices, slots.has_slot, "--template-column", limits.TEMPLATES)
    if len(found.texts) > limits.TEMPLATES:
        raise InputError(
            f"{source.file} has {len(found.texts):,} templates, over the limit of {limits.TEMPLATES:,}. Use fewer."
        )
    with offering(found.controls):
        lines, notes = _with_slots(found)
    beside = pd.DataFrame(index=[number for number, _ in lines]) if found.beside is None else found.beside
    if strict := template_columns.made_from_messages(beside):
        lines, beside = [(number, unguarded(line)) for number, line in lines], beside.map(unguarded)
    is_foreign = not strict and any(slots.has_foreign_slot(line) for _, line in lines)
    if is_foreign and found.column is None:
        lines, breaks = _with_line_breaks(lines)
        notes += breaks
    templates: dict[Template, int] = {}
    repeats = []
    for number, line in lines:
        try:
            template = parse_template(unicodedata.normalize("NFC", line), strict)
        except InputError as error:
            raise InputError(f"{found.label}, line {number}: {error}") from None
        if template in templates:
            repeats.append(f"line {number} repeats line {templates[template]}")
        templates.setdefault(template, number)
    if repeats:
        notes.append(f"Left out {counted(len(repeats), 'repeated template')}: {some(repeats, 3)}.")
    place = f"column {quoted(found.column)}" if found.column else "the lines"
    left_out = f", with {len(found.texts) - len(templates):,} left out" * (len(templates) < len(found.texts))
    sentence = f"{counted(len(templates), 'template')} from {place} of {found.label}{left_out}."
    whole, odd = template_columns.described(list(templates), beside.loc[list(templates.values())], found.label)
    notes = [*source.notes, *found.notes, *notes, *odd, *([] if strict else _slot_notes(lines, is_foreign))]
    notes += [sentence] * bool(found.column)  # that lines were read as lines is no news
    return TemplateSet(source.file, tuple(whole), str(path), tuple(notes)), TextReading(sentence, found.controls)


def _with_slots(found: SlottedTexts) -> tuple[Lines, list[str]]:
    """Where too few lines have a slot, the rest more likely mark the name in a way that is not known here."""
    if not found.texts:
        raise InputError(f"{found.label} has no template with a slot for the name. {_ADD_A_SLOT} {_OR_MESSAGES}")
    without = {number: line for number, line in found.texts if not slots.has_slot(line)}
    lines = [(number, line) for number, line in found.texts if number not in without]
    if not without:
        return lines, []
    (number, line), *others = without.items()
    # A file for several types of PII has many lines with other placeholders only.
    bare = sum(not slots.other_placeholders(each) for each in without.values())
    if len(lines) <= bare or len(lines) < len(found.texts) / 4:
        more = f" Other lines without one: {some([str(other) for other, _ in others], 10)}." if others else ""
        mend = f"{_ADD_A_SLOT} {_OR_MESSAGES}" if len(lines) < len(found.texts) / 4 else _ADD_A_SLOT
        raise InputError(f"{found.label}, line {number}: {quoted(line)} has no slot for the name.{more} {mend}")
    listed = [f"line {at} {quoted(text, 30)}" if n < 3 else str(at) for n, (at, text) in enumerate(without.items())]
    return lines, [f"Left out {counted(len(without), 'line')} with no slot for the name: {some(listed, 200)}."]


def _with_line_breaks(lines: Lines) -> tuple[Lines, list[str]]:
    """Files for other tools spell a line break with a backslash. In piiaudit's own, that is text."""
    broken = {number: line.replace("\\n", "\n") for number, line in lines if "\\n" in line}
    # A Windows path has other letters after a backslash too.
    spelt = [number for number, line in broken.items() if not re.search(r"\\\w|\b[A-Z]:\n", line)]
    notes = [f"\\n was read as a line break in {_numbered(spelt)}."] if spelt else []
    return [(number, broken[number] if number in spelt else line) for number, line in lines], notes


def _slot_notes(lines: Lines, is_foreign: bool) -> list[str]:
    notes = []
    if unfilled := Counter(each for _, line in lines for each in slots.other_placeholders(line)):
        notes.append(
            f"These placeholders stay unfilled: {some([each for each, _ in unfilled.most_common()], 40)}. The masker "
            "reads them as text, and hiding one counts as over-masking. Put in values, such as {{pii:Leeds}}."
        )
    stand_ins = {number: [slot.stand_in for slot in slots.find_slots(line)] for number, line in lines}
    if others := [number for number, each in stand_ins.items() if any(each)]:
        notes.append(
            f"There are slots for several people in {_numbered(others)}. One gets the audited name. The others get "
            "fixed names, which count neither as missed nor as over-masked."
        )
    if is_foreign and (twice := [number for number, each in stand_ins.items() if each.count(None) > 1]):
        notes.append(
            f"A slot is repeated in {_numbered(twice)}, and gets the same name each time. If it stands for different "
            "people, number them: {{person1}}, {{person2}}."
        )
    return notes


def _numbered(numbers: list[int]) -> str:
    return f"line{'s' * (len(numbers) > 1)} {some(list(map(str, numbers)), 10)}"
