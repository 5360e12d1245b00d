"""Reads a helpdesk's export: a table or JSON with a message in each row."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from piiaudit.errors import InputError
from piiaudit.inputs import tables
from piiaudit.inputs.files import counted, quoted
from piiaudit.inputs.message_words import words_of_kind
from piiaudit.inputs.messages.export_kind import MESSAGE_FILES, is_text_heading
from piiaudit.inputs.messages.line_ends import LineEnds
from piiaudit.inputs.messages.record import THREAD, Messages
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.questions import question
from piiaudit.inputs.reading import attaching, control_for
from piiaudit.inputs.sheets import Sheet
from piiaudit.inputs.sources import DecodedFile
from piiaudit.inputs.table_reader import read_table
from piiaudit.inputs.texts import TextReading

_SAMPLE = 500
_DEPTH = 4
_LONGEST_ID = 100


def is_table(source: DecodedFile, choices: ReadingOptions) -> bool:
    """Say whether a file is a table. Commas and tabs are text, unless its name or first line says otherwise."""
    if (
        source.workbook
        or choices.text_column
        or choices.is_about_a_table
        or source.file.lower().endswith((".csv", ".tsv", ".json", ".jsonl"))
    ):
        return True
    first = source.text.lstrip().partition("\n")[0]
    if first.startswith(('{"', '[{"')) or (first in "[{" and source.text.lstrip("[{ \n").startswith('"')):
        return True
    cells = [cell.strip('" ') for cell in first.replace(";", "\t").replace(",", "\t").split("\t")]
    return len(cells) > 1 and any(map(is_text_heading, cells)) and all(len(cell.split()) <= 3 for cell in cells)


def read_export(
    source: DecodedFile, choices: ReadingOptions, line_ends: LineEnds, keep_empty: bool, not_text: Sequence[str]
) -> Messages:
    """Read the column of messages from an export, and keep its other columns as each message's metadata."""
    table = read_table(source, MESSAGE_FILES, choices)
    sheet = table.source
    frame = table.frame
    if sheet.keys is not None:
        frame = _flattened(frame)
    elif not source.workbook:
        frame = line_ends.restored_in_table(frame)
    ruled_out = set(map(tables.heading_key, not_text))
    words = {column: _mean_words(frame[column]) for column in frame if tables.heading_key(column) not in ruled_out}
    chosen = choices.single_text_column()
    with attaching(table.reading):
        column = chosen or _text_column(words, sheet.label)
        if column not in frame:
            column = table.require(column)
    is_kept = keep_empty | _has_text(frame, column, ruled_out)
    filled = frame[is_kept]

    notes = [*source.notes, *table.notes]
    if len(filled) < len(frame):
        notes.append(f"Left out {counted(len(frame) - len(filled), 'row')} with nothing in {quoted(column)}.")
    text_columns = [other for other in frame if words.get(other, 0) >= 3 or other == column]
    controls = control_for("text_column", "Text", text_columns, column)
    sentence = f"{counted(len(filled), 'message')} from column {quoted(column)} of {sheet.label}."
    other_columns = filled.drop(columns=column).reset_index(drop=True)
    id_column = _id_column(other_columns)
    return Messages(
        filled[column].tolist(),
        TextReading(sentence).model_copy(
            update=dict(table.reading.updated(summary=sentence, rows=len(filled), more_controls=controls))
        ),
        tuple(notes),
        other_columns,
        given_labels=other_columns[id_column].str.strip().tolist()
        if id_column
        else _row_numbers(frame, is_kept, sheet),
        labelled_by="column" if id_column else "row",
        text_column=column,
        id_column=id_column,
        empty_positions=frozenset(np.flatnonzero(~is_kept).tolist()),
    )


def _has_text(frame: pd.DataFrame, column: str, output_keys: set[str]) -> np.ndarray:
    """Flag the rows that have a message, or redacted output, which must not go unnoticed for lack of an original."""
    columns = [column, *(other for other in frame if tables.heading_key(other) in output_keys)]
    return np.asarray(np.any([frame[each].str.strip() != "" for each in columns], axis=0))


