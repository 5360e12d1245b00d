"""Reads files of templates, which are sentences with a slot for a name."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

import pandas as pd

from piiaudit import limits
from piiaudit.corpus import slots, template_columns
from piiaudit.corpus.model import Template, TemplateSet
from piiaudit.corpus.template_syntax import ADD_A_SLOT, parse_template
from piiaudit.errors import InputError
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import Reading, attaching
from piiaudit.inputs.slotted import SlottedTexts, read_slotted, slotted_kind
from piiaudit.inputs.sources import DecodedFile, open_source
from piiaudit.inputs.tables import unguarded

TEMPLATE_FILES = slotted_kind("templates", slots.has_slot, most=limits.TEMPLATES)
_OR_MESSAGES = "If these are real messages, make templates of them: “Your messages” in Set up, or `piiaudit templates`."

# Each with the number of its line or row in the file.
Lines = list[tuple[int, str]]


def read_templates(path: Path | str, choices: ReadingOptions | None = None) -> TemplateSet:
    """Read a file of templates: one a line, exactly as written, or one a row of a table."""
    return read_templates_with_reading(path, choices or ReadingOptions())[0]


def read_templates_with_reading(path: Path | str, choices: ReadingOptions) -> tuple[TemplateSet, Reading]:
    """Read a file as `read_templates` does, and also return how it was understood, for the user to correct."""
    with attaching(Reading(kind=TEMPLATE_FILES.name)):
        source = open_source(path, choices.encoding)
    slotted = read_slotted(source, TEMPLATE_FILES, choices)
    with attaching(slotted.reading):
        return _parse_templates(slotted, source, str(path))


def _parse_templates(slotted: SlottedTexts, source: DecodedFile, path: str) -> tuple[TemplateSet, Reading]:
    if len(slotted.texts) > limits.TEMPLATES:
        raise InputError(
            f"{source.file} has {len(slotted.texts):,} templates, over the limit of {limits.TEMPLATES:,}. Use fewer."
        )
    lines, left_out_notes = _with_slots(slotted)
    notes = [*source.notes, *slotted.notes, *left_out_notes]

    columns = slotted.other_columns
    if columns is None:
        columns = pd.DataFrame(index=[number for number, _ in lines])
    strict = template_columns.made_from_messages(columns)
    if strict:
        lines = [(number, unguarded(line)) for number, line in lines]
        columns = columns.map(unguarded)
    is_foreign = not strict and any(slots.has_foreign_slot(line) for _, line in lines)
    if is_foreign and slotted.column is None:
        lines, line_break_notes = _with_line_breaks(lines)
        notes += line_break_notes

    line_numbers, repeat_notes = _distinct_templates(lines, slotted.label, strict)
    templates, language_notes = template_columns.with_metadata(
        list(line_numbers), columns.loc[list(line_numbers.values())], slotted.label
    )
    notes += repeat_notes + language_notes
    if not strict:
        notes += _slot_notes(lines, is_foreign)
    sentence = _reading_sentence(len(templates), slotted)
    if slotted.column:  # that lines were read as lines is no news
        notes.append(sentence)
    left_out = slotted.reading.left_out + len(slotted.texts) - len(templates)
    reading = slotted.reading.updated(summary=sentence, rows=len(templates), left_out=left_out)
    return TemplateSet(source.file, tuple(templates), path, tuple(notes)), reading


def _distinct_templates(lines: Lines, label: str, strict: bool) -> tuple[dict[Template, int], list[str]]:
    """Parse the lines. Returns each template with the number of its first line, and a note on any repeats."""
    line_numbers: dict[Template, int] = {}
    repeats = []
    for number, line in lines:
        try:
            template = parse_template(unicodedata.normalize("NFC", line), strict)
        except InputError as error:
            raise InputError(f"{label}, line {number}: {error}") from None
        if template in line_numbers:
            repeats.append(f"line {number} repeats line {line_numbers[template]}")
        else:
            line_numbers[template] = number
    notes = [f"Left out {counted(len(repeats), 'repeated template')}: {abridged_list(repeats, 3)}."] if repeats else []
    return line_numbers, notes


def _reading_sentence(count: int, slotted: SlottedTexts) -> str:
    place = f"column {quoted(slotted.column)}" if slotted.column else "the lines"
    sentence = f"{counted(count, 'template')} from {place} of {slotted.label}"
    if count < len(slotted.texts):
        sentence += f", with {len(slotted.texts) - count:,} left out"
    return f"{sentence}."


def _with_slots(slotted: SlottedTexts) -> tuple[Lines, list[str]]:
    """Keep the lines that have a slot, with a note on the rest.

    A file in which too few have one is refused: the rest more likely mark the name in a way that is not known here.
    """
    if not slotted.texts:
        raise InputError(f"{slotted.label} has no template with a slot for the name. {ADD_A_SLOT} {_OR_MESSAGES}")
    lines = [(number, line) for number, line in slotted.texts if slots.has_slot(line)]
    slotless = [(number, line) for number, line in slotted.texts if not slots.has_slot(line)]
    if not slotless:
        return lines, []
    # A file for several types of PII has many lines with other placeholders only.
    unmarked = sum(not slots.other_placeholders(line) for _, line in slotless)
    may_be_messages = len(lines) < len(slotted.texts) / 4
    if len(lines) <= unmarked or may_be_messages:
        raise _no_slot_error(slotted.label, slotless, may_be_messages)
    shown = [f"line {number} {quoted(line, 30)}" for number, line in slotless[:3]]
    shown += [str(number) for number, _ in slotless[3:]]
    return lines, [f"Left out {counted(len(slotless), 'line')} with no slot for the name: {abridged_list(shown, 200)}."]


def _no_slot_error(label: str, slotless: Lines, may_be_messages: bool) -> InputError:
    (number, line), *others = slotless
    sentences = [f"{label}, line {number}: {quoted(line)} has no slot for the name."]
    if others:
        sentences.append(f"Other lines without one: {abridged_list([str(other) for other, _ in others], 10)}.")
    sentences.append(ADD_A_SLOT)
    if may_be_messages:
        sentences.append(_OR_MESSAGES)
    return InputError(" ".join(sentences))


def _with_line_breaks(lines: Lines) -> tuple[Lines, list[str]]:
    """Read a backslash and n as a line break, as files for other tools mean it. In piiaudit's own, it is text."""
    broken = {number: line.replace("\\n", "\n") for number, line in lines if "\\n" in line}
    # A Windows path has other letters after a backslash too.
    spelt = [number for number, line in broken.items() if not re.search(r"\\\w|\b[A-Z]:\n", line)]
    notes = [f"\\n was read as a line break in {_numbered(spelt)}."] if spelt else []
    return [(number, broken[number] if number in spelt else line) for number, line in lines], notes


