"""Describes a table of cases, and one of changes to the label maps, to the table reader."""

from collections.abc import Mapping
from itertools import permutations

from piiaudit.inputs.annotated.reader import is_json, top_rows
from piiaudit.inputs.annotated.span_json import parse_json
from piiaudit.inputs.flags import ANNOTATION_OPTIONS
from piiaudit.inputs.kinds import ColumnRole, InputKind, RowSign
from piiaudit.inputs.sheets import HEADER_DEPTH, Row
from piiaudit.inputs.sources import DecodedFile
from piiaudit.inputs.tables import Table, filled, heading_key

_ROWS_COMPARED = 50


def _holds_seeds(table: Table, text_column: str, seed_column: str) -> bool:
    """Tell whether, in most of the first rows, one column's cell is a part of the other's."""
    head = table.frame.head(_ROWS_COMPARED)
    rows = list(zip(head[text_column], head[seed_column], strict=True))
    matches = sum(1 for text, seed in rows if seed.strip() and seed.strip() in text and seed != text)
    return matches > len(rows) / 2


def _text_columns(table: Table, columns: list[str], taken: Mapping[str, str]) -> list[str]:
    if len(table.columns) < len(("text", "seed", "type")):
        return []
    return [text for text in columns if any(_holds_seeds(table, text, seed) for seed in table.columns)] or columns


def _seed_columns(table: Table, columns: list[str], taken: Mapping[str, str]) -> list[str]:
    return [seed for seed in columns if _holds_seeds(table, taken["text"], seed)]


def _type_columns(table: Table, columns: list[str], taken: Mapping[str, str]) -> list[str]:
    worded = [column for column in columns if not table.frame[column].str.isdigit().all()]
    # Beside a column that is headed as the type, "label" is something else.
    return [column for column in worded if heading_key(column) != "label"] or worded


def _is_text(cell: str) -> bool:
    return len(cell.split()) > 3


def _judge_row(row: Row, below: list[Row]) -> RowSign:
    """Recognise a case by a text that holds its own seed."""
    holds_its_seed = any(len(text.split()) > 2 and seed in text for text, seed in permutations(filled(row[1]), 2))
    return RowSign.DATA if holds_its_seed else RowSign.NOTHING


_SEED = ColumnRole(
    "seed",
    ("seed", "value", "entity_value", "pii"),
    option="seed_column",
    required=True,
    fitting=_seed_columns,
    question="Which column holds the seed, the item of personal data?",
)
CASE_FILES = InputKind(
    "cases",
    roles=(
        ColumnRole(
            "text",
            ("text", "sentence", "full_text", "paragraph"),
            option="text_column",
            required=True,
            fitting=_text_columns,
            question="Which column holds the text?",
        ),
        _SEED,
        ColumnRole(
            "type",
            ("type", "pii_type", "entity_type", "seed_type", "label"),
            option="type_column",
            required=True,
            fitting=_type_columns,
            confirm_content=True,
            question="Which column holds the type of personal data?",
        ),
        ColumnRole("dimension", ("dimension", "feature", "category"), option="dimension_column"),
        ColumnRole("template", ("template",)),
    ),
    options=ANNOTATION_OPTIONS,
    free_text=True,
    advice="Give a table of text, seed and type, or annotated text.",
    is_own_value=_is_text,
    judge_row=_judge_row,
)
LABEL_MAP_FILES = InputKind(
    "label maps",
    roles=(
        ColumnRole("masker", ("masker",)),
        ColumnRole("type", ("type",), required=True),
        ColumnRole("labels", ("labels", "label"), required=True),
        ColumnRole("claimed", ("claimed",)),
    ),
)


def _flat_keys(source: DecodedFile) -> list[str]:
    """Return the keys of the first record of JSON, unless it has lists or objects, which may hold spans."""
    _, first = next(iter(parse_json(source.text, source.file)), ("", {}))
    return [] if any(isinstance(value, list | dict) for value in first.values()) else list(first)


def has_header(source: DecodedFile) -> bool:
    """Tell whether the file has a table's header, and so is not annotated, even if a type like E-MAIL seems a tag."""
    rows = [cells for sheet in source.workbook for _, cells in sheet.rows[:HEADER_DEPTH]]
    rows += [_flat_keys(source)] if is_json(source) else top_rows(source)
    roles_by_row = ([role for role in CASE_FILES.roles if any(map(role.is_heading, cells))] for cells in rows)
    return any(_SEED in roles and len(roles) > 1 for roles in roles_by_row)