def _id_column(frame: pd.DataFrame) -> str | None:
    """Find the column that is headed as the id of a message or thread, and that tells every message from the rest."""
    is_id = tables.heading_matcher(words_of_kind("id", "conversation"))
    # In nested JSON, `comments.id` is a message's id, and `requester.id` a person's.
    headed = [column for column in frame if is_id(column) and column != THREAD]
    headed += [column for column in frame if column.endswith(".id") and is_text_heading(column.removesuffix(".id"))]
    for column in headed:
        ids = frame[column].str.strip()
        if ids.is_unique and (ids != "").all() and ids.str.len().max() <= _LONGEST_ID:
            return str(column)
    return None


def _row_numbers(frame: pd.DataFrame, is_kept: np.ndarray, sheet: Sheet) -> list[str]:
    """Number the messages as a spreadsheet shows their rows, in which a value of several lines takes one row."""
    numbers = frame.index.to_numpy()
    if sheet.keys is not None:
        numbers = np.arange(1, len(frame) + 1)
    elif sheet.name is None:
        further_lines = sum(frame[column].str.count(r"\r\r\n|\r\n|\r|\n").to_numpy() for column in frame)
        numbers = numbers - (np.cumsum(further_lines) - further_lines)
    return [str(number) for number in numbers[is_kept].tolist()]


def _mean_words(cells: pd.Series) -> float:
    """Estimate how many words a column's cells have on average. JSON counts as none."""
    sample = cells.iloc[:: max(1, len(cells) // _SAMPLE)]
    prose = sample[~sample.str.match(r'\s*(\{\s*"|\[\s*[\[{"])')]
    # Chinese and Japanese have no spaces.
    return float(prose.str.count("[^\\s\\d\u3040-\u9fff]{2,}|[\u3040-\u9fff]{1,2}").clip(upper=200).sum() / len(sample))


def _text_column(words: dict[str, float], label: str) -> str:
    """Choose the column with by far the most words, or else the one whose heading says that it is the text."""
    most = max(words.values(), default=0)
    known = [column for column, count in words.items() if is_text_heading(column) and count > most / 5]
    # Under three words a row, under another heading, are likelier people's names.
    if most < (2 if known else 3):
        raise InputError(f"{label} has no column of sentences. Name the one with the messages, in --text-column.")
    rivals = [column for column, count in words.items() if count > most / 2]
    rivals = [column for column in known if column in rivals] or known + rivals
    if len(rivals) > 1:
        answers = {column: quoted(column) for column in rivals}
        raise question(label, "Several columns hold text. Which has the messages?", "text_column", answers)
    return rivals[0]


def _flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """Turn nested objects into columns such as `requester.name`, and a ticket's comments into a row each."""
    nested = [column for column in frame if frame[column].str.match(r'\{"|\[\{"').any()]
    if not nested:
        return frame
    rows: list[dict[str, str]] = []
    for number, record in enumerate(frame.to_dict("records")):
        fields = {key: _parsed(cell) if key in nested else cell for key, cell in record.items()}
        lists = {key: value for key, value in fields.items() if isinstance(value, list) and value}
        longest = max(lists, key=lambda key: len(str(lists[key])), default=None)
        shared = dict(_leaves("", {key: value for key, value in fields.items() if key != longest}))
        items = lists[longest] if longest else [{}]
        rows += [{THREAD: str(number), **shared, **dict(_leaves(f"{longest}.", item))} for item in items]
    return pd.DataFrame(rows).fillna("").astype(str)


def _parsed(cell: str) -> Any:
    try:
        return json.loads(cell) if cell.startswith(('{"', '[{"')) else cell
    except (ValueError, RecursionError):
        return cell


def _leaves(path: str, value: Any) -> Iterator[tuple[str, str]]:
    """Yield each value within a nested object as text, with its dotted path."""
    if isinstance(value, dict) and path.count(".") <= _DEPTH:
        for key, item in value.items():
            yield from _leaves(f"{path}{key}.", item)
    elif value is not None:
        yield path.rstrip("."), value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