def _slot_notes(lines: Lines, is_foreign: bool) -> list[str]:
    """Warn of placeholders that stay unfilled, of slots for other people, and of slots that repeat."""
    notes = []
    if unfilled := Counter(text for _, line in lines for text in slots.other_placeholders(line)):
        notes.append(
            f"These placeholders stay unfilled: {abridged_list([text for text, _ in unfilled.most_common()], 40)}. The "
            "masker reads them as text, and hiding one counts as other text hidden. Put in values, such as "
            "{{pii:Leeds}}, or {{other:Ada Okafor}} for another person."
        )
    stand_ins = {number: [slot.stand_in for slot in slots.find_slots(line)] for number, line in lines}
    if others := [number for number, names in stand_ins.items() if any(names)]:
        notes.append(
            f"There are slots for several people in {_numbered(others)}. One gets the audited name. The others get "
            "fixed names, and have a miss rate of their own."
        )
    # The audited person's slots are those without a stand-in.
    twice = [number for number, names in stand_ins.items() if names.count(None) > 1]
    if is_foreign and twice:
        notes.append(
            f"A slot is repeated in {_numbered(twice)}, and gets the same name each time. If it stands for different "
            "people, number them: {{person1}}, {{person2}}."
        )
    return notes


def _numbered(numbers: list[int]) -> str:
    noun = "lines" if len(numbers) > 1 else "line"
    return f"{noun} {abridged_list(list(map(str, numbers)), 10)}"
