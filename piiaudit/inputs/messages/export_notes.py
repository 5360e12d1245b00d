"""Tells the user which text of an export was read, and which was not."""

from collections.abc import Sequence

from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.messages import keys
from piiaudit.inputs.messages.selection import Selection
from piiaudit.inputs.messages.text_choice import TextChoice
from piiaudit.inputs.messages.text_columns import ExportColumn
from piiaudit.inputs.nested.levels import Tree
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import (
    BY_CONTENT,
    BY_HEADING,
    CHOSEN,
    ColumnReading,
    Reading,
    TextPath,
    control_for,
)

_EXAMPLE_CHARACTERS = 200
_PATHS_NAMED = 12


def with_text_paths(
    reading: Reading,
    texts: Sequence[ExportColumn],
    choice: TextChoice,
    selections: Sequence[Selection],
    options: ReadingOptions,
) -> Reading:
    """Add to a reading every path that holds text, and the control by which the user picks among them."""
    read = [each.column for each in selections if len(each.rows)]
    repeating = {each.column for each in selections if each.repeats}
    repeating |= {copy for copy, original in choice.copies.items() if original in choice.read}
    paths = tuple(
        TextPath(
            column.path,
            column.count,
            column.example[:_EXAMPLE_CHARACTERS],
            is_read=column in read,
            is_repeat=column in repeating,
            is_constant=column.is_constant,
        )
        for column in dict.fromkeys([*texts, *read])
    )
    # Short texts, such as subjects, may be the messages of a file that has little else.
    offered = [path.path for path in paths] if len(paths) > 1 else list(reading.headings)
    controls = control_for("text_column", "Text", offered, tuple(column.path for column in read))
    return reading.updated(
        text_paths=paths,
        unread=(*reading.unread, *(f"the text in {quoted(path.path)}" for path in paths if not path.is_read)),
        columns=tuple(ColumnReading(heading=each.path, role="text", reason=_reason(each, options)) for each in read),
        more_controls=controls,
    )


def _reason(column: ExportColumn, options: ReadingOptions) -> str:
    if options.text_column:
        return CHOSEN
    return BY_HEADING if keys.is_message(column.path) or keys.is_reply(column.path) else BY_CONTENT


def summary(selections: Sequence[Selection], label: str) -> str:
    """Say how many messages were read from where."""
    counts = _by_heading([(each.column.path, len(each.rows)) for each in selections if len(each.rows)])
    messages = counted(sum(counts.values()), "message")
    if len(counts) == 1:
        columns = "column" if sum(bool(len(each.rows)) for each in selections) == 1 else "the columns"
        return f"{messages} from {columns} {quoted(next(iter(counts)))} of {label}."
    parts = [f"{count:,} in {quoted(heading, 100)}" for heading, count in counts.items()]
    return f"{messages} from {label}: {abridged_list(parts, _PATHS_NAMED)}."


def notes(reading: Reading, selections: Sequence[Selection], tree: Tree) -> list[str]:
    """Say what was left out. No message is quoted, since notes are stored."""
    found = _on_empty_rows(selections[0]) if len(selections) == 1 and not tree.files else []
    other, constant = [], []
    repeats = [(each.column.path, each.repeats) for each in selections if each.repeats and len(each.rows)]
    for path in reading.text_paths:
        if path.is_read:
            continue
        if path.is_repeat:
            repeats.append((path.path, path.texts))
        elif path.is_constant:
            constant.append((path.path, path.texts))
        else:
            other.append((path.path, path.texts))
    if other:
        found.append(f"This text was not read: {_listed(other)}. To read it too, name every column in --text-column.")
    if constant:
        found.append(f"This text was not read, since it is always the same: {_listed(constant)}.")
    if repeats:
        found.append(f"This text was not read, since it repeats other messages: {_listed(repeats)}.")
    if instructions := sum(each.instructions for each in selections):
        found.append(f"Left out {counted(instructions, 'system prompt')}, which are all the same.")
    return found


def _on_empty_rows(selection: Selection) -> list[str]:
    column = selection.column
    empty = len(column.cells) - max(column.count, len(selection.rows))
    return [f"Left out {counted(empty, 'row')} with nothing in {quoted(column.path)}."] if empty else []


def _listed(texts_by_path: Sequence[tuple[str, int]]) -> str:
    counts = _by_heading(texts_by_path)
    parts = [f"{quoted(heading, 100)} ({counted(count, 'text')})" for heading, count in counts.items()]
    return abridged_list(parts, _PATHS_NAMED)


def _by_heading(counts: Sequence[tuple[str, int]]) -> dict[str, int]:
    """Add up the counts of columns that have the same heading."""
    totals: dict[str, int] = {}
    for path, count in counts:
        totals[keys.unrepeated(path)] = totals.get(keys.unrepeated(path), 0) + count
    return totals
